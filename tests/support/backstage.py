"""Reaching into a server's database behind its back."""

from contextlib import contextmanager
from secrets import token_hex
from unittest.mock import Mock

from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from highlow.storage.admin.schema import alembic_config
from highlow.storage.engine import connections
from highlow.storage.engine.urls import parse_url
from highlow.storage.tables import games, metadata

WAITING_FOR_A_LOCK = """SELECT 1 FROM pg_stat_activity
    WHERE wait_event_type = 'Lock' AND datname = current_database()"""


def transaction(database_url):
    return connections.transaction(parse_url(database_url), writes=True, checks_format=False)


def execute(database_url, sql, **values):
    with transaction(database_url) as connection:
        result = connection.execute(text(sql), values)
        return result.scalars().all() if result.returns_rows else None


def run_migration(connection, revision, now=None):
    """Run one migration by itself, as if at this time."""
    module = ScriptDirectory.from_config(alembic_config(None)).get_revision(revision).module
    if now:
        module.datetime = Mock(now=lambda _zone: now)  # Alembic loads a new module each time.
    with Operations.context(MigrationContext.configure(connection)):
        module.upgrade()


def secret_of(database_url, game):
    return execute(database_url, "SELECT secret FROM games WHERE id = :id", id=game["id"])[0]


def wipe(database_url):
    with transaction(database_url) as connection:
        for table in reversed(metadata.sorted_tables):
            connection.execute(table.delete())


@contextmanager
def games_locked(database_url):
    """No move can be stored meanwhile. On SQLite, the transaction itself locks the file."""
    with transaction(database_url) as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(text("SELECT 1 FROM games FOR UPDATE"))
        yield


def clone_game(database_url, game, copies):
    """Store a game again under new ids. They are left off the boards."""
    with transaction(database_url) as connection:
        row = connection.execute(games.select().filter_by(id=game["id"])).one()._asdict()
        connection.execute(games.insert(), [row | {"id": token_hex(16)} for _ in range(copies)])
