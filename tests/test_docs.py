"""The docs' examples run, and nothing that a user can meet is missing from the docs."""

import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from typing import get_args

import pytest
import typer

from highlow.cli.main import app
from highlow.errors import FaultCode, Refusal
from highlow.settings import Settings
from tests.support.api import OPENAPI, ROOT, bearer, ok
from tests.support.docs import code_blocks, example
from tests.support.processes import run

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
    assert '"rank":1' in output_of(
        "sh", "-ec", example("docs/clients.md", "sh", sqlite_api, "curl")
    )


def test_the_fetch_example_wins(sqlite_api, program):
    script = example("docs/clients.md", "js", sqlite_api)
    assert "Correct!" in output_of(program("node"), "--input-type=module", "--eval", script)


def test_the_bot_earns_full_skill_in_under_twenty_lines(sqlite_api):
    script = example("docs/clients.md", "python", sqlite_api, "import httpx")
    assert len(script.splitlines()) < 20
    assert "'rank': 1, 'skill': 100" in output_of(sys.executable, "-c", script)


def test_the_standings_bot_posts_yesterdays_results_and_last_weeks_winner(sqlite_api, world):
    # The bot reads the real clock, so two days in a row are played in case midnight passes.
    api, sam, now = sqlite_api, sqlite_api.sign_up("Sam"), datetime.now(UTC)
    for days_ago in (7, 6, 1, 0):
        world.now = now - timedelta(days=days_ago)
        world.secret = ok(api.get("/daily"))["min"]
        api.halve(ok(api.post("/daily", headers=bearer(sam)), 201), sam)
    output = output_of(sys.executable, "-c", example("docs/api.md", "python", api))
    assert re.fullmatch(r"1\. Sam, 100 points, streak [12]\nLast week: Sam\n", output)


def test_the_class_guides_commands_export_two_lessons(serve, tmp_path):
    serve(f"sqlite:///{tmp_path}/class-7b.db").sign_up("Sam")
    for block in code_blocks("docs/class.md", "sh")[1:]:
        assert run(*block.split()[1:], cwd=tmp_path).stdout.startswith("Wrote 1 row")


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
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [each.lower().replace(" ", "-") for each in headings]
