"""Creating a database's tables, and bringing them up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import Enum, auto
from pathlib import Path
from threading import Lock as ThreadLock

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, Connection

from highlow.errors import CommandError
from highlow.storage.admin.needs import Need, as_command_error, require, require_contents
from highlow.storage.engine import Lock, take_lock
from highlow.storage.engine.connections import COMMAND_TIMEOUTS, transaction
from highlow.storage.engine.formats import FORMAT
from highlow.storage.engine.ownership import create_for
from highlow.storage.engine.sqlite_file import Claim, claim
from highlow.storage.engine.urls import describe, sqlite_path

NEW_DATABASE_NOTICE = (
    "That database is new. If you expected earlier games, check the current folder "
    "and the database's URL (HIGHLOW_DATABASE_URL)."
)

# Alembic keeps its state in globals, so two apps in one process must take turns to migrate.
_ALEMBIC_IN_USE = ThreadLock()


class Change(Enum):
    """What a migration did."""

    CREATED = auto()
    UPGRADED = auto()
    NOTHING = auto()


def migrate(url: URL, need: Need = Need.ROOM, *, may_share: bool = False) -> Change:
    """Create or upgrade the database in one transaction, however many processes try at once.

    Only with `may_share` are Highlow's tables created beside another program's.
    """
    file = sqlite_path(url)
    found = require(url, need, may_share=may_share)
    if found != FORMAT:
        with _ALEMBIC_IN_USE, changing_schema(url) as connection:
            # Another process may have been first.
            found = require_contents(url, connection, need, may_share=may_share)
            if file and found not in (None, FORMAT):
                claim(file, Claim.UPGRADE).close()  # A running app would not know the new format.
            command.upgrade(alembic_config(connection), "head")
    if file:
        _switch_to_wal(file)
    if found is None:
        return Change.CREATED
    return Change.NOTHING if found == FORMAT else Change.UPGRADED


@contextmanager
def changing_schema(url: URL) -> Iterator[Connection]:
    """A transaction in which Alembic may rebuild a SQLite table that others refer to."""
    if file := sqlite_path(url):
        create_for(file.resolve(), file.resolve())
    with (
        as_command_error(url),
        transaction(url, writes=True, foreign_keys=False, checks_format=False) as connection,
    ):
        take_lock(connection, Lock.SCHEMA)  # This keeps out other migrations, and servers' writes.
        yield connection
        if file:
            orphan = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
            if orphan:
                fault = f"a row of {orphan.table} would refer to a missing one of {orphan.parent}"
                raise CommandError(f"{describe(url)} was left as it is: {fault}.")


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
