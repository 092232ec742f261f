"""A consistent copy of a SQLite database that may be in use."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL

from highlow.errors import CommandError
from highlow.storage.admin.schema import require_existing
from highlow.storage.engine.urls import sqlite_file


def back_up(url: URL, target: Path) -> None:
    file = sqlite_file(url)
    if file is None:
        raise CommandError("This command copies SQLite files. Back PostgreSQL up with pg_dump.")
    require_existing(url, current=False)  # People back up before they migrate.
    if target.exists():
        raise CommandError(f"{target} exists already. Choose a new name.")
    if not target.parent.is_dir():
        raise CommandError(f"The folder {target.parent} does not exist. Create it first.")
    try:
        # It is written aside and then renamed, so that a file with this name is always whole.
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)  # It holds the secrets of unfinished games.
            with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)  # One step copies one snapshot, and blocks no writer.
                (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError(f"{file} is corrupt: {verdict.splitlines()[-1]}")
            draft.rename(target)
        if sys.platform != "win32":  # The new name is on disk only once its folder is.
            folder_descriptor = os.open(target.parent, os.O_RDONLY)
            os.fsync(folder_descriptor)
            os.close(folder_descriptor)
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"No backup was written to {target}: {error}") from None
