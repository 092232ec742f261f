"""A game is its setup, its secret and its moves. Everything else follows from those."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from highlow.errors import Fault, GameOver, GuessOutOfRange, InvalidRequest, NoHintLeft
from highlow.rules import odds
from highlow.rules.clues import Guess, Hint, compare_guess, give_hint
from highlow.rules.players import Player
from highlow.rules.setup import Setup

HINTS_PER_GAME = 3

# Moves are stored as they are and replayed on each read: never change what one means.
Move = int | Literal["hint", "give_up"]


class Status(StrEnum):
    """Whether a game goes on, or how it ended."""

    IN_PROGRESS = "in_progress"
    WON = "won"
    LOST = "lost"
    GAVE_UP = "gave_up"


class Progress(NamedTuple):
    status: Status
    guesses: tuple[Guess, ...]
    hints: tuple[Hint, ...]
    remaining: range


def replay(setup: Setup, secret: int, moves: tuple[Move, ...]) -> Progress:
    status, remaining = Status.IN_PROGRESS, setup.numbers
    guesses: list[Guess] = []
    hints: list[Hint] = []
    for move in moves:
        if move == "give_up":
            status = Status.GAVE_UP
        elif move == "hint":
            hints.append(give_hint(len(hints) + 1, len(guesses), secret, remaining))
            remaining = hints[-1].after
        else:
            guesses.append(compare_guess(len(guesses) + 1, move, secret, remaining))
            remaining = guesses[-1].after
            if move == secret:
                status = Status.WON
            elif len(guesses) == setup.max_attempts:
                status = Status.LOST
    return Progress(status, tuple(guesses), tuple(hints), remaining)


@dataclass(frozen=True, slots=True)
class Game:
    """A game never changes. A move's method returns a new game, or this one for a repeated move."""

    id: str
    setup: Setup
    secret: int = field(repr=False)
    nonce: str = field(repr=False)  # This random text keeps `commitment` from revealing the secret.
    player: Player | None
    created_at: datetime
    moves: tuple[Move, ...] = ()
    moved_at: datetime | None = None
    progress: Progress = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "progress", replay(self.setup, self.secret, self.moves))

    def guess(self, number: int, now: datetime) -> Self:
        if number in self.moves:
            return self
        self.require_in_progress()
        if number not in self.setup.numbers:
            raise GuessOutOfRange(self.setup.numbers)
        return self._after(number, now)

    def take_hint(self, ordinal: int | None, now: datetime) -> Self:
        next_ordinal = len(self.progress.hints) + 1
        if ordinal is not None and ordinal < next_ordinal:
            return self
        self.require_in_progress()
        if self.setup.day:
            raise NoHintLeft("The daily game has no hints.")
        if not self.hints_left:
            raise NoHintLeft
        if ordinal not in (None, next_ordinal):
            advice = f"Hints come in order, and the next is {next_ordinal}."
            raise InvalidRequest(Fault("hint_number", "out_of_range", advice))
        return self._after("hint", now)

    def give_up(self, now: datetime) -> Self:
        return self if self.is_over else self._after("give_up", now)

    def with_finish_time(self, now: datetime) -> Self:
        """This finished game, stamped with the time at which its ending is stored."""
        return replace(self, moved_at=max(now, self.created_at))

    def require_in_progress(self) -> None:
        if self.is_over:
            raise GameOver

    def _after(self, move: Move, now: datetime) -> Self:
        now = max(now, self.created_at)  # The clock may have been set back since the start.
        return replace(self, moves=(*self.moves, move), moved_at=now)

    @property
    def is_over(self) -> bool:
        return self.progress.status is not Status.IN_PROGRESS

    @property
    def is_ranked_win(self) -> bool:
        return self.progress.status is Status.WON and self.setup.is_ranked

    @property
    def attempts_used(self) -> int:
        return len(self.progress.guesses)

    @property
    def attempts_left(self) -> int | None:
        limit = self.setup.max_attempts
        return None if limit is None else limit - self.attempts_used

    @property
    def hints_left(self) -> int:
        if self.is_over or self.setup.day or len(self.progress.remaining) == 1:
            return 0
        return HINTS_PER_GAME - len(self.progress.hints)

    @property
    def win_chance(self) -> float | None:
        if self.is_over:
            return None
        return odds.win_chance(self.progress.remaining, self.attempts_left)

    @property
    def score(self) -> int | None:
        """Each attempt and each hint is a point, and fewer is better."""
        return len(self.moves) if self.progress.status is Status.WON else None

    @property
    def commitment(self) -> str:
        """A hash that is shown from the start, to prove at the end that the secret is unchanged."""
        return hashlib.sha256(f"{self.secret}:{self.nonce}".encode()).hexdigest()

    @property
    def finished_at(self) -> datetime | None:
        return self.moved_at if self.is_over else None

    @property
    def seconds_played(self) -> float:
        """The time from the start to the last move."""
        return self.elapsed_seconds(self.moved_at or self.created_at)

    def elapsed_seconds(self, now: datetime) -> float:
        """The time from the start to the end, or to `now` while the game goes on."""
        elapsed = (self.finished_at or now) - self.created_at
        return round(max(elapsed.total_seconds(), 0.0), 2)
