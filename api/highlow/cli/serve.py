"""Running the app under uvicorn."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from highlow.errors import CommandError
from highlow.settings import read_settings
from highlow.storage.schema import migrate
from highlow.storage.urls import describe, parse_url, sqlite_file
from highlow.web.app import create_app

UVICORN_OPTIONS: dict[str, Any] = {
    "access_log": False,  # The app logs each request itself, with its id.
    "server_header": False,
    "http": "h11",  # Httptools bounds neither headers nor pipelined requests, and loses bodies.
    "ws": "none",
    "timeout_graceful_shutdown": 15,  # Longer than any wait for the database.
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
    if settings.workers > 1 and sqlite_file(url):
        raise CommandError(
            "SQLite takes one writer, so it is served by one worker. "
            "For more, use PostgreSQL: --database-url postgresql://user:password@host/database"
        )
    with _listen(settings.host, settings.port) as listener:
        migrate(url)  # Each worker would, but here a failure is one line.
        # Workers are new processes, which read their settings from the environment.
        os.environ["HIGHLOW_DATABASE_URL"] = settings.database_url
        os.environ["HIGHLOW_HOST"] = settings.host
        os.environ["HIGHLOW_PORT"] = str(settings.port)
        os.environ["HIGHLOW_WORKERS"] = str(settings.workers)
        # Uvicorn shuts down on either signal and then raises it again, for this handler.
        for each in (signal.SIGTERM, signal.SIGINT):
            signal.signal(each, lambda *_: sys.exit(0))
        address = _address(listener)
        print(f"Play  {address}/\nDocs  {address}/docs\nData  {describe(url)}", flush=True)
        config = uvicorn.Config(
            f"{__name__}:create_worker_app",
            factory=True,
            workers=settings.workers,
            **UVICORN_OPTIONS,
        )
        if settings.workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            supervisor = Multiprocess(config, [listener])
            supervisor.run()
            if any(each.exitcode == STARTUP_FAILURE for each in supervisor.processes):
                raise CommandError("A worker could not start. The log above says why.")


def create_worker_app() -> ASGIApp:
    app = create_app()
    tune_process()
    return app


def tune_process() -> None:
    """Settings for the whole process, which is why `create_app` leaves them alone."""
    # The collector would run every few requests, and now and then walk all that was imported.
    gc.freeze()
    gc.set_threshold(20_000)
    # The switches in Python's Logging HOWTO for what the log line does not show.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False


@contextmanager
def serve_privately(app: ASGIApp) -> Iterator[str]:
    """Serve from a thread, on a free loopback port, and give the URL."""
    options: dict[str, Any] = {**UVICORN_OPTIONS, "log_config": None}
    server = uvicorn.Server(uvicorn.Config(app, **options))
    with _listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise CommandError("The local server could not start.")
                time.sleep(0.01)
            yield _address(listener)
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that no DNS could hold.
        reason = str(error).partition(" (while")[0]
        raise CommandError(
            f"Cannot listen on {host!r}, port {port}: {reason}. Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer waits 40 ms.
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    # Not every browser can open the address that means "all of them".
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
