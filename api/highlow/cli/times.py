"""Reading a date or time from the command line."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import typer

from highlow.pasted import clean

# `fromisoformat` alone accepts too much. It reads 09.30 as 0.3 seconds past nine, and takes any
# character for the T, so that 2027-02-08+02:00 is two in the morning.
_UNAMBIGUOUS = re.compile(
    r"""
    \d{4} -? (\d\d -? \d\d | W\d\d (-?\d)?)             # The date.
    (
        [T\ ] \d\d                                      # The hour.
        (
            :? \d\d (:? \d\d ([.,] \d+)?)?              # Minutes, seconds and their fraction.
            (\ ? (Z | [+-] (0\d | 1[0-4]) (:? [0-5]\d)?))?  # The offset from UTC.
        )?
    )?
    """,
    re.VERBOSE,
)


def parse_time(typed: str) -> datetime:
    """The time in UTC. Text with no offset is in this machine's time zone."""
    text = clean(typed).upper()
    if _UNAMBIGUOUS.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(text).astimezone(UTC)
    raise typer.BadParameter(
        "write it like 2027-02-01, 2027-02-01T09:30 or 2027-02-01T09:30+02:00."
    )
