"""What a player learns from a guess or a hint.

The numbers that still fit are always a `range`, so a billion of them take no more room than ten.
"""

from bisect import bisect_left, bisect_right
from enum import StrEnum
from typing import NamedTuple


class Result(StrEnum):
    """What a guess was, compared with the secret number."""

    TOO_HIGH = "too_high"
    TOO_LOW = "too_low"
    CORRECT = "correct"


class HintKind(StrEnum):
    PARITY = "parity"
    RANGE = "range"


class Guess(NamedTuple):
    attempt: int
    number: int
    result: Result
    before: range  # These numbers could be the secret before this guess.
    after: range  # These still can.


class Hint(NamedTuple):
    ordinal: int  # It is 1 for a game's first hint.
    kind: HintKind
    after_attempt: int
    after: range


def numbers_below(numbers: range, guess: int) -> range:
    return numbers[: bisect_left(numbers, guess)]


def numbers_above(numbers: range, guess: int) -> range:
    return numbers[bisect_right(numbers, guess) :]


def compare_guess(attempt: int, number: int, secret: int, remaining: range) -> Guess:
    if number > secret:
        result, after = Result.TOO_HIGH, numbers_below(remaining, number)
    elif number < secret:
        result, after = Result.TOO_LOW, numbers_above(remaining, number)
    else:
        result, after = Result.CORRECT, range(secret, secret + 1, remaining.step)
    return Guess(attempt, number, result, remaining, after)


def give_hint(ordinal: int, after_attempt: int, secret: int, remaining: range) -> Hint:
    """The first hint says odd or even. Later hints say which half holds the secret."""
    position, half = remaining.index(secret), len(remaining) // 2
    if ordinal == 1:
        return Hint(ordinal, HintKind.PARITY, after_attempt, remaining[position % 2 :: 2])
    after = remaining[:half] if position < half else remaining[half:]
    return Hint(ordinal, HintKind.RANGE, after_attempt, after)
