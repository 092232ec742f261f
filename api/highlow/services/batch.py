"""Starts and moves that arrive together share one transaction: load, decide, save."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.errors import GameNotFound, InvalidToken, NotYourGame, Refusal, TokenRequired
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.scores import Honours, Win
from highlow.services.context import Clock
from highlow.storage import bests, games, players, records, skills
from highlow.storage.engine import RunAlone


class Outcome(NamedTuple):
    """A game as a request left it. `counted` is false for a move that was made before."""

    game: Game
    counted: bool
    honours: Honours = Honours()


class _Start(NamedTuple):
    clock: Clock
    token_hash: str | None
    create: Callable[[Player | None], Game]


class _Move(NamedTuple):
    clock: Clock
    token_hash: str | None
    game_id: str
    rule: Callable[[Game, datetime], Game]


def _play(
    connection: Connection, requests: Sequence[_Start | _Move], skip_locked: bool
) -> list[Outcome | Exception]:
    """Load what the requests need, apply the rules in their order of arrival, and save."""
    hashes = {each.token_hash for each in requests if each.token_hash}
    callers = players.lock_by_tokens(connection, hashes, skip_locked=skip_locked)
    ids = {each.game_id for each in requests if isinstance(each, _Move)}
    loaded = games.lock(connection, ids, skip_locked=skip_locked)
    started: list[Game] = []
    moved: dict[str, Game] = {}

    def apply(request: _Start | _Move) -> Outcome:
        # A row that was not loaded may only be locked. Running alone waits for it, and finds out.
        if isinstance(request, _Move) and request.game_id not in loaded:
            raise RunAlone if skip_locked else GameNotFound
        if request.token_hash and request.token_hash not in callers:
            raise RunAlone if skip_locked else InvalidToken
        caller = callers[request.token_hash] if request.token_hash else None
        if isinstance(request, _Start):
            started.append(request.create(caller))
            return Outcome(started[-1], counted=True)
        before = moved.get(request.game_id, loaded[request.game_id])
        _require_owner(before, caller)
        game = request.rule(before, request.clock())
        if game is not before:
            moved.pop(game.id, None)  # This keeps the games in the order of their last moves.
            moved[game.id] = game
        return Outcome(game, counted=game is not before)

    results: list[Outcome | Exception] = []
    for request in requests:
        try:
            results.append(apply(request))
        except (Refusal, RunAlone) as error:
            results.append(error)

    games.add(connection, started)
    saved = _save_moves(connection, list(moved.values()), requests[0].clock)
    shown = [each.game for each in results if isinstance(each, Outcome)]
    honours = bests.find_honours(connection, [game for game in shown if game.is_ranked_win])
    for index, result in enumerate(results):
        if isinstance(result, Outcome) and (game := result.game).is_over:
            earned = honours.get(game.id, Honours())
            results[index] = Outcome(saved.get(game.id, game), result.counted, earned)
    return results


def _save_moves(connection: Connection, moved: list[Game], clock: Clock) -> dict[str, Game]:
    """Store games, enter those that have ended wherever they rank, and return them as stored."""
    records.enter(connection, [Win.of(game) for game in moved if game.is_ranked_win])
    # An ending gets its time only now, so that of two equal wins the earlier has the record.
    moved = [game.ended_at(clock()) if game.is_over else game for game in moved]
    games.save(connection, moved)
    skills.recompute(connection, [(game, game.finished_at) for game in moved if game.finished_at])
    bests.enter(connection, [Win.of(game) for game in moved if game.is_ranked_win])
    return {game.id: game for game in moved}


def _require_owner(game: Game, caller: Player | None) -> None:
    if game.player is not None:
        if caller is None:
            raise TokenRequired
        if caller.id != game.player.id:
            raise NotYourGame
