"""Checking a database's format, and bringing it up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock as ThreadLock

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, inspect
from sqlalchemy.exc import DBAPIError

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine import Lock, take_lock
from highlow.storage.engine.connections import COMMAND_TIMEOUTS, transaction
from highlow.storage.engine.sqlite_file import Claim, claim, require_writable
from highlow.storage.engine.urls import describe, sqlite_path

# Alembic keeps its state in globals, so two apps in one process must take turns to migrate.
_ALEMBIC_IN_USE = ThreadLock()
_TABLES_OF_EVERY_FORMAT = {"players", "games", "records", "bests", "tallies"}


def prepare_to_serve(url: URL, *, may_share: bool) -> None:
    """Migrate the database, unless it could not hold every player's name."""
    if not sqlite_path(url):
        require_unicode(url)
    migrate(url, may_share=may_share)


def require_unicode(url: URL) -> None:
    with as_command_error(url), transaction(url, writes=False) as connection:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding not in ("UTF8", "SQL_ASCII"):  # SQL_ASCII stores any bytes unchanged.
        raise CommandError(
            f"{describe(url)} is in {encoding}, which cannot hold every name. Create a database "
            "with ENCODING 'UTF8'. To take games along, run highlow migrate and highlow copy."
        )


def migrate(url: URL, *, may_share: bool = False) -> None:
    """Create or upgrade the database in one transaction, however many processes try at once.

    Only with `may_share` are Highlow's tables created beside another program's.
    """
    if file := sqlite_path(url):
        create_privately(file)
    if read_format(url, may_share=may_share) != _scripts().get_current_head():
        with _ALEMBIC_IN_USE, changing_schema(url) as connection:
            found = _format(url, connection, may_share)  # Another process may have been first.
            if file and found not in (None, _scripts().get_current_head()):
                claim(file, Claim.UPGRADE).close()  # A running app would not know the new format.
            command.upgrade(alembic_config(connection), "head")
    if file:
        _switch_to_wal(file)


def create_privately(file: Path) -> None:
    """Only its owner may read a new file, since it holds the secrets of unfinished games."""
    if not file.parent.is_dir():
        raise CommandError(
            f"The folder {file.parent} does not exist. Create it, or check the URL: "
            "a path from the root takes four slashes, as in sqlite:////data/highlow.db"
        )
    require_writable(file)
    with suppress(OSError):  # It exists already, or else opening it will say what is wrong.
        file.resolve().touch(mode=0o600, exist_ok=False)


def read_format(url: URL, *, may_share: bool) -> str | None:
    """The id of the last migration that has run, or `None`. An unknown format is an error."""
    with as_command_error(url), transaction(url, writes=False) as connection:
        return _format(url, connection, may_share)


@contextmanager
def changing_schema(url: URL) -> Iterator[Connection]:
    """A transaction in which Alembic may rebuild a SQLite table that others refer to."""
    with as_command_error(url), transaction(url, writes=True, foreign_keys=False) as connection:
        take_lock(connection, Lock.SCHEMA)  # This keeps out other migrations, and servers' writes.
        yield connection
        if sqlite_path(url):
            orphan = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
            if orphan:
                fault = f"a row of {orphan.table} would refer to a missing one of {orphan.parent}"
                raise CommandError(f"{describe(url)} was left as it is: {fault}.")


def require_existing(url: URL, *, current: bool) -> None:
    """Raise if the database is missing or too new, and with `current` also if it is too old."""
    file = sqlite_path(url)
    if (file and not file.exists()) or not (found := read_format(url, may_share=True)):
        raise CommandError(
            f"There is no Highlow database at {describe(url)}. Set HIGHLOW_DATABASE_URL."
        )
    if current and found != _scripts().get_current_head():
        raise CommandError(f"{describe(url)} is not up to date. Run: highlow migrate")


def _format(url: URL, connection: Connection, may_share: bool) -> str | None:
    tables = set(inspect(connection).get_table_names())
    if "alembic_version" not in tables:
        if tables and not may_share:
            raise CommandError(
                f"{describe(url)} has another program's tables, such as {min(tables)!r}, and was "
                "left untouched. Name a database for Highlow with HIGHLOW_DATABASE_URL, "
                "--database-url or Settings. Naming this one shares it on purpose."
            )
        return None
    found = ", ".join(MigrationContext.configure(connection).get_current_heads())
    known = {script.revision for script in _scripts().walk_revisions()}
    if found not in known or not tables >= _TABLES_OF_EVERY_FORMAT:
        raise CommandError(
            f"{describe(url)} is from a newer release or another program (format {found!r}), "
            "and was left untouched. Upgrade Highlow, or choose another database."
        )
    return found


@cache
def _scripts() -> ScriptDirectory:
    return ScriptDirectory.from_config(alembic_config(None))


@contextmanager
def as_command_error(url: URL) -> Iterator[None]:
    """Turn a failure of this database into one line."""
    try:
        yield
    except StorageUnavailable as error:
        raise CommandError(f"Cannot use {describe(url)}: {error.cause}") from None
    except DBAPIError as error:
        raise CommandError(f"Cannot use {describe(url)}: {error.orig}") from None


def alembic_config(connection: Connection | None) -> Config:
    package = Path(__file__).parents[2]
    # A wheel has the migrations inside the package; a checkout has them at its top.
    packaged, checkout = package / "migrations", package.parents[1] / "migrations"
    location = str(packaged if packaged.is_dir() else checkout)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", location.replace("%", "%%"))
    return config


def _switch_to_wal(file: Path) -> None:
    """The write-ahead log lets readers run beside the writer. The file keeps this setting."""
    deadline = time.monotonic() + COMMAND_TIMEOUTS.lock
    while True:
        try:
            with closing(sqlite3.connect(file)) as driver:
                driver.execute("PRAGMA journal_mode = WAL")
                return
        except sqlite3.Error as error:
            # This one statement can fail on a busy file without waiting for it.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise CommandError(f"Cannot use {file}: {error}") from None
            time.sleep(0.05)
