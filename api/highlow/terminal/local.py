"""A private server on the local database. Only this part of `play` loads the framework."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from highlow.server.serve import serve_privately
from highlow.settings import read_settings
from highlow.storage.admin.schema import prepare_to_serve
from highlow.storage.engine.urls import describe, parse_url, sqlite_path
from highlow.terminal.console import say
from highlow.web.app import create_app


class _OneLine(logging.Handler):
    """Shows the server's warnings and errors with no traceback."""

    def emit(self, record: logging.LogRecord) -> None:
        cause = f": {record.exc_info[1]!r}" if record.exc_info else ""
        say(f"{record.getMessage().strip()}{cause}", colour="red")


@contextmanager
def serve_locally() -> Iterator[tuple[str, str]]:
    """Yield the server's address, and the place of its database."""
    settings = read_settings()
    database = parse_url(settings.database_url)
    place, file = describe(database), sqlite_path(database)
    is_new = file is not None and not file.exists()
    # On this thread, a failure ends in one line.
    prepare_to_serve(database, may_share=settings.names_database)
    say(f"Games are kept in {place}")
    if is_new:
        say(
            "That database is new. To get back to games from another folder,",
            "play there, or set HIGHLOW_DATABASE_URL.",
            colour="yellow",
        )
    logging.basicConfig(level=logging.WARNING, handlers=[_OneLine()])
    with serve_privately(create_app(settings, migrate=False)) as address:
        yield address, place
