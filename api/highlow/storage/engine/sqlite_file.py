"""The file under a SQLite database: who has it open, keeping it whole, and its loss."""

import logging
import os
import sqlite3
from contextlib import suppress
from enum import Enum
from pathlib import Path
from threading import Event, Thread, current_thread

from sqlalchemy import Engine

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine.connections import open_checkpointer
from highlow.storage.engine.wal import Wal

logger = logging.getLogger("highlow")

_LOOK_EVERY_SECONDS = 0.25


class Claim(Enum):
    """A hold on a database, as one of SQLite's own locks on an empty file beside it."""

    APP = "BEGIN; SELECT * FROM sqlite_master"  # Any number of apps may have it open.
    SERVER = "BEGIN IMMEDIATE"  # Only one of them may be `highlow serve`.
    UPGRADE = "BEGIN EXCLUSIVE"  # None may be running.


def claim(file: Path, kind: Claim) -> sqlite3.Connection:
    """The claim lasts until this connection closes, or its process ends, even in a crash."""
    require_writable(file)
    holder = None
    try:
        holder = sqlite3.connect(f"{file.resolve()}.apps.lock", timeout=0, check_same_thread=False)
        holder.executescript(f"PRAGMA journal_mode = OFF; {kind.value}")
    except sqlite3.Error as error:
        if holder:
            holder.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            advice = "One SQLite file takes one worker; for more, use PostgreSQL."
            if kind is Claim.UPGRADE:
                advice = "Stop it before this upgrade."
            raise CommandError(f"Another server is running on {file}. {advice}") from None
        raise CommandError(f"Cannot lock {file}: {error}") from None
    return holder


def require_writable(file: Path) -> None:
    """SQLite opens a read-only file without complaint, and grants every claim on one."""
    file = file.resolve()
    ends = ("", "-wal", "-shm", ".apps.lock")
    for each in (file.parent, *(Path(f"{file}{end}") for end in ends)):
        if each.exists() and not os.access(each, os.W_OK):
            raise CommandError(f"{each} is read-only. Let this user write it: use chown or chmod.")


class SqliteFile:
    """An app's hold on its file, with a thread that checkpoints whatever anyone writes."""

    def __init__(self, file: Path, writing: Engine) -> None:
        self._file, self._wal = file.resolve(), Wal(file.resolve())
        self._claim = claim(file, Claim.APP)
        self._is_gone, self._closing = False, Event()
        # SQLite deletes the WAL when the last connection closes, so this one stays open.
        self._driver = open_checkpointer(self._file)
        self._driver.execute("PRAGMA schema_version").fetchall()
        self._inodes = self._read_inodes()
        self._thread = Thread(target=self._keep_whole, args=[writing], daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if current_thread() is not self._thread:  # The garbage collector calls from any thread.
            self._thread.join()

    def require_in_place(self) -> None:
        """A commit to a deleted file would be answered, and then be missing at the next start."""
        if not self._is_gone and self._read_inodes() == self._inodes:
            return
        cause = f"{self._file} or its WAL was deleted or replaced while in use"
        if not self._is_gone:
            self._is_gone = True
            # The old WAL would corrupt a new file of the same name.
            with suppress(sqlite3.Error):
                self._driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            logger.error("%s. Stop, restore it if need be, and restart", cause)
        raise StorageUnavailable(cause)

    def _keep_whole(self, writing: Engine) -> None:
        is_last = False
        while not is_last:
            is_last = self._closing.wait(_LOOK_EVERY_SECONDS)
            with suppress(StorageUnavailable, OSError):
                self.require_in_place()
                if is_last or self._wal.is_due():
                    self._wal.checkpoint(self._driver, writing)
        self._driver.close()
        self._claim.close()

    def _read_inodes(self) -> list[tuple[int, int]] | None:
        with suppress(OSError):
            return [(it.st_dev, it.st_ino) for it in map(os.stat, (self._file, self._wal.path))]
        return None
