"""The file is whole by itself, and its WAL keeps to its limit, whoever reads or writes."""

import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from itertools import cycle
from threading import Event
from unittest.mock import MagicMock, Mock

import pytest

from highlow.services import upkeep
from highlow.storage.admin.schema import migrate
from highlow.storage.engine import connections
from highlow.storage.engine.connections import REQUEST_TIMEOUTS, open_checkpointer, open_engine
from highlow.storage.engine.urls import parse_url
from highlow.storage.engine.wal import MAX_WAL_BYTES, Wal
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
    with Server(sqlite_url, command=host.COMMAND) as server:
        ids = set()
        for _ in range(2):
            ids |= {server.api.start()["id"] for _ in range(10)}
            wait_for(lambda ids=ids: games_in_a_copy_of(file) == ids)
        server.process.kill()
    assert games_in_a_copy_of(file) == ids


def test_the_wal_is_emptied_while_reads_overlap_and_writes_go_on(sqlite_api, file):
    def read_without_a_pause():
        with connect(file) as one, connect(file) as other:
            for newer, older in cycle([(one, other), (other, one)]):
                begin_reading(newer)
                older.rollback()
                if done.wait(0.03):
                    return

    def write_and_see_it_shrink():
        writer.execute(FILL, [20_000])
        sizes.append(file.with_name("highlow.db-wal").stat().st_size)
        return sizes[-1] < max(sizes)

    sizes, done = [], Event()
    with ThreadPoolExecutor() as pool, connect(file) as writer:
        writer.execute("PRAGMA wal_autocheckpoint = 0")
        reading = pool.submit(read_without_a_pause)
        try:
            wait_for(write_and_see_it_shrink)
        finally:
            done.set()
    reading.result()
    assert max(sizes) < 2 * MAX_WAL_BYTES


def test_a_long_reader_is_waited_for_only_while_there_is_progress(sqlite_url, file):
    def checkpoint():
        writer.execute(FILL, [10])
        wal.checkpoint(driver, engine)
        return steps.pop()

    def note(statement):
        with connect(file) as rival:
            rival.execute("PRAGMA busy_timeout = 0")
            try:
                rival.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                statement += " under the write lock"
        steps.append(statement.removeprefix("PRAGMA wal_checkpoint"))

    engine, wal, steps = (
        open_engine(parse_url(sqlite_url), REQUEST_TIMEOUTS, writes=True),
        Wal(file),
        [],
    )
    with (
        connect(file) as reader,
        connect(file) as writer,
        closing(open_checkpointer(file)) as driver,
    ):
        driver.set_trace_callback(note)
        writer.execute(FILL, [10])
        begin_reading(reader)
        passive = "(PASSIVE) under the write lock"
        assert [checkpoint() for _ in range(4)] == ["(TRUNCATE)", "(TRUNCATE)", passive, passive]
        reader.rollback()
        assert [checkpoint() for _ in range(2)] == [passive, "(TRUNCATE)"]
        assert wal.path.stat().st_size == 0
    engine.dispose()


def test_neither_a_rival_checkpoint_nor_a_new_step_makes_a_command_wait_again(
    sqlite_url, file, monkeypatch
):
    def open_and_trace(file):
        driver = open_checkpointer(file)
        driver.set_trace_callback(statements.append)
        return driver

    statements, url = [], parse_url(sqlite_url)
    monkeypatch.setattr(connections, "open_checkpointer", open_and_trace)
    with connect(file) as reader:
        begin_reading(reader)
        for step in range(4):
            with connections.transaction(url, writes=True) as connection:
                connection.exec_driver_sql(FILL, (10,))
            if step == 1:  # This is SQLite's answer while another connection checkpoints.
                refused = Mock(**{"execute.return_value.fetchone.return_value": (1, -1, -1)})
                connections._wal_of(file).checkpoint(refused, MagicMock())
    assert ["PASSIVE" in each for each in statements] == [False, True, True, True]


def test_a_command_checkpoints_what_it_writes(sqlite_url, file):
    with Server(sqlite_url) as server:
        clone_game(sqlite_url, server.api.start(), 1200)
    with connect(file) as idle:
        idle.execute("SELECT * FROM players").fetchall()
        assert upkeep.prune(parse_url(sqlite_url), timedelta()) == (1201, 0)
        assert file.with_name("highlow.db-wal").stat().st_size == 0
