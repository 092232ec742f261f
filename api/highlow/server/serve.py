"""Running the app under uvicorn."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE

from highlow.errors import CommandError
from highlow.limits import KEEP_ALIVE_SECONDS
from highlow.pasted import clean
from highlow.server.listening import address_of, listen, raise_file_limit
from highlow.server.protocol import MAX_UNREAD_BYTES
from highlow.server.stopping import SingleServer, Supervisor, ignore_hangup
from highlow.settings import read_settings
from highlow.storage.admin.needs import Need
from highlow.storage.admin.schema import NEW_DATABASE_NOTICE, Change, migrate
from highlow.storage.engine.sqlite_file import Claim, claim
from highlow.storage.engine.urls import describe, parse_url, sqlite_path
from highlow.web.app import create_app

UVICORN_OPTIONS: dict[str, Any] = {
    "access_log": False,  # The app logs each request itself, with its id.
    "server_header": False,
    # This protocol is built on h11. Uvicorn's other parser, httptools, limits neither headers nor
    # pipelining, and loses the body of a request that has an Upgrade header.
    "http": "highlow.server.protocol:BoundedProtocol",
    "h11_max_incomplete_event_size": MAX_UNREAD_BYTES,
    "ws": "none",
    "timeout_graceful_shutdown": 28,  # This outlasts a request and its wait for the database.
    "timeout_worker_healthcheck": 30,  # A worker can be slow to start on a small machine.
    "log_config": {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"highlow": {"level": "INFO"}},
    },
}


def serve(**flags: str | None) -> None:
    settings = read_settings(**flags)
    url = parse_url(settings.database_url)
    file = sqlite_path(url)
    if settings.workers > 1 and file:
        raise CommandError(
            "SQLite allows one writer at a time, so it can have only one worker. "
            "For more, use PostgreSQL: --database-url postgresql://user@host/database"
        )
    raise_file_limit()
    with listen(settings.host, settings.port) as listeners, ExitStack() as stack:
        change = migrate(url, Need.ROOM_FOR_NAMES, may_share=settings.names_database)
        if file:
            stack.callback(claim(file, Claim.SERVER).close)
        # Workers are new processes, which read their settings from the environment.
        for name in flags:
            os.environ[f"HIGHLOW_{name.upper()}"] = str(getattr(settings, name))
        # After a clean shutdown uvicorn raises the signal again. This makes the exit status 0.
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop_signal, lambda *_: sys.exit(0))
        address = address_of(listeners[0])
        print(f"Play  {address}/\nDocs  {address}/docs\nData  {describe(url)}", flush=True)
        if change is Change.CREATED:
            print(NEW_DATABASE_NOTICE, flush=True)
        config = uvicorn.Config(
            f"{__name__}:create_worker_app",
            factory=True,
            workers=settings.workers,
            forwarded_allow_ips=clean(os.environ.get("FORWARDED_ALLOW_IPS", "")) or "127.0.0.1,::1",
            timeout_keep_alive=settings.keep_alive_seconds,
            **UVICORN_OPTIONS,
        )
        if settings.workers == 1:
            SingleServer(config).run(listeners)
        else:
            _supervise(config, listeners)


def _supervise(config: uvicorn.Config, listeners: list[socket.socket]) -> None:
    logging.getLogger("uvicorn.error").setLevel(logging.INFO)  # It logs a worker's death as INFO.
    supervisor = Supervisor(config, listeners)
    supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        raise CommandError("A worker could not start. The log above says why.")


def create_worker_app() -> ASGIApp:
    def stop_after(supervisor: multiprocessing.process.BaseProcess) -> None:
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=stop_after, args=[supervisor], daemon=True).start()
        ignore_hangup()  # The supervisor gets it too, and stops its workers.
    # `serve` has migrated already. Skipping that lets a worker start while the database is down.
    app = create_app(migrate=False)
    tune_garbage_collector()
    return app


def tune_garbage_collector() -> None:
    """Make the collector run less often, and skip all that was imported.

    This affects the whole process, which is why `create_app` does not do it.
    """
    gc.freeze()
    gc.set_threshold(20_000)


@contextmanager
def serve_privately(app: ASGIApp) -> Iterator[str]:
    """Serve from a thread, on a free loopback port, and yield the URL."""
    options: dict[str, Any] = {**UVICORN_OPTIONS, "log_config": None}
    server = uvicorn.Server(uvicorn.Config(app, timeout_keep_alive=KEEP_ALIVE_SECONDS, **options))
    with listen("127.0.0.1", 0) as listeners:
        thread = threading.Thread(target=server.run, args=[listeners], daemon=True)
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise CommandError("The local server could not start.")
                time.sleep(0.01)
            yield address_of(listeners[0])
        finally:
            server.should_exit = True
            thread.join()
