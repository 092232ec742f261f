"""SQLAlchemy engines for SQLite and PostgreSQL, and what their errors mean."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from highlow.errors import StorageUnavailable
from highlow.storage.engine.formats import (
    POSTGRES_FORMAT_CHECK,
    UNKNOWN_FORMAT_SQLSTATE,
    UnknownFormat,
    check_sqlite_format,
)
from highlow.storage.engine.locks import Lock
from highlow.storage.engine.urls import sqlite_path
from highlow.storage.engine.wal import MAX_WAL_BYTES, empty_wal


class Timeouts(NamedTuple):
    """Limits in seconds. `transaction` runs from a request's arrival until its commit begins."""

    lock: int
    statement: int
    transaction: float
    connect: int | None = None


# A request would rather get a 503 than wait. A command, or a server's start, has time.
REQUEST_TIMEOUTS = Timeouts(lock=2, statement=5, transaction=6, connect=3)
COMMAND_TIMEOUTS = Timeouts(lock=60, statement=3600, transaction=86_400)

# These mean that the file is locked, damaged or out of reach. Any other error is a bug.
_SQLITE_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
}
_POSTGRES_READ_ONLY, _POSTGRES_LOCK_TIMEOUT = "25006", "55P03"
_TOO_MANY_CONNECTIONS = re.compile("too many (connections|clients)|connection slots")
# A commit must be on disk before its response is sent. Every value but "off" ensures that.
_WAIT_FOR_THE_DISK = (
    "SELECT set_config('synchronous_commit', 'on', true)"
    " WHERE current_setting('synchronous_commit') = 'off'"
)
# This is the only timeout that can end a transaction in the middle of an `executemany`. PostgreSQL
# has it from version 17. Setting it to 0 first stops a timer that the database's default started.
_TRANSACTION_TIMEOUT = (
    "SELECT set_config('transaction_timeout', '0', true),"
    " set_config('transaction_timeout', '{}s', true)"
    " WHERE current_setting('transaction_timeout', true) IS NOT NULL"
)
# A migration takes this lock exclusively. So it waits for the writes that have begun, and later
# writes wait for it, and then find its new format.
_KEEP_MIGRATIONS_OUT = f"SELECT pg_advisory_xact_lock_shared({Lock.SCHEMA.value})"


class ConnectionLost(StorageUnavailable):
    """The connection to the database was lost, as in a restart or a failover. Try again."""


class TimedOut(StorageUnavailable):
    """The request waited too long for the database, and nothing was stored. Try again."""


def open_engine(
    url: URL, timeouts: Timeouts, *, writes: bool, connections: int = 1, checks_format: bool = True
) -> Engine:
    """An engine whose transactions all write, or else each read one snapshot.

    A write begins only if the database has this release's format, and no migration can begin until
    that write has ended. A migration itself turns this off with `checks_format`.
    """
    checks_format = checks_format and writes
    options = {
        "pool_size": connections,
        "max_overflow": 0,
        "hide_parameters": True,  # An error would otherwise carry a secret into the log.
    }
    create = _sqlite if sqlite_path(url) else _postgres
    engine, begin = create(url, timeouts, writes, options)
    if checks_format and not sqlite_path(url):
        begin += f"; {_KEEP_MIGRATIONS_OUT}; {POSTGRES_FORMAT_CHECK}"
    # Neither driver sends the BEGIN that we need, so we follow SQLAlchemy's recipe for our own.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    if checks_format and sqlite_path(url):  # BEGIN IMMEDIATE already keeps a migration out.
        event.listen(engine, "begin", check_sqlite_format)
    event.listen(engine, "handle_error", _translate_error)
    return engine


@contextmanager
def transaction(
    url: URL, *, writes: bool, foreign_keys: bool = True, checks_format: bool = True
) -> Iterator[Connection]:
    """One blocking transaction for a command, on a connection that closes with it."""
    engine = open_engine(url, COMMAND_TIMEOUTS, writes=writes, checks_format=checks_format)
    if sqlite_path(url) and not foreign_keys:  # SQLite ignores this pragma inside a transaction.
        event.listen(engine, "connect", lambda driver, _: driver.execute("PRAGMA foreign_keys = 0"))
    try:
        with engine.begin() as connection:
            yield connection
        if writes and (file := sqlite_path(url)):
            empty_wal(file, engine)
    finally:
        engine.dispose()


