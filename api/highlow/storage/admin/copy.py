"""Copying a whole database into an empty one, of either kind."""

from collections.abc import Iterator
from typing import Any

from alembic import command
from sqlalchemy import URL, Connection, Table, func, insert, inspect, select, table, text

from highlow.errors import CommandError
from highlow.progress import progress
from highlow.storage.admin import schema
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.urls import describe, sqlite_file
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
        schema.is_current(target_url)  # This refuses a target that is out of reach or too new.
        if not sqlite_file(target_url):
            schema.require_unicode(target_url)
        with (
            schema.changing_schema(target_url) as target,
            progress("Copying", sum(counts.values())) as advance,
        ):
            _prepare(target_url, target)
            for each in metadata.sorted_tables:
                for chunk in _read(source_url, source, each):
                    target.execute(insert(each), chunk)
                    advance(len(chunk))
            if not sqlite_file(target_url):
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
    if not sqlite_file(url):  # A server may be writing to the target.
        connection.execute(text(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
        _require_empty(url, connection)


def _require_empty(url: URL, connection: Connection) -> None:
    for name in sorted(set(inspect(connection).get_table_names()) - {"alembic_version"}):
        if connection.execute(select(1).select_from(table(name)).limit(1)).first():
            raise CommandError(f"{describe(url)} holds data, in {name}. Copy into an empty one.")
