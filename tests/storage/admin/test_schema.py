import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import unquote

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect, text

from highlow.errors import CommandError
from highlow.storage.admin.schema import changing_schema, migrate
from highlow.storage.engine.urls import describe, parse_url
from highlow.storage.tables import metadata
from tests.support.api import ROOT
from tests.support.backstage import execute, transaction


def structure(connection):
    """All that the database says of its tables. Alembic's own check misses an index's WHERE."""
    inspector = inspect(connection)
    parts = ("columns", "pk_constraint", "foreign_keys", "unique_constraints", "indexes")

    def describe(table, part):
        found = getattr(inspector, f"get_{part}")(table)
        if part == "unique_constraints":  # Alembic rebuilds a SQLite table with them in any order.
            found.sort(key=repr)
        return re.sub(" at 0x\\w+", "", repr(found))

    return {
        (table, part): describe(table, part)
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


NEW_COLUMN = """
from alembic.config import main
from sqlalchemy import Column
from highlow.storage.tables import UtcTime, players
players.append_column(Column("seen_at", UtcTime))
main(["revision", "--autogenerate", "--rev-id", "next", "-m", "Seen"])
main(["upgrade", "head"])
"""


def test_a_generated_migration_for_a_time_column_runs(sqlite_url, tmp_path):
    shutil.copytree(ROOT / "migrations", tmp_path / "migrations")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    migrate(parse_url(sqlite_url))
    subprocess.run([sys.executable, "-c", NEW_COLUMN], cwd=tmp_path, check=True)
    assert execute(sqlite_url, "SELECT seen_at FROM players") == []
    assert "highlow" not in (tmp_path / "migrations/versions/next_seen.py").read_text()


def test_a_new_migration_imports_nothing_that_can_change():
    newer = sorted((ROOT / "migrations/versions").glob("*.py"))[2:]
    assert [file for file in newer if re.search(r"(import|from) highlow", file.read_text())] == []


def test_a_migration_that_fails_leaves_nothing_behind(database_url):
    execute(database_url, "CREATE TABLE tallies (x int)")
    with pytest.raises(CommandError, match=r"tallies.* already exists"):
        migrate(parse_url(database_url), may_share=True)
    with transaction(database_url) as connection:
        assert inspect(connection).get_table_names() == ["tallies"]


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "POSTGRES", "postgresql+psycopg2"])
def test_a_postgresql_url_is_read_as_hosts_write_it(scheme):
    url = parse_url(f"{scheme}://sam:p%40ss%25@db:5433/games?sslmode=require")
    assert (url.drivername, url.password) == ("postgresql+psycopg", "p@ss%")
    assert describe(url) == "postgresql://db:5433/games"


@pytest.mark.parametrize("password", ["a%25b", "a%2Fb", "a%20b", "a?b", "a#b", "a:b", "a+b", "é"])
def test_a_password_needs_only_the_escapes_that_the_docs_name(password):
    url = parse_url(f"postgresql://sam:{password}@db/games?options=-csearch_path%3Dx")
    assert url.password == unquote(password)
    assert url.query == {
        "user": "sam",
        "host": "db",
        "dbname": "games",
        "options": "-csearch_path=x",
    }


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("hunter2.db", "cannot be read"),
        ("postgres://sam:hunter2@db:port/games", "cannot be read"),
        ("postgres://sam:x@hunter2@db/games", "%40"),
        ("postgres://sam:12/hunter2@db/games", "%2F"),
        ("postgres://sam:hunter2%@db/games", "%25"),
        ("postgres://sam:hunter2 x@db/games", "%20"),
        ("postgres://db:1/games?user=me@srv&password=hunter2&x", "URL"),
        ("postgres://db?password=x@hunter2", "URL"),
        ("postgres://db/games?password=hunter2&pgbouncer=true", "Drop pgbouncer="),
        ("host=db password='hunter2", "cannot be read"),
        ("mysql://sam:hunter2@db/games", "not mysql"),
        ("sqlite:///highlow.db  # the class", "comment"),
        ("sqlite://", "names no file"),
        ("sqlite:///:memory:", "names no file"),
        ("sqlite://data/highlow.db", "names no file"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, reason):
    with pytest.raises(CommandError, match=reason) as failure:
        parse_url(url)
    assert "hunter2" not in str(failure.value)


@contextmanager
def migrating(database_url):
    """Alembic's `op`, as a migration has it."""
    with changing_schema(parse_url(database_url)) as connection:
        yield Operations(MigrationContext.configure(connection))


def test_a_migration_can_rebuild_tables_that_hold_data(api, database_url, world):
    world.win(api, api.sign_up(), 2)
    with transaction(database_url) as connection:
        before = structure(connection), api.records(), api.board()
    for nullable in (True, False):
        with migrating(database_url) as op:
            for table in ("games", "players"):
                with op.batch_alter_table(table) as batch:
                    batch.alter_column("created_at", nullable=nullable)
    with transaction(database_url) as connection:
        assert structure(connection)["indexes"] == before[0]["indexes"]
        assert (api.records(), api.board()) == before[1:]


def test_a_migration_that_breaks_a_foreign_key_is_undone(api, database_url, world):
    world.win(api, None, 2)
    with pytest.raises(CommandError, match="records"), migrating(database_url) as op:
        op.execute("DELETE FROM games")
    assert api.records()["easy"]["score"] == 2
