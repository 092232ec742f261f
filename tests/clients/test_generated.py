"""Clients generated from the committed document run the examples of docs/clients.md."""

import os
import subprocess

import pytest

from tests.support.api import ROOT, bearer, ok
from tests.support.docs import example
from tests.support.environments import install_apart

DOCUMENT = ROOT / "openapi/openapi.json"


def quietly(*command, **options):
    """Run a command that must neither fail nor warn, and return its output."""
    result = subprocess.run(command, capture_output=True, text=True, **options)
    output = result.stdout + result.stderr
    assert result.returncode == 0, output
    assert "warn" not in output.lower(), output
    assert "⚠" not in output, output
    return output


READ_EVERY_BOARD = """
for (const { difficulty } of (await api.GET("/difficulties")).data?.items ?? []) {
  await api.GET("/leaderboards/{difficulty}", { params: { path: { difficulty } } });
}
"""


def test_a_typescript_client_plays_a_game(sqlite_api, node_folder, program):
    tools = node_folder / "node_modules/.bin"
    script = example("docs/clients.md", "ts", sqlite_api, "openapi-fetch")
    (node_folder / "play.mts").write_text(script + READ_EVERY_BOARD)
    quietly(tools / "openapi-typescript", DOCUMENT, "-o", "highlow.d.ts", cwd=node_folder)
    options = ["--strict", "--module", "nodenext", "--skipDefaultLibCheck"]
    quietly(tools / "tsc", *options, "play.mts", cwd=node_folder)
    assert "Correct!" in quietly(program("node"), "play.mjs", cwd=node_folder)


READ_LISTS = """
from highlow_client import AuthenticatedClient
from highlow_client.api.games import list_games
from highlow_client.api.players import list_my_games
with AuthenticatedClient("{url}", "{token}") as client:
    for route in (list_games, list_my_games):
        print([game.min_ for game in route.sync(client=client).items][-1])
"""


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    # The generator caps the versions of httpx and typer, so it gets an environment of its own.
    return install_apart(tmp_path_factory.mktemp("env"), "openapi-python-client==0.29.1")


def test_a_python_client_plays_and_reads_daily_games(sqlite_api, world, tmp_path, tools):
    api, sam = sqlite_api, sqlite_api.sign_up()
    world.secret = ok(api.get("/daily"))["min"]
    api.halve(ok(api.post("/daily", headers=bearer(sam)), 201), sam)
    world.wait(seconds=1)
    quietly(
        *(tools / "openapi-python-client", "generate", "--path", DOCUMENT),
        *("--meta", "none", "--fail-on-warning"),
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
    )
    script = example("docs/clients.md", "python", sqlite_api, "highlow_client")
    assert "Correct!" in quietly(tools / "python", "-c", script, cwd=tmp_path)
    script = READ_LISTS.format(url=api.url, token=sam["token"])
    assert quietly(tools / "python", "-c", script, cwd=tmp_path).split() == [str(world.secret)] * 2
