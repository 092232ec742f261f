"""The daily game for this machine's date: starting it, its points, share lines and streak."""

import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

from highlow.errors import CommandError
from highlow.terminal.client import ApiError, Client, Json
from highlow.terminal.console import say

DAILY = "daily"
RANKING = "More points rank higher, and a faster pace (seconds per guess) breaks a tie."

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


def describe_open_streak(open_streak: Json) -> str:
    *earlier, last = [date.fromisoformat(game["day"]) for game in open_streak["games"]]
    last_named = f"{last.day} {last:%B}"
    reward = f"and your streak is {_days(open_streak['days'])}."
    if not earlier:
        return f"Your game of {last_named} is unfinished. Win it, {reward}"
    earlier_named = ", ".join(
        f"{day.day}" if day.month == last.month else f"{day.day} {day:%B}" for day in earlier
    )
    which = "both" if len(earlier) == 1 else "them all"
    return f"Your games of {earlier_named} and {last_named} are unfinished. Win {which}, {reward}"


def warn_before_giving_up(client: Client, game: Json) -> None:
    """Name the streak that would end, and the longer one that could no longer be saved."""
    daily = _request_today(client.get)
    is_todays_game = daily["game"] and daily["game"]["id"] == game["id"]
    losses = []
    if is_todays_game and daily["streak"]:
        losses.append(f"your streak of {_days(daily['streak'])}")
    if open_streak := daily["open_streak"]:
        needed_ids = [needed["id"] for needed in open_streak["games"]]
        if is_todays_game or game["id"] in needed_ids:
            losses.append(f"your chance of a streak of {_days(open_streak['days'])}")
    if losses:
        say(f"Giving up ends {', and '.join(losses)}.", colour="yellow", wrap=True)


def show_points(client: Client, game: Json, points: int | None) -> None:
    """What a finished game earned, with its pace and rank if it is the caller's own."""
    if points is None:
        say("", _explain_no_points(game), wrap=True)
        return
    board = client.get("/leaderboards/daily", day=game["day"], limit=1)
    own_row = board["me"]
    if own_row and own_row["game_id"] == game["id"]:
        result = f"Your points: {points}. Pace: {format_pace(own_row)} seconds per guess."
        place = f"{own_row['rank']} of {board['total']}"
        rank = f"Final rank: {place}." if board["final"] else f"Rank so far: {place}."
        say("", f"{result} {rank}", colour="bold", wrap=True)
    else:
        say("", f"This game's points: {points}.", colour="bold")


def format_pace(row: Json) -> str:
    return f"{row['seconds_per_guess']:g}"  # Rounding it further could hide what broke a tie.


def _explain_no_points(game: Json) -> str:
    if game["status"] == "gave_up":
        return "This game was given up, so it earns no points."
    return f"This game was {game['status']} after its day had closed, so it earns no points."


def show_share_and_streak(client: Client, share: str, resume_command: str) -> None:
    text = f"{_MARKS}\n\nTo share:\n{share}"
    try:
        text.encode(sys.stdout.encoding or "utf-8")
    except UnicodeEncodeError:  # Both marks would be printed as the same question mark.
        text = text.translate(_PLAIN_MARKS)
    say("", *text.splitlines(), "")
    if client.token:
        _show_streak(client, resume_command)
    else:
        say("A guest has no streak and no rank. To get them, play with --name.")
    say("Each midnight brings a new daily game.")


def _show_streak(client: Client, resume_command: str) -> None:
    daily = _request_today(client.get)
    counts = client.get("/players/me/stats")["daily"]
    line = f"Your streak: {daily['streak']}. Longest: {daily['longest_streak']}."
    say(f"{line} Played: {counts['played']}. Won: {counts['won']}.", colour="bold")
    if open_streak := daily["open_streak"]:
        oldest_game = open_streak["games"][0]
        say(describe_open_streak(open_streak), f"To resume: {resume_command} {oldest_game['id']}")


def _days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"


def _request_today(send: Callable[..., Json]) -> Json:
    try:
        return send("/daily", day=str(today()))
    except ApiError as error:
        if "day" in error.fields:
            raise CommandError(
                f"Check this machine's clock: the server does not accept its date, {today()}. "
                f"{error.fields['day']}"
            ) from None
        raise
