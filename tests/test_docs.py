"""The docs' examples run, and nothing that a user can meet is missing from the docs."""

import re
import subprocess
import sys
from typing import get_args

import pytest
import typer

from highlow.cli.main import app
from highlow.errors import FaultCode, Refusal
from highlow.settings import Settings
from tests.support.api import OPENAPI, ROOT
from tests.support.docs import example

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_readmes_game_goes_as_shown(sqlite_api, program):
    program("curl")
    lines = example("README.md", "console", sqlite_api).splitlines()
    commands = [f"{line[2:]}; echo" for line in lines if line.startswith("$ ")]
    heard = output_of("sh", "-ec", "\n".join(commands)).split("\n")
    shown = [line for line in lines if not line.startswith("$ ")]
    for real, abridged in zip(filter(None, heard), shown, strict=True):
        assert re.fullmatch(".*".join(map(re.escape, abridged.split("…"))), real)


def test_the_curl_example_plays_as_a_player(sqlite_api, program):
    program("curl")
    assert '"rank":1' in output_of("sh", "-ec", example("docs/api.md", "sh", sqlite_api, "curl"))


def test_the_fetch_example_wins(sqlite_api, program):
    script = example("docs/api.md", "js", sqlite_api)
    assert "Correct!" in output_of(program("node"), "--input-type=module", "--eval", script)


def test_the_bot_earns_full_skill_in_under_twenty_lines(sqlite_api):
    script = example("docs/api.md", "python", sqlite_api, "import httpx")
    assert len(script.splitlines()) < 20
    assert "'rank': 1, 'skill': 100" in output_of(sys.executable, "-c", script)


def test_every_route_and_error_code_is_in_the_api_guide():
    guide = (ROOT / "docs/api.md").read_text()
    names = [
        *OPENAPI["paths"],
        *(kind.code for kind in Refusal.__subclasses__()),
        *get_args(FaultCode),
    ]
    assert [name for name in names if f"{name}`" not in guide] == []


def test_every_setting_and_command_is_in_the_operators_guide():
    guide, commands = (ROOT / "docs/operating.md").read_text(), typer.main.get_command(app).commands
    names = [f"HIGHLOW_{name.upper()}" for name in Settings.model_fields]
    names += [f"highlow {name}" for name in commands]
    names += [
        f"highlow {each} {name}"
        for each in ("players", "games")
        for name in commands[each].commands
    ]
    assert [name for name in names if f"`{name}" not in guide] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
