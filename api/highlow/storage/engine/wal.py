"""Checkpoints, which copy commits from SQLite's write-ahead log (WAL) into the database file.

SQLite's automatic checkpoints leave a quiet file's last commits in the WAL, and let the WAL grow
for as long as reads overlap. So they are off. Instead an app looks at the WAL four times a second,
and does the first of these that applies:

1. If nobody has written since the last look, it empties the WAL.
2. If the WAL is past its limit, it waits briefly for the readers, so that the WAL can start over.
3. If two seconds have passed since the last checkpoint, it copies the commits.

Only the second step waits for readers. Play stands still meanwhile, so that step is then skipped
for twelve times as long as it took. The other two steps do as much as the readers allow at once.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Engine

MAX_WAL_BYTES = 4 * 1024 * 1024
LOOK_EVERY_SECONDS = 0.25
_COPY_EVERY_SECONDS = 2
_WAIT_SECONDS = 0.4
_PLAY_PER_SECOND_WAITED = 12


class Checkpointer:
    """Keeps one file's WAL by the rule above.

    `writing` is the engine with this process's one writing connection. A checkpoint borrows that
    connection, so that writes queue for it and start the moment that it is done.
    """

    def __init__(self, file: Path, writing: Engine) -> None:
        self.wal, self._writing = Path(f"{file}-wal"), writing
        self._checkpointing, self._locking = _connect(file), _connect(file)
        self._last_seen = (0, 0)
        self._copy_at = self._may_wait_at = 0.0

    def look(self) -> None:
        stat, now = self.wal.stat(), time.monotonic()
        seen_before, self._last_seen = self._last_seen, (stat.st_size, stat.st_mtime_ns)
        if stat.st_size == 0:
            return
        if self._last_seen == seen_before:
            self.empty()
        elif stat.st_size > MAX_WAL_BYTES and now >= self._may_wait_at:
            self._start_over()
        elif now >= self._copy_at:
            with self._turn():
                self._copy()

    def empty(self) -> None:
        with self._turn():
            if self._copy():
                # If another process has begun to write, SQLite runs TRUNCATE without the write
                # lock. An open read then rules out the race that `_copy` describes: it stops either
                # the writer from starting the WAL over, or the checkpoint from copying.
                with self._holding("BEGIN; PRAGMA schema_version"):
                    self._checkpoint("TRUNCATE")

    def abandon(self) -> None:
        """Empty the WAL of a file that is gone. It would corrupt a new file of the same name."""
        with suppress(sqlite3.Error):
            self._checkpoint("TRUNCATE", wait_seconds=_WAIT_SECONDS)

    def close(self) -> None:
        self._locking.close()
        self._checkpointing.close()

    def _start_over(self) -> None:
        # RESTART reuses the WAL's space. A commit there is faster than one that extends the file.
        with self._turn():
            started = time.monotonic()
            self._checkpoint("RESTART", wait_seconds=_WAIT_SECONDS)
            now = time.monotonic()
            self._may_wait_at = now + (now - started) * _PLAY_PER_SECOND_WAITED

    def _copy(self) -> bool:
        """Copy what the readers allow, and return whether that was every commit."""
        # PASSIVE takes no write lock. Before SQLite 3.51.3, a commit that starts the WAL over
        # during a checkpoint can corrupt the file. So the other connection holds that lock.
        with self._holding("BEGIN IMMEDIATE"):
            return self._checkpoint("PASSIVE")

    def _checkpoint(self, mode: str, wait_seconds: float = 0) -> bool:
        self._copy_at = time.monotonic() + _COPY_EVERY_SECONDS - LOOK_EVERY_SECONDS
        self._checkpointing.execute(f"PRAGMA busy_timeout = {wait_seconds * 1000:.0f}")
        result = self._checkpointing.execute(f"PRAGMA wal_checkpoint({mode})")
        is_busy, pages, copied_pages = result.fetchone()
        return not is_busy and copied_pages == pages

    @contextmanager
    def _holding(self, begin: str) -> Iterator[None]:
        try:
            self._locking.executescript(begin)
            yield
        finally:
            self._locking.rollback()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Keep this process's writes out. If another process has the lock, try at the next look."""
        try:
            with self._writing.connect():
                yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise


def empty_wal(file: Path, writing: Engine) -> None:
    """For a command, after a commit. That commit is safe in the WAL, even if this fails."""
    with suppress(sqlite3.Error), closing(Checkpointer(file, writing)) as checkpointer:
        checkpointer.empty()


def _connect(file: Path) -> sqlite3.Connection:
    driver = sqlite3.connect(file, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    driver.execute("PRAGMA fullfsync = ON")
    # A read opens the WAL. SQLite deletes the WAL only when its last connection closes.
    driver.execute("PRAGMA schema_version").fetchall()
    return driver
