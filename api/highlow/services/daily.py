"""Reading a day's game and the caller's streak. It is started in `play.py`, like any game."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.rules.daily import choose_day, daily_setup, longest_streak, streak
from highlow.rules.game import Game
from highlow.rules.setup import Setup
from highlow.services.context import Context
from highlow.services.identity import require_caller
from highlow.storage import games


class Daily(NamedTuple):
    """A day's setup, and where the caller stands. A guest has only the setup."""

    setup: Setup
    game: Game | None = None
    streak: int | None = None
    longest_streak: int | None = None


async def get(context: Context, token: str | None, asked: date | None) -> Daily:
    day = choose_day(asked, context.now())
    if token is None:
        return Daily(daily_setup(day))

    def transaction(connection: Connection) -> Daily:
        player = require_caller(connection, token)
        results = games.daily_results(connection, player)
        game = next(iter(games.find_daily(connection, [player], [day])), None)
        return Daily(daily_setup(day), game, streak(results, day), longest_streak(results))

    return await context.database.read(transaction)
