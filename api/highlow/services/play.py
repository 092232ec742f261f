"""Starting a game and making a move.

Each service here writes a function called `decide`, and hands it to `batch.submit`. That opens a
transaction, locks the token's player and the game, and passes both to `decide`. Either is `None` if
it does not exist. Given a `day` and no id, `submit` passes the player's game of that day.

The game that `decide` returns is stored. After the commit, `submit` returns it in an `Outcome`,
which also says whether the game changed, and whether it is a best win.
If `decide` raises an error, nothing is stored.
"""

from collections.abc import Callable
from datetime import date, datetime

from sqlalchemy import Connection

from highlow.errors import GameNotFound, InvalidToken, NotYourGame, TokenRequired
from highlow.rules.daily import choose_day, daily_setup
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.setup import Setup
from highlow.services import batch
from highlow.services.context import Context, Outcome
from highlow.services.games import load
from highlow.services.identity import could_be_id, find_caller, random_id


async def start(
    context: Context, token: str | None, address: str, setup: Setup, secret: int | None = None
) -> Outcome:
    """A new game, unless the caller is a player who has one for the setup's day already."""

    def decide(caller: Player | None, already_started: Game | None) -> Game:
        _require_known(token, caller)
        if already_started:
            return already_started
        context.game_limit.spend(f"player {caller.id}" if caller else f"guest {address}")
        number = context.pick_secret(setup.numbers) if secret is None else secret
        return Game(
            id=random_id(),
            setup=setup,
            secret=number,
            nonce=random_id(),
            player=caller,
            created_at=context.now(),
        )

    return await batch.submit(context, decide, token, day=setup.day)


async def start_daily(
    context: Context, token: str | None, address: str, day: date | None
) -> Outcome:
    return await start(context, token, address, daily_setup(choose_day(day, context.now())))


async def guess(context: Context, game_id: str, token: str | None, number: int) -> Outcome:
    return await _move(context, game_id, token, lambda game, now: game.guess(number, now))


async def take_hint(
    context: Context, game_id: str, token: str | None, ordinal: int | None
) -> Outcome:
    return await _move(context, game_id, token, lambda game, now: game.take_hint(ordinal, now))


async def give_up(context: Context, game_id: str, token: str | None) -> Outcome:
    return await _move(context, game_id, token, Game.give_up)


async def require_playable(context: Context, game_id: str, token: str | None) -> None:
    """Raise the error that any new move by this caller in this game would get."""

    def transaction(connection: Connection) -> None:
        game = load(connection, game_id)
        _require_owner(game, find_caller(connection, token))
        game.require_in_progress()

    await context.database.read(transaction)


async def _move(
    context: Context, game_id: str, token: str | None, rule: Callable[[Game, datetime], Game]
) -> Outcome:
    def decide(caller: Player | None, game: Game | None) -> Game:
        if game is None:
            raise GameNotFound
        _require_known(token, caller)
        _require_owner(game, caller)
        return rule(game, context.now())

    if not could_be_id(game_id):
        raise GameNotFound
    return await batch.submit(context, decide, token, game_id=game_id)


def _require_known(token: str | None, caller: Player | None) -> None:
    if token is not None and caller is None:
        raise InvalidToken


def _require_owner(game: Game, caller: Player | None) -> None:
    if game.player is not None:
        if caller is None:
            raise TokenRequired
        if caller.id != game.player.id:
            raise NotYourGame
