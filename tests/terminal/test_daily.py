"""`highlow play --daily`."""

import re
from datetime import UTC, date, datetime, timedelta

import httpx
import pytest

from highlow.terminal import daily
from tests.support.api import ok
from tests.support.processes import run
from tests.support.terminal import failure, piped, proxy_to

pytestmark = pytest.mark.usefixtures("tokens_file")

TITLE = "Daily 2026-12-28: 650 to 680, 5 attempts."
WIN = "665\n657\n654\n655\n"
SHARE = "\nHighlow 2026-12-28 4/5\n🟩🟩❌🟩\n"


@pytest.fixture(autouse=True)
def a_monday(world, monkeypatch):
    """This machine and the server share one clock."""
    world.now, world.secret = datetime(2026, 12, 28, 12, tzinfo=UTC), 655
    monkeypatch.setattr(daily, "today", lambda: world.now.date())


@pytest.fixture
def sam(sqlite_api):
    return "--url", sqlite_api.url, "--name", "Sam"


def test_it_is_resumed_then_shared_and_then_only_shown(sam):
    assert "no hints" in piped(*sam, "--daily", typed="665\nhint\n")
    assert "You have an unfinished daily game." in piped(*sam)
    resumed = piped(*sam, "--daily", typed="657\n654\n655\n")
    assert "Guessed so far: 665 too high." in resumed
    assert "Attempts: 4  Hints: 0" in resumed
    shown = piped(*sam, "--daily")
    assert "This game is already over." in shown
    for output in (resumed, shown):
        assert TITLE in output
        assert f"{SHARE}\nYour streak: 1. Longest: 1." in output
        assert "custom" not in output.lower()


def test_a_guest_finds_it_last_on_the_menu_and_is_told_how_to_keep_a_streak(sqlite_api):
    output = piped("--url", sqlite_api.url, typed=f"7\n{WIN}")
    assert re.search(r"6 Custom .*\n  7 Daily .*\nDifficulty: ", output)
    assert f"{SHARE}\nA guest has no streak. To keep one, play with --name." in output


def test_a_guests_game_earns_no_streak_for_a_player(sqlite_api, sam):
    game = ok(sqlite_api.post("/daily"), 201)
    output = piped(*sam, "--game", game["id"], typed=WIN)
    assert "does not count for you" in output
    assert "Your streak: 0." in output


@pytest.mark.parametrize("flags", [["--daily"], ["--difficulty", "Daily"]])
def test_the_next_game_comes_from_the_menu(sam, flags):
    output = piped(*sam, *flags, typed=f"{WIN}y\nhard\n")
    assert re.search(r"Play another game\?.*Difficulty: hard\n\nHard: ", output, re.DOTALL)


def test_a_game_whose_day_has_passed_is_finished_with_todays_streak(sam, world):
    (game_id,) = re.findall(r"--game (\w+)", piped(*sam, "--daily", typed="665\n"))
    world.wait(days=3)
    output = piped(*sam, "--game", game_id, typed="657\n654\n655\n")
    assert f"{SHARE}\nYour streak: 0. Longest: 1." in output


def test_the_day_is_the_machines_own_and_the_marks_fit_its_encoding(sqlite_api, world):
    world.now = datetime.now(UTC)
    # This zone is on another date than UTC, and at least an hour from its own midnight.
    hours = -12 if world.now.hour < 11 else 14
    day = (world.now + timedelta(hours=hours)).date()
    setup = ok(sqlite_api.get("/daily", params={"day": str(day)}))
    world.secret = setup["min"]
    typed = f"{(setup['min'] + setup['max']) // 2}\n{setup['min']}\n"
    env = {"TZ": f"FAR{-hours}", "PYTHONIOENCODING": "cp1252"}
    result = run("play", "--url", sqlite_api.url, "--daily", input=typed, env=env)
    assert f"\nHighlow {day} 2/{setup['max_attempts']}\n+x\n" in result.stdout


def test_a_wrong_clock_is_one_line_with_the_open_days(sam, monkeypatch):
    monkeypatch.setattr(daily, "today", lambda: date(2001, 1, 1))
    assert re.search(r"clock.*2001-01-01.*2026-12-28", failure(*sam, "--daily"))


@pytest.mark.parametrize("flags", [["--difficulty", "hard"], ["--game", "0" * 32]])
def test_it_does_not_go_with_another_choice_of_game(flags):
    assert "--daily chooses the game" in failure("--daily", *flags)


def test_an_older_server_has_no_daily_game_but_plays_the_others(sqlite_api, world):
    def as_older_server(request, forward):
        request.path = request.path.replace("/daily", "/no/such/route")
        response = forward(request)
        content = re.sub(rb',"(day|share)":null', b"", response.content)
        assert not re.search(rb'"(day|share)"', content)
        headers = {name: response.headers[name] for name in ("content-type", "x-request-id")}
        return httpx.Response(response.status_code, headers=headers, content=content)

    world.secret = 70
    with proxy_to(sqlite_api, as_older_server) as (url, _):
        flags = "--url", url, "--name", "Sam"
        assert "too old to have a daily game" in failure(*flags, "--daily")
        piped(*flags, typed="hard\n50\n")
        output = piped(*flags, typed="easy\n70\n")
    assert "unfinished hard game" in output
    assert "Play again?" in output
