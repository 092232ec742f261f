"""The daily game: a new, awkward range each day, with just enough attempts to win by halving."""

import hashlib
from datetime import UTC, date, datetime, time, timedelta, timezone

from highlow.errors import Fault, InvalidRequest
from highlow.rules.game import Game, Status
from highlow.rules.review import Grade, review
from highlow.rules.setup import Difficulty, Setup

ONE_DAY = timedelta(days=1)

# A date begins first at UTC+14, and ends last at UTC-12.
_FIRST_ZONE = timezone(timedelta(hours=14))
_LAST_ZONE = timezone(timedelta(hours=-12))


def daily_setup(day: date) -> Setup:
    """Every server and every release must give a day the same setup, so never change this."""
    attempts = 4 + day.isoweekday()
    lowest = 1 + int.from_bytes(hashlib.sha256(day.isoformat().encode()).digest()) % 5000
    # It is a custom game, because released clients would fail on a new difficulty.
    return Setup(Difficulty.CUSTOM, lowest, lowest + 2**attempts - 2, attempts, day)


def open_days(now: datetime) -> tuple[date, date]:
    """The first and the last date that is today somewhere. Their games can be started."""
    return now.astimezone(_LAST_ZONE).date(), now.astimezone(_FIRST_ZONE).date()


def closing_time(day: date) -> datetime:
    """The time at which this day is over in every time zone."""
    if day == date.max:
        return datetime.max.replace(tzinfo=UTC)
    return datetime.combine(day + ONE_DAY, time(0), _LAST_ZONE).astimezone(UTC)


def choose_day(asked: date | None, now: datetime) -> date:
    """The day that a caller asks for, or else today's date in UTC."""
    first, last = open_days(now)
    if asked and not first <= asked <= last:
        advice = f"Must be today's date somewhere. The days from {first} to {last} are open."
        raise InvalidRequest(Fault("day", "out_of_range", advice))
    return asked or now.date()


def share_text(game: Game) -> str | None:
    """A finished daily game in a form to pass on. It names no number, so it spoils nothing."""
    if game.setup.day is None:
        return None
    attempts = game.attempts_used if game.progress.status is Status.WON else "X"
    squares = "".join("🟩" if guess.grade is Grade.BEST else "❌" for guess in review(game))
    return f"Highlow {game.setup.day} {attempts}/{game.setup.max_attempts}\n{squares}".strip()
