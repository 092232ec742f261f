"""Reading and listing games."""

from sqlalchemy import Connection

from highlow.errors import GameNotFound
from highlow.rules.game import Game
from highlow.services.context import Context
from highlow.services.identity import could_be_id, require_caller
from highlow.storage import games
from highlow.storage.games import Filters, GamePosition, Page


async def get(context: Context, game_id: str) -> Game:
    return await context.database.read(lambda connection: load(connection, game_id))


async def list_finished(
    context: Context, filters: Filters, after: GamePosition | None, limit: int
) -> Page[Game, GamePosition]:
    return await context.database.read(
        lambda connection: games.newest_first(connection, "finished_at", filters, after, limit)
    )


async def list_own(
    context: Context, token: str, filters: Filters, after: GamePosition | None, limit: int
) -> Page[Game, GamePosition]:
    def transaction(connection: Connection) -> Page[Game, GamePosition]:
        own = filters._replace(player_id=require_caller(connection, token).id)
        return games.newest_first(connection, "created_at", own, after, limit)

    return await context.database.read(transaction)


def load(connection: Connection, game_id: str) -> Game:
    game = games.find(connection, game_id) if could_be_id(game_id) else None
    if game is None:
        raise GameNotFound
    return game
