"""Streaks: the days in a row on which a player has won the daily game."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import NamedTuple, Self

from highlow.rules.daily import ONE_DAY, open_days
from highlow.rules.game import Status

# This is the status of each of a player's daily games, by its day.
Results = Mapping[date, Status]


def streak(results: Results, day: date) -> int:
    """The days won in a row up to `day`. Until its game has ended, that day breaks nothing."""
    if results.get(day, Status.IN_PROGRESS) is Status.IN_PROGRESS:
        day -= ONE_DAY
    length = 0
    while results.get(day) is Status.WON:
        length += 1
        day -= ONE_DAY
    return length


def open_streak(results: Results, day: date) -> tuple[int, list[date]]:
    """The streak that can still be saved by finishing earlier days' games.

    It returns the length that the streak would have, and the days whose games must be won.
    """
    unfinished = sorted(
        earlier
        for earlier, status in results.items()
        if earlier < day and status is Status.IN_PROGRESS
    )
    length = streak({**results, **dict.fromkeys(unfinished, Status.WON)}, day)
    last_day = day if results.get(day) is Status.WON else day - ONE_DAY
    return length, [earlier for earlier in unfinished if (last_day - earlier).days < length]


def longest_streak(results: Results) -> int:
    lengths: dict[date, int] = {}
    for day in sorted(day for day, status in results.items() if status is Status.WON):
        lengths[day] = lengths.get(day - ONE_DAY, 0) + 1
    return max(lengths.values(), default=0)


class DailyStatistics(NamedTuple):
    played: int  # This leaves out games that were started, but have no move.
    won: int
    streak: int
    longest_streak: int

    @classmethod
    def of(cls, results: Results, played: int, now: datetime) -> Self:
        # The player's time zone is not known, so their date is taken to be the earliest that fits.
        first_open_day, _ = open_days(now)
        today = max([first_open_day, *results])
        won = sum(status is Status.WON for status in results.values())
        return cls(played, won, streak(results, today), longest_streak(results))


class Streak(NamedTuple):
    """A run of wins from the first day to the last.

    The functions above read one player's entire history. That is too slow for a page of a hundred
    players, so each streak is also stored in this form.
    """

    first_day: date
    last_day: date

    @property
    def length(self) -> int:
        return (self.last_day - self.first_day).days + 1


def with_win(streaks: set[Streak], day: date) -> set[Streak]:
    """A player's streaks after a win. A late win can join two streaks into one."""
    first_day = last_day = day
    others = set()
    for old in streaks:
        if old.last_day == day - ONE_DAY:
            first_day = old.first_day
        elif old.first_day == day + ONE_DAY:
            last_day = old.last_day
        else:
            others.add(old)
    return others | {Streak(first_day, last_day)}


def without_win(streaks: set[Streak], day: date) -> set[Streak]:
    """A player's streaks after a win has been deleted, which can split one streak in two."""
    parts = set()
    for old in streaks:
        parts.add(Streak(old.first_day, min(old.last_day, day - ONE_DAY)))
        parts.add(Streak(max(old.first_day, day + ONE_DAY), old.last_day))
    return {part for part in parts if part.length > 0}
