"""A real process, and clients that send too much, too little or too slowly."""

import json
import resource
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

import pytest

from benchmarks.servers import peak_megabytes
from highlow.server.protocol import MAX_UNREAD_BYTES
from highlow.storage.engine.wal import MAX_WAL_BYTES
from highlow.storage.games import MAX_CUSTOM_MOVES_PER_PAGE
from tests.support import impatient
from tests.support.api import ok, refused
from tests.support.backstage import clone_game, execute, transaction
from tests.support.processes import HIGHLOW, Crowd, Server, at_once, on, wait_for
from tests.support.sockets import GUESS, connect, guess_headers, read_to_end

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these read Linux's /proc")

HEALTH = b"GET /health HTTP/1.1\r\nHost: x\r\n\r\n"
NEW_GAME = b"POST /games HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{}"


@pytest.mark.parametrize(
    ("opening", "endless"),
    [(HEALTH[:-2], b"X-Filler: " + b"x" * 1000 + b"\r\n"), (b"", HEALTH), (b"", NEW_GAME)],
    ids=["headers", "pipelined reads", "pipelined writes"],
)
def test_a_client_that_never_stops_is_cut_off_and_memory_stays_level(sqlite_url, opening, endless):
    def discard_answers():
        with suppress(OSError):
            read_to_end(client)

    with Server(sqlite_url) as server, connect(server.api) as client:
        server.api.start()
        before, reader = peak_megabytes(server.process.pid), Thread(target=discard_answers)
        reader.start()
        with pytest.raises(ConnectionError):
            client.sendall(opening + endless * (100_000_000 // len(endless)))
        reader.join()
        assert peak_megabytes(server.process.pid) < before + 10
        server.api.start()


def test_too_many_headers_on_a_new_connection_are_a_400_with_no_traceback(sqlite_url):
    with Server(sqlite_url) as server, connect(server.api) as client:
        client.sendall((HEALTH[:-2] + b"X-Filler: ").ljust(MAX_UNREAD_BYTES + 1, b"x"))
        assert client.recv(12) == b"HTTP/1.1 400"
    assert "Traceback" not in server.log


def test_a_few_pipelined_requests_are_all_answered(sqlite_api):
    with connect(sqlite_api) as client:
        client.sendall(NEW_GAME * 20 + HEALTH[:-2] + b"Connection: close\r\n\r\n")
        assert read_to_end(client).count(b"HTTP/1.1 20") == 21


def test_no_silent_slow_or_deaf_client_keeps_its_connection(sqlite_url):
    def files_open():
        return len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))

    def after(opening, rest=b""):
        client = stack.enter_context(connect(server.api))
        client.sendall(opening)
        if rest:
            assert client.recv(12).startswith(b"HTTP/1.1")
            client.sendall(rest)
        return client

    idle = {"HIGHLOW_KEEP_ALIVE_SECONDS": "2"}
    with Server(sqlite_url, env=idle, command=impatient.COMMAND) as server, ExitStack() as stack:
        half_a_body = guess_headers(server.api.start()) + GUESS[:5]
        before = files_open()
        early_answer = HEALTH[:-2] + b"Content-Length: 2\r\n\r\n"
        quiet = [after(b""), after(HEALTH), after(HEALTH[:20]), after(HEALTH, HEALTH[:20])]
        quiet += [after(early_answer, b"{"), after(early_answer, b"{}")]
        late = [after(half_a_body), after(HEALTH, half_a_body)]
        after(b"GET /static-offline-docs/swagger-ui-bundle.js HTTP/1.1\r\nHost: x\r\n\r\n" * 50)
        dripping = after(HEALTH[:-2] + b"X-Drip: ")
        dripping.settimeout(0.5)
        with suppress(ConnectionError):
            for _ in range(100):
                dripping.sendall(b"x")
                with suppress(TimeoutError):
                    dripping.recv(1)
            pytest.fail("A byte now and then kept the connection open.")
        for client in quiet:
            read_to_end(client)
        for client in late:
            assert b'"code":"request_timeout"' in read_to_end(client).partition(b" 408 ")[2]
        wait_for(lambda: files_open() < before)
    assert "Traceback" not in server.log


def test_an_idle_connection_outlasts_uvicorns_five_seconds_and_a_stop_waits_for_a_body(sqlite_url):
    with Server(sqlite_url, command=impatient.COMMAND) as server, connect(server.api) as idle:
        idle.sendall(HEALTH)
        idle.settimeout(5.5)
        with pytest.raises(TimeoutError):
            read_to_end(idle)
        with connect(server.api) as slow:
            slow.sendall(guess_headers(server.api.start(), "Expect: 100-continue"))
            assert slow.recv(100).startswith(b"HTTP/1.1 100")
            assert server.stop() == 0
            assert read_to_end(slow).startswith(b"HTTP/1.1 408")
    assert "Traceback" not in server.log


