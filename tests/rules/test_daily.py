from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from highlow.rules.daily import daily_setup, share_text
from highlow.rules.game import Game, Status
from highlow.rules.review import Grade, review
from highlow.rules.setup import choose_setup
from highlow.rules.streaks import longest_streak, open_streak, streak, with_win, without_win

MONDAY, NOW = date(2026, 12, 28), datetime(2026, 12, 28, tzinfo=UTC)


@pytest.mark.parametrize(
    ("day", "wanted"),
    [
        ("2026-12-25", (2862, 3372, 9)),
        ("2026-12-27", (4681, 6727, 11)),
        ("2026-12-28", (650, 680, 5)),
    ],
)
def test_a_days_setup_never_changes(day, wanted):
    setup = daily_setup(date.fromisoformat(day))
    assert (setup.min, setup.max, setup.max_attempts) == wanted


def test_every_day_of_ten_years_is_a_valid_custom_game_with_no_attempt_to_spare():
    for day in (MONDAY + timedelta(days=each) for each in range(3653)):
        setup = daily_setup(day)
        custom = choose_setup(min=setup.min, max=setup.max, max_attempts=setup.max_attempts)
        assert (custom.difficulty, custom.numbers) == (setup.difficulty, setup.numbers)
        assert 1 <= setup.min <= 5000
        assert 5 <= setup.max_attempts <= 11
        assert len(setup.numbers) == 2**setup.max_attempts - 1


@pytest.mark.parametrize("weekday", range(7))
def test_halving_wins_against_every_secret_with_only_best_guesses(weekday):
    setup = daily_setup(MONDAY + timedelta(days=weekday))
    for secret in setup.numbers:
        game = Game("id", setup, secret, "nonce", None, NOW)
        while not game.is_over:
            left = game.progress.remaining
            game = game.guess(left[len(left) // 2], NOW)
        assert game.progress.status is Status.WON
        assert {(each.grade, len(each.best_guesses)) for each in review(game)} == {(Grade.BEST, 1)}


@pytest.mark.parametrize(
    ("moves", "text"),
    [
        ((665, 657, 654, 655), "Highlow 2026-12-28 4/5\n🟩🟩❌🟩"),
        ((680, 679, 678, 677, 676), "Highlow 2026-12-28 X/5\n❌❌❌❌🟩"),
        ((665, "give_up"), "Highlow 2026-12-28 X/5\n🟩"),
        (("give_up",), "Highlow 2026-12-28 X/5"),
    ],
)
def test_the_share_text_shows_each_guesss_grade(moves, text):
    assert share_text(Game("id", daily_setup(MONDAY), 655, "n", None, NOW, moves, NOW)) == text


STATUSES = {"W": Status.WON, "U": Status.IN_PROGRESS, "L": Status.LOST, "G": Status.GAVE_UP}


def results(letters):
    """A letter for each day up to Monday, or - for none. A query may give the newest first."""
    days = enumerate(reversed(letters))
    return {MONDAY - timedelta(days=ago): STATUSES[each] for ago, each in days if each != "-"}


@pytest.mark.parametrize(
    ("letters", "current", "longest"),
    [
        ("-", 0, 0),
        ("WWW", 3, 3),
        ("WW-", 2, 2),
        ("WWU", 2, 2),
        ("WWL", 0, 2),
        ("WWG", 0, 2),
        ("WW--", 0, 2),
        ("WWWUW", 1, 3),
        ("WWW-WW", 2, 3),
    ],
)
def test_a_streak_is_the_days_won_in_a_row(letters, current, longest):
    assert (streak(results(letters), MONDAY), longest_streak(results(letters))) == (
        current,
        longest,
    )


@pytest.mark.parametrize(
    ("letters", "current", "hoped_for", "days_ago"),
    [
        ("WWWU-", 0, 4, [1]),
        ("WWWUU", 0, 4, [1]),
        ("WWWUW", 1, 5, [1]),
        ("WWUWWU-", 0, 6, [4, 1]),
        ("WW-U-", 0, 1, [1]),
        ("UWW", 2, 3, [2]),
        ("UWWU", 2, 3, [3]),
        ("U-WW", 2, 2, []),
        ("WWWU", 3, 3, []),
        ("WWWUL", 0, 0, []),
    ],
)
def test_an_open_streak_takes_earlier_unfinished_games_for_won(
    letters, current, hoped_for, days_ago
):
    assert streak(results(letters), MONDAY) == current
    days = [MONDAY - timedelta(days=ago) for ago in days_ago]
    assert open_streak(results(letters), MONDAY) == (hoped_for, days)


def test_an_unfinished_game_of_a_later_day_is_no_part_of_an_open_streak():
    after_flying_west = results("WWW") | {MONDAY + timedelta(days=1): Status.IN_PROGRESS}
    assert open_streak(after_flying_west, MONDAY) == (3, [])


@given(st.lists(st.integers(0, 9)))
def test_stored_streaks_follow_wins_and_removals_in_any_order(offsets):
    stored, won = set(), set()
    for day in (MONDAY + timedelta(offset) for offset in offsets):
        stored = (without_win if day in won else with_win)(stored, day)
        won ^= {day}
        wins = dict.fromkeys(won, Status.WON)
        last_days = [day for day in won if day + timedelta(1) not in won]
        assert sorted((run.last_day, run.length) for run in stored) == [
            (day, streak(wins, day)) for day in sorted(last_days)
        ]


def test_a_clock_that_is_set_back_ends_no_game_before_its_start():
    game, earlier = Game("id", daily_setup(MONDAY), 655, "n", None, NOW), NOW - timedelta(hours=1)
    won = game.guess(655, earlier)
    assert won.finished_at == won.with_finish_time(earlier).finished_at == NOW
