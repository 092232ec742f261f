"""The daily game: a new, awkward range each day, with just enough attempts to win by halving."""

import hashlib
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from highlow.errors import Fault, InvalidRequest
from highlow.rules.game import Game, Status
from highlow.rules.review import Grade, review
from highlow.rules.setup import Difficulty, Setup

_ONE_DAY = timedelta(days=1)


def daily_setup(day: date) -> Setup:
    """Every server and every release must give a day the same setup, so never change this."""
    attempts = 4 + day.isoweekday()
    lowest = 1 + int.from_bytes(hashlib.sha256(day.isoformat().encode()).digest()) % 5000
    # It is a custom game, because released clients would fail on a new difficulty.
    return Setup(Difficulty.CUSTOM, lowest, lowest + 2**attempts - 2, attempts, day)


def open_days(now: datetime) -> tuple[date, date]:
    """The first and last date that is today anywhere, from UTC-12 to UTC+14. `now` is in UTC."""
    return (now - timedelta(hours=12)).date(), (now + timedelta(hours=14)).date()


def choose_day(asked: date | None, now: datetime) -> date:
    first, last = open_days(now)
    if asked and not first <= asked <= last:
        advice = f"Must be today's date somewhere. The days from {first} to {last} are open."
        raise InvalidRequest(Fault("day", "out_of_range", advice))
    return asked or now.date()


def streak(results: Mapping[date, Status], day: date) -> int:
    """The days won in a row up to `day`. Until its game has ended, that day breaks nothing."""
    if results.get(day, Status.IN_PROGRESS) is Status.IN_PROGRESS:
        day -= _ONE_DAY
    days = 0
    while results.get(day - days * _ONE_DAY) is Status.WON:
        days += 1
    return days


def open_streak(results: Mapping[date, Status], day: date) -> tuple[int, list[date]]:
    """The streak if earlier days' unfinished games were won, and the days of those it needs."""
    unfinished = sorted(it for it in results if it < day and results[it] is Status.IN_PROGRESS)
    days = streak({**results, **dict.fromkeys(unfinished, Status.WON)}, day)
    last = day if results.get(day) is Status.WON else day - _ONE_DAY
    return days, [each for each in unfinished if (last - each).days < days]


def longest_streak(results: Mapping[date, Status]) -> int:
    streaks: dict[date, int] = {}
    for day in sorted(day for day, status in results.items() if status is Status.WON):
        streaks[day] = streaks.get(day - _ONE_DAY, 0) + 1
    return max(streaks.values(), default=0)


class DailyStatistics(NamedTuple):
    played: int
    won: int
    streak: int
    longest_streak: int

    @classmethod
    def of(cls, results: Mapping[date, Status], played: int, now: datetime) -> Self:
        # The player's time zone is not known, so it is taken to be the earliest date that fits.
        today = max([open_days(now)[0], *results])
        won = sum(status is Status.WON for status in results.values())
        return cls(played, won, streak(results, today), longest_streak(results))


def share_text(game: Game) -> str | None:
    """A finished daily game in a form to pass on. It names no number, so it spoils nothing."""
    if game.setup.day is None:
        return None
    attempts = game.attempts_used if game.progress.status is Status.WON else "X"
    squares = "".join("🟩" if each.grade is Grade.BEST else "❌" for each in review(game))
    return f"Highlow {game.setup.day} {attempts}/{game.setup.max_attempts}\n{squares}".strip()
