"""`highlow play --daily`."""

import re
from datetime import UTC, date, datetime, timedelta
from unittest.mock import patch

import pytest

from highlow.rules.daily import daily_setup
from highlow.terminal import daily
from tests.support.api import ok
from tests.support.docs import code_blocks
from tests.support.processes import run
from tests.support.terminal import Terminal, failure, piped
from tests.support.transcripts import assert_matches

pytestmark = pytest.mark.usefixtures("tokens_file")

TITLE = "Daily 2026-12-28: 650 to 680, 5 attempts."
THE_MIDDLE = "Guessing the exact middle every time always wins, and earns 100 points."
RANKING = "More points rank higher, and a faster pace (seconds per guess) breaks a tie."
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


def test_it_is_resumed_then_shared_and_then_only_shown(sam, world):
    before, after = piped(*sam, "--daily", typed="665\nhint\n").split("Guess a number", 1)
    assert f"{THE_MIDDLE}\n{RANKING}" in before
    assert "lower is better" not in before
    assert "Type hint" not in before
    assert "hint\nThe daily game has no hints.\n" in after
    assert "You have an unfinished daily game." in piped(*sam)
    world.wait(seconds=17)
    resumed = piped(*sam, "--daily", typed="657\n654\n655\n")
    assert "Guessed so far: 665 too high." in resumed
    assert "Attempts: 4  Hints: 0\n" in resumed
    shown = piped(*sam, "--daily")
    assert "This game is already over." in shown
    for output in (resumed, shown):
        assert TITLE in output
        assert f"{SHARE}\nYour streak: 1. Longest: 1. Played: 1. Won: 1." in output
        assert "Your points: 87. Pace: 4.25 seconds per guess. Rank so far: 1 of 1.\n" in output
        assert "🟩 is a best guess, and ❌ is any other" in output
        assert output.count(THE_MIDDLE) == (output is resumed)
        assert "custom" not in output.lower()
    (in_the_guide,) = code_blocks("docs/terminal.md", "text")
    assert_matches(f"…{in_the_guide}…", resumed)
    world.wait(days=2)
    game_id = re.search(r"--game (\w+)", after)[1]
    assert "4.25 seconds per guess. Final rank: 1 of 1." in piped(*sam, "--game", game_id)


def test_a_guest_finds_it_last_on_the_menu_and_is_told_how_to_keep_a_streak(sqlite_api):
    output = piped("--url", sqlite_api.url, typed=f"7\n{WIN}")
    assert re.search(r"6 Custom .*\n  7 Daily .*\nDifficulty: ", output)
    assert "This game's points: 87." in output
    assert f"{SHARE}\nA guest has no streak and no rank. To get them, play with --name." in output


def test_a_guests_game_earns_no_streak_for_a_player(sqlite_api, sam):
    game = ok(sqlite_api.post("/daily"), 201)
    output = piped(*sam, "--game", game["id"], typed=WIN)
    assert "does not count for you" in output
    assert "Your streak: 0." in output


@pytest.mark.parametrize("flags", [["--daily"], ["--difficulty", "Daily"]])
def test_the_next_game_comes_from_the_menu(sam, flags):
    output = piped(*sam, *flags, typed=f"{WIN}y\nhard\n")
    assert re.search(r"Play another game\?.*Difficulty: hard\n\nHard: ", output, re.DOTALL)


@pytest.mark.parametrize(
    ("typed", "reason", "longest"),
    [
        ("655", "won after its day had closed, so it earns no points.\n", 1),
        ("650\n651\n652\n653", "lost after its day had closed, so it earns no points.\n", 0),
        ("give up", "given up, so it earns no points.\n", 0),
    ],
)
def test_a_late_game_says_why_it_has_no_points(sam, world, typed, reason, longest):
    (game_id,) = re.findall(r"--game (\w+)", piped(*sam, "--daily", typed="665\n"))
    world.wait(days=3)
    output = piped(*sam, "--game", game_id, typed=typed)
    assert f"This game was {reason}" in output
    assert f"Your streak: 0. Longest: {longest}." in output


def play_days(sam, world, days):
    """Win each day marked +, and leave each marked ? after one guess. Then it is the next day."""
    for mark in days:
        numbers = daily_setup(world.now.date()).numbers
        world.secret = numbers[0]
        piped(
            *sam, "--daily", typed={"+": f"{numbers[0]}", "?": f"{numbers[1]}", "x": "quit"}[mark]
        )
        world.wait(days=1)
    world.secret = daily_setup(world.now.date()).min


