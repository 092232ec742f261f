"""The daily game, for this machine's date: starting it, its share line and the streak."""

import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

from highlow.errors import CommandError
from highlow.terminal.client import ApiError, Client, Json
from highlow.terminal.console import say

DAILY = "daily"

_MARKS = "🟩 is a best guess, and ❌ is any other, even one that wins."
_PLAIN_MARKS = str.maketrans("🟩❌", "+x")


def today() -> date:
    return datetime.now().astimezone().date()


def start_daily(client: Client) -> Json:
    """A new game, or the one that the player already has for today, finished or not."""
    return _request_today(client.post)


def find_open_streak(client: Client) -> Json:
    with suppress(CommandError):  # A wrong clock must not keep anyone from the other games.
        return _request_today(client.get)["open_streak"]
    return None


def describe_open_streak(streak: Json) -> str:
    *others, last = dates = [date.fromisoformat(game["day"]) for game in streak["games"]]
    named = [f"{it.day}" if it.month == last.month else f"{it.day} {it:%B}" for it in others]
    newest, promise = f"{last.day} {last:%B}", f"and your streak is {_days(streak['days'])}."
    if not others:
        return f"Your game of {newest} is unfinished. Win it, {promise}"
    which = "both" if len(dates) == 2 else "them all"
    return f"Your games of {', '.join(named)} and {newest} are unfinished. Win {which}, {promise}"


def warn_before_giving_up(client: Client, game: Json) -> None:
    daily = _request_today(client.get)
    is_todays, hope = daily["game"] and daily["game"]["id"] == game["id"], daily["open_streak"]
    if is_todays and daily["streak"]:
        say(f"Giving up ends your streak of {_days(daily['streak'])}.", colour="yellow")
    elif hope and (is_todays or game["id"] in [each["id"] for each in hope["games"]]):
        say(f"Giving up ends your chance of a streak of {_days(hope['days'])}.", colour="yellow")


def show_share_and_streak(client: Client, share: str, resume_command: str) -> None:
    text = f"{_MARKS}\n\nTo share:\n{share}"
    try:
        text.encode(sys.stdout.encoding or "utf-8")
    except UnicodeEncodeError:  # Both marks would be printed as the same question mark.
        text = text.translate(_PLAIN_MARKS)
    say("", *text.splitlines(), "")
    if client.token:
        _show_figures(client, resume_command)
    else:
        say("A guest has no streak. To keep one, play with --name.")
    say("Each midnight brings a new daily game.")


def _show_figures(client: Client, resume_command: str) -> None:
    daily, counts = _request_today(client.get), client.get("/players/me/stats")["daily"]
    line = f"Your streak: {daily['streak']}. Longest: {daily['longest_streak']}."
    say(f"{line} Played: {counts['played']}. Won: {counts['won']}.", colour="bold")
    if hope := daily["open_streak"]:
        say(describe_open_streak(hope), f"To go on: {resume_command} {hope['games'][0]['id']}")


def _days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"


def _request_today(send: Callable[..., Json]) -> Json:
    try:
        return send("/daily", day=str(today()))
    except ApiError as error:
        if "day" in error.fields:
            raise CommandError(
                f"Check this machine's clock: the server refuses its date, {today()}. "
                f"{error.fields['day']}"
            ) from None
        raise
