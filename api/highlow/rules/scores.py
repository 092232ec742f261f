"""Leaderboards and statistics: which wins compete, and what they add up to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple, Self, TypeVar

from highlow.rules.game import Game, Status
from highlow.rules.setup import Difficulty

Key = TypeVar("Key")


class Period(StrEnum):
    """All time, this ISO week or today, in UTC."""

    ALL = "all"
    WEEK = "week"
    DAY = "day"


class Win(NamedTuple):
    """A won game, and the two things that rank it: the lower score, then the earlier finish."""

    score: int
    finished_at: datetime
    game: Game

    @classmethod
    def of(cls, game: Game) -> Self:
        if game.score is None or game.finished_at is None:
            raise ValueError("The game was not won.")
        return cls(game.score, game.finished_at, game)

    @property
    def boards(self) -> list["Board"]:
        """The boards on which it competes."""
        return [Board(self.game.setup.difficulty, period, self.finished_at) for period in Period]


class Honours(NamedTuple):
    """Whether a game is, as things stand, its player's best and the server's record."""

    personal_best: bool = False
    server_best: bool = False


@dataclass(frozen=True, slots=True)
class Board:
    """The leaderboard of one difficulty, for the period that holds the UTC time `at`."""

    difficulty: Difficulty
    period: Period
    at: datetime

    @property
    def key(self) -> str:
        """Its name in the database, such as `easy/all`, `easy/2026-W53` or `easy/2027-01-01`."""
        formats = {Period.ALL: "all", Period.WEEK: "%G-W%V", Period.DAY: "%Y-%m-%d"}
        return f"{self.difficulty}/{self.at.strftime(formats[self.period])}"

    @property
    def starts_at(self) -> datetime | None:
        midnight = self.at.replace(hour=0, minute=0, second=0, microsecond=0)
        monday = midnight - timedelta(days=self.at.weekday())
        return {Period.ALL: None, Period.WEEK: monday, Period.DAY: midnight}[self.period]

    @property
    def ends_at(self) -> datetime | None:
        days = 1 if self.period is Period.DAY else 7
        return None if self.starts_at is None else self.starts_at + timedelta(days=days)


def improvements(held: Mapping[Key, int], entries: Iterable[tuple[Key, Win]]) -> dict[Key, Win]:
    """The wins that beat the scores held so far. A key names what a win competes for.

    Each key gets only its best win. Of equal wins it gets the first, so pass them oldest first.
    """
    scores, better = dict(held), {}
    for key, win in entries:
        if key not in scores or win.score < scores[key]:
            scores[key], better[key] = win.score, win
    return better


def rank(score: int, players_by_score: Mapping[int, int]) -> int:
    """Equal scores share a rank: 1, 1, 3."""
    return 1 + sum(players for other, players in players_by_score.items() if other < score)


def rounded(value: float) -> float:
    """Chances, rates and averages are shown with four significant digits."""
    return float(f"{value:.4g}")


@dataclass(frozen=True, slots=True)
class Statistics:
    """What one player's games at one difficulty add up to, from a count by status and score."""

    games: Mapping[tuple[str, int | None], int]  # Only a win has a score.

    @property
    def played(self) -> int:
        return sum(self.games.values())

    @property
    def unfinished(self) -> int:
        return self.games.get((Status.IN_PROGRESS, None), 0)

    @property
    def wins_by_score(self) -> dict[int, int]:
        return {score: wins for (_, score), wins in self.games.items() if score}

    @property
    def won(self) -> int:
        return sum(self.wins_by_score.values())

    @property
    def win_rate(self) -> float | None:
        return rounded(self.won / self.played) if self.played else None

    @property
    def average_score(self) -> float | None:
        total = sum(score * wins for score, wins in self.wins_by_score.items())
        return rounded(total / self.won) if self.won else None
