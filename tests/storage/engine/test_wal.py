"""The file is complete by itself, and its WAL keeps to its limit, whoever reads or writes."""

import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from datetime import timedelta
from types import SimpleNamespace

import pytest

from highlow.services import upkeep
from highlow.storage.admin.schema import migrate
from highlow.storage.engine import wal
from highlow.storage.engine.connections import REQUEST_TIMEOUTS, open_engine
from highlow.storage.engine.urls import parse_url
from highlow.storage.engine.wal import MAX_WAL_BYTES
from tests.support import host
from tests.support.backstage import clone_game
from tests.support.processes import HIGHLOW, Server, wait_for

# The tests themselves may have been started with these signals ignored.
IN_A_TERMINAL = ["env", "--default-signal=HUP,INT"]
FILL = "INSERT INTO tallies VALUES (hex(randomblob(16)) || printf('%.*c', ?, 'x'), 0, 0)"


@pytest.fixture
def file(sqlite_url, tmp_path):
    migrate(parse_url(sqlite_url))
    return tmp_path / "highlow.db"


def games_in_a_copy_of(file):
    """The ids in the file alone. A copy that was taken in mid-checkpoint has none."""
    copy = shutil.copy(file, file.with_name("copy.db"))
    with closing(sqlite3.connect(copy)) as driver, suppress(sqlite3.DatabaseError):
        return {id for (id,) in driver.execute("SELECT id FROM games")}
    return set()


def connect(file):
    return closing(sqlite3.connect(file, timeout=30, isolation_level=None))


def begin_reading(driver):
    driver.executescript("BEGIN; SELECT count(*) FROM games")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_server_that_is_stopped_at_once_leaves_every_game_in_the_file(sqlite_url, file, stop):
    # With another connection open, SQLite itself does not checkpoint when the server's close.
    with Server(sqlite_url, command=[*IN_A_TERMINAL, *HIGHLOW]) as server, connect(file) as idle:
        idle.execute("SELECT * FROM games").fetchall()
        ids = {server.api.start()["id"] for _ in range(10)}
        server.process.send_signal(stop)
        assert server.process.wait(60) == 0
        assert games_in_a_copy_of(file) == ids


def test_a_quiet_file_is_whole_however_its_host_ends(sqlite_url, file):
    with Server(sqlite_url, main=host.main) as server:
        ids = set()
        for _ in range(2):
            ids |= {server.api.start()["id"] for _ in range(10)}
            wait_for(lambda ids=ids: games_in_a_copy_of(file) == ids)
        server.process.kill()
    assert games_in_a_copy_of(file) == ids


@pytest.fixture
def clock(monkeypatch):
    """The checkpoints' clock, which is the real one until a test skips ahead."""
    clock = SimpleNamespace(skipped=0, monotonic=lambda: time.monotonic() + clock.skipped)
    monkeypatch.setattr(wal, "time", clock)
    return clock


@pytest.fixture
def keeper(sqlite_url, file):
    """An app's writes and its looks at the WAL, each at the moment that a test chooses."""

    def write(size=10):
        with engine.begin() as connection:
            connection.exec_driver_sql(FILL, (size,))

    engine = open_engine(parse_url(sqlite_url), REQUEST_TIMEOUTS, writes=True)
    with closing(wal.Checkpointer(file, engine)) as checkpointer:
        yield SimpleNamespace(write=write, look=checkpointer.look, checkpointer=checkpointer)
    engine.dispose()


def wal_size(file):
    return file.with_name("highlow.db-wal").stat().st_size


def rows_in_a_copy_of(file):
    with connect(shutil.copy(file, file.with_name("copy.db"))) as copy:
        return copy.execute("SELECT count(*) FROM tallies").fetchone()[0]


def test_steady_commits_reach_the_file_every_two_seconds(file, keeper, clock):
    copied = []
    for clock.skipped in (0, 0, 2):
        keeper.write()
        keeper.look()
        copied.append(rows_in_a_copy_of(file))
    assert copied == [1, 1, 3]


