"""Clients generated from the committed document run the examples of docs/api.md."""

import os
import subprocess

from tests.support.api import ROOT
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


def test_a_typescript_client_plays_a_game(sqlite_api, node_folder, program):
    tools = node_folder / "node_modules/.bin"
    (node_folder / "play.ts").write_text(example("docs/api.md", "ts", sqlite_api, "openapi-fetch"))
    quietly(tools / "openapi-typescript", DOCUMENT, "-o", "highlow.d.ts", cwd=node_folder)
    quietly(tools / "tsc", "--strict", "--module", "nodenext", "play.ts", cwd=node_folder)
    assert "Correct!" in quietly(program("node"), "play.js", cwd=node_folder)


def test_a_python_client_plays_a_game(sqlite_api, tmp_path):
    # The generator caps the versions of httpx and typer, so it gets an environment of its own.
    tools = install_apart(tmp_path / "env", "openapi-python-client==0.29.1")
    quietly(
        *(tools / "openapi-python-client", "generate", "--path", DOCUMENT),
        *("--meta", "none", "--fail-on-warning"),
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
    )
    script = example("docs/api.md", "python", sqlite_api, "highlow_client")
    assert "Correct!" in quietly(tools / "python", "-c", script, cwd=tmp_path)
