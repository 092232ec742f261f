"""A newer release migrates the database while this one is still running."""

import shutil
from datetime import timedelta

import pytest
from alembic import command
from alembic.script import ScriptDirectory

from highlow.errors import StorageUnavailable
from highlow.services import upkeep
from highlow.storage.admin.schema import alembic_config, changing_schema
from highlow.storage.engine.formats import FORMAT
from highlow.storage.engine.urls import parse_url
from tests.support.api import ROOT, bearer, ok, refused
from tests.support.backstage import WAITING_FOR_A_LOCK, execute
from tests.support.processes import Crowd, Server, wait_for

# It locks no table that a server writes, so only Highlow's own check can keep a write out.
TRIAL_MIGRATION = f"""
from alembic import op
revision, down_revision = "9999", "{FORMAT}"
def upgrade():
    op.execute("CREATE TABLE seen AS SELECT id, CAST(moves AS text) AS moves FROM games")
"""


def test_the_known_format_is_that_of_the_newest_migration():
    assert ScriptDirectory.from_config(alembic_config(None)).get_current_head() == FORMAT


def test_each_write_is_committed_before_a_migration_or_gets_a_503(postgres_url, tmp_path):
    def games_in(table):
        return sorted(execute(postgres_url, f"SELECT id || CAST(moves AS text) FROM {table}"))

    shutil.copytree(ROOT / "migrations", tmp_path / "migrations")
    (tmp_path / "migrations/versions/9999_trial.py").write_text(TRIAL_MIGRATION)
    with Server(postgres_url) as server:
        api = server.api
        with Crowd(api, [None, None, *(api.sign_up() for _ in range(6))]) as crowd:
            crowd.wait_for_answers(50)
            with changing_schema(parse_url(postgres_url)) as connection:
                config = alembic_config(connection)
                config.set_main_option("script_location", str(tmp_path / "migrations"))
                command.upgrade(config, "head")
                wait_for(lambda: execute(postgres_url, WAITING_FOR_A_LOCK))
            wait_for(lambda: len(crowd.failures) > 20)
        assert set(crowd.failures) == {503}
        assert games_in("games") == games_in("seen")
        for game in crowd.games.values():
            assert api.read(game)["guesses"] == game["guesses"]
        assert "the database has format 9999" in server.log


def test_neither_a_server_nor_a_command_writes_in_an_unknown_format(api, database_url):
    sam, url = api.sign_up("Sam"), parse_url(database_url)
    game = api.start(sam)
    execute(database_url, "UPDATE alembic_version SET version_num = '9999'")
    for response in (
        api.get("/health/ready"),
        api.guess(game, 50, sam),
        api.post("/players"),
        api.delete("/players/me", headers=bearer(sam)),
    ):
        assert "another release" in refused(response, 503, "storage_unavailable")["detail"]
    with pytest.raises(StorageUnavailable):
        upkeep.prune(url, timedelta())
    assert api.read(game) == game
    execute(database_url, "UPDATE alembic_version SET version_num = :format", format=FORMAT)
    ok(api.guess(game, 50, sam))
