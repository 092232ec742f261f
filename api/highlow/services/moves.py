"""The three moves. Each locks its game, so moves sent at once are applied one at a time."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.errors import InvalidToken, NotYourGame, TokenRequired
from highlow.rules.game import Game
from highlow.rules.scores import Honours
from highlow.services import endings
from highlow.services.context import Context
from highlow.services.games import load
from highlow.services.identity import find_caller
from highlow.storage import bests, games


class Outcome(NamedTuple):
    """A game after a move. `counted` is false if the move was made before."""

    game: Game
    counted: bool
    honours: Honours


async def guess(context: Context, game_id: str, token: str | None, number: int) -> Outcome:
    return await _move(context, game_id, token, lambda game, now: game.guess(number, now))


async def take_hint(
    context: Context, game_id: str, token: str | None, number: int | None
) -> Outcome:
    return await _move(context, game_id, token, lambda game, now: game.take_hint(number, now))


async def give_up(context: Context, game_id: str, token: str | None) -> Outcome:
    return await _move(context, game_id, token, Game.give_up)


async def require_turn(context: Context, game_id: str, token: str | None) -> None:
    """Raise whatever would refuse any new move by this caller in this game."""
    game = await context.database.read(
        lambda connection: _load_for_move(connection, game_id, token, lock=False)
    )
    game.require_in_progress()


async def _move(
    context: Context, game_id: str, token: str | None, rule: Callable[[Game, datetime], Game]
) -> Outcome:
    def transaction(connection: Connection) -> Outcome:
        before = _load_for_move(connection, game_id, token, lock=True)
        game = rule(before, context.now())
        counted = game is not before
        if counted and game.is_over:
            game = endings.record(connection, game, context.now)
        elif counted:
            games.save(connection, game)
        return Outcome(game, counted, bests.find_honours(connection, game))

    return await context.database.write(transaction, token=token, game_id=game_id)


def _load_for_move(connection: Connection, game_id: str, token: str | None, *, lock: bool) -> Game:
    try:
        caller = find_caller(connection, token, lock=lock)
    except InvalidToken:
        # The player is locked before the game, but a missing game is reported first.
        load(connection, game_id, lock=False)
        raise
    game = load(connection, game_id, lock=lock)
    if game.player is not None:
        if caller is None:
            raise TokenRequired
        if caller.id != game.player.id:
            raise NotYourGame
    return game
