"""Replacing a SQLite database with a backup.

The process may be killed at any moment. So the database's path holds all of the old data until one
rename gives it all of the new, and the old write-ahead log (WAL) is gone before that rename.
SQLite would otherwise apply the old WAL to the new file, and corrupt it.
"""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from alembic.runtime.migration import MigrationContext
from sqlalchemy import URL, Connection, inspect
from sqlalchemy.exc import DBAPIError

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.admin.backup import count_games_and_players, find_damage, sync_folder
from highlow.storage.admin.needs import KNOWN_FORMATS, Need, require, require_access
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.ownership import PRIVATE, Ownership, hand_over, ownership_of
from highlow.storage.engine.sqlite_file import Claim, claim
from highlow.storage.engine.urls import sqlite_path
from highlow.storage.tables import metadata

# After a crash, part of a database's data is in one of these files beside it.
_JOURNAL_SUFFIXES = ("-wal", "-journal")
# A damaged database can cause many of SQLite's errors. These few say nothing about its content.
_DISK_ERRORS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOMEM)
# Only some formats have these columns, so they say nothing about whose a table is.
_MIGRATED_COLUMNS = {"points", "day", "old_token_hash", "token_salt", "resend_until"}


class Restored(NamedTuple):
    counts: dict[str, int]  # These are the games and the players that the backup has.
    kept_files: list[Path]  # These are the old database's. With no database, there are none.


def restore(url: URL, backup: Path) -> Restored:
    """Put the backup in the database's place, with that database's owner, group, mode and ACL."""
    file = sqlite_path(url)
    if file is None:
        raise CommandError("This command is for SQLite. To restore PostgreSQL, use pg_restore.")
    require_access(file, Need.ROOM)
    try:
        file = file.resolve()  # A symbolic link stays, and the file behind it is replaced.
        _check_backup_path(backup, file)
        # A rename is atomic only within one file system, so the draft is made beside the database.
        with TemporaryDirectory(prefix=f"{file.name}.restoring-", dir=file.parent) as workspace:
            _require_replaceable(file, Path(workspace))
            draft = Path(workspace, "draft.db")
            _copy_with_journals(backup, draft)
            _prepare_draft(draft, backup)
            counts, ownership = count_games_and_players(draft), ownership_of(file)
            try:
                hand_over(draft, ownership)
            except PermissionError:
                raise CommandError(
                    f"{file} is another user's. Restore it as that user, or as root."
                ) from None
            with closing(claim(file, Claim.UPGRADE)):
                return Restored(counts, _replace(file, draft, ownership))
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"Cannot restore {backup} to {file}: {error}") from None


def _check_backup_path(backup: Path, file: Path) -> None:
    if not backup.exists():
        raise CommandError(f"{backup} does not exist.")
    if backup.is_dir():
        raise CommandError(f"{backup} is a folder, not a database file.")
    if file.exists() and file.samefile(backup):
        raise CommandError(f"{backup} is the database itself. Name the backup to restore.")


def _require_replaceable(file: Path, workspace: Path) -> None:
    """Look into a copy, since SQLite may discard a damaged database's journal as it opens it."""
    with TemporaryDirectory(dir=workspace) as folder:
        copy = Path(folder, file.name)
        _copy_with_journals(file, copy)
        try:
            with transaction(_url_of(copy), writes=False) as connection:
                if not _is_highlows_or_empty(connection):
                    example = max(inspect(connection).get_table_names())
                    raise CommandError(
                        f"{file} has another program's tables, such as {example!r}, and was left "
                        "untouched. A restore replaces the whole file. Check the URL, or move that "
                        "file away."
                    )
        except (StorageUnavailable, DBAPIError, UnicodeDecodeError) as error:
            _raise_if_disk_error(error.__cause__ or error)


def _is_highlows_or_empty(connection: Connection) -> bool:
    """One of Highlow's tables is enough, since dropping the others is a reason to restore."""
    inspector = inspect(connection)
    tables = set(inspector.get_table_names()) - {"alembic_version"}
    if not tables:
        return KNOWN_FORMATS.issuperset(MigrationContext.configure(connection).get_current_heads())
    # Another program may have tables of the same names, so their columns are compared too.
    for name in tables.intersection(metadata.tables):
        columns = {column["name"] for column in inspector.get_columns(name)}
        if columns.symmetric_difference(metadata.tables[name].c.keys()) <= _MIGRATED_COLUMNS:
            return True
    return False


