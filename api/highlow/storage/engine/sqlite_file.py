"""The file under a SQLite database: who has it open, its write-ahead log (WAL), and its loss."""

import logging
import os
import sqlite3
from contextlib import suppress
from enum import Enum
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, Engine, event

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine.connections import MAX_WAL_BYTES, set_pragmas

logger = logging.getLogger("highlow")

_ONE_WORKER = "One SQLite file takes one worker; for more, use PostgreSQL."


class Claim(Enum):
    """A hold on a database, as one of SQLite's own locks on an empty file beside it."""

    APP = "BEGIN; SELECT * FROM sqlite_master"  # Any number of apps may have it open.
    SERVER = "BEGIN IMMEDIATE"  # Only one of them may be `highlow serve`.
    UPGRADE = "BEGIN EXCLUSIVE"  # None may be running.


def claim(file: Path, kind: Claim) -> sqlite3.Connection:
    """The claim lasts until this connection closes, or its process ends, even in a crash."""
    holder = None
    try:
        holder = sqlite3.connect(f"{file.resolve()}.apps.lock", timeout=0, check_same_thread=False)
        holder.executescript(f"PRAGMA journal_mode = OFF; {kind.value}")
    except sqlite3.Error as error:
        if holder:
            holder.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise _in_use(file, kind) from None
        raise CommandError(f"Cannot lock {file}: {error}") from None
    return holder


def require_unused(file: Path) -> None:
    """A running server would not know the format that an upgrade leaves."""
    claim(file, Claim.UPGRADE).close()
    try:
        with _checkpoint_lock(file):  # A server of release 1.2 or earlier holds only this.
            pass
    except Timeout:
        raise _in_use(file, Claim.UPGRADE) from None


def require_writable(file: Path) -> None:
    """SQLite would open a read-only file without complaint, and leave read-only files beside it."""
    file = file.resolve()
    for each in (file.parent, *(Path(f"{file}{end}") for end in ("", "-wal", "-shm", ".lock"))):
        if each.exists() and not os.access(each, os.W_OK):
            raise CommandError(f"{each} is read-only, so no game could be stored.")


def _in_use(file: Path, kind: Claim) -> CommandError:
    advice = "Stop it before this upgrade." if kind is Claim.UPGRADE else _ONE_WORKER
    return CommandError(f"Another server is running on {file}. {advice}")


def _checkpoint_lock(file: Path) -> BaseFileLock:
    return FileLock(f"{file.resolve()}.lock", blocking=False, thread_local=False)


class SqliteFile:
    def __init__(self, file: Path, writing: Engine) -> None:
        self._file, self._wal = file.resolve(), Path(f"{file.resolve()}-wal")
        self._claim = claim(file, Claim.APP)
        self._checkpointing = _checkpoint_lock(file)
        self._is_gone = False
        # SQLite deletes the WAL when the last connection closes, so this one stays open.
        self._driver = sqlite3.connect(self._file, isolation_level=None, check_same_thread=False)
        set_pragmas(self._driver)
        self._driver.execute("PRAGMA schema_version").fetchall()
        self._driver.execute("PRAGMA busy_timeout = 200")
        self._inodes = self._read_inodes()
        event.listen(writing, "commit", self._begin_checkpoint)
        event.listen(writing, "checkin", self._end_checkpoint)

    def close(self) -> None:
        self._driver.close()
        self._claim.close()

    def require_in_place(self) -> None:
        """A commit to a deleted file would be answered, and then be missing at the next start."""
        if not self._is_gone and self._read_inodes() == self._inodes:
            return
        cause = f"{self._file} or its WAL was deleted or replaced while in use"
        if not self._is_gone:
            self._is_gone = True
            # The old WAL would corrupt a new file of the same name.
            with suppress(sqlite3.Error, OSError), _checkpoint_lock(self._file):
                self._driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            logger.error("%s. Stop, restore it if need be, and restart", cause)
        raise StorageUnavailable(cause)

    def _begin_checkpoint(self, connection: Connection) -> None:
        """If the WAL is full, this commit ends in a checkpoint, unless another's is under way.

        Before version 3.51.3, SQLite can corrupt a file that two connections checkpoint. So the
        lock is held from before the commit until after its checkpoint.
        """
        with suppress(OSError):  # A lock that is taken is one of these.
            if self._wal.stat().st_size > MAX_WAL_BYTES:
                self._checkpointing.acquire()
                # A file that is large but has just been checkpointed has fewer pages than this.
                connection.exec_driver_sql("PRAGMA wal_autocheckpoint = 1000").close()

    def _end_checkpoint(self, driver: sqlite3.Connection | None, _record: object) -> None:
        if self._checkpointing.is_locked:
            self._checkpointing.release()
            if driver:
                driver.execute("PRAGMA wal_autocheckpoint = 0")

    def _read_inodes(self) -> list[tuple[int, int]] | None:
        with suppress(OSError):
            return [(each.st_dev, each.st_ino) for each in map(os.stat, (self._file, self._wal))]
        return None
