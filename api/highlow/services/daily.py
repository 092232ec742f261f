"""Reading and starting the daily game."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.rules.daily import choose_day, daily_setup, longest_streak, streak
from highlow.rules.game import Game
from highlow.rules.setup import Setup
from highlow.services.context import Context
from highlow.services.identity import hash_token, require_caller
from highlow.services.play import Outcome, game_factory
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
        game = games.find_daily(connection, player, day)
        return Daily(daily_setup(day), game, streak(results, day), longest_streak(results))

    return await context.database.read(transaction)


async def start(context: Context, token: str | None, address: str, asked: date | None) -> Outcome:
    """A new game, or the one that the player has for that day. A guest always gets a new one."""
    day = choose_day(asked, context.now())
    create = game_factory(context, address, daily_setup(day), secret=None)

    def transaction(connection: Connection) -> Outcome:
        player = None if token is None else require_caller(connection, token, lock=True)
        if player and (game := games.find_daily(connection, player, day)):
            return Outcome(game, counted=False)
        games.add(connection, [game := create(player)])
        return Outcome(game, counted=True)

    return await context.database.write(transaction, [token and hash_token(token)])
