"""Each guess of a finished game, graded against perfect play."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from highlow.errors import GameInProgress
from highlow.rules import odds
from highlow.rules.clues import Guess, numbers_above, numbers_below
from highlow.rules.game import Game


class Grade(StrEnum):
    """How a guess compares with perfect play.

    `wasted` could rule nothing out, `mistake` lowered the chance to win, and `slow` kept the
    chance but takes more guesses on average.
    """

    BEST = "best"
    SLOW = "slow"
    MISTAKE = "mistake"
    WASTED = "wasted"


@dataclass(frozen=True, slots=True)
class GradedGuess:
    guess: Guess
    grade: Grade
    win_chance: float
    best_win_chance: float
    best_guesses: range


def review(game: Game) -> list[GradedGuess]:
    if not game.is_over:
        raise GameInProgress
    limit = game.setup.max_attempts
    return [
        grade_guess(guess, None if limit is None else limit - guess.attempt + 1)
        for guess in game.progress.guesses
    ]


def accuracy(graded: list[GradedGuess]) -> Fraction | None:
    """The share of these guesses that were graded `best`, or `None` if there are none."""
    best = sum(guess.grade is Grade.BEST for guess in graded)
    return Fraction(best, len(graded)) if graded else None


def grade_guess(guess: Guess, attempts: int | None) -> GradedGuess:
    """Judge a guess by what was known before it, never by its luck. `attempts` includes it."""
    # Count how many of the possible secrets are still found after this guess (`wins`), and how many
    # guesses it takes to find them all (`cost`). Perfect play has the most wins at the least cost.
    numbers = guess.before
    sides = [len(side(numbers, guess.number)) for side in (numbers_below, numbers_above)]
    later_attempts = None if attempts is None else attempts - 1
    later_wins = [odds.winnable(side, later_attempts) for side in sides]
    wins = (guess.number in numbers) + sum(later_wins)
    cost = wins + sum(map(odds.halving_cost, later_wins))
    best_wins = odds.winnable(len(numbers), attempts)

    if max(sides) == len(numbers):  # Every number is on one side, so nothing is ruled out.
        grade = Grade.WASTED
    elif wins < best_wins:
        grade = Grade.MISTAKE
    elif cost > odds.halving_cost(best_wins):
        grade = Grade.SLOW
    else:
        grade = Grade.BEST
    return GradedGuess(
        guess,
        grade,
        win_chance=wins / len(numbers),
        best_win_chance=best_wins / len(numbers),
        best_guesses=odds.best_guesses(numbers, attempts),
    )
