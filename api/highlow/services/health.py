"""The readiness check."""

from sqlalchemy import Connection

from highlow.rules.game import Game
from highlow.rules.setup import RANKED, Difficulty
from highlow.services.context import Context
from highlow.services.identity import random_id
from highlow.storage import games


async def check_storage(context: Context) -> None:
    """Store a game and take it back, because only a commit shows a full or read-only disk."""
    game = Game(random_id(), RANKED[Difficulty.EASY], 1, "", None, context.now())

    def transaction(connection: Connection) -> None:
        games.add(connection, [game])
        games.disown(connection, [game.id])

    await context.database.write(transaction)
    await context.database.read(lambda connection: games.find(connection, game.id))
