import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import inspect

from tests.support.api import OPENAPI
from tests.support.backstage import execute, transaction
from tests.support.postgres import free_port
from tests.support.processes import Crowd, Server, on, one_line_failure, run
from tests.support.recount import assert_easy_scores_add_up

COMMANDS = [
    ["serve", "--port", "0"],
    ["play"],
    ["migrate"],
    ["prune", "--idle-days", "1"],
    ["players", "remove", "Sam"],
    ["backup", "copy.db"],
    ["copy", "sqlite:///copy.db"],
    ["games", "remove", "x"],
]


def test_a_new_database_is_announced_and_a_restart_keeps_its_games(database_url):
    with Server(database_url) as first:
        game = first.api.halve(first.api.start())["game"]
    with Server(database_url) as server:
        assert server.api.read(game) == game
        assert server.api.records()["easy"]["game_id"] == game["id"]
    assert "That database is new." in first.log
    assert "is new" not in server.log


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT], ids=["TERM", "INT"])
def test_a_stop_is_one_log_line_that_names_its_signal(sqlite_url, stop_signal):
    with Server(sqlite_url) as server:
        server.api.start()
        server.process.send_signal(stop_signal)
        assert server.process.wait(60) == 0
    assert server.log.endswith(f" INFO Received {stop_signal.name}, exiting.\n")
    assert server.log.count("Received") == 1


def test_a_port_in_use_is_one_line(sqlite_url):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = one_line_failure(on(sqlite_url, "serve", "--port", taken.getsockname()[1]))
    assert "Address already in use" in line


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"HIGHLOW_DATABASE_URL": "sqlite:///nowhere/x.db"}, "nowhere does not exist"),
        ({"HIGHLOW_DATABASE_URL": "sqlite:///data/highlow.db"}, "sqlite:////data/highlow.db"),
        ({"HIGHLOW_DATABASE_URL": "sqlite:///notes.txt"}, "not a database"),
        ({"HIGHLOW_GAME_RATE_LIMIT": "lots"}, "HIGHLOW_GAME_RATE_LIMIT"),
        ({"HIGHLOW_WORKERS": "2"}, "use PostgreSQL"),
    ],
)
def test_a_server_that_cannot_start_says_why_and_changes_nothing(tmp_path, environment, cause):
    notes = tmp_path / "notes.txt"
    notes.write_text("Milk, eggs. " * 100)
    assert cause in one_line_failure(run("serve", "--port", 0, env=environment, cwd=tmp_path))
    assert list(tmp_path.iterdir()) == [notes]
    assert notes.read_text() == "Milk, eggs. " * 100


