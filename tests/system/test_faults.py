"""A real process, and something going wrong around it."""

import os
import resource
import signal
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from sqlalchemy import make_url

from highlow.storage.engine.database import MAX_WAITING
from tests.support import impatient, postgres
from tests.support.api import ok, refused
from tests.support.backstage import execute, games_locked
from tests.support.processes import Crowd, Server, wait_for
from tests.support.recount import assert_nothing_answered_is_lost
from tests.support.sockets import GUESS, connect, guess_headers


def test_ten_kills_under_load_lose_no_answered_guess_and_no_best_score(database_url):
    answered = {}
    for kill in range(10):
        with Server(database_url) as server:
            players = [None, None, *(server.api.sign_up() for _ in range(10))]
            with Crowd(server.api, players) as crowd:
                crowd.wait_for_answers(80 + 7 * kill)
                server.process.kill()
        assert crowd.failures == []
        answered |= crowd.games
    assert sum(game["status"] == "won" for game in answered.values()) >= 30
    with Server(database_url) as server:
        assert_nothing_answered_is_lost(server.api, answered)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_signal_answers_what_is_in_flight_and_exits_0(database_url, stop):
    with Server(database_url) as server, connect(server.api) as idle, connect(server.api) as busy:
        busy.sendall(guess_headers(server.api.start(), "Expect: 100-continue"))
        assert busy.recv(100).startswith(b"HTTP/1.1 100")
        server.process.send_signal(stop)
        assert idle.recv(1) == b"", "The shutdown has begun."
        busy.sendall(GUESS)
        assert busy.recv(12) == b"HTTP/1.1 200"
        assert server.process.wait(60) == 0
    assert "Traceback" not in server.log


def test_two_workers_share_postgresql_and_stop_cleanly(postgres_url):
    with Server(postgres_url, "--workers", "2") as server:
        writers = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
        with Crowd(server.api, [server.api.sign_up() for _ in range(12)]) as crowd:
            crowd.wait_for_answers(300)
        assert crowd.failures == []
        assert_nothing_answered_is_lost(server.api, crowd.games)
        assert server.stop() == 0
    wait_for(lambda: len(execute(postgres_url, writers)) == 1)  # No worker is left behind.


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_full_disk_gives_503_and_no_answer_that_was_not_stored(sqlite_url, tmp_path):
    with Server(sqlite_url) as server:
        api, pid = server.api, server.process.pid
        with Crowd(api, [api.sign_up() for _ in range(8)]) as crowd:
            size = (tmp_path / "highlow.db-wal").stat().st_size
            _, most = resource.prlimit(pid, resource.RLIMIT_FSIZE)
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size + 200_000, most))
            wait_for(lambda: len(crowd.failures) > 50)
            wait_for(lambda: api.get("/health/ready").status_code == 503)
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (most, most))
            crowd.wait_for_answers(50)
        server.process.kill()
    assert set(crowd.failures) == {503}
    with Server(sqlite_url) as server:
        assert_nothing_answered_is_lost(server.api, crowd.games)
        assert set(execute(sqlite_url, "SELECT id FROM games")) == set(crowd.games)
    assert execute(sqlite_url, "PRAGMA integrity_check") == ["ok"]


def test_a_locked_database_gives_503_and_then_serves_again(database_url):
    with Server(database_url) as server:
        api = server.api
        game = api.start()
        with games_locked(database_url):
            refused(api.guess(game, 5), 503, "storage_unavailable")
            assert api.read(game)["guesses"] == []
        assert ok(api.guess(game, 5))["counted"]
    assert "lock" in server.log


