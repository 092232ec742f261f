"""Reading database URLs. No error quotes one, because it may hold a password."""

import re
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from highlow.errors import CommandError

_FORMS = "Write it like sqlite:///highlow.db or postgresql://user:password@host/database."
_UNREADABLE = f"The database URL cannot be read. {_FORMS}"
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
            "The SQLite URL seems to end in a comment. Put that on a line of its own."
        )
    return URL.create("sqlite", database=str(file))


def _postgres_url(text: str) -> URL:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        advice = 'In the source folder, run: pip install ".[postgres]"'
        raise CommandError(f"PostgreSQL needs the psycopg driver. {advice}") from None

    for spelling in _spellings(text):
        try:
            options = {name: str(value) for name, value in conninfo_to_dict(spelling).items()}
        except (ProgrammingError, ValueError) as error:
            if unknown := re.match(r'invalid URI query parameter: "(\w+)"', str(error)):
                advice = (
                    f"Drop {unknown[1]}=… from the database URL: PostgreSQL has no such option."
                )
                raise CommandError(advice) from None
            continue
        # Libpq ends a password at its first @ or /, and would print the rest as a host or a port.
        if re.search(r".@|[=&]", options.get("host", "")) or re.search(r"://[^?]*@[^?]*@", text):
            raise CommandError("The database URL has an @ too many. In a password, write %40.")
        is_cut_short = re.search(r"://[^?@]*/[^?]*@", spelling) or "?" in options.get("user", "")
        if re.fullmatch(r"[\d,]*", options.get("port", "")) and not is_cut_short:
            password = options.pop("password", None)
            return URL.create("postgresql+psycopg", password=password, query=options)
    raise CommandError(_UNREADABLE)


def _spellings(text: str) -> list[str]:
    """The text, and then the same with escapes that libpq needs and SQLAlchemy does not."""
    with suppress(ArgumentError, ValueError):
        start, mark, query = make_url(text).render_as_string(hide_password=False).partition("?")
        return [text, f"{start}{mark}{query.replace('+', ' ')}".replace(" ", "%20")]
    return [text]


def sqlite_file(url: URL) -> Path | None:
    """The database's file, or `None` on PostgreSQL."""
    return Path(url.database or "") if url.drivername == "sqlite" else None


def describe(url: URL) -> str:
    """The database's place, with no password. `tokens.json` uses it as a key, so keep it."""
    host, port, name = (str(url.query.get(each, "")) for each in ("host", "port", "dbname"))
    public = URL.create(
        "postgresql",
        host=None if host.startswith("/") else host,
        port=int(port) if port.isdigit() else None,
        database=name or None,
    )
    return str(sqlite_file(url) or public)
