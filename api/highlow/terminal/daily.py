"""The daily game, for this machine's date: starting it, its share line and the streak."""

import sys
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from highlow.errors import CommandError
from highlow.terminal.client import ApiError, Client, Json
from highlow.terminal.console import say

DAILY = "daily"
THE_MIDDLE = "Only the exact middle keeps the win sure and earns a green square"

_PLAIN_MARKS = str.maketrans("🟩❌", "+x")
_ONE_DAY = timedelta(days=1)


class Streak(NamedTuple):
    """The days won since the last one lost or missed, and the open games that they hang on."""

    days: int
    open_games: list[Json]

    def __str__(self) -> str:
        return f"your streak of {self.days} day{'' if self.days == 1 else 's'}"

    @property
    def overdue_game(self) -> Json:
        """An earlier day's game that has to be won, or `None`."""
        return next((game for game in self.open_games if game["day"] < str(today())), None)

    @property
    def reminder(self) -> str:
        return f"Your game of {self.overdue_game['day']} is unfinished. Winning it keeps {self}."


def today() -> date:
    return datetime.now().astimezone().date()


def start_daily(client: Client) -> Json:
    """A new game, or the one that the player already has for today, finished or not."""
    return _request_today(client.post)


def find_streak(client: Client) -> Streak:
    """The server's own count stops at an unfinished game, though that can still be won."""
    games = {game["day"]: game for game in _list_daily_games(client)}
    day = today() if str(today()) in games else today() - _ONE_DAY
    streak = Streak(0, [])
    open_games: list[Json] = []
    while (game := games.get(str(day))) and game["status"] in ("won", "in_progress"):
        if game["status"] == "won":
            streak = Streak(streak.days + 1, list(open_games))
        else:
            open_games.append(game)
        day -= _ONE_DAY
    return streak


def show_share_and_streak(client: Client, share: str, resume_command: str) -> None:
    text = f"{THE_MIDDLE} (🟩).\nAfter a slip, any best guess earns one.\n\nTo share:\n{share}"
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
    daily, streak = _request_today(client.get), find_streak(client)
    line = f"Your streak: {daily['streak'] or streak.days}. Longest: {daily['longest_streak']}."
    counts = client.get("/players/me/stats")["daily"]
    say(f"{line} Played: {counts['played']}. Won: {counts['won']}.", colour="bold")
    if game := streak.overdue_game:
        say(streak.reminder, f"To go on with it: {resume_command} {game['id']}")


def _list_daily_games(client: Client) -> list[Json]:
    if not client.token:
        return []
    return list(client.paginate("/players/me/games", daily="true", limit="100"))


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
