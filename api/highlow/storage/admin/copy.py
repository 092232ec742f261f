"""Copying a database that may be in use into an empty one, on SQLite or PostgreSQL."""

from collections.abc import Iterator
from typing import Any

from alembic import command
from sqlalchemy import URL, Connection, Table, func, insert, inspect, select, text
from sqlalchemy import table as table_named

from highlow.errors import CommandError
from highlow.progress import progress
from highlow.storage.admin import schema
from highlow.storage.admin.needs import Need, as_command_error, require
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.urls import describe, sqlite_path
from highlow.storage.tables import metadata

_CHUNK_ROWS = 2000


def copy(source_url: URL, target_url: URL) -> dict[str, int]:
    """Copy one snapshot in one transaction, and return the number of rows in each table."""
    require(source_url, Need.CURRENT_DATA)
    require(target_url, Need.ROOM_FOR_NAMES, may_share=True)
    with (
        as_command_error(source_url),
        transaction(source_url, writes=False) as source,
    ):
        counts = {
            table.name: source.execute(select(func.count()).select_from(table)).scalar_one()
            for table in metadata.sorted_tables
        }
        with (
            schema.changing_schema(target_url) as target,
            progress("Copying", sum(counts.values())) as advance,
        ):
            _create_empty_tables(target_url, target)
            for table in metadata.sorted_tables:
                for chunk in _read_chunks(source_url, source, table):
                    target.execute(insert(table), chunk)
                    advance(len(chunk))
            if not sqlite_path(target_url):
                # Without statistics, PostgreSQL would plan its first queries badly.
                target.execute(text(f"ANALYZE {', '.join(counts)}"))
    # The schema is up to date, so this only turns SQLite's write-ahead log on. Turning it on
    # before the copy would write every page twice.
    schema.migrate(target_url)
    return counts


def _read_chunks(url: URL, connection: Connection, source: Table) -> Iterator[list[dict[str, Any]]]:
    with as_command_error(url):
        rows = connection.execute(select(source).execution_options(yield_per=_CHUNK_ROWS))
        for chunk in rows.mappings().partitions():
            yield [dict(row) for row in chunk]


def _create_empty_tables(url: URL, connection: Connection) -> None:
    _require_empty(url, connection)
    command.upgrade(schema.alembic_config(connection), "head")
    if not sqlite_path(url):  # A server may be writing to the target.
        connection.execute(text(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
        _require_empty(url, connection)


def _require_empty(url: URL, connection: Connection) -> None:
    for name in sorted(set(inspect(connection).get_table_names()) - {"alembic_version"}):
        if connection.execute(select(1).select_from(table_named(name)).limit(1)).first():
            raise CommandError(
                f"{describe(url)} already has data in its table {name}. "
                "Copy into an empty database."
            )
