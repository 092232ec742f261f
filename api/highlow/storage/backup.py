"""A consistent copy of a SQLite database that may be in use."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL

from highlow.errors import CommandError
from highlow.storage.schema import require_existing
from highlow.storage.urls import sqlite_file


def back_up(url: URL, target: Path) -> None:
    file = sqlite_file(url)
    if file is None:
        raise CommandError("This command copies SQLite files. Back PostgreSQL up with pg_dump.")
    require_existing(url, current=False)  # The time for a backup is before an upgrade.
    if target.exists():
        raise CommandError(f"{target} exists already. Choose a new name.")
    if not target.parent.is_dir():
        raise CommandError(f"The folder {target.parent} does not exist. Create it first.")
    try:
        # Written aside and then renamed, so that a file with this name is always whole.
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)  # It holds the secrets of unfinished games.
            with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)  # In one step: one snapshot, which blocks no writer.
            draft.rename(target)
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"Cannot write {target}: {error}") from None
