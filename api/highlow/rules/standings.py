"""The daily game's standings, which rank by play and not by luck."""

import math
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, Self

from highlow.rules.game import Game, Status
from highlow.rules.players import Player
from highlow.rules.review import accuracy, review
from highlow.rules.scores import Period, rounded

POINTS_FOR_ACCURACY = POINTS_FOR_A_WIN = 50
PERFECT_WEEK = 7 * (POINTS_FOR_ACCURACY + POINTS_FOR_A_WIN)
PERIODS = (Period.DAY, Period.WEEK)


class DailyBoard(NamedTuple):
    """The board of one day's game, or of an ISO week's."""

    period: Period
    first_day: date

    @classmethod
    def holding(cls, day: date, period: Period) -> Self:
        return cls(period, day if period is Period.DAY else day - timedelta(days=day.weekday()))

    @property
    def key(self) -> str:
        return f"daily/{self.period}/{self.first_day}"

    @property
    def days(self) -> list[date]:
        count = 1 if self.period is Period.DAY else 7
        return [self.first_day + timedelta(days=each) for each in range(count)]

    @property
    def ends_at(self) -> datetime:
        """It is final once its last day is over in the last time zone, UTC-12."""
        try:
            return datetime.combine(self.days[-1] + timedelta(days=1), time(12), UTC)
        except OverflowError:
            return datetime.max.replace(tzinfo=UTC)


class Standing(NamedTuple):
    player: Player
    points: int
    played: int
    won: int
    seconds_per_guess: float


def points(game: Game) -> int | None:
    """What a daily game earns, or `None` unless it was won or lost in time. This is stored."""
    day, end, status = game.setup.day, game.finished_at, game.progress.status
    if not (day and end) or status is Status.GAVE_UP or end >= DailyBoard(Period.DAY, day).ends_at:
        return None
    for_accuracy = math.floor(POINTS_FOR_ACCURACY * (accuracy(review(game)) or 0))
    return for_accuracy + (POINTS_FOR_A_WIN if status is Status.WON else 0)


def standing(player: Player, games: Iterable[Game]) -> Standing | None:
    """What a player's games of a board's days add up to, if any of them counts."""
    counted = [(game, earned) for game in games if (earned := points(game)) is not None]
    if not counted:
        return None
    seconds = math.fsum(game.elapsed_seconds(game.created_at) for game, _ in counted)
    return Standing(
        player,
        points=sum(earned for _, earned in counted),
        played=len(counted),
        won=sum(game.progress.status is Status.WON for game, _ in counted),
        seconds_per_guess=rounded(seconds / sum(game.attempts_used for game, _ in counted)),
    )
