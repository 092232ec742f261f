"""Highlow installed as a user installs it, far from this checkout."""

import subprocess
import sys

import pytest

from tests.support.api import ROOT, Api
from tests.support.environments import install_apart, pip
from tests.support.postgres import free_port
from tests.support.processes import Server, is_listening, one_line_failure, wait_for


def test_an_installed_highlow_migrates_and_plays(tmp_path, program):
    def play(database):
        with Server(f"sqlite:///{database}", command=[highlow], cwd=tmp_path) as server:
            assert server.api.halve(server.api.start())["result"] == "correct"
            assert all(
                server.api.get(path).is_success for path in ("/", "/static/main.js", "/docs")
            )

    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    programs = install_apart(tmp_path / "env", "-c", ROOT / "constraints.txt", wheel)
    highlow = programs / "highlow"
    play("from-a-wheel.db")

    without_driver = [highlow, "migrate", "--database-url", "postgres://127.0.0.1/x"]
    result = subprocess.run(without_driver, cwd=tmp_path, capture_output=True, text=True)
    assert "psycopg" in one_line_failure(result)

    if not ((ROOT / ".git").exists() and program("git")):
        pytest.skip("this is not a git checkout")
    reinstall = ("install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    pip("--python", programs / "python", *reinstall)
    play("from-git.db")


def test_plain_uvicorn_can_serve_the_app(tmp_path):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", "highlow:create_app", f"--port={port}"]
    with subprocess.Popen(command, cwd=tmp_path) as process, Api(f"http://127.0.0.1:{port}") as api:
        try:
            wait_for(lambda: is_listening(port))
            assert api.halve(api.start())["server_best"]
        finally:
            process.terminate()
