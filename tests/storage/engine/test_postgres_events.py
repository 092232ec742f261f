"""A real process, and what a hosted PostgreSQL ordinarily does to it."""

import time
from threading import Timer

import psycopg
from sqlalchemy import make_url

from tests.support import impatient
from tests.support.api import ok, refused
from tests.support.backstage import execute
from tests.support.processes import Server, on, one_line_failure, wait_for
from tests.support.relay import relayed
from tests.support.sockets import GUESS, connect, guess_headers


def test_writes_resume_after_a_time_in_which_the_database_took_none(postgres_server, postgres_url):
    name = make_url(postgres_url).database
    with Server(postgres_url) as server, psycopg.connect(postgres_server, autocommit=True) as admin:
        api = server.api
        ok(api.get("/health/ready"))
        assert execute(postgres_url, "SELECT id FROM games") == []
        admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        sessions = f"pg_stat_activity WHERE datname = '{name}'"
        admin.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM {sessions}")
        refused(api.get("/health/ready"), 503, "storage_unavailable")
        refused(api.post("/games"), 503, "storage_unavailable")
        ok(api.get("/games"))
        admin.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        api.halve(api.start())
        ok(api.get("/health/ready"))


def test_service_resumes_after_open_connections_fall_silent(postgres_url):
    with relayed(postgres_url) as relay, Server(relay.url, command=impatient.COMMAND) as server:
        api = server.api
        game = api.read(api.start(secret=9))
        relay.silence_open_connections()
        with connect(api) as reader:
            reader.sendall(b"GET /games HTTP/1.1\r\nHost: x\r\n\r\n")
            refused(api.guess(game, 5), 503, "storage_unavailable")
            assert reader.recv(12) == b"HTTP/1.1 503"
        assert api.read(game)["guesses"] == []
        assert api.play(game, [9])["game"]["score"] == 1


def test_a_stop_signal_ends_a_server_that_waits_on_a_silent_connection(postgres_url):
    with relayed(postgres_url) as relay, Server(relay.url, command=impatient.COMMAND) as server:
        game = server.api.start()
        relay.silence_open_connections()
        with connect(server.api) as client:
            client.sendall(guess_headers(game) + GUESS)
            wait_for(relay.swallowed.is_set)
            assert server.stop() == 0
            assert client.recv(12) == b"HTTP/1.1 503"


def test_a_start_waits_longer_than_a_request_for_a_database_to_wake(postgres_url):
    with relayed(postgres_url) as relay:
        relay.awake.clear()
        with Server(relay.url) as server:
            wait_for(relay.called.is_set)
            time.sleep(impatient.TIMEOUTS.connect + 1)
            relay.awake.set()
            server.api.start()


def test_libpqs_own_setting_says_how_long_a_start_waits(postgres_url, monkeypatch):
    monkeypatch.setenv("PGCONNECT_TIMEOUT", "2")
    with relayed(postgres_url) as relay:
        relay.awake.clear()
        # Were the setting overruled, the database would wake in time.
        (alarm := Timer(20, relay.awake.set)).start()
        line = one_line_failure(on(relay.url, "serve", "--port", 0))
        alarm.cancel()
    assert "timeout" in line
