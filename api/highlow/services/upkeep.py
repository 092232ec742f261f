"""What an operator does. Long work goes in short steps, so that a running server is not held up."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from highlow.errors import CommandError, GameNotFound
from highlow.progress import progress
from highlow.rules.players import Player, clean_name
from highlow.services.context import Clock
from highlow.services.identity import hash_token, random_token
from highlow.services.players import change_name
from highlow.services.removals import GAMES_A_STEP, erase_game, erase_step
from highlow.storage import games, players, skills
from highlow.storage.admin import idle_games, results
from highlow.storage.engine.database import Database
from highlow.storage.engine.jobs import T

_GIVE_UPS_A_STEP = 50


async def list_results(database: Database) -> list[results.Result]:
    return await database.read(results.find_all)


async def rename_player(database: Database, name: str, new_name: str) -> tuple[Player, Player]:
    """The player, before and after."""
    player = await _find_player(database, name)
    return player, await database.write(
        lambda connection: change_name(connection, _lock(connection, player), new_name)
    )


async def replace_token(database: Database, name: str) -> str:
    player, token = await _find_player(database, name), random_token()
    await database.write(
        lambda connection: players.save_token(
            connection, _lock(connection, player), hash_token(token)
        )
    )
    return token


async def remove_player(database: Database, name: str, *, with_games: bool) -> Player:
    player = await _find_player(database, name)

    def step(connection: Connection) -> bool:
        return erase_step(connection, _lock(connection, player), with_games=with_games)

    total = await database.read(partial(games.count_owned, player=player))
    with progress("Removing", total) as advance:
        while not await _write_and_yield(database, step):
            advance(GAMES_A_STEP)
    return player


async def remove_game(database: Database, game_id: str, clock: Clock) -> None:
    try:
        await database.write(partial(erase_game, game_id=game_id, clock=clock))
    except GameNotFound:
        raise CommandError(f"No game has the id {game_id!r}.") from None


async def prune(database: Database, since: datetime, clock: Clock) -> tuple[int, int]:
    """End the games with no move since then, and return how many were deleted and given up."""

    def delete(connection: Connection, game_ids: Sequence[str]) -> int:
        return idle_games.delete_some(connection, game_ids, since)

    def give_up(connection: Connection, game_ids: Sequence[str]) -> int:
        idle = idle_games.lock_some(connection, game_ids, since)
        for game in idle:
            games.save(connection, game.give_up(game.moved_at or game.created_at))
        for player, difficulty in {(game.player, game.setup.difficulty) for game in idle}:
            if player:
                skills.work_out(connection, player, difficulty, clock())
        return len(idle)

    # A game that counts as played stays, or pruning would raise its player's win rate.
    played, others = await database.read(partial(idle_games.find_all, since=since))
    done: Counter[object] = Counter()
    with progress("Pruning", len(played) + len(others)) as advance:
        for end, ids, size in ((delete, others, GAMES_A_STEP), (give_up, played, _GIVE_UPS_A_STEP)):
            for start in range(0, len(ids), size):
                some = ids[start : start + size]
                done[end] += await _write_and_yield(database, partial(end, game_ids=some))
                advance(len(some))
    return done[delete], done[give_up]


async def _write_and_yield(database: Database, step: Callable[[Connection], T]) -> T:
    started = time.monotonic()
    result = await database.write(step)
    # SQLite's lock is not fair. A server that waits for it looks again within the time that it has
    # waited so far, and at least every 0.1 s.
    await asyncio.sleep(min(time.monotonic() - started, 0.1) + 0.02)
    return result


async def _find_player(database: Database, name: str) -> Player:
    # As typed first: a stored name may hold what a new one would lose.
    for spelling in (name, clean_name(name)):
        if player := await database.read(partial(players.find_by_typed_name, name=spelling)):
            return player
    raise CommandError(f"No player is called {name!r}.")


def _lock(connection: Connection, player: Player) -> Player:
    if players.find(connection, player.id, lock=True) is None:
        raise CommandError(f"{player.name} has been removed meanwhile.")
    return player
