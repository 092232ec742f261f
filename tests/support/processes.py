"""Highlow as a real process."""

import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event, Thread

import httpx

from tests.support.api import Api, bearer, middle

HIGHLOW = [sys.executable, "-m", "highlow"]
NO_LIMITS = {"HIGHLOW_GAME_RATE_LIMIT": "off", "HIGHLOW_SIGNUP_RATE_LIMIT": "off"}


def run(*arguments, env=None, **options):
    """Run a command of Highlow's to its end."""
    return subprocess.run(
        [*HIGHLOW, *map(str, arguments)],
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
        **options,
    )


def on(database_url, *arguments, **options):
    return run(*arguments, env={"HIGHLOW_DATABASE_URL": database_url}, **options)


def one_line_failure(result):
    assert result.returncode != 0, result
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def wait_for(condition, seconds=60):
    """Poll for something that another process does, and return it."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def at_once(calls):
    """Run each call on a thread of its own, all released together."""
    barrier = Barrier(len(calls))

    def released(call):
        barrier.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(released, calls))


class Server:
    """`highlow serve` on a free port. `api` waits until it answers."""

    def __init__(self, database_url, *flags, env=None, command=HIGHLOW, cwd=None):
        self.process = subprocess.Popen(
            [*command, "serve", "--port", "0", "--database-url", database_url, *flags],
            env=os.environ | NO_LIMITS | (env or {}),
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._lines, self._api = [], None
        self._reader = Thread(target=self._read)
        self._reader.start()

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self._lines.append(line)

    @property
    def log(self):
        return "".join(self._lines)

    @property
    def api(self):
        if self._api is None:
            wait_for(lambda: "\nDocs" in self.log or not self._reader.is_alive())
            address = re.search(r"Docs +(\S+)/docs", self.log)
            assert address, self.log
            self._api = Api(address[1])
            self._api.get("/health").raise_for_status()
        return self._api

    def stop(self):
        """Send SIGTERM, and return the exit status."""
        self.process.terminate()
        status = self.process.wait(60)
        self._reader.join()
        if self._api:
            self._api.close()
        return status

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Crowd:
    """Players who play `easy` games on threads until told to stop, and note each answer."""

    def __init__(self, api, players):
        self.games = {}  # The last answer about each game.
        self.answers = 0
        self.failures = []
        self._done = Event()
        self._pool = ThreadPoolExecutor(len(players))
        self._playing = [self._pool.submit(self._play, api, player) for player in players]

    def _play(self, api, player):
        game = None
        while not self._done.is_set():
            try:
                if game is None or game["status"] != "in_progress":
                    response = api.post("/games", headers=bearer(player))
                else:
                    response = api.guess(game, middle(game), player)
            except httpx.TransportError:
                return
            if response.is_success:
                game = response.json().get("game", response.json())
                self.games[game["id"]] = game
                self.answers += 1
            else:
                self.failures.append(response.status_code)

    def wait_for_answers(self, count):
        goal = self.answers + count
        wait_for(lambda: self.answers >= goal)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._done.set()
        self._pool.shutdown()
        for playing in self._playing:
            playing.result()
