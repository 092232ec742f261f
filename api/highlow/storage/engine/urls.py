"""Reading database URLs. No error message quotes a URL, because it may hold a password."""

import re
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from highlow.errors import CommandError

_FORMS = "Write it like sqlite:///highlow.db or postgresql://user@host/database."
_UNREADABLE = f"The database URL cannot be read. {_FORMS}"
_UNESCAPED = (
    f"{_UNREADABLE} Write a space as %20 anywhere in the URL: + does not stand for one. "
    "In a password, also write @ as %40, / as %2F and % as %25."
)
_POSTGRES_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_KEYWORDS = re.compile(r"[a-z_]+ *=")  # Libpq also takes "host=db dbname=highlow".


def parse_url(text: str) -> URL:
    """The URL to connect with. For PostgreSQL its query holds libpq's options."""
    if scheme := _POSTGRES_SCHEME.match(text):
        return _postgres_url(f"postgresql://{text[scheme.end() :]}")
    if _KEYWORDS.match(text):
        return _postgres_url(text)
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise CommandError(_UNREADABLE) from None
    if (backend := url.get_backend_name().lower()) != "sqlite":
        raise CommandError(f"Highlow runs on SQLite or PostgreSQL, not {backend}. {_FORMS}")
    if not url.database or url.database == ":memory:" or url.host:
        raise CommandError(f"The SQLite URL names no file. {_FORMS}")
    file = Path(url.database).expanduser().absolute()
    # Docker's `--env-file` keeps a comment at the end of a line as part of the value.
    if re.search(r"\s[#;]", url.database) and not file.exists():
        raise CommandError(
            "The SQLite URL seems to end in a comment. Put the comment on a line of its own."
        )
    return URL.create("sqlite", database=str(file))


def _postgres_url(text: str) -> URL:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        advice = 'In the source folder, run: pip install ".[postgres]"'
        raise CommandError(f"PostgreSQL needs the psycopg driver. {advice}") from None

    try:
        options = {name: str(value) for name, value in conninfo_to_dict(text).items()}
    except (ProgrammingError, ValueError) as error:
        if unknown := re.match(r'invalid URI query parameter: "(\w+)"', str(error)):
            advice = f"Drop {unknown[1]}=… from the database URL: PostgreSQL has no such option."
            raise CommandError(advice) from None
        raise CommandError(_UNESCAPED) from None
    # Libpq ends a password at its first @ or /, and would print the rest as a host or a name.
    if (
        re.search(r"://[^?]*[@/][^?]*@", text)
        or re.search(r".@|[=&]", options.get("host", ""))
        or re.search(r"[^\d,]", options.get("port", ""))
        or "?" in options.get("user", "")
    ):
        raise CommandError(_UNESCAPED)
    return URL.create("postgresql+psycopg", password=options.pop("password", None), query=options)


def sqlite_path(url: URL) -> Path | None:
    """The database's file, or `None` on PostgreSQL."""
    return Path(url.database or "") if url.drivername == "sqlite" else None


def describe(url: URL) -> str:
    """Where the database is, with no password.

    The terminal saves tokens under this text in `tokens.json`, so its form must not change.
    """
    host, port, name = (str(url.query.get(key, "")) for key in ("host", "port", "dbname"))
    public = URL.create(
        "postgresql",
        host=None if host.startswith("/") else host,
        port=int(port) if port.isdigit() else None,
        database=name or None,
    )
    return str(sqlite_path(url) or public)
