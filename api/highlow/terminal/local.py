"""A private server on the local database. Only this part of `play` loads the framework."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from highlow.server.serve import serve_privately
from highlow.settings import read_settings
from highlow.storage.admin.needs import Need
from highlow.storage.admin.schema import NEW_DATABASE_NOTICE, Change, migrate
from highlow.storage.engine.urls import describe, parse_url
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
    place = describe(database)
    # On the server's thread, a failed migration could not become the command's one-line error.
    change = migrate(database, Need.ROOM_FOR_NAMES, may_share=settings.names_database)
    say(f"Games are kept in {place}")
    if change is Change.CREATED:
        say(NEW_DATABASE_NOTICE, colour="yellow", wrap=True)
    logging.basicConfig(level=logging.WARNING, handlers=[_OneLine()])
    with serve_privately(create_app(settings, migrate=False)) as address:
        yield address, place