def test_postgresql_out_of_reach_is_one_line_with_no_password():
    line = one_line_failure(on(f"postgres://sam:hush%25@127.0.0.1:{free_port()}/x", "migrate"))
    assert "refused" in line
    assert "hush" not in line


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_file_from_a_newer_release_is_refused_and_untouched(sqlite_url, tmp_path, command):
    execute(sqlite_url, "CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert "newer release" in one_line_failure(on(sqlite_url, *command, cwd=tmp_path))
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def tables_of(database_url):
    with transaction(database_url) as connection:
        return sorted(inspect(connection).get_table_names())


def test_another_programs_database_is_shared_only_if_it_is_named(database_url, tmp_path):
    execute(database_url, "CREATE TABLE orders (id int)")
    unnamed = {"env": {"DATABASE_URL": database_url}, "cwd": tmp_path}
    for command in COMMANDS[:3]:
        line = one_line_failure(run(*command, **unnamed))
        assert "another program's tables, such as 'orders'" in line
        assert "Naming this one shares it on purpose" in line
    assert tables_of(database_url) == ["orders"]
    assert on(database_url, "migrate").returncode == run("migrate", **unnamed).returncode == 0
    assert {"orders", "games"} < set(tables_of(database_url))


@pytest.mark.parametrize("revisions", [[], ["0004"], ["0001", "0002"]])
def test_another_programs_migrations_are_refused_even_if_it_is_named(
    database_url, sqlite_url, revisions
):
    execute(database_url, "CREATE TABLE alembic_version (version_num text)")
    for revision in revisions:
        execute(database_url, "INSERT INTO alembic_version VALUES (:revision)", revision=revision)
    on(sqlite_url, "migrate")
    for result in (on(database_url, "migrate"), on(sqlite_url, "copy", database_url)):
        assert "another program" in one_line_failure(result)
    assert tables_of(database_url) == ["alembic_version"]
    if "sqlite" in database_url:
        assert execute(database_url, "PRAGMA journal_mode") == ["delete"]


@pytest.mark.parametrize("content", ["SELECT 1", "CREATE TABLE orders (id int)"])
def test_a_file_with_no_games_is_not_backed_up(sqlite_url, tmp_path, content):
    execute(sqlite_url, content)
    line = one_line_failure(on(sqlite_url, "backup", tmp_path / "copy.db"))
    assert "no Highlow database at" in line
    assert [file.name for file in tmp_path.iterdir()] == ["highlow.db"]


def test_migrate_says_what_it_did_and_refuses_a_newer_database(database_url):
    if "sqlite" in database_url:
        Path(database_url.removeprefix("sqlite:///")).touch()
    created, again = (run("migrate", "--database-url", database_url).stdout for _ in range(2))
    assert re.match(r"Created \S+\.\nThat database is new\.", created)
    assert again.endswith(" is up to date, so nothing was changed.\n")
    execute(database_url, "UPDATE alembic_version SET version_num = '9999'")
    assert "newer release" in one_line_failure(on(database_url, "migrate"))
    assert execute(database_url, "SELECT version_num FROM alembic_version") == ["9999"]


@pytest.mark.parametrize("command", COMMANDS[3:], ids=lambda command: command[0])
def test_upkeep_does_not_create_a_missing_database(tmp_path, command):
    assert "no Highlow database at" in one_line_failure(run(*command, cwd=tmp_path))
    assert list(tmp_path.iterdir()) == []


def test_a_backup_taken_under_load_opens_and_serves(sqlite_url, tmp_path):
    copy = tmp_path / "copy.db"
    with Server(sqlite_url) as server:
        with Crowd(server.api, [server.api.sign_up() for _ in range(4)]) as crowd:
            crowd.wait_for_answers(100)
            won = [game for game in list(crowd.games.values()) if game["status"] == "won"]
            assert on(sqlite_url, "backup", copy).returncode == 0
        assert crowd.failures == []
    assert "exists already" in one_line_failure(on(sqlite_url, "backup", copy))
    assert execute(f"sqlite:///{copy}", "PRAGMA integrity_check") == ["ok"]
    with Server(f"sqlite:///{copy}") as restored:
        assert won
        assert [restored.api.read(game) for game in won] == won
        assert_easy_scores_add_up(restored.api)
        restored.api.halve(restored.api.start())


def test_a_backup_that_is_killed_leaves_only_a_folder_that_says_what_it_is(tmp_path):
    killed_at_the_end = (
        "import pathlib, signal, highlow.cli.main\n"
        "pathlib.Path.rename = lambda *_: signal.raise_signal(signal.SIGTERM)\n"
        "highlow.cli.main.main()"
    )
    run("migrate", cwd=tmp_path)
    command = [sys.executable, "-c", killed_at_the_end, "backup", "monday.db"]
    assert subprocess.run(command, cwd=tmp_path).returncode == -signal.SIGTERM
    (left,) = (path for path in tmp_path.iterdir() if path.name != "highlow.db")
    assert left.name.startswith("monday.db.unfinished-")


def test_a_backup_of_a_stray_database_says_that_it_is_empty(tmp_path):
    run("migrate", cwd=tmp_path)
    assert run("backup", "copy.db", cwd=tmp_path).stdout.startswith("Copied 0 games and 0 players")


def test_backup_sends_postgresql_to_pg_dump(tmp_path):
    line = one_line_failure(on(f"host={tmp_path}", "backup", tmp_path / "copy"))
    assert "pg_dump" in line


def test_a_space_outside_the_password_gets_advice_that_works(postgres_url):
    line = one_line_failure(on(f"{postgres_url}?application_name=my app", "migrate"))
    assert "Write a space as %20 anywhere in the URL" in line
    assert on(f"{postgres_url}?application_name=my%20app", "migrate").returncode == 0


def test_the_version_is_the_documents():
    assert run("--version").stdout == f"highlow {OPENAPI['info']['version']}\n"
