"""Checkpoints, which move commits from SQLite's write-ahead log (WAL) into the file itself.

SQLite's automatic ones leave a quiet file's last commits in the WAL, and never empty it while reads
overlap. They are off, and every process that writes uses this instead.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from highlow.errors import StorageUnavailable

MAX_WAL_BYTES = 4 * 1024 * 1024
WAIT_FOR_READERS_SECONDS = 0.4


class Wal:
    def __init__(self, file: Path) -> None:
        self.path = Path(f"{file}-wal")
        self._last_look = (0, 0)
        self._pages_copied, self._is_held_back = 0, False

    def is_due(self) -> bool:
        """Whether it is past its limit, or holds commits and is unchanged since the last look."""
        stat = self.path.stat()
        before, self._last_look = self._last_look, (stat.st_size, stat.st_mtime_ns)
        return stat.st_size > (0 if before == self._last_look else MAX_WAL_BYTES)

    def checkpoint(self, driver: sqlite3.Connection, writing: Engine) -> None:
        """Empty the WAL. If a long reader prevents that, copy only what it allows, at once.

        `driver` is a connection apart from the one that `writing` has.
        """
        # TRUNCATE takes the write lock and waits for readers, while this process's writes queue.
        # PASSIVE takes no such lock, and before SQLite 3.51.3 a commit during it can corrupt the
        # file. So a transaction holds the lock for it.
        mode = "PASSIVE" if self._is_held_back else "TRUNCATE"
        turn = writing.begin if self._is_held_back else writing.connect
        # Every commit is safe in the WAL, so a failure only leaves the work for the next time.
        with suppress(sqlite3.Error, SQLAlchemyError, StorageUnavailable), turn():
            _, pages, copied = driver.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
            if pages >= 0:  # SQLite lets one connection checkpoint at a time, and gives others -1.
                self._is_held_back = pages > 0 and copied == self._pages_copied
                self._pages_copied = copied
