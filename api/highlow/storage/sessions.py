"""Connections and transactions: all that differs between SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, text
from sqlalchemy.exc import DBAPIError

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.urls import sqlite_file

# A server would rather answer 503 than wait for a lock. A command has time.
SERVER_LOCK_SECONDS, COMMAND_LOCK_SECONDS = 2, 60


class Session:
    """One thread's connection, which either reads or writes. It opens, and reopens, on demand.

    `serving` is false in every command but `serve`.
    """

    def __init__(self, url: URL, *, writes: bool, serving: bool = False) -> None:
        open_engine = _open_sqlite if sqlite_file(url) else _open_postgres
        self._engine, self._begin_sql = open_engine(
            url,
            writes=writes,
            serving=serving,
            poolclass=NullPool,
            # Neither SQLAlchemy nor the driver opens a transaction: `_begin_sql` does.
            isolation_level="AUTOCOMMIT",
            # An error would otherwise carry the secret or a token's hash into the log.
            hide_parameters=True,
        )
        self._connection: Connection | None = None
        self.errors = (DBAPIError, self._engine.dialect.loaded_dbapi.Error)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commit if the block ends well, and roll back if it raises."""
        try:
            connection, driver = self._begin()
            try:
                yield connection
            except self.errors:
                raise  # Closing rolls back, and a second failure would hide this one.
            except BaseException:
                driver.rollback()
                raise
            driver.commit()
        except self.errors as error:
            self.close()  # Who knows what state the failure left it in.
            # Only the first line: PostgreSQL's later ones can quote a row, secret and all.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StorageUnavailable(cause) from None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.invalidate()  # Closes the driver's connection, even a broken one.
            self._connection = None

    def _begin(self) -> tuple[Connection, Any]:
        dialect, was_idle = self._engine.dialect, self._connection is not None
        self._connection = self._connection or self._engine.connect()
        driver: Any = self._connection.connection.driver_connection
        try:
            driver.execute(self._begin_sql)
        except dialect.loaded_dbapi.Error as error:
            if not (was_idle and dialect.is_disconnect(error, driver, None)):
                raise
            # The connection died while idle, as all do in a restart. Nothing has run yet.
            self.close()
            return self._begin()
        return self._connection, driver


class Lock(IntEnum):
    """Take a player's row first, then a game's, then one of these: one order cannot deadlock."""

    SCHEMA = 0x4869_4C6F_01  # "HiLo", to keep clear of other programs' locks.
    NAMES = 0x4869_4C6F_02
    SCORES = 0x4869_4C6F_03


_TAKE_LOCK = text("SELECT pg_advisory_xact_lock(:key)")


def take_lock(connection: Connection, lock: Lock) -> None:
    """Hold a lock until the transaction ends. On SQLite a writer has them all already."""
    if connection.dialect.name == "postgresql":
        connection.execute(_TAKE_LOCK, {"key": lock.value})


def _open_sqlite(url: URL, *, writes: bool, serving: bool, **options: Any) -> tuple[Engine, str]:
    timeout = SERVER_LOCK_SECONDS if serving else COMMAND_LOCK_SECONDS
    engine = create_engine(url, connect_args={"timeout": timeout}, **options)

    @event.listens_for(engine, "connect")
    def set_pragmas(driver: sqlite3.Connection, _record: object) -> None:
        driver.execute("PRAGMA synchronous = FULL")  # Less may lose commits in a power cut.
        driver.execute("PRAGMA foreign_keys = ON")  # They are off on each new connection.
        if not serving:
            # Before 3.51.3, two connections that checkpoint at once can corrupt the file.
            driver.execute("PRAGMA wal_autocheckpoint = 0")

    # FOR UPDATE means nothing here, so a writer locks the file before it reads.
    return engine, "BEGIN IMMEDIATE" if writes else "BEGIN"


def _open_postgres(url: URL, *, writes: bool, serving: bool, **options: Any) -> tuple[Engine, str]:
    defaults = {"connect_timeout": "3", "tcp_user_timeout": "10000", "client_encoding": "utf8"}
    try:
        engine = create_engine(
            url.set(query={**defaults, **url.query}),
            connect_args={"prepare_threshold": None},  # PgBouncer may lose prepared statements.
            **options,
        )
    except ImportError:
        advice = 'In the source folder, run: pip install ".[postgres]"'
        raise CommandError(f"PostgreSQL needs the psycopg driver. {advice}") from None

    # A writer must see what was committed while it waited for a lock; a reader, one snapshot.
    level = "READ COMMITTED" if writes else "REPEATABLE READ READ ONLY"
    timeouts = {"lock_timeout": COMMAND_LOCK_SECONDS}
    if serving:
        timeouts = {
            "lock_timeout": SERVER_LOCK_SECONDS,
            "statement_timeout": 5,
            "idle_in_transaction_session_timeout": 10,  # A frozen server lets go of its locks.
        }
    # Set in each transaction, since PgBouncer passes a session from client to client.
    settings = "".join(f"; SET LOCAL {name} = '{seconds}s'" for name, seconds in timeouts.items())
    return engine, f"BEGIN ISOLATION LEVEL {level}{settings}"
