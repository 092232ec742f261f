"""Starting, reading and listing games."""

from sqlalchemy import Connection

from highlow.errors import GameNotFound
from highlow.rules.game import Game, Status
from highlow.rules.setup import Difficulty, Setup
from highlow.services.context import Context
from highlow.services.identity import could_be_id, find_caller, random_id, require_caller
from highlow.storage import games
from highlow.storage.pages import GamePosition, Page


async def start(
    context: Context, token: str | None, address: str, setup: Setup, secret: int | None
) -> Game:
    if secret is None:
        secret = context.pick_secret(setup.numbers)
    game_id, nonce = random_id(), random_id()

    def transaction(connection: Connection) -> Game:
        player = find_caller(connection, token, lock=True)
        context.game_limit.spend(f"player {player.id}" if player else f"guest {address}")
        game = Game(game_id, setup, secret, nonce, player, context.now())
        games.add(connection, game)
        return game

    return await context.database.write(transaction, token=token)


async def get(context: Context, game_id: str) -> Game:
    return await context.database.read(lambda connection: load(connection, game_id, lock=False))


async def list_finished(
    context: Context,
    difficulty: Difficulty | None,
    player_id: str | None,
    after: GamePosition | None,
    limit: int,
) -> Page[Game, GamePosition]:
    return await context.database.read(
        lambda connection: games.newest_first(
            connection, "finished_at", after, limit, difficulty=difficulty, player_id=player_id
        )
    )


async def list_own(
    context: Context,
    token: str,
    difficulty: Difficulty | None,
    status: Status | None,
    after: GamePosition | None,
    limit: int,
) -> Page[Game, GamePosition]:
    def transaction(connection: Connection) -> Page[Game, GamePosition]:
        player = require_caller(connection, token, lock=False)
        wanted = {"player_id": player.id, "difficulty": difficulty, "status": status}
        return games.newest_first(connection, "created_at", after, limit, **wanted)

    return await context.database.read(transaction)


def load(connection: Connection, game_id: str, *, lock: bool) -> Game:
    game = games.find(connection, game_id, lock=lock) if could_be_id(game_id) else None
    if game is None:
        raise GameNotFound
    return game
