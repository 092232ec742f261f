"""The three moves. Each locks its game, so moves sent at once are applied one at a time."""

from typing import NamedTuple

from sqlalchemy import Connection

from highlow.errors import InvalidToken, NotYourGame, TokenRequired
from highlow.rules.clues import Guess, Hint
from highlow.rules.game import Game
from highlow.rules.scores import Win
from highlow.services.context import Context
from highlow.services.games import load
from highlow.services.identity import find_caller
from highlow.storage import games, scores
from highlow.storage.sessions import Lock, take_lock


class GuessOutcome(NamedTuple):
    game: Game
    guess: Guess
    counted: bool
    personal_best: bool
    server_best: bool


class HintOutcome(NamedTuple):
    game: Game
    hint: Hint
    counted: bool


async def guess(context: Context, game_id: str, token: str | None, number: int) -> GuessOutcome:
    def transaction(connection: Connection) -> GuessOutcome:
        before = _load_for_move(connection, game_id, token)
        for_the_record = before.setup.is_ranked and number == before.secret
        if for_the_record:
            # Before the clock is read, so that of two equal wins the earlier is entered first.
            take_lock(connection, Lock.SCORES)
        game = before.guess(number, context.now())
        counted = _save_if_changed(connection, before, game)
        personal_best = server_best = False
        if for_the_record:
            win = Win.of(game)
            server_best = scores.enter_for_record(connection, win)
            if game.player:
                personal_best = scores.enter_on_boards(connection, win, game.player)
        answered = next(each for each in game.progress.guesses if each.number == number)
        return GuessOutcome(game, answered, counted, personal_best, server_best)

    return await context.database.write(transaction)


async def take_hint(
    context: Context, game_id: str, token: str | None, number: int | None
) -> HintOutcome:
    def transaction(connection: Connection) -> HintOutcome:
        before = _load_for_move(connection, game_id, token)
        game = before.take_hint(number, context.now())
        hint = game.progress.hints[-1 if number is None else number - 1]
        return HintOutcome(game, hint, _save_if_changed(connection, before, game))

    return await context.database.write(transaction)


async def give_up(context: Context, game_id: str, token: str | None) -> Game:
    def transaction(connection: Connection) -> Game:
        before = _load_for_move(connection, game_id, token)
        game = before.give_up(context.now())
        _save_if_changed(connection, before, game)
        return game

    return await context.database.write(transaction)


async def require_turn(context: Context, game_id: str, token: str | None) -> None:
    """Raise whatever would refuse any new move by this caller in this game."""
    game = await context.database.read(
        lambda connection: _load_for_move(connection, game_id, token, lock=False)
    )
    game.require_in_progress()


def _load_for_move(
    connection: Connection, game_id: str, token: str | None, *, lock: bool = True
) -> Game:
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


def _save_if_changed(connection: Connection, before: Game, after: Game) -> bool:
    if after is not before:
        games.save(connection, after)
    return after is not before
