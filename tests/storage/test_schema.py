import re

import pytest
from sqlalchemy import inspect, text

from highlow.errors import CommandError
from highlow.storage.schema import migrate
from highlow.storage.tables import metadata
from highlow.storage.urls import describe, parse_url
from tests.support.backstage import execute, transaction


def structure(connection):
    """All that the database says of its tables. Alembic's own check misses an index's WHERE."""
    inspector = inspect(connection)
    parts = ("columns", "pk_constraint", "foreign_keys", "unique_constraints", "indexes")
    return {
        (table, part): re.sub(" at 0x\\w+", "", repr(getattr(inspector, f"get_{part}")(table)))
        for table in set(inspector.get_table_names()) - {"alembic_version"}
        for part in parts
    } | {"indexes": sorted(map(tuple, connection.execute(INDEXES[connection.dialect.name])))}


INDEXES = {
    "sqlite": text("SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"),
    "postgresql": text(
        "SELECT indexdef FROM pg_indexes"
        " WHERE schemaname = 'public' AND tablename <> 'alembic_version'"
    ),
}


def test_the_migrations_build_exactly_the_tables(new_database):
    with new_database() as migrated, new_database() as created:
        migrate(parse_url(migrated))
        migrate(parse_url(migrated))
        with transaction(migrated) as ours, transaction(created) as wanted:
            metadata.create_all(wanted)
            assert structure(ours) == structure(wanted)


def test_a_migration_that_fails_leaves_nothing_behind(database_url):
    execute(database_url, "CREATE TABLE tallies (x int)")
    with pytest.raises(CommandError, match=r"tallies.* already exists"):
        migrate(parse_url(database_url))
    with transaction(database_url) as connection:
        assert inspect(connection).get_table_names() == ["tallies"]


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "POSTGRES", "postgresql+psycopg2"])
def test_a_postgresql_url_is_read_as_hosts_write_it(scheme):
    url = parse_url(f"{scheme}://sam:p%40ss%25@db:5433/games?sslmode=require")
    assert (url.drivername, url.password) == ("postgresql+psycopg", "p@ss%")
    assert describe(url) == "postgresql://db:5433/games"


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("hunter2.db", "cannot be read"),
        ("postgres://sam:hunter2@db:port/games", "cannot be read"),
        ("postgres://sam:x@hunter2@db/games", "%40"),
        ("mysql://sam:hunter2@db/games", "not mysql"),
        ("sqlite://", "names no file"),
        ("sqlite:///:memory:", "names no file"),
        ("sqlite://data/highlow.db", "names no file"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, reason):
    with pytest.raises(CommandError, match=reason) as failure:
        parse_url(url)
    assert "hunter2" not in str(failure.value)
