"""The daily game's standings. Points rank the players, and pace breaks a tie."""

import math
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from statistics import median
from typing import NamedTuple, Self

from highlow.rules.daily import closing_time
from highlow.rules.game import Game, Status
from highlow.rules.players import Player
from highlow.rules.review import accuracy, review
from highlow.rules.scores import Period, rounded

POINTS_FOR_ACCURACY = 50
POINTS_FOR_A_WIN = 50
BEST_DAYS_COUNTED = 5  # Whoever plays only on working days can still win the week.
PERIODS = (Period.DAY, Period.WEEK)

# A win from just before a board closes may still be committing when it does.
_TIME_TO_COMMIT = timedelta(minutes=1)


class DailyBoard(NamedTuple):
    """The board of one day's game, or of an ISO week's games."""

    period: Period
    first_day: date

    @classmethod
    def containing(cls, day: date, period: Period) -> Self:
        monday = day - timedelta(days=day.weekday())
        return cls(period, day if period is Period.DAY else monday)

    @property
    def key(self) -> str:
        """The board's name in the database."""
        return f"daily/{self.period}/{self.first_day}"

    @property
    def days(self) -> list[date]:
        length = 1 if self.period is Period.DAY else 7
        length = min(length, (date.max - self.first_day).days + 1)  # The year 9999 ends midweek.
        return [self.first_day + timedelta(days=offset) for offset in range(length)]

    @property
    def ends_at(self) -> datetime:
        return closing_time(self.days[-1])

    def is_final(self, now: datetime) -> bool:
        return now - _TIME_TO_COMMIT >= self.ends_at


class Standing(NamedTuple):
    """One player's row on a daily board."""

    player: Player
    points: int
    played: int
    won: int
    seconds_per_guess: float


def points(game: Game) -> int | None:
    """What a daily game earns, or `None` unless it was won or lost before its day closed."""
    day, status = game.setup.day, game.progress.status
    if day is None or game.finished_at is None:
        return None
    if status is Status.GAVE_UP or game.finished_at >= closing_time(day):
        return None
    for_accuracy = math.floor(POINTS_FOR_ACCURACY * (accuracy(review(game)) or 0))
    return for_accuracy + (POINTS_FOR_A_WIN if status is Status.WON else 0)


def standing(player: Player, games: Iterable[Game]) -> Standing | None:
    """What a player's games on a board's days add up to, or `None` if none of them counts."""
    results = [result for game in games if (result := _one_day(player, game))]
    if not results:
        return None
    results.sort(key=lambda result: (-result.points, result.seconds_per_guess))
    best = results[:BEST_DAYS_COUNTED]
    return Standing(
        player,
        points=sum(result.points for result in best),
        played=len(results),
        won=sum(result.won for result in results),
        # With the median, one interrupted game does not decide the week.
        seconds_per_guess=rounded(median(result.seconds_per_guess for result in best)),
    )


def _one_day(player: Player, game: Game) -> Standing | None:
    earned = points(game)
    if earned is None:
        return None
    return Standing(
        player,
        points=earned,
        played=1,
        won=int(game.progress.status is Status.WON),
        seconds_per_guess=rounded(game.seconds_played / game.attempts_used),
    )
