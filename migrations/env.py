"""Alembic's entry point. `highlow migrate` hands it a connection; `alembic` itself does not."""

from typing import Literal

from alembic import context
from sqlalchemy import Connection

from highlow.settings import read_settings
from highlow.storage.admin.schema import changing_schema
from highlow.storage.engine.urls import parse_url
from highlow.storage.tables import UtcTime, metadata


def render_item(_kind: str, item: object, _context: object) -> str | Literal[False]:
    """Name the plain column type, because a migration must import nothing that can change."""
    return "sa.DateTime(timezone=True)" if isinstance(item, UtcTime) else False


def run_migrations(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=metadata, render_as_batch=True, render_item=render_item
    )
    context.run_migrations()


if "connection" in context.config.attributes:
    run_migrations(context.config.attributes["connection"])
else:
    with changing_schema(parse_url(read_settings().database_url)) as connection:
        run_migrations(connection)
