"""Highlow installed as a user installs it, far from this checkout."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.api import ROOT, Api
from tests.support.docs import code_blocks
from tests.support.postgres import free_port
from tests.support.processes import Server, is_listening, one_line_failure, wait_for


def test_highlow_installs_and_plays_as_the_readme_and_the_deployment_guide_say(tmp_path, program):
    def install(commands):
        # Compiling every file of every library would take longer than the rest of this test.
        env = os.environ | {"PIP_COMPILE": "0", "PIP_QUIET": "1"}
        subprocess.run(["sh", "-ec", commands], cwd=ROOT, env=env, check=True)

    def play(database_url, **options):
        with Server(database_url, cwd=tmp_path, **options) as server:
            assert server.api.halve(server.api.start())["result"] == "correct"
            for path in ("/", "/static/main.js", "/docs"):
                assert server.api.get(path).is_success

    environment = tmp_path / "env"
    *steps, serve = code_blocks("README.md", "sh")[1].splitlines()
    assert serve.startswith("highlow serve ")
    install("\n".join(steps).replace(" .venv", f" {environment}"))
    highlow = environment / "bin/highlow"
    play("sqlite:///from-a-checkout.db", command=[highlow])

    without_driver = [highlow, "migrate", "--database-url", "postgres://127.0.0.1/x"]
    result = subprocess.run(without_driver, cwd=tmp_path, capture_output=True, text=True)
    assert "psycopg" in one_line_failure(result)

    def relocated(language):
        (block,) = code_blocks("docs/deploying.md", language)
        return block.replace("/opt/highlow", str(environment)).replace(
            "/var/lib/highlow", str(tmp_path)
        )

    install(relocated("sh"))
    unit = relocated("ini")
    env = dict(re.findall(r"^Environment=(\w+)=(.*)", unit, re.MULTILINE))
    (command,) = re.findall(r"^ExecStart=(.*) serve$", unit, re.MULTILINE)
    play(env["HIGHLOW_DATABASE_URL"], command=[command], env=env)
    assert (tmp_path / "highlow.db").exists()

    if not ((ROOT / ".git").exists() and program("git")):
        pytest.skip("this is not a git checkout")
    install(f"{environment}/bin/pip install --force-reinstall --no-deps git+{ROOT.as_uri()}")
    play("sqlite:///from-git.db", command=[highlow])


def test_plain_uvicorn_can_serve_the_app(tmp_path):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", "highlow:create_app", f"--port={port}"]
    with subprocess.Popen(command, cwd=tmp_path) as process, Api(f"http://127.0.0.1:{port}") as api:
        try:
            wait_for(lambda: is_listening(port))
            assert api.halve(api.start())["server_best"]
        finally:
            process.terminate()
