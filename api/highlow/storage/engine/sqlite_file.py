"""The file under a SQLite database: who has it open, its checkpoints, and noticing its loss."""

import logging
import os
import sqlite3
from contextlib import suppress
from enum import Enum
from pathlib import Path
from threading import Event, Thread, current_thread

from sqlalchemy import Engine

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine.ownership import create_for
from highlow.storage.engine.wal import LOOK_EVERY_SECONDS, Checkpointer

logger = logging.getLogger("highlow")


class Claim(Enum):
    """A hold on a database. Each value is the SQL that locks an empty SQLite file beside it."""

    APP = "BEGIN; SELECT * FROM sqlite_master"  # Any number of apps may have it open.
    SERVER = "BEGIN IMMEDIATE"  # Only one of them may be `highlow serve`.
    UPGRADE = "BEGIN EXCLUSIVE"  # None may be running.


def claim(file: Path, kind: Claim) -> sqlite3.Connection:
    """The claim lasts until this connection closes, or its process ends, even in a crash."""
    require_writable(file)
    lock_file = Path(f"{file.resolve()}.apps.lock")
    create_for(file.resolve(), lock_file)
    holder = None
    try:
        holder = sqlite3.connect(lock_file, timeout=0, check_same_thread=False)
        holder.executescript(f"PRAGMA journal_mode = OFF; {kind.value}")
    except sqlite3.Error as error:
        if holder:
            holder.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            if kind is Claim.UPGRADE:
                raise CommandError(f"A server is running on {file}. Stop it first.") from None
            advice = "One SQLite file takes one worker; for more, use PostgreSQL."
            raise CommandError(f"Another server is running on {file}. {advice}") from None
        raise CommandError(f"Cannot lock {file}: {error}") from None
    return holder


def files_of(database: Path) -> list[Path]:
    """Those that exist of the files that a server must be able to write."""
    paths = (Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm", ".apps.lock"))
    return [path for path in paths if path.exists()]


def require_writable(file: Path) -> None:
    """SQLite opens a read-only file without complaint, and grants every claim on one."""
    file = file.resolve()
    for path in (file.parent, *files_of(file)):
        if path.exists() and not os.access(path, os.W_OK):
            raise CommandError(f"{path} is read-only. Let this user write it: use chown or chmod.")


class SqliteFile:
    """An app's hold on its file, with a thread that checkpoints whatever anyone writes."""

    def __init__(self, file: Path, writing: Engine) -> None:
        self._file = file.resolve()
        self._claim = claim(file, Claim.APP)
        self._checkpointer = Checkpointer(self._file, writing)
        self._inodes = self._read_inodes()
        self._is_gone, self._closing = False, Event()
        self._thread = Thread(target=self._run_checkpoints, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if current_thread() is not self._thread:  # The garbage collector calls from any thread.
            self._thread.join()

    def require_in_place(self) -> None:
        """A commit to a deleted file would succeed, and then be missing at the next start."""
        if not self._is_gone and self._read_inodes() == self._inodes:
            return
        cause = f"{self._file} or its WAL was deleted or replaced while in use"
        if not self._is_gone:
            self._is_gone = True
            self._checkpointer.abandon()
            logger.error("%s. Stop the server, restore a backup if need be, and restart", cause)
        raise StorageUnavailable(cause)

    def _run_checkpoints(self) -> None:
        is_closing, last_error = False, ""
        while not is_closing:
            is_closing = self._closing.wait(LOOK_EVERY_SECONDS)
            try:
                with suppress(StorageUnavailable):  # Requests report this themselves.
                    self.require_in_place()
                    if is_closing:
                        self._checkpointer.empty()
                    else:
                        self._checkpointer.look()
            except Exception as error:
                # A lasting fault, such as a full disk, would be logged four times a second.
                if repr(error) != last_error:
                    logger.exception("A checkpoint of %s failed, and will be retried", self._file)
                last_error = repr(error)
        self._checkpointer.close()
        self._claim.close()

    def _read_inodes(self) -> list[tuple[int, int]] | None:
        with suppress(OSError):
            stats = [self._file.stat(), self._checkpointer.wal.stat()]
            return [(stat.st_dev, stat.st_ino) for stat in stats]
        return None
