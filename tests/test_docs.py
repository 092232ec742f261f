"""The docs' examples run, and nothing that a user can meet is missing from the docs."""

import json
import re
import subprocess
from datetime import UTC, datetime
from typing import get_args

import pytest
import typer

from highlow.cli.main import app
from highlow.errors import FaultCode, RequestError
from highlow.settings import Settings
from highlow.storage.engine.formats import FORMAT
from tests.promises.test_formats import store_format
from tests.support.api import OPENAPI, ROOT, ok
from tests.support.backstage import execute
from tests.support.docs import code_blocks, example
from tests.support.processes import Server, run

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
CONSOLE_PAGES = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in ["accounts", "api", "daily", "deploying", "errors", "monitoring", "scoring"]
    ),
]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def api(serve, sqlite_url, world):
    """The server that the docs' examples were run against."""
    world.now, world.secret = datetime(2026, 12, 28, 12, tzinfo=UTC), 75
    return serve(sqlite_url, metrics=True)


@pytest.mark.parametrize("page", CONSOLE_PAGES)
def test_a_pages_console_session_goes_as_shown(api, world, program, page):
    """Its blocks run in one shell, in order. In the output that a page shows, … is any text."""
    program("curl"), program("openssl")
    if page == "docs/daily.md":
        world.secret = 657
    lines = "".join(code_blocks(page, "console")).splitlines()
    script = "\necho\n".join(line[2:] for line in lines if line.startswith("$ "))
    script = script.replace("localhost:8000", api.url).replace("$(date +%F)", "2026-12-28")
    printed = output_of("sh", "-ec", script).splitlines()
    shown = [line for line in lines if not line.startswith("$ ")]
    for real, shortened in zip(filter(None, printed), shown, strict=True):
        assert re.fullmatch(".*".join(map(re.escape, shortened.split("…"))), real)


def test_the_references_responses_are_real_and_each_field_is_explained(api):
    def masked(response):
        return re.sub(r"[0-9a-f]{32,64}", "…", json.dumps(response))

    guess = api.play(api.start(), [50])
    ok(api.move(guess["game"], "give-up"))
    review = ok(api.get(f"/games/{guess['game']['id']}/review"))
    shown = map(json.loads, code_blocks("docs/reference.md", "json"))
    assert list(map(masked, shown)) == [masked(guess), masked(review)]
    assert (
        missing_from("docs/reference.md", [*guess, *guess["game"], *review, *review["moves"][0]])
        == []
    )


@pytest.mark.parametrize(
    "schema",
    [
        *("HintResult", "Leaderboard", "RankedScore", "SkillLeaderboard", "RankedSkill"),
        *("PlayerStats", "DifficultyStats", "ScoreCount", "DailyStats"),
    ],
)
def test_the_reference_explains_the_fields_of_hints_boards_and_statistics(schema):
    fields = OPENAPI["components"]["schemas"][schema]["properties"]
    assert missing_from("docs/reference.md", fields) == []


def test_the_curl_example_plays_as_a_player(sqlite_api, program):
    program("curl")
    output = output_of("sh", "-ec", example("docs/clients.md", "sh", sqlite_api, "curl"))
    assert re.search(r'"status":"won",.*"score":2,.*"player":{[^{]*$', output)


def test_the_powershell_example_wins(sqlite_api, program):
    script = example("docs/clients.md", "powershell", sqlite_api)
    assert "Correct!" in output_of(program("pwsh"), "-NoProfile", "-Command", script)


def test_the_fetch_example_wins(sqlite_api, program):
    script = example("docs/clients.md", "js", sqlite_api)
    assert "Correct!" in output_of(program("node"), "--input-type=module", "--eval", script)


def test_the_settings_example_serves(tmp_path):
    (command,) = code_blocks("docs/settings.md", "sh")
    variables, flags = (part.split() for part in command.split("highlow serve"))
    env = dict(variable.split("=", 1) for variable in variables) | {"HIGHLOW_HOST": "127.0.0.1"}
    with Server("sqlite:///highlow.db", *flags, env=env, cwd=tmp_path) as server:
        statuses = [server.api.post("/games").status_code for _ in range(61)]
    assert statuses == [201] * 60 + [429]


def test_no_example_or_message_puts_a_password_in_a_commands_arguments():
    url_with_password = r"(?<!URL=)\b\w+://\w+:\w+@"  # A variable is no argument.
    files = [*PAGES, *ROOT.glob("api/**/*.py")]
    assert [file.name for file in files if re.search(url_with_password, file.read_text())] == []


def test_the_upgrade_guides_command_migrates(sqlite_url, tmp_path):
    store_format(sqlite_url, "0006")
    (command,) = code_blocks("docs/upgrading.md", "sh")
    assert run(*command.split()[1:], cwd=tmp_path).stdout.startswith("Upgraded ")
    assert execute(sqlite_url, "SELECT * FROM alembic_version") == [FORMAT]


def test_the_log_lines_that_are_shown_have_the_real_form(sqlite_url):
    def form(line):
        return re.sub(r"\b[0-9a-f]{16}\b|\d+", "0", line)

    with Server(sqlite_url) as server:
        for body in ({}, {"typo": 1}):
            server.api.post("/games", json=body)
    (shown,) = code_blocks("docs/monitoring.md", "text")
    logged = [line for line in server.log.splitlines() if "/games" in line]
    assert list(map(form, logged)) == list(map(form, shown.splitlines()))


def missing_from(page, names):
    text = (ROOT / page).read_text()
    return [name for name in names if not re.search(f"`[A-Z ]*{re.escape(name)}[` ]", text)]


def test_every_route_and_error_code_is_documented():
    codes = [*(kind.code for kind in RequestError.__subclasses__()), *get_args(FaultCode)]
    assert missing_from("docs/reference.md", OPENAPI["paths"]) == []
    assert missing_from("docs/errors.md", codes) == []


def test_every_setting_and_command_is_documented():
    commands = typer.main.get_command(app).commands
    names = [f"highlow {name}" for name in commands]
    for group in ("players", "games"):
        names += [f"highlow {group} {name}" for name in commands[group].commands]
    variables = [f"HIGHLOW_{name.upper()}" for name in Settings.model_fields]
    assert missing_from("docs/commands.md", names) == []
    assert missing_from("docs/settings.md", variables) == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
