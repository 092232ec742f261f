"""What a game is played with: a difficulty, a range and a number of attempts."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from highlow.errors import Fault, InvalidRequest

MAX_BOUND = 1_000_000_000
MAX_ATTEMPTS = 1_000


class Difficulty(StrEnum):
    """One of the five ranked difficulties, or `custom`."""

    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    CLASSIC = "classic"
    UNLIMITED = "unlimited"
    CUSTOM = "custom"


@dataclass(frozen=True, slots=True)
class Setup:
    difficulty: Difficulty
    min: int = 1
    max: int = 100
    max_attempts: int | None = None
    day: date | None = None  # Only the daily game, of which each date has one, has a day.

    @property
    def numbers(self) -> range:
        return range(self.min, self.max + 1)

    @property
    def is_ranked(self) -> bool:
        return self.difficulty in RANKED


# Games with these setups count for the leaderboards. Custom games do not.
RANKED = {
    setup.difficulty: setup
    for setup in (
        Setup(Difficulty.EASY, max_attempts=10),
        Setup(Difficulty.MEDIUM, max_attempts=5),
        Setup(Difficulty.HARD, max_attempts=3),
        Setup(Difficulty.CLASSIC, max_attempts=4),
        Setup(Difficulty.UNLIMITED),
    )
}


def choose_setup(
    difficulty: Difficulty | None = None, secret: int | None = None, **chosen: int
) -> Setup:
    """The setup that a caller asks for. `chosen` holds any of `min`, `max` and `max_attempts`."""
    if difficulty is None:
        difficulty = Difficulty.CUSTOM if chosen or secret is not None else Difficulty.EASY
    if difficulty in RANKED:
        return _ranked(RANKED[difficulty], secret, chosen)
    # Naming `day` tells the type checker that `chosen` does not hold it.
    return _custom(Setup(difficulty, **chosen, day=None), secret)


def _ranked(setup: Setup, secret: int | None, chosen: dict[str, int]) -> Setup:
    at_fault = [name for name, value in chosen.items() if value != getattr(setup, name)]
    if secret is not None:
        at_fault.append("secret")
    if at_fault:
        advice = f"Cannot be chosen on {setup.difficulty}. Leave it out, or play a custom game."
        raise InvalidRequest(*(Fault(name, "conflict", advice) for name in at_fault))
    return setup


def _custom(setup: Setup, secret: int | None) -> Setup:
    if setup.min >= setup.max:
        advice = f"Must be above the lowest number ({setup.min}), not {setup.max}."
        raise InvalidRequest(Fault("max", "conflict", advice))
    if secret is not None and secret not in setup.numbers:
        advice = f"Must be from {setup.min} to {setup.max}."
        raise InvalidRequest(Fault("secret", "out_of_range", advice))
    if setup.max_attempts is None and len(setup.numbers) > MAX_ATTEMPTS:
        # Every guess is stored and sent back, so their number needs a bound.
        return Setup(setup.difficulty, setup.min, setup.max, MAX_ATTEMPTS)
    return setup