@pytest.mark.parametrize(
    ("days", "sentence", "open_days", "streak", "oldest"),
    [
        ("+++?", "game of 31 December is unfinished. Win it", 4, 1, "2026-12-31"),
        (
            "+x+??",
            "games of 31 December and 1 January are unfinished. Win both",
            3,
            1,
            "2026-12-31",
        ),
        (
            "???+",
            "games of 28, 29 and 30 December are unfinished. Win them all",
            4,
            2,
            "2026-12-28",
        ),
    ],
)
def test_a_streak_that_can_be_saved_is_named_with_its_games(
    sam, world, days, sentence, open_days, streak, oldest
):
    play_days(sam, world, days)
    before, after = piped(*sam, "--daily", typed=f"{world.secret}\n").split("You won")
    assert f"Your {sentence}, and your streak is {open_days} days." in before
    assert f"Your {sentence}, and your streak is {open_days + 1} days." in after
    assert f"Your streak: {streak}." in after
    assert f"Daily {oldest}" in piped(*sam, "--game", re.search(r"--game (\w+)", after)[1])


def test_an_unfinished_game_behind_a_loss_saves_no_streak(sam, world):
    play_days(sam, world, "+?x")
    assert "your streak is" not in piped(*sam, "--daily")


def test_scores_daily_shows_today_and_the_week(sam, world):
    play_days(sam, world, "+")
    piped(*sam, "--daily")
    world.wait(seconds=5)
    output = piped(*sam, "--daily", typed=f"{world.secret}\nscores\nscores daily\n")
    boards = f"""
Today's daily game (so far)
  Rank Points    Pace  Player
>    1     50       5  Sam

This week: each player's best five days (so far)
  Rank Points    Pace  Player
>    1    100     2.5  Sam

{RANKING}
"""
    assert output.count(boards) == 2


def test_a_board_is_final_by_the_servers_clock(sam, monkeypatch):
    monkeypatch.setattr(daily, "today", lambda: date(2001, 1, 1))
    assert piped(*sam, typed="scores daily\n").count("(final)") == 2


def test_a_guest_hears_of_a_kept_name_and_variables_stand_for_the_flags(sqlite_api, sam):
    assert "To keep your streak" not in piped("--url", sqlite_api.url, "--daily")
    piped(*sam)
    env = {"HIGHLOW_URL": sqlite_api.url, "HIGHLOW_NAME": ""}
    assert "To keep your streak and scores, play with --name Sam\n" in piped("--daily", env=env)
    assert "playing as Sam." in piped("--daily", env=env | {"HIGHLOW_NAME": '"sam"'})
    link = f"{sqlite_api.url}/#game={sqlite_api.start()['id']}"
    assert "Easy: 1 to 100" in piped("--game", link, env={"HIGHLOW_URL": "127.0.0.1:1"})


def test_a_terminal_leads_to_the_overdue_game_and_asks_before_giving_up(sam, world):
    # The real process reads its own clock, so it gets a zone in which it is about noon.
    now = datetime.now(UTC)
    world.now = now.replace(hour=12) - timedelta(days=4)
    play_days(sam, world, "+++?")
    terminal = Terminal(*sam, "--daily", TZ=f"NOON{now.hour - 12}")
    terminal.answer("your streak is 4 days.", "Resume it?", with_="")
    for typed, answer in (("give up", "n"), ("give up", "")):
        terminal.answer("Guess a number", with_=typed)
        terminal.answer("ends your chance of a streak of 4 days.", "[y/N]", with_=answer)
    terminal.answer("Guess a number", with_=str(daily_setup(now.date() - timedelta(days=1)).min))
    terminal.answer("Your streak: 4. Longest: 4. Played: 4. Won: 4.", "another game?", with_="y")
    terminal.answer(f"Daily {now.date()}", "Guess a number", with_="quit")
    terminal.answer("Giving up ends your streak of 4 days.", "[y/N]", with_="y")
    terminal.hear("Your streak: 0. Longest: 4. Played: 5. Won: 4.")
    assert terminal.end() == 0


def test_giving_up_todays_game_names_the_streak_that_could_still_be_saved(sam, world):
    play_days(sam, world, "++?+")
    with patch("highlow.terminal.game.is_interactive", return_value=True):
        output = piped(*sam, "--daily", typed="give up\nn\n")
    assert "Giving up ends your streak of 1 day, and your chance of a streak of 4 days." in output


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
    assert "Easy: 1 to 100" in piped(*sam, typed="easy\n")


@pytest.mark.parametrize("flags", [["--difficulty", "hard"], ["--game", "0" * 32]])
def test_it_does_not_go_with_another_choice_of_game(flags):
    assert "--daily chooses the game" in failure("--daily", *flags)
