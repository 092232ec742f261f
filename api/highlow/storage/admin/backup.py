"""Backing up a SQLite database that may be in use."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL

from highlow.errors import CommandError
from highlow.storage.admin.needs import Need, require
from highlow.storage.engine.ownership import PRIVATE
from highlow.storage.engine.urls import sqlite_path


def back_up(url: URL, target: Path) -> dict[str, int]:
    """Write the backup, and return how many games and players it has."""
    file = sqlite_path(url)
    if file is None:
        raise CommandError("This command is for SQLite. To back up PostgreSQL, use pg_dump.")
    require(url, Need.DATA)  # People back up before they migrate.
    try:
        if target.exists():
            raise CommandError(f"{target} exists already. Choose a new name.")
        if not target.parent.is_dir():
            raise CommandError(f"The folder {target.parent} does not exist. Create it first.")
        # The copy gets its name last, so that a file with that name is always complete.
        with TemporaryDirectory(prefix=f"{target.name}.unfinished-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=PRIVATE)
            with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)  # One step copies one snapshot, and blocks no writer.
                if damage := find_damage(copy):
                    raise sqlite3.DatabaseError(f"{file} is corrupt: {damage}")
            counts = count_games_and_players(draft)
            draft.rename(target)
        sync_folder(target.parent)
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"No backup was written to {target}: {error}") from None
    return counts


def count_games_and_players(file: Path) -> dict[str, int]:
    with closing(sqlite3.connect(file)) as database:
        return {
            table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for table in ("games", "players")
        }


def find_damage(database: sqlite3.Connection) -> str | None:
    """The first fault that SQLite's integrity check finds, as one line."""
    verdict: str = database.execute("PRAGMA integrity_check(1)").fetchone()[0]
    return None if verdict == "ok" else verdict.splitlines()[-1]


def sync_folder(folder: Path) -> None:
    """A file's new name survives a power cut only after its folder has been synced."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