def test_serve_raises_its_own_limit_on_files(sqlite_url, program):
    files, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, 2048), most_files))
    command = [program("prlimit"), "--nofile=1024:4096", *HIGHLOW]
    with Server(sqlite_url, command=command) as server, ExitStack() as stack:
        *_, last = (stack.enter_context(connect(server.api)) for _ in range(1030))
        last.sendall(HEALTH)
        assert last.recv(12) == b"HTTP/1.1 200"


def test_only_long_custom_games_cut_a_page_short(api, database_url, world):
    def finished_after(misses, **settings):
        game = api.start(**settings)
        execute(
            database_url,
            "UPDATE games SET moves = :moves WHERE id = :id",
            moves=json.dumps(misses),
            id=game["id"],
        )
        clone_game(database_url, ok(api.move(game, "give-up")), 99)

    world.secret = 100
    finished_after([*range(1, 1000)], max=5000, secret=5000)
    world.wait(seconds=1)
    finished_after(["hint", *range(1, 100)], difficulty="unlimited")
    ranked = ok(api.get("/games?limit=100"))
    assert [game["attempts_used"] for game in ranked["items"]] == [99] * 100
    pages = at_once([lambda: ok(api.get("/games?limit=100&difficulty=custom"))] * 40)
    assert {len(page["items"]) for page in pages} == {MAX_CUSTOM_MOVES_PER_PAGE // 1000}
    assert len({game["id"] for game in api.walk("/games", limit=100)}) == 200


def test_guesses_at_a_locked_game_leave_writers_for_other_games(postgres_url):
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = :name"
    with Server(postgres_url) as server, ExitStack() as stack:
        api, name = server.api, postgres_url.rpartition("/")[2]
        game = api.start()
        with transaction(postgres_url) as connection:
            connection.exec_driver_sql("SELECT 1 FROM games FOR UPDATE")
            for _ in range(20):
                stack.enter_context(connect(api)).sendall(guess_headers(game) + GUESS)
            wait_for(lambda: execute(postgres_url, waiting, name=name))
            assert api.halve(api.start())["result"] == "correct"
            assert len(execute(postgres_url, waiting, name=name)) <= 1


def test_upkeep_beside_a_busy_server_fails_no_request(database_url):
    with Server(database_url) as server:
        api = server.api
        sam, kim = api.sign_up("Sam"), api.sign_up("Kim")
        for player in (sam, kim):
            clone_game(database_url, api.halve(api.start(player), player)["game"], 5000)
        clone_game(database_url, api.start(), 5000)
        execute(database_url, "UPDATE games SET created_at = '2020-01-01 00:00:00.000000'")
        with Crowd(api, [None, api.sign_up(), api.sign_up()]) as crowd:
            assert "Removed" in on(database_url, "players", "remove", "Sam").stdout
            assert "Removed" in on(database_url, "players", "remove", "Kim", "--games").stdout
            assert "Deleted 5001 " in on(database_url, "prune", "--idle-days", 1).stdout
        assert crowd.failures == []


def test_a_long_wal_shrinks_with_the_servers_next_commits(sqlite_url, tmp_path):
    log = tmp_path / "highlow.db-wal"
    with Server(sqlite_url) as server:
        game = server.api.start(secret=9)
        with transaction(sqlite_url) as connection:
            connection.exec_driver_sql(f"CREATE TABLE bulk AS SELECT zeroblob({5 * MAX_WAL_BYTES})")
            assert log.stat().st_size > 2 * MAX_WAL_BYTES
        server.api.play(game, [5, 6])
        assert log.stat().st_size <= MAX_WAL_BYTES


def test_an_ipv6_network_is_one_address(sqlite_url):
    with Server(sqlite_url, env={"HIGHLOW_SIGNUP_RATE_LIMIT": "1/hour"}) as server:

        def sign_up(address):
            return server.api.post("/players", headers={"X-Forwarded-For": address})

        for address in (
            "2001:db8:0:1::1",
            "2001:db8:0:2::1",
            "::ffff:192.0.2.1",
            "::ffff:192.0.2.2",
        ):
            ok(sign_up(address), 201)
        for address in ("2001:db8:0:1:ffff::2", "192.0.2.1"):
            refused(sign_up(address), 429, "rate_limited")


CYCLES = """
import weakref
from highlow.server.serve import tune_garbage_collector
tune_garbage_collector()
class Cycle:
    def __init__(self):
        self.itself = self
first = weakref.ref(Cycle())
for _ in range(100_000):
    Cycle()
assert first() is None
"""


def test_the_calmed_collector_still_frees_cycles():
    assert subprocess.run([sys.executable, "-c", CYCLES]).returncode == 0
