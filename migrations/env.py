"""Alembic's entry point. `highlow migrate` hands it a connection; `alembic` itself does not."""

from alembic import context
from sqlalchemy import Connection

from highlow.settings import read_settings
from highlow.storage.admin.schema import changing_schema
from highlow.storage.engine.urls import parse_url
from highlow.storage.tables import metadata


def run_migrations(connection: Connection) -> None:
    context.configure(connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()


if "connection" in context.config.attributes:
    run_migrations(context.config.attributes["connection"])
else:
    with changing_schema(parse_url(read_settings().database_url)) as connection:
        run_migrations(connection)
