"""SQLAlchemy's engines, set up for SQLite or PostgreSQL."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from highlow.errors import StorageUnavailable
from highlow.storage.engine.urls import sqlite_file


class Patience(NamedTuple):
    """The seconds that a lock, a statement and a transaction with its queue may take."""

    lock: int
    statement: int
    transaction: float


# A server would rather answer 503 than wait. A command has time.
SERVER = Patience(lock=2, statement=5, transaction=6)
COMMAND = Patience(lock=60, statement=3600, transaction=3600)

LONGEST_LOG = 4 * 1024 * 1024  # SQLite's write-ahead log, in bytes.

# The file is locked, damaged or out of reach. SQLite's other errors are the statement's fault.
_SQLITE_OUTAGES = {
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL),
    *(sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB),
    *(sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY),
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOMEM),
}
_POSTGRES_READ_ONLY = "25006"  # A standby, or a host's answer to a full disk.
_TOO_MANY_CONNECTIONS = re.compile("too many (connections|clients)|connection slots")
# Every other value waits for the disk already, and some for a standby too.
_WAIT_FOR_THE_DISK = (
    "SELECT set_config('synchronous_commit', 'on', true)"
    " WHERE current_setting('synchronous_commit') = 'off'"
)


class ConnectionLost(StorageUnavailable):
    """The database has closed a connection, as it does in a restart."""


def open_engine(url: URL, patience: Patience, *, writes: bool, connections: int = 1) -> Engine:
    """An engine whose transactions all write, or else all read one snapshot."""
    options = {
        "pool_size": connections,
        "max_overflow": 0,
        "hide_parameters": True,  # Or an error carries the secret or a token's hash into the log.
    }
    create = _sqlite if sqlite_file(url) else _postgres
    engine, begin = create(url, patience, writes, options)
    # Neither driver can word its BEGIN as we need it, so this is SQLAlchemy's recipe for our own.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    event.listen(engine, "handle_error", _tell_outage_from_bug)
    return engine


@contextmanager
def transaction(url: URL, *, writes: bool, foreign_keys: bool = True) -> Iterator[Connection]:
    """A single transaction, for a command, on a connection that closes with it."""
    engine = open_engine(url, COMMAND, writes=writes)
    if sqlite_file(url) and not foreign_keys:  # SQLite ignores this inside a transaction.
        event.listen(engine, "connect", lambda driver, _: driver.execute("PRAGMA foreign_keys = 0"))
    try:
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()


def set_pragmas(driver: sqlite3.Connection, _record: object = None) -> None:
    driver.execute("PRAGMA synchronous = FULL")  # Less may lose commits in a power cut.
    driver.execute("PRAGMA fullfsync = ON")  # Or macOS leaves them in the drive's cache.
    driver.execute("PRAGMA foreign_keys = ON")  # They are off on each new connection.
    driver.execute("PRAGMA wal_autocheckpoint = 0")  # `SqliteFile` says when, and why.
    driver.execute(f"PRAGMA journal_size_limit = {LONGEST_LOG}")  # Or the log never shrinks.


def _sqlite(url: URL, patience: Patience, writes: bool, options: Any) -> tuple[Engine, str]:
    arguments = {"timeout": patience.lock, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, **options)
    event.listen(engine, "connect", set_pragmas)
    # FOR UPDATE means nothing here, so a writer locks the file before it reads.
    return engine, "BEGIN IMMEDIATE" if writes else "BEGIN"


def _postgres(url: URL, patience: Patience, writes: bool, options: Any) -> tuple[Engine, str]:
    arguments = {
        "connect_timeout": 3,
        "tcp_user_timeout": 10_000,
        **url.query,
        "client_encoding": "utf8",
        "autocommit": True,
        "prepare_threshold": None,  # PgBouncer may lose prepared statements.
    }
    engine = create_engine(url.set(query={}), connect_args=arguments, **options)
    # A writer must see what was committed while it waited for a lock; a reader, one snapshot.
    level = "READ COMMITTED" if writes else "REPEATABLE READ READ ONLY"
    # Set in each transaction, since PgBouncer passes a session from client to client.
    settings = {
        "lock_timeout": f"{patience.lock}s",
        "statement_timeout": f"{patience.statement}s",
        "idle_in_transaction_session_timeout": f"{patience.transaction}s",  # If we freeze.
        "DateStyle": "ISO",  # Psycopg reads no other.
    }
    statements = [f"BEGIN ISOLATION LEVEL {level}"]
    statements += [f"SET LOCAL {name} = '{value}'" for name, value in settings.items()]
    if writes:
        statements.append(_WAIT_FOR_THE_DISK)
    return engine, "; ".join(statements)


def _tell_outage_from_bug(context: ExceptionContext) -> None:
    """Raise `StorageUnavailable` for an outage or a lock. Any other error goes on as it is."""
    error, wrapped = context.original_exception, context.sqlalchemy_exception
    if wrapped is None:
        return
    # Only the first line: PostgreSQL's later ones can quote a row, secret and all.
    cause = str(error).partition("\n")[0]
    error.args = wrapped.args = (cause,)
    if _TOO_MANY_CONNECTIONS.search(cause):
        cause += ". Set HIGHLOW_DATABASE_CONNECTIONS, times the workers, within that limit"
    if context.is_disconnect:
        raise ConnectionLost(cause)
    if isinstance(error, sqlite3.Error):
        is_outage = getattr(error, "sqlite_errorcode", 0) & 0xFF in _SQLITE_OUTAGES
    else:
        is_read_only = getattr(error, "sqlstate", None) == _POSTGRES_READ_ONLY
        is_outage = is_read_only or isinstance(wrapped, OperationalError)
    if is_outage:
        raise StorageUnavailable(cause)
