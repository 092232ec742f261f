"""A real process, and what people do to its file."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.api import ok, refused
from tests.support.backstage import clone_game, execute
from tests.support.processes import HIGHLOW, Crowd, Server, on, one_line_failure, wait_for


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


def test_a_read_only_file_is_one_line_and_no_start(sqlite_url, file, program):
    on(sqlite_url, "migrate")
    file.chmod(0o444)
    bound_by_modes = (
        [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    )
    command = [*bound_by_modes, *HIGHLOW, "serve", "--port", "0", "--database-url", sqlite_url]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert "is read-only" in one_line_failure(result)
    assert list(file.parent.iterdir()) == [file]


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


def test_plain_uvicorn_with_two_workers_is_refused(tmp_path):
    command = [sys.executable, "-m", "uvicorn", "--factory", "highlow:create_app", "--port=0"]
    command += ["--workers=2", "--timeout-worker-healthcheck=15"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert "Another server is running" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_backup_of_a_corrupt_database_says_so_and_leaves_no_file(sqlite_url, file, tmp_path):
    with Server(sqlite_url) as server:
        clone_game(sqlite_url, server.api.start(), 500)
    with file.open("r+b") as damaged:
        damaged.seek(-4096, os.SEEK_END)
        damaged.write(b"\xff" * 4096)
    line = one_line_failure(on(sqlite_url, "backup", tmp_path / "copy.db"))
    assert "corrupt" in line or "malformed" in line
    assert [each for each in tmp_path.iterdir() if "highlow" not in each.name] == []
