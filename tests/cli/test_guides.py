"""The examples in the guides to the commands, backups, a class and the standings bot."""

import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import typer
from markdown_it import MarkdownIt

from highlow.cli.main import app
from tests.support import postgres
from tests.support.api import ROOT, bearer, ok
from tests.support.docs import code_blocks, example
from tests.support.processes import Server, one_line_failure
from tests.support.transcripts import assert_matches, run_as_typed, run_transcript


def test_every_command_and_flag_is_in_the_reference():
    def names(command, path):
        yield f"`{path}"
        yield from (flag for option in command.params for flag in option.opts if "--" in flag)
        for name, subcommand in getattr(command, "commands", {}).items():
            yield from names(subcommand, f"{path} {name}")

    pages = (ROOT / "docs/commands.md").read_text() + (ROOT / "docs/terminal.md").read_text()
    assert [
        name for name in names(typer.main.get_command(app), "highlow") if name not in pages
    ] == []


def test_the_references_commands_print_what_it_shows(sqlite_api, world, tmp_path):
    api, world.now = sqlite_api, datetime.now(UTC)
    sam = api.sign_up("Sam")
    api.halve(api.start(sam), sam)
    world.wait(seconds=1)
    game = api.play(api.start(), [50])["game"]
    for block in code_blocks("docs/commands.md", "console"):
        run_transcript(block.replace("6ca5…", game["id"]), tmp_path)
    (asking_for_help,) = code_blocks("docs/commands.md", "sh")
    assert "--since WHEN" in run_as_typed(asking_for_help)


def test_sqlite_is_backed_up_and_restored_as_shown(sqlite_url, tmp_path):
    with Server(sqlite_url) as server:
        for player in (None, server.api.sign_up()):
            server.api.start(player)
    for block in code_blocks("docs/backups.md", "console"):
        run_transcript(block, tmp_path)


def test_the_class_guide_goes_through_two_lessons(tmp_path):
    _install, *blocks = code_blocks("docs/class.md", "sh")
    serving, first_export, second_export, new_token, listing = blocks
    # A test must not open a port to other machines.
    _, _, *flags = shlex.split(serving.replace("0.0.0.0", "127.0.0.1"))
    with Server(flags[-1], *flags, cwd=tmp_path) as server:
        game = server.api.start(server.api.sign_up("Sam"))
        for export in (first_export, second_export):
            assert run_as_typed(export, cwd=tmp_path).startswith("Wrote 1 row")
        token = run_as_typed(new_token, cwd=tmp_path).strip()
        assert ok(server.api.get("/players/me", headers=bearer({"token": token})))["name"] == "Sam"
        assert game["id"] in run_as_typed(listing, cwd=tmp_path)


def win_daily(api, world, player, seconds):
    """Win with one best guess, for 100 points."""
    setup = ok(api.get("/daily"))
    world.secret = (setup["min"] + setup["max"]) // 2
    game = ok(api.post("/daily", headers=bearer(player)), 201)
    world.wait(seconds=seconds)
    api.play(game, [world.secret], player)


def run_bot(api, world):
    """The bot's message, with its clock set to the server's."""
    script = example("docs/standings-bot.md", "python", api)
    script = script.replace("datetime.now(UTC)", f"datetime.fromisoformat('{world.now}')")
    return subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], encoding="utf-8")


def test_the_standings_bot_prints_what_its_page_shows(sqlite_api, world):
    sam, kit = sqlite_api.sign_up("Sam"), sqlite_api.sign_up("_kit_")
    for days_later in (6, 1):
        win_daily(sqlite_api, world, sam, seconds=2)
        win_daily(sqlite_api, world, kit, seconds=4.5)
        world.now += timedelta(days=days_later, minutes=1)
    (shown,) = code_blocks("docs/standings-bot.md", "text")
    assert_matches(f"```\n{shown}```\n", run_bot(sqlite_api, world))


def test_the_standings_bot_lists_twenty_and_keeps_names_as_text(sqlite_api, world):
    names = ["_kit_", "[prize](https://a.test)", "@everyone", "<!channel>", "``` *x*", "سارة"]
    for name in names:
        win_daily(sqlite_api, world, sqlite_api.sign_up(name), seconds=1)
    for _ in range(16):
        win_daily(sqlite_api, world, sqlite_api.sign_up(), seconds=2)
    world.wait(hours=13)
    (block,) = MarkdownIt().parse(run_bot(sqlite_api, world))
    assert block.type == "fence"
    assert not re.search("@everyone|<!channel>|``", block.content)
    title, _rule, *rows, more, _, _points_rule = block.content.replace("\u200b", "").splitlines()
    assert (title, len(rows), more) == ("Daily game of 2026-03-04 (so far)", 20, "... and 2 more")
    assert set(rows[:6]) == {
        f" 1  100 points       1 s/guess  streak 1    {name}" for name in names
    }


def test_the_standings_bot_lists_a_weeks_first_three(sqlite_api, world):
    for name, seconds in (("Ann", 1), ("Bob", 1.02), ("Cy", 123.4), ("Di", 300)):
        win_daily(sqlite_api, world, sqlite_api.sign_up(name), seconds)
    world.wait(days=7)
    day, week, _points_rule = run_bot(sqlite_api, world).split("\n\n")
    assert day.endswith("Nobody played.")
    paces = re.findall(r"(\S+) s/guess  (\w+)", week)
    assert paces == [("1", "Ann"), ("1.02", "Bob"), ("123.4", "Cy")]


def test_the_standings_bot_fails_in_one_line_and_posts_nothing(sqlite_api):
    (script,) = code_blocks("docs/standings-bot.md", "python")
    causes = {
        f"http://127.0.0.1:{postgres.free_port()}": "No response came",
        f"{sqlite_api.url}/typo": "responded with 404",
    }
    for server, cause in causes.items():
        command = [sys.executable, "-c", script.replace("http://localhost:8000", server)]
        result = subprocess.run(command, capture_output=True, text=True)
        assert (cause in one_line_failure(result), result.stdout) == (True, "")
