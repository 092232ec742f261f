"""The file under a SQLite database: its owner, its write-ahead log (WAL), and its loss."""

import logging
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Engine, event

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine.connections import set_pragmas

logger = logging.getLogger("highlow")


def require_writable(file: Path) -> None:
    """SQLite would open a read-only file without complaint, and leave read-only files beside it."""
    file = file.resolve()
    for each in (file.parent, file, Path(f"{file}-wal"), Path(f"{file}-shm")):
        if each.exists() and not os.access(each, os.W_OK):
            raise CommandError(f"{each} is read-only, so no game could be stored.")


def require_unowned(file: Path) -> None:
    if Path(f"{file.resolve()}.lock").exists():
        _lock(file.resolve()).release()


def _lock(file: Path) -> BaseFileLock:
    """The operating system releases this lock when its process ends, even in a crash."""
    lock = FileLock(f"{file}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        advice = "One SQLite file takes one worker; for more, use PostgreSQL."
        raise CommandError(f"Another server is running on {file}. {advice}") from None
    except OSError as error:
        raise CommandError(f"Cannot lock {file}: {error}") from None
    return lock


class SqliteFile:
    def __init__(self, file: Path, writing: Engine) -> None:
        self._file, self._writing = file.resolve(), writing
        self._ownership: BaseFileLock | None = None
        self._is_gone = False
        # SQLite deletes the WAL when the last connection closes, so this one stays open.
        self._driver = sqlite3.connect(self._file, isolation_level=None, check_same_thread=False)
        set_pragmas(self._driver)
        self._driver.execute("PRAGMA schema_version").fetchall()
        self._driver.execute("PRAGMA busy_timeout = 200")
        self._inodes = self._read_inodes()

    def own(self) -> None:
        """Become the file's one server, whose writer alone checkpoints, after its own commits.

        Before version 3.51.3, SQLite can corrupt a file that two connections checkpoint.
        """
        self._ownership = _lock(self._file)
        pragma = "PRAGMA wal_autocheckpoint = 1000"  # That many pages are about 4 MiB.
        event.listen(self._writing, "connect", lambda driver, _: driver.execute(pragma))

    def close(self) -> None:
        self._driver.close()
        if self._ownership:
            self._ownership.release()

    def require_in_place(self) -> None:
        """A commit to a deleted file would be answered, and then be missing at the next start."""
        if not self._is_gone and self._read_inodes() == self._inodes:
            return
        cause = f"{self._file} or its WAL was deleted or replaced while in use"
        if not self._is_gone:
            self._is_gone = True
            if self._ownership:  # The old WAL would corrupt a new file of the same name.
                with suppress(sqlite3.Error):
                    self._driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            logger.error("%s. Stop, restore it if need be, and restart", cause)
        raise StorageUnavailable(cause)

    def _read_inodes(self) -> list[tuple[int, int]] | None:
        with suppress(OSError):
            files = (self._file, Path(f"{self._file}-wal"))
            return [(each.st_dev, each.st_ino) for each in map(os.stat, files)]
        return None
