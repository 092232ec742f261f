"""A real process, and what people do to its file."""

import os
import sqlite3
import stat
import subprocess
from contextlib import ExitStack, closing

import pytest
from fastapi.testclient import TestClient

from highlow import Settings, create_app
from highlow.storage.engine.wal import MAX_WAL_BYTES
from tests.promises.test_formats import store_format
from tests.support import host
from tests.support.api import ok, refused
from tests.support.backstage import clone_game, execute
from tests.support.processes import HIGHLOW, Crowd, Server, on, one_line_failure, wait_for
from tests.support.recount import assert_nothing_answered_is_lost


@pytest.fixture
def file(tmp_path):
    return tmp_path / "highlow.db"


MISHAPS = {
    "deleted": lambda file, _: file.unlink(),
    "log deleted": lambda file, _: file.with_name("highlow.db-wal").unlink(),
    "replaced": lambda file, backup: backup.replace(file),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_file_that_changes_under_a_server_gives_503(sqlite_url, file, tmp_path, mishap):
    with Server(sqlite_url) as server:
        api, backup = server.api, tmp_path / "backup.db"
        ids = [api.start()["id"]]
        on(sqlite_url, "backup", backup)
        ids += [api.start()["id"] for _ in range(20)]
        MISHAPS[mishap](file, backup)
        refused(api.post("/games"), 503, "storage_unavailable")
        for path in ("/health/ready", f"/games/{ids[0]}"):
            refused(api.get(path), 503, "storage_unavailable")
        ok(api.get("/health"))
        wait_for(lambda: f"ERROR {file} " in server.log)
        server.process.kill()
    assert "deleted or replaced" in server.log
    if kept := {"log deleted": ids, "replaced": ids[:1]}.get(mishap):
        assert execute(sqlite_url, "PRAGMA integrity_check") == ["ok"]
        assert set(execute(sqlite_url, "SELECT id FROM games")) == set(kept)


def test_play_goes_on_through_another_programs_upkeep(sqlite_url, file):
    with Server(sqlite_url) as server, closing(sqlite3.connect(file, timeout=30)) as other:
        with Crowd(server.api, [None, server.api.sign_up()]) as crowd:
            # The third and fourth are what Litestream does to the file that it replicates.
            for upkeep in (
                "PRAGMA wal_checkpoint(TRUNCATE)",
                "ANALYZE",
                "CREATE TABLE _litestream_seq (id, seq); INSERT INTO _litestream_seq VALUES (1, 1)",
                "PRAGMA wal_checkpoint(PASSIVE)",
                "VACUUM",
            ):
                other.executescript(upkeep)
                file.touch()
                crowd.wait_for_answers(10)
        assert crowd.failures == []
        ok(server.api.get("/health/ready"))


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("highlow.db", "serve"),
        ("highlow.db.apps.lock", "serve"),
        ("highlow.db.apps.lock", "migrate"),
    ],
)
def test_a_read_only_file_is_named_and_nothing_starts(sqlite_url, file, program, name, command):
    store_format(sqlite_url, "0003")
    file.with_name(name).touch()
    file.with_name(name).chmod(0o444)
    before = {each: each.read_bytes() for each in file.parent.iterdir()}
    bound_by_modes = (
        [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    )
    command = [*bound_by_modes, *HIGHLOW, command, "--database-url", sqlite_url]
    options = {"env": os.environ | {"PORT": "0"}, "capture_output": True, "text": True}
    line = one_line_failure(subprocess.run(command, timeout=60, **options))
    assert f"{name} is read-only. Let this user write it" in line
    assert {each: each.read_bytes() for each in file.parent.iterdir()} == before


def test_only_its_owner_can_read_a_new_file_and_an_old_one_keeps_its_mode(sqlite_url, file):
    def modes(*names):
        return {stat.S_IMODE(file.with_name(name).stat().st_mode) for name in names}

    with Server(sqlite_url) as server:
        server.api.start()
        on(sqlite_url, "copy", sqlite_url.replace("highlow.db", "copy.db"))
        on(sqlite_url, "backup", file.with_name("backup.db"))
        assert modes("highlow.db", "highlow.db-wal", "copy.db", "backup.db") == {0o600}
    file.chmod(0o660)
    assert on(sqlite_url, "migrate").returncode == 0
    assert modes("highlow.db") == {0o660}


def test_a_second_server_is_refused_until_the_first_is_gone(sqlite_url, file, tmp_path):
    (tmp_path / "link.db").symlink_to(file)
    with Server(sqlite_url) as first:
        game = first.api.start()
        for url in (sqlite_url, f"sqlite:///{tmp_path}/link.db"):
            assert "Another server" in one_line_failure(on(url, "serve", "--port", 0))
        assert "The number was" in on(sqlite_url, "play", input="1\nquit\n").stdout
        first.process.kill()
    with Server(sqlite_url) as second:
        ok(second.api.guess(game, 5))


@pytest.mark.parametrize(("leaver", "stop"), [(0, "terminate"), (1, "terminate"), (0, "kill")])
def test_hosts_overlap_and_stop_with_nothing_lost_and_the_wal_in_its_limit(
    sqlite_url, file, leaver, stop
):
    def play(*hosts, then=lambda: None):
        """Play on each until the WAL has been full once more."""
        with ExitStack() as stack:
            crowds = [stack.enter_context(Crowd(each.api, [None, sam])) for each in hosts]
            checkpointed = file.stat().st_mtime_ns
            wait_for(
                lambda: sizes.append(wal.stat().st_size) or file.stat().st_mtime_ns > checkpointed
            )
            then()
        for crowd in crowds:
            assert crowd.failures == []
            answered.update(crowd.games)

    wal, sizes, answered = file.with_name("highlow.db-wal"), [], {}
    with Server(sqlite_url, main=host.main) as old:
        sam = old.api.sign_up()
        with Server(sqlite_url, main=host.main) as new:
            play(new)  # The old one is still there, but has no traffic.
            leaving, staying = (new, old) if leaver else (old, new)
            play(old, new, then=getattr(leaving.process, stop))
            play(staying)
            staying.process.kill()
    assert max(sizes) < 1.5 * MAX_WAL_BYTES
    with Server(sqlite_url) as server:
        assert_nothing_answered_is_lost(server.api, answered)
    assert execute(sqlite_url, "PRAGMA integrity_check") == ["ok"]


def test_a_file_is_not_upgraded_under_a_running_server(sqlite_url):
    store_format(sqlite_url, "0003")
    settings = Settings(database_url=sqlite_url)
    with TestClient(create_app(settings, migrate=False)):
        for command in (["serve", "--port", 0], ["migrate"], ["play"]):
            assert "Stop it first" in one_line_failure(on(sqlite_url, *command))
        newcomer = TestClient(create_app(settings))
        refused(newcomer.post("/games"), 503, "storage_unavailable")
        assert execute(sqlite_url, "SELECT * FROM alembic_version") == ["0003"]
    ok(newcomer.post("/games"), 201)


def test_a_backup_of_a_corrupt_database_says_so_and_leaves_no_file(sqlite_url, file, tmp_path):
    with Server(sqlite_url) as server:
        clone_game(sqlite_url, server.api.start(), 500)
    with file.open("r+b") as damaged:
        damaged.seek(-4096, os.SEEK_END)
        damaged.write(b"\xff" * 4096)
    line = one_line_failure(on(sqlite_url, "backup", tmp_path / "copy.db"))
    assert "corrupt" in line or "malformed" in line
    assert [each for each in tmp_path.iterdir() if "highlow" not in each.name] == []
