"""Starts and moves that arrive together share one transaction: load, decide each, save."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.errors import RequestError
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.scores import Honours, Win
from highlow.services.context import Clock, Context, Outcome
from highlow.services.identity import hash_token
from highlow.storage import bests, games, players, rankings, records
from highlow.storage.engine import RunAlone

Decide = Callable[[Player | None, Game | None], Game]


class _Request(NamedTuple):
    decide: Decide
    clock: Clock
    token_hash: str | None
    game_id: str | None
    day: date | None


async def submit(
    context: Context,
    decide: Decide,
    token: str | None,
    *,
    game_id: str | None = None,
    day: date | None = None,
) -> Outcome:
    """Store what `decide` makes of the game with this id, or of the caller's game of this day."""
    if game_id is None:
        # A transaction can run twice, but a new game must count only once towards the rate limit.
        decide = cache(decide)
    token_hash = None if token is None else hash_token(token)
    request = _Request(decide, context.now, token_hash, game_id, day)
    return await context.database.write_in_batch(_run, request, rows=[token_hash, game_id])


def _run(
    connection: Connection, requests: Sequence[_Request], skip_locked: bool
) -> list[Outcome | Exception]:
    batch = _Batch(connection, requests, skip_locked)
    results = [batch.decide(request) for request in requests]
    batch.save(requests[0].clock)
    return batch.with_endings(results)


class _Batch:
    """The players and the games that some requests need, as the requests so far have left them."""

    def __init__(
        self, connection: Connection, requests: Sequence[_Request], skip_locked: bool
    ) -> None:
        self._connection = connection
        hashes = {request.token_hash for request in requests if request.token_hash}
        ids = {request.game_id for request in requests if request.game_id}
        self._callers = players.lock_by_tokens(connection, hashes, skip_locked=skip_locked)
        self._games = games.lock(connection, ids, skip_locked=skip_locked)
        self._locked_elsewhere: set[str] = set()
        if skip_locked:
            self._locked_elsewhere |= players.existing(connection, hashes - self._callers.keys())
            self._locked_elsewhere |= games.existing(connection, ids - self._games.keys())
        # Daily games need no lock here, since nobody adds or changes one without its player's lock.
        days = {request.day for request in requests if request.day}
        self._daily_ids: dict[tuple[str, date | None], str] = {}
        for game in games.find_daily(connection, self._callers.values(), days):
            self._keep(game)
        self._started: list[Game] = []
        self._moved: dict[str, Game] = {}

    def decide(self, request: _Request) -> Outcome | Exception:
        if not self._locked_elsewhere.isdisjoint((request.token_hash, request.game_id)):
            return RunAlone()
        caller = self._callers.get(request.token_hash or "")
        game_id = request.game_id or (caller and self._daily_ids.get((caller.id, request.day)))
        before = self._games.get(game_id or "")
        try:
            game = request.decide(caller, before)
        except RequestError as error:
            return error
        if before is None:
            self._started.append(game)
        elif game != before:
            self._moved.pop(game.id, None)  # This keeps the games in the order of their last moves.
            self._moved[game.id] = game
        self._keep(game)
        return Outcome(game, is_new=game != before)

    def save(self, clock: Clock) -> None:
        """Store the games, and enter those that have ended wherever they rank."""
        connection, moved = self._connection, list(self._moved.values())
        games.add(connection, self._started)
        records.enter(connection, [Win.of(game) for game in moved if game.is_ranked_win])
        # An ending gets its time only now, so that of two equal wins the earlier has the record.
        moved = [game.with_finish_time(clock()) if game.is_over else game for game in moved]
        games.save(connection, moved)
        ended = [(game, game.finished_at) for game in moved if game.finished_at]
        rankings.after_ending(connection, ended)
        self._games |= {game.id: game for game in moved}

    def with_endings(self, results: list[Outcome | Exception]) -> list[Outcome | Exception]:
        """The results, with each finished game as it was saved, and with its honours."""
        shown = [result.game for result in results if isinstance(result, Outcome)]
        wins = [game for game in shown if game.is_ranked_win]
        honours = bests.find_honours(self._connection, wins)
        for index, result in enumerate(results):
            if isinstance(result, Outcome) and (game := result.game).is_over:
                earned = honours.get(game.id, Honours())
                results[index] = Outcome(self._games[game.id], result.is_new, earned)
        return results

    def _keep(self, game: Game) -> None:
        self._games[game.id] = game
        if game.player and game.setup.day:
            self._daily_ids[game.player.id, game.setup.day] = game.id
