"""The file under an open SQLite database: who serves it, its log, and whether it is still there."""

import logging
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine.connections import LONGEST_LOG, set_pragmas

logger = logging.getLogger("highlow")


def require_writable(file: Path) -> None:
    """Ask before opening it: SQLite would open it to read, and leave read-only files beside it."""
    file = file.resolve()
    for each in (file.parent, file, Path(f"{file}-wal"), Path(f"{file}-shm")):
        if each.exists() and not os.access(each, os.W_OK):
            raise CommandError(f"{each} is read-only, so no game could be stored.")


def require_unserved(file: Path) -> None:
    if Path(f"{file.resolve()}.lock").exists():
        _claim(file.resolve()).release()


def _claim(file: Path) -> BaseFileLock:
    """The system's own lock, which ends with its process, however that ends."""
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
    """Used by the writer's thread alone, but for `require_no_fault`.

    Only the file's owner, its one server, moves the log into it, and only right after a commit
    of its own. Before 3.51.3, SQLite can corrupt a file that is checkpointed in any other way.
    """

    def __init__(self, file: Path, *, is_owner: bool) -> None:
        self._file = file.resolve()
        self._log = Path(f"{self._file}-wal")
        self._claim = _claim(self._file) if is_owner else None
        self._fault: str | None = None
        # Once it has read, it keeps the log from being removed when other connections close.
        self._driver = sqlite3.connect(self._file, isolation_level=None, check_same_thread=False)
        set_pragmas(self._driver)
        self._driver.execute("PRAGMA schema_version").fetchall()
        self._driver.execute("PRAGMA busy_timeout = 200")
        self._identity, self._changed_at = self._identify(), self._file.stat().st_mtime_ns

    def check(self) -> None:
        """Refuse to go on once a commit would miss the file that the next start will read."""
        if self._identify() != self._identity:
            self._fail("or its log was deleted or replaced")
            if self._claim:  # Empty the log, which would corrupt a new file under the old name.
                with suppress(sqlite3.Error):
                    self._driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        elif self._claim and self._file.stat().st_mtime_ns != self._changed_at:
            self._fail("was written to by another program")
        self.require_no_fault()

    def require_no_fault(self) -> None:
        if self._fault:
            raise StorageUnavailable(self._fault)

    def trim_log(self) -> None:
        """Move a long log into the file. The next commit starts the log again, and cuts it."""
        with suppress(sqlite3.Error, OSError, StorageUnavailable):  # The next call tries again.
            if self._claim and self._log.stat().st_size > LONGEST_LOG:
                self.check()
                try:
                    self._driver.execute("PRAGMA user_version = 0")  # The least of commits.
                    self._driver.execute("PRAGMA wal_checkpoint").fetchall()
                finally:
                    self._changed_at = self._file.stat().st_mtime_ns

    def close(self) -> None:
        self._driver.close()
        if self._claim:
            self._claim.release()

    def _fail(self, what: str) -> None:
        if self._fault is None:
            self._fault = (
                f"{self._file} {what} while in use. Stop, restore it if need be, and restart"
            )
            logger.error("%s", self._fault)

    def _identify(self) -> list[tuple[int, int]] | None:
        with suppress(OSError):
            return [(each.st_dev, each.st_ino) for each in map(os.stat, (self._file, self._log))]
        return None