def test_a_checkpoint_waits_for_a_reader_only_past_the_limit_and_not_again_soon(
    sqlite_url, file, clock, monkeypatch, request
):
    def waits_for_the_reader():
        """A look that waits does so until the reader leaves, since the test's limit is long."""
        keeper.write()
        with ThreadPoolExecutor() as pool, connect(file) as reader:
            begin_reading(reader)
            keeper.write()
            look = pool.submit(keeper.look)
            has_waited = not wait([look], timeout=1).done
            reader.rollback()
            look.result()
        return has_waited

    monkeypatch.setattr(wal, "_WAIT_SECONDS", 60)
    keeper = request.getfixturevalue("keeper")
    assert not waits_for_the_reader()
    keeper.write(MAX_WAL_BYTES // 2)  # The row and its index entry each have this size.
    assert waits_for_the_reader()
    keeper.write()
    assert wal_size(file) == MAX_WAL_BYTES  # It has started over, and reuses its space.
    keeper.write(MAX_WAL_BYTES // 2)
    assert not waits_for_the_reader()
    clock.skipped += 600
    assert waits_for_the_reader()


def test_once_the_readers_have_gone_the_wal_is_emptied_and_the_app_takes_no_lock(file, keeper):
    with connect(file) as other:
        begin_reading(other)
        keeper.write(MAX_WAL_BYTES)
        for _ in range(3):
            keeper.look()
        assert wal_size(file) > MAX_WAL_BYTES
        other.rollback()
        keeper.look()
        assert (wal_size(file), rows_in_a_copy_of(file)) == (0, 1)
        index = file.with_name("highlow.db-shm")  # Emptying the WAL again would rewrite it.
        before = subprocess.check_output(["cat", index])  # Closing it here would drop our locks.
        keeper.look()
        keeper.look()
        assert subprocess.check_output(["cat", index]) == before


def test_no_checkpoint_copies_while_another_process_may_commit(file, keeper):
    keeper.write()
    with connect(file) as other:
        other.execute("BEGIN IMMEDIATE")
        for _ in ("busy", "quiet"):
            keeper.look()
        other.rollback()
    assert rows_in_a_copy_of(file) == 0


def test_no_commit_starts_the_wal_over_while_it_is_being_emptied(file, keeper, monkeypatch):
    """SQLite truncates without the write lock if another process has it, and could then corrupt."""

    def starts_over(other):
        """The WAL's header changes when it starts over. Another process reads it, for the locks."""
        read_header = ["head", "-c", "32", file.with_name("highlow.db-wal")]
        before = subprocess.check_output(read_header)
        other.execute(FILL, (10,))
        return subprocess.check_output(read_header) != before

    def commit_then_checkpoint(mode, **options):
        if mode == "TRUNCATE":
            with connect(file) as other:
                other.execute(FILL, (10,))  # After a full copy, this one may start over.
                other.execute("PRAGMA wal_checkpoint(PASSIVE)")
                started_over.append(starts_over(other))
        return checkpoint(mode, **options)

    started_over, checkpoint = [], keeper.checkpointer._checkpoint
    monkeypatch.setattr(keeper.checkpointer, "_checkpoint", commit_then_checkpoint)
    keeper.write()
    keeper.checkpointer.empty()
    assert started_over == [False]


def test_checkpoints_go_on_after_a_bug(sqlite_api, file, monkeypatch, caplog):
    def fail(checkpointer):
        looked_at.append(checkpointer.wal)  # Other tests' apps may be running in this process too.
        raise ZeroDivisionError

    looked_at = []
    with monkeypatch.context() as patch:
        patch.setattr(wal.Checkpointer, "look", fail)
        sqlite_api.start()
        wait_for(lambda: looked_at.count(file.with_name("highlow.db-wal")) > 2)
    sqlite_api.start()
    wait_for(lambda: wal_size(file) == 0)
    assert "ZeroDivisionError" in caplog.text
    assert caplog.text.count(f"A checkpoint of {file} failed") == 1


def test_a_command_checkpoints_what_it_writes(sqlite_url, file):
    with Server(sqlite_url) as server:
        clone_game(sqlite_url, server.api.start(), 1200)
    with connect(file) as idle:
        idle.execute("SELECT * FROM players").fetchall()
        assert upkeep.prune(parse_url(sqlite_url), timedelta()) == (1201, 0)
        assert wal_size(file) == 0