def test_writes_that_a_frozen_server_answers_with_503_are_not_stored(database_url):
    with Server(database_url, command=impatient.COMMAND) as server, ExitStack() as stack:
        api = server.api
        games = [api.start(secret=9) for _ in range(3)]
        clients = [stack.enter_context(connect(api)) for _ in games]
        with ExitStack() as lock:
            lock.enter_context(games_locked(database_url))
            for client, game in zip(clients, games, strict=True):
                client.sendall(guess_headers(game) + GUESS)
            for _ in range(5):  # By then it has read them all.
                ok(api.get("/health"))
            with frozen([server.process.pid]):
                lock.close()
                time.sleep(impatient.TIMEOUTS.transaction + impatient.COMMIT_SECONDS)
        statuses = [client.recv(12)[-3:] for client in clients]
        api.start()  # On SQLite, this follows whatever the writer was doing.
        stored = [api.read(game)["attempts_used"] for game in games]
    assert b"503" in statuses
    assert stored == [status == b"200" for status in statuses]


def test_a_stopped_postgresql_gives_503_until_it_is_back(postgres_programs):
    with postgres.running_cluster() as cluster:
        url = make_url(cluster.url).set(password="hush%hush").render_as_string(False)
        with Server(url) as server:
            api = server.api
            with Crowd(api, [api.sign_up() for _ in range(6)]) as crowd:
                crowd.wait_for_answers(50)
                cluster.stop()
                refused(api.get("/health/ready"), 503, "storage_unavailable")
                ok(api.get("/health"))
                cluster.start()
                crowd.wait_for_answers(50)
            assert set(crowd.failures) == {503}
            assert_nothing_answered_is_lost(api, crowd.games)
            # A restart that no request witnessed costs no request.
            cluster.stop()
            cluster.start()
            api.halve(api.start())
    assert "hush" not in server.log


@contextmanager
def frozen(pids):
    try:
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def test_a_frozen_postgresql_gives_503(postgres_programs):
    with (
        postgres.running_cluster() as cluster,
        Server(cluster.url, command=impatient.COMMAND) as server,
    ):
        for _ in range(20):
            game = server.api.start()
        others = "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND datid > 0"
        postmaster = int((cluster.folder / "data/postmaster.pid").read_text().split()[0])
        with frozen([postmaster, *execute(cluster.url, others)]):
            refused(server.api.guess(game, 5), 503, "storage_unavailable")
        assert server.api.play(game, [5])["game"]["attempts_used"] == 1


def test_overload_is_refused_and_passes(postgres_url):
    crowd_size = MAX_WAITING + 300
    files, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, 2 * crowd_size), most_files))
    with Server(postgres_url) as server, ExitStack() as stack:
        game = server.api.start(secret=9)
        clients = [stack.enter_context(connect(server.api)) for _ in range(crowd_size)]
        with games_locked(postgres_url):
            for client in clients:
                client.sendall(guess_headers(game) + GUESS)
            wait_for(lambda: f"{MAX_WAITING} requests are waiting already" in server.log)
        assert {client.recv(12) for client in clients} == {
            b"HTTP/1.1 200",
            b"HTTP/1.1 503",
        }
        assert server.api.play(game, [9])["game"]["score"] == 2


def test_clients_that_hang_up_harm_nobody(database_url):
    with Server(database_url) as server:
        api = server.api
        abandoned, kept = api.start(secret=9), api.start(secret=9)
        with connect(api) as patient:
            with games_locked(database_url):
                for body in (GUESS, GUESS, GUESS[:5]):
                    with connect(api) as impatient:
                        impatient.sendall(guess_headers(abandoned) + body)
                patient.sendall(guess_headers(kept) + GUESS)
                ok(api.get("/health"))
            assert patient.recv(12) == b"HTTP/1.1 200"
        assert api.play(abandoned, [5])["game"]["attempts_used"] == 1
    assert "Traceback" not in server.log


def test_no_secret_or_token_reaches_the_log_even_from_a_failing_statement(database_url):
    with Server(database_url) as server:
        player = server.api.sign_up()
        server.api.start(player, max=10**9, secret=987654321)
        execute(database_url, "CREATE UNIQUE INDEX one_game_a_secret ON games (secret)")
        settings = {"max": 10**9, "secret": 987654321}
        refused(server.api.post("/games", json=settings), 500, "internal_error")
    assert "unique" in server.log.lower()
    assert "Traceback" in server.log
    assert "987654321" not in server.log
    assert player["token"] not in server.log
