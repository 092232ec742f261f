from datetime import UTC, datetime
from functools import cache

import pytest

from highlow.rules import messages, odds
from highlow.rules.clues import compare_guess
from highlow.rules.game import Game
from highlow.rules.review import grade_guess, review
from highlow.rules.setup import RANKED, choose_setup


@cache
def search(numbers, attempts):
    """The best (secrets found, minus the guesses spent on them), by trying every game tree."""
    if not numbers or attempts == 0:
        return 0, 0
    candidates = range(numbers[0], numbers[-1] + 1)
    return max(outcome(numbers, attempts, guess) for guess in candidates)


def outcome(numbers, attempts, guess):
    later = None if attempts is None else attempts - 1
    below = search(tuple(each for each in numbers if each < guess), later)
    above = search(tuple(each for each in numbers if each > guess), later)
    wins = (guess in numbers) + below[0] + above[0]
    return wins, below[1] + above[1] - wins


@pytest.mark.parametrize("step", [1, 2], ids=["plain", "after the parity hint"])
@pytest.mark.parametrize("attempts", [1, 2, 3, 4, 5, 6, None])
def test_the_review_agrees_with_a_search_of_every_game_tree(attempts, step):
    for count in range(1, 41):
        remaining = range(-7, -7 + count * step, step)
        numbers = tuple(remaining)
        outcomes = {
            guess: outcome(numbers, attempts, guess)
            for guess in range(numbers[0] - 2, numbers[-1] + 3)
        }
        best = max(outcomes.values())
        for guess, (wins, speed) in outcomes.items():
            if guess < numbers[0] or guess > numbers[-1]:
                grade = "wasted"
            else:
                grade = "mistake" if wins < best[0] else "slow" if speed < best[1] else "best"
            graded = grade_guess(compare_guess(1, guess, numbers[0], remaining), attempts)
            assert graded.grade == grade
            assert (graded.win_chance, graded.best_win_chance) == (wins / count, best[0] / count)
            assert list(graded.best_guesses) == [g for g, its in outcomes.items() if its == best]


@pytest.mark.parametrize(
    ("difficulty", "first", "last"),
    [
        ("easy", 37, 64),
        ("unlimited", 37, 64),
        ("medium", 16, 85),
        ("classic", 8, 93),
        ("hard", 4, 97),
    ],
)
def test_the_best_first_guesses(difficulty, first, last):
    setup = RANKED[difficulty]
    assert odds.best_guesses(setup.numbers, setup.max_attempts) == range(first, last + 1)


def test_two_billion_numbers_are_reviewed_at_once():
    # A loop over the range, for each of a thousand guesses, would never end.
    setup, now = choose_setup(min=-(10**9), max=10**9), datetime.now(UTC)
    moves = (0, "hint", "hint", *range(1, 1000))
    graded = review(Game("id", setup, 10**9, "nonce", None, now, moves, now))
    assert [each.grade for each in graded] == ["best"] + ["wasted"] * 999


@pytest.mark.parametrize(
    ("remaining", "attempts", "guess", "sentence"),
    [
        (range(1, 101), 5, 50, "No guess was better than 50, with 100 numbers left."),
        (range(7, 8), 1, 7, "7 was the only number left."),
        (range(51, 101), 4, 40, "knew that it had to be a number from 51 to 100."),
        (range(1, 101), 5, 1, "from 31% to 16%. To keep it, guess a number from 16 to 85."),
        (range(2, 15, 2), None, 2, "To need fewer attempts on average, guess 8."),
        (range(-5, 6, 2), 1, 0, "guess an odd number from -5 to 5."),
        (range(1, 2**20), 20, 2**19 - 1, "from 100% to 99.9999%."),
        (range(10**9), 2, 0, "from 0.0000003% to 0.0000002%."),
    ],
)
def test_a_grade_comes_with_a_sentence(remaining, attempts, guess, sentence):
    graded = grade_guess(compare_guess(1, guess, remaining[0], remaining), attempts)
    assert sentence in messages.describe_grade(graded)
