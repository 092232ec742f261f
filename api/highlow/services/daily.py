"""Reading a day's game, streaks and standings. The game is started in `play.py`, like any."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.rules.daily import choose_day, daily_setup, longest_streak, open_streak, streak
from highlow.rules.game import Game
from highlow.rules.scores import Period
from highlow.rules.setup import Setup
from highlow.rules.standings import DailyBoard, Standing
from highlow.services.context import Context
from highlow.services.identity import find_caller, require_caller
from highlow.storage import games, standings
from highlow.storage.boards import DailyPosition, Standings


class Daily(NamedTuple):
    """A day's setup, and where the caller stands. A guest has only the setup."""

    setup: Setup
    game: Game | None = None
    streak: int | None = None
    longest_streak: int | None = None
    open_streak: int = 0
    open_games: Sequence[tuple[date, str]] = ()  # Each is a day and its game's id.


class DailyStandings(NamedTuple):
    """A page of a board. A day's also has its players' games and streaks, by their ids."""

    board: DailyBoard
    standings: Standings[Standing]
    games: dict[str, Game]
    streaks: dict[str, int]


async def get(context: Context, token: str | None, asked: date | None) -> Daily:
    day = choose_day(asked, context.now())
    if token is None:
        return Daily(daily_setup(day))

    def transaction(connection: Connection) -> Daily:
        player = require_caller(connection, token)
        results = games.daily_results(connection, player)[player.id]
        hoped_for, open_days = open_streak(results, day)
        found = {
            it.setup.day: it for it in games.find_daily(connection, [player], [day, *open_days])
        }
        streaks = streak(results, day), longest_streak(results), hoped_for
        open_games = [(each, found[each].id) for each in open_days]
        return Daily(daily_setup(day), found.get(day), *streaks, open_games)

    return await context.database.read(transaction)


async def by_points(
    context: Context, token: str | None, board: DailyBoard, after: DailyPosition | None, limit: int
) -> DailyStandings:
    def transaction(connection: Connection) -> DailyStandings:
        caller, day = find_caller(connection, token), board.first_day
        found = standings.table.standings(connection, board.key, caller, after and after[1:], limit)
        if board.period is Period.WEEK:
            return DailyStandings(board, found, {}, {})
        shown = [each.item.player for each in (*found.page.items, found.own) if each]
        played = {
            it.player.id: it for it in games.find_daily(connection, shown, [day]) if it.player
        }
        results = games.daily_results(connection, *shown)
        return DailyStandings(
            board, found, played, {id: streak(results[id], day) for id in results}
        )

    return await context.database.read(transaction)