def _set_pragmas(driver: sqlite3.Connection, _record: object) -> None:
    driver.execute("PRAGMA synchronous = FULL")  # A lower level may lose commits in a power cut.
    driver.execute("PRAGMA fullfsync = ON")  # Without it, macOS leaves them in the drive's cache.
    driver.execute("PRAGMA foreign_keys = ON")
    driver.execute("PRAGMA wal_autocheckpoint = 0")  # `wal.py` does the checkpoints.
    # When the WAL starts over it shrinks to its limit, so its size shows when it passes that again.
    driver.execute(f"PRAGMA journal_size_limit = {MAX_WAL_BYTES}")


def _sqlite(url: URL, timeouts: Timeouts, writes: bool, options: Any) -> tuple[Engine, str]:
    arguments = {"timeout": timeouts.lock, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, **options)
    event.listen(engine, "connect", _set_pragmas)
    # SQLite has no FOR UPDATE, so a writer locks the whole file before it reads.
    return engine, "BEGIN IMMEDIATE" if writes else "BEGIN"


def _postgres(url: URL, timeouts: Timeouts, writes: bool, options: Any) -> tuple[Engine, str]:
    arguments = {
        # A hosted database that has gone to sleep can take many seconds to wake.
        "connect_timeout": timeouts.connect or os.environ.get("PGCONNECT_TIMEOUT") or 30,
        **url.query,
        "client_encoding": "utf8",
        "autocommit": True,
        "prepare_threshold": None,  # PgBouncer may lose prepared statements.
    }
    engine = create_engine(url.set(query={}), connect_args=arguments, **options)
    # A writer must see what was committed while it waited for a lock. A reader needs a snapshot.
    level = "READ COMMITTED" if writes else "REPEATABLE READ READ ONLY"
    # These are set in each transaction, because PgBouncer passes a session between clients.
    settings = {
        "lock_timeout": f"{timeouts.lock}s",
        "statement_timeout": f"{timeouts.statement}s",
        # If this process freezes, the database must take its locks back.
        "idle_in_transaction_session_timeout": f"{timeouts.transaction}s",
        "DateStyle": "ISO",  # Psycopg can read no other style.
    }
    if not writes:
        # Starting parallel workers takes longer than counting a long tie on a board without them.
        settings["max_parallel_workers_per_gather"] = "0"
    statements = [f"BEGIN ISOLATION LEVEL {level}"]
    statements += [f"SET LOCAL {name} = '{value}'" for name, value in settings.items()]
    statements.append(_TRANSACTION_TIMEOUT.format(timeouts.transaction))
    if writes:
        statements.append(_WAIT_FOR_THE_DISK)
    return engine, "; ".join(statements)


def _translate_error(context: ExceptionContext) -> None:
    """Raise `StorageUnavailable` for an outage or a lock. A bug's error goes on as it is."""
    error, wrapped = context.original_exception, context.sqlalchemy_exception
    if wrapped is None:
        return
    # Only the first line is kept, because PostgreSQL's later lines can quote a game's secret.
    cause = str(error).partition("\n")[0]
    error.args = wrapped.args = (cause,)
    if _TOO_MANY_CONNECTIONS.search(cause):
        cause += ". Set HIGHLOW_DATABASE_CONNECTIONS, times the workers, within that limit"
    sqlstate = getattr(error, "sqlstate", None)
    if sqlstate == _POSTGRES_READ_ONLY:
        # The session stays read-only after a failover is over, so the pool must discard it.
        context.is_disconnect = True
    if context.is_disconnect:
        raise ConnectionLost(cause)
    if sqlstate == UNKNOWN_FORMAT_SQLSTATE:
        raise UnknownFormat(cause)
    if sqlstate == _POSTGRES_LOCK_TIMEOUT:
        raise TimedOut(cause)
    if isinstance(error, sqlite3.Error):
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _SQLITE_OUTAGES:
            raise StorageUnavailable(cause)
    elif isinstance(wrapped, OperationalError):
        raise StorageUnavailable(cause)
