"""Checking a database's format, and bringing it up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock as ThreadLock

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection
from sqlalchemy.exc import DBAPIError

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine import Lock, take_lock
from highlow.storage.engine.connections import COMMAND_TIMEOUTS, transaction
from highlow.storage.engine.sqlite_file import require_unused, require_writable
from highlow.storage.engine.urls import describe, sqlite_file

# Alembic keeps its state in globals, so two apps in one process must take turns to migrate.
_ALEMBIC_IN_USE = ThreadLock()


def prepare_to_serve(url: URL) -> None:
    """Refuse a database on which games could not be played, and migrate any other."""
    if file := sqlite_file(url):
        require_writable(file)
    else:
        require_unicode(url)
    migrate(url)


def require_unicode(url: URL) -> None:
    with as_command_error(url), transaction(url, writes=False) as connection:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding not in ("UTF8", "SQL_ASCII"):  # SQL_ASCII stores any bytes unchanged.
        raise CommandError(
            f"{describe(url)} is in {encoding}, which cannot hold every name. Create a database "
            "with ENCODING 'UTF8'. To take games along, run highlow migrate and highlow copy."
        )


def migrate(url: URL) -> None:
    """Create or upgrade the database in one transaction, however many processes try at once."""
    file = sqlite_file(url)
    if not is_current(url):
        with _ALEMBIC_IN_USE, changing_schema(url) as connection:
            if not _is_current(url, connection):  # Another process may have been first.
                if file and MigrationContext.configure(connection).get_current_revision():
                    require_unused(file)
                command.upgrade(alembic_config(connection), "head")
    if file:
        _switch_to_wal(file)


def is_current(url: URL) -> bool:
    """Whether no migration is left to run. A format that this release lacks is refused."""
    file = sqlite_file(url)
    if file and not file.parent.is_dir():
        raise CommandError(f"The folder {file.parent} does not exist. Create it first.")
    with as_command_error(url), transaction(url, writes=False) as connection:
        return _is_current(url, connection)


@contextmanager
def changing_schema(url: URL) -> Iterator[Connection]:
    """A transaction in which Alembic may rebuild a SQLite table that others refer to."""
    with as_command_error(url), transaction(url, writes=True, foreign_keys=False) as connection:
        take_lock(connection, Lock.SCHEMA)  # Alembic takes no lock of its own.
        yield connection
        if sqlite_file(url):
            orphan = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
            if orphan:
                fault = f"a row of {orphan.table} would refer to a missing one of {orphan.parent}"
                raise CommandError(f"{describe(url)} was left as it is: {fault}.")


def require_existing(url: URL, *, current: bool) -> None:
    """Refuse a database that is missing or too new, and with `current` one that is too old."""
    file = sqlite_file(url)
    if file and not file.exists():
        raise CommandError(f"There is no database at {file}. Set HIGHLOW_DATABASE_URL.")
    if not is_current(url) and current:
        raise CommandError(f"{describe(url)} is not up to date. Run: highlow migrate")


def _is_current(url: URL, connection: Connection) -> bool:
    revision = MigrationContext.configure(connection).get_current_revision()
    scripts = ScriptDirectory.from_config(alembic_config(connection))
    if revision is not None and revision not in {
        each.revision for each in scripts.walk_revisions()
    }:
        raise CommandError(
            f"{describe(url)} is from a newer release or another program (format {revision!r}), "
            "and was left untouched. Upgrade Highlow, or choose another database."
        )
    return revision == scripts.get_current_head()


@contextmanager
def as_command_error(url: URL) -> Iterator[None]:
    """Turn a failure of this database into one line."""
    try:
        yield
    except StorageUnavailable as error:
        raise CommandError(f"Cannot use {describe(url)}: {error.cause}") from None
    except DBAPIError as error:
        raise CommandError(f"Cannot use {describe(url)}: {error.orig}") from None


def alembic_config(connection: Connection) -> Config:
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
