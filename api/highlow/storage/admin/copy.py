"""Copying a database that may be in use: to a backup file, or into an empty database."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from alembic import command
from sqlalchemy import URL, Connection, Table, func, insert, inspect, select, table, text

from highlow.errors import CommandError
from highlow.progress import progress
from highlow.storage.admin import schema
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.urls import describe, sqlite_path
from highlow.storage.tables import metadata

_CHUNK_ROWS = 2000


def copy(source_url: URL, target_url: URL) -> dict[str, int]:
    """Copy one snapshot in one transaction, and return the number of rows in each table."""
    schema.require_existing(source_url, current=True)
    with (
        schema.as_command_error(source_url),
        transaction(source_url, writes=False) as source,
    ):
        counts = {
            each.name: source.execute(select(func.count()).select_from(each)).scalar_one()
            for each in metadata.sorted_tables
        }
        if file := sqlite_path(target_url):
            schema.create_privately(file)
        else:
            schema.require_unicode(target_url)
        schema.read_format(target_url, may_share=True)  # This refuses another program's format.
        with (
            schema.changing_schema(target_url) as target,
            progress("Copying", sum(counts.values())) as advance,
        ):
            _prepare(target_url, target)
            for each in metadata.sorted_tables:
                for chunk in _read(source_url, source, each):
                    target.execute(insert(each), chunk)
                    advance(len(chunk))
            if not sqlite_path(target_url):
                # Without statistics, PostgreSQL would plan its first queries badly.
                target.execute(text(f"ANALYZE {', '.join(counts)}"))
    # This only turns SQLite's WAL on. With it on earlier, every page would be written twice.
    schema.migrate(target_url)
    return counts


def _read(url: URL, connection: Connection, source: Table) -> Iterator[list[dict[str, Any]]]:
    with schema.as_command_error(url):
        rows = connection.execute(select(source).execution_options(yield_per=_CHUNK_ROWS))
        for chunk in rows.mappings().partitions():
            yield [dict(row) for row in chunk]


def _prepare(url: URL, connection: Connection) -> None:
    _require_empty(url, connection)
    command.upgrade(schema.alembic_config(connection), "head")
    if not sqlite_path(url):  # A server may be writing to the target.
        connection.execute(text(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
        _require_empty(url, connection)


def _require_empty(url: URL, connection: Connection) -> None:
    for name in sorted(set(inspect(connection).get_table_names()) - {"alembic_version"}):
        if connection.execute(select(1).select_from(table(name)).limit(1)).first():
            raise CommandError(f"{describe(url)} holds data, in {name}. Copy into an empty one.")


def back_up(url: URL, target: Path) -> None:
    file = sqlite_path(url)
    if file is None:
        raise CommandError("This command copies SQLite files. Back PostgreSQL up with pg_dump.")
    schema.require_existing(url, current=False)  # People back up before they migrate.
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
