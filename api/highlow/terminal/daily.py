"""The daily game, for this machine's date: starting it, its share line and the streak."""

import sys
from collections.abc import Callable
from datetime import date, datetime

from highlow.errors import CommandError
from highlow.terminal.client import ApiError, Client, Json
from highlow.terminal.console import say

DAILY = "daily"

_PLAIN_MARKS = str.maketrans("🟩❌", "+x")


def today() -> date:
    return datetime.now().astimezone().date()


def is_daily(game: Json) -> bool:
    return bool(game.get("day"))  # An older server's games have no such key.


def start_daily(client: Client) -> Json:
    """A new game, or the one that the player already has for today, finished or not."""
    return _request_today(client.post)


def show_share_and_streak(client: Client, share: str) -> None:
    try:
        share.encode(sys.stdout.encoding or "utf-8")
    except UnicodeEncodeError:  # Both marks would be printed as the same question mark.
        share = share.translate(_PLAIN_MARKS)
    say("", "To share:", *share.splitlines(), "")
    if client.token:
        daily = _request_today(client.get)
        say(f"Your streak: {daily['streak']}. Longest: {daily['longest_streak']}.", colour="bold")
    else:
        say("A guest has no streak. To keep one, play with --name.")
    say("Each midnight brings a new daily game.")


def _request_today(send: Callable[..., Json]) -> Json:
    try:
        return send("/daily", day=str(today()))
    except ApiError as error:
        if error.code == "not_found":
            raise CommandError("This server is too old to have a daily game.") from None
        if "day" in error.fields:
            raise CommandError(
                f"Check this machine's clock: the server refuses its date, {today()}. "
                f"{error.fields['day']}"
            ) from None
        raise