def _prepare_draft(draft: Path, backup: Path) -> None:
    """Check the copy of the backup, and leave it as one file that is ready to serve."""
    try:
        with closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode = DELETE")  # This moves a WAL into the file.
            damage = find_damage(database)
            (page_count,) = database.execute("PRAGMA page_count").fetchone()
            (page_size,) = database.execute("PRAGMA page_size").fetchone()
            # SQLite reads the missing end of a page as zeros, which its own check can overlook.
            if draft.stat().st_size < page_count * page_size:
                damage = "its end is missing"
            database.execute("PRAGMA journal_mode = WAL")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        _raise_if_disk_error(error)
        damage = str(error).partition("\n")[0]
    if damage:
        raise CommandError(f"{backup} is damaged, incomplete or not a SQLite database: {damage}.")

    try:
        stored_format = require(_url_of(draft), Need.ROOM, may_share=True)
    except CommandError:  # Its text would name the draft.
        raise CommandError(
            f"{backup} is from a newer release or another program. "
            "Upgrade Highlow, or choose another backup."
        ) from None
    if stored_format is None:
        raise CommandError(f"{backup} is not a Highlow database: it has none of Highlow's tables.")


def _replace(file: Path, draft: Path, ownership: Ownership) -> list[Path]:
    kept = _keep_old_files(file, ownership, workspace=draft.parent)
    try:
        _merge_journals(file)
    except CommandError:
        shutil.rmtree(kept[0].parent)  # The database stays in use, so its copy has no purpose.
        raise
    for suffix in (*_JOURNAL_SUFFIXES, "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)
    sync_folder(file.parent)  # A power cut must not keep the rename and undo these deletions.
    draft.replace(file)
    sync_folder(file.parent)
    return kept


def _keep_old_files(file: Path, ownership: Ownership, workspace: Path) -> list[Path]:
    """Copy the database and its journals, byte for byte, into a new folder beside it.

    This comes before SQLite opens them, since it may discard a damaged database's journal.
    """
    copies = workspace / "old"
    copies.mkdir(mode=0o700)
    _copy_with_journals(file, copies / file.name)
    if not any(copies.iterdir()):
        return []
    for copy in copies.iterdir():
        hand_over(copy, ownership._replace(mode=PRIVATE))
    hand_over(copies, ownership._replace(mode=0o700))
    sync_folder(copies)
    folder = copies.rename(_next_folder(file))
    sync_folder(file.parent)
    return sorted(folder.iterdir())


def _next_folder(file: Path) -> Path:
    """A number is not used again after a deletion, so that the highest is always the latest."""
    prefix = f"{file.name}.before-restore-"
    numbered = re.compile(rf"{re.escape(prefix)}(\d+)")
    matches = (numbered.fullmatch(path.name) for path in file.parent.iterdir())
    highest = max((int(match[1]) for match in matches if match), default=0)
    return file.with_name(f"{prefix}{highest + 1}")


def _merge_journals(file: Path) -> None:
    """Have SQLite make the file complete by itself, so that its journals can be deleted."""
    if not file.exists():
        return
    try:
        with closing(sqlite3.connect(file, timeout=0)) as database:
            # In this mode the first read fails as busy if any other program has the file open.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("PRAGMA journal_mode = DELETE")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if _error_code(error) == sqlite3.SQLITE_BUSY:
            raise CommandError(f"Another program has {file} open. Close it first.") from None
        _raise_if_disk_error(error)


def _copy_with_journals(source: Path, target: Path) -> None:
    """Copy those of a database's files that exist. The source is only read."""
    pairs = [(source, target)]
    for suffix in _JOURNAL_SUFFIXES:
        journal = Path(f"{source.resolve()}{suffix}")
        # SQLite follows no link to a journal, and the link may lead to a file that is secret.
        if not journal.is_symlink():
            pairs.append((journal, Path(f"{target}{suffix}")))
    for original, copy in pairs:
        if original.exists():
            copy.touch(mode=PRIVATE)
            with original.open("rb") as reader, copy.open("wb") as writer:
                shutil.copyfileobj(reader, writer)
                writer.flush()
                os.fsync(writer.fileno())


def _url_of(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def _raise_if_disk_error(error: BaseException) -> None:
    """Any other error means that the file is damaged, and a restore is for mending that."""
    if _error_code(error) in _DISK_ERRORS:
        raise error


def _error_code(error: BaseException) -> int:
    """SQLite's primary result code. Python loses it when the message quotes corrupt bytes."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
