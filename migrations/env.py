"""Alembic's entry point. `highlow migrate` hands it a connection; `alembic` itself does not."""

from contextlib import closing

from alembic import context
from sqlalchemy import Connection

from highlow.settings import read_settings
from highlow.storage.sessions import Session
from highlow.storage.tables import metadata
from highlow.storage.urls import parse_url


def run_migrations(connection: Connection) -> None:
    context.configure(connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()


if "connection" in context.config.attributes:
    run_migrations(context.config.attributes["connection"])
else:
    url = parse_url(read_settings().database_url)
    with closing(Session(url, writes=True)) as session, session.transaction() as connection:
        run_migrations(connection)
