"""Starting a game and making a move. These are the busy writes, so they go in batches."""

from collections.abc import Callable
from datetime import datetime
from functools import cache

from sqlalchemy import Connection

from highlow.errors import GameNotFound
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.setup import Setup
from highlow.services.batch import Outcome as Outcome
from highlow.services.batch import _Move, _play, _require_owner, _Start
from highlow.services.context import Context
from highlow.services.games import load
from highlow.services.identity import could_be_id, find_caller, hash_token, random_id


async def start(
    context: Context, token: str | None, address: str, setup: Setup, secret: int | None
) -> Game:
    token_hash = None if token is None else hash_token(token)
    request = _Start(context.now, token_hash, game_factory(context, address, setup, secret))
    return (await context.database.write_in_batch(_play, request, [token_hash])).game


async def guess(context: Context, game_id: str, token: str | None, number: int) -> Outcome:
    return await _move(context, game_id, token, lambda game, now: game.guess(number, now))


async def take_hint(
    context: Context, game_id: str, token: str | None, ordinal: int | None
) -> Outcome:
    return await _move(context, game_id, token, lambda game, now: game.take_hint(ordinal, now))


async def give_up(context: Context, game_id: str, token: str | None) -> Outcome:
    return await _move(context, game_id, token, Game.give_up)


async def require_turn(context: Context, game_id: str, token: str | None) -> None:
    """Raise whatever would refuse any new move by this caller in this game."""

    def transaction(connection: Connection) -> None:
        game = load(connection, game_id)
        _require_owner(game, find_caller(connection, token))
        game.require_in_progress()

    await context.database.read(transaction)


def game_factory(
    context: Context, address: str, setup: Setup, secret: int | None
) -> Callable[[Player | None], Game]:
    """A function that makes one new game for its caller, within their rate limit."""

    @cache  # A transaction can run twice, but must spend the limit only once.
    def create(player: Player | None) -> Game:
        context.game_limit.spend(f"player {player.id}" if player else f"guest {address}")
        number = context.pick_secret(setup.numbers) if secret is None else secret
        return Game(random_id(), setup, number, random_id(), player, context.now())

    return create


async def _move(
    context: Context, game_id: str, token: str | None, rule: Callable[[Game, datetime], Game]
) -> Outcome:
    if not could_be_id(game_id):
        raise GameNotFound
    token_hash = None if token is None else hash_token(token)
    request = _Move(context.now, token_hash, game_id, rule)
    return await context.database.write_in_batch(_play, request, [token_hash, game_id])
