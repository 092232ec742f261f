"""Reading a day's game, streaks and standings. `play.py` starts the game, as it does any other."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.rules.daily import choose_day, daily_setup
from highlow.rules.game import Game
from highlow.rules.scores import Period
from highlow.rules.setup import Setup
from highlow.rules.standings import DailyBoard, Standing
from highlow.rules.streaks import longest_streak, open_streak, streak
from highlow.services.context import Context
from highlow.services.identity import find_caller, require_caller
from highlow.storage import games, standings, streaks
from highlow.storage.boards import BoardView, SortKey


class Daily(NamedTuple):
    """A day's setup, and the caller's game and streaks. A guest has only the setup."""

    setup: Setup
    game: Game | None = None
    streak: int | None = None
    longest_streak: int | None = None
    open_streak: int = 0
    open_streak_games: Sequence[Game] = ()


class DailyStandings(NamedTuple):
    """A view of a daily board. A day's board also has each player's game and streak, by id."""

    board: DailyBoard
    is_final: bool
    view: BoardView[Standing]
    games: dict[str, Game]
    streaks: dict[str, int]


async def get(context: Context, token: str | None, asked: date | None) -> Daily:
    day = choose_day(asked, context.now())
    if token is None:
        return Daily(daily_setup(day))

    def transaction(connection: Connection) -> Daily:
        player = require_caller(connection, token)
        results = games.daily_results(connection, player)
        length, unfinished_days = open_streak(results, day)
        found = games.find_daily(connection, [player], [day, *unfinished_days])
        game_by_day = {game.setup.day: game for game in found}
        return Daily(
            daily_setup(day),
            game=game_by_day.get(day),
            streak=streak(results, day),
            longest_streak=longest_streak(results),
            open_streak=length,
            open_streak_games=[game_by_day[unfinished] for unfinished in unfinished_days],
        )

    return await context.database.read(transaction)


async def by_points(
    context: Context, token: str | None, board: DailyBoard, after: SortKey | None, limit: int
) -> DailyStandings:
    # The clock is read before the rows, so that rows which are called final really are.
    is_final = board.is_final(context.now())

    def transaction(connection: Connection) -> DailyStandings:
        caller = find_caller(connection, token)
        view = standings.table.view(connection, board.key, caller, after, limit)
        if board.period is Period.WEEK:
            return DailyStandings(board, is_final, view, games={}, streaks={})
        players = [row.item.player for row in (*view.page.items, view.own) if row]
        days_games = games.find_daily(connection, players, [board.first_day])
        return DailyStandings(
            board,
            is_final,
            view,
            games={game.player.id: game for game in days_games if game.player},
            streaks=streaks.lengths_on(connection, players, board.first_day),
        )

    return await context.database.read(transaction)
