"""Highlow as a real process."""

import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from threading import Barrier, Event

import httpx

from highlow.cli.main import main as highlow_main
from tests.support.api import Api, bearer, middle
from tests.support.forking import Forked

HIGHLOW = [sys.executable, "-m", "highlow"]
NO_LIMITS = {"HIGHLOW_GAME_RATE_LIMIT": "off", "HIGHLOW_SIGNUP_RATE_LIMIT": "off"}


def run(*arguments, env=None, cwd=None, input=""):
    """Run a command of Highlow's to its end."""
    arguments, full_env = [*map(str, arguments)], os.environ | (env or {})
    if any(name.startswith(("PYTHON", "TZ")) for name in env or ()):  # Only a start reads these.
        options = {"env": full_env, "cwd": cwd, "input": input, "timeout": 120}
        return subprocess.run([*HIGHLOW, *arguments], capture_output=True, text=True, **options)
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for file, text in zip(files, (input, "", ""), strict=True):
            file.write_text(text)
        status = Forked(arguments, full_env, cwd, files).wait(120)
        return subprocess.CompletedProcess(arguments, status, *map(Path.read_text, files[1:]))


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
    """`highlow serve` on a free port. `api` waits until it answers.

    Another program can take Highlow's place: a `command` to start, or a function `main` to fork.
    """

    def __init__(self, database_url, *flags, env=None, command=None, main=highlow_main, cwd=None):
        arguments = ["serve", "--port", "0", "--database-url", database_url, *flags]
        env = os.environ | NO_LIMITS | (env or {})
        self._output, self._last_log, self._api = NamedTemporaryFile("a"), "", None  # noqa: SIM115
        if command or "--workers" in flags:  # A supervisor starts new interpreters anyway.
            streams = {"stdout": self._output, "stderr": self._output}
            command = [*(command or HIGHLOW), *arguments]
            self.process = subprocess.Popen(command, env=env, cwd=cwd, **streams)
        else:
            files = [os.devnull, self._output.name, self._output.name]
            self.process = Forked(arguments, env, cwd, files, main)

    @property
    def log(self):
        return self._last_log if self._output.closed else Path(self._output.name).read_text()

    @property
    def api(self):
        if self._api is None:
            wait_for(lambda: "\nDocs" in self.log or self.process.poll() is not None)
            address = re.search(r"Docs +(\S+)/docs", self.log)
            assert address, self.log
            self._api = Api(address[1])
            self._api.get("/health").raise_for_status()
        return self._api

    def stop(self):
        """Send SIGTERM, and return the exit status."""
        self.process.terminate()
        status = self.process.wait(60)
        self._last_log = self.log
        self._output.close()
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
