"""Database URLs, as operators and hosts write them."""

from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from highlow.errors import CommandError

_FORMS = "Write it like sqlite:///highlow.db or postgresql://user:password@host/database."


def parse_url(text: str) -> URL:
    """The URL to connect with. No error repeats the text, which may hold a password."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise CommandError(f"The database URL cannot be read. {_FORMS}") from None
    backend = url.get_backend_name().lower()
    if backend in ("postgres", "postgresql"):
        if "@" in f"{url.host}{url.database}":
            raise CommandError("The database URL has an @ too many. In a password, write %40.")
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise CommandError(f"Highlow runs on SQLite or PostgreSQL, not {backend}. {_FORMS}")
    if not url.database or url.database == ":memory:" or url.host:
        raise CommandError(f"The SQLite URL names no file. {_FORMS}")
    return URL.create("sqlite", database=str(Path(url.database).expanduser().absolute()))


def sqlite_file(url: URL) -> Path | None:
    """The database's file, or `None` on PostgreSQL."""
    return Path(url.database or "") if url.drivername == "sqlite" else None


def describe(url: URL) -> str:
    """Where the data is, with nothing that must be kept from a log."""
    public = URL.create("postgresql", host=url.host, port=url.port, database=url.database)
    return str(sqlite_file(url) or public)
