"""What an operator does."""

import asyncio
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from highlow.errors import CommandError
from highlow.rules.players import Player, clean_name
from highlow.services.identity import hash_token, random_id, random_token
from highlow.services.players import erase
from highlow.storage import games, players
from highlow.storage.database import Database

_PRUNE_BATCH = 500


async def check_database(database: Database) -> None:
    await database.read(lambda connection: games.find(connection, random_id(), lock=False))


async def remove_player(database: Database, name: str) -> Player:
    def transaction(connection: Connection) -> Player:
        player = _lock_player(connection, name)
        erase(connection, player)
        return player

    return await database.write(transaction)


async def replace_token(database: Database, name: str) -> str:
    token = random_token()
    await database.write(
        lambda connection: players.save_token(
            connection, _lock_player(connection, name), hash_token(token)
        )
    )
    return token


async def prune(database: Database, idle_since: datetime) -> int:
    """Delete unfinished games with no move since then, and return how many."""
    idle = await database.read(partial(games.find_idle, since=idle_since))
    deleted = 0
    for start in range(0, len(idle), _PRUNE_BATCH):
        batch = idle[start : start + _PRUNE_BATCH]
        deleted += await database.write(
            partial(games.delete_idle, game_ids=batch, since=idle_since)
        )
        await asyncio.sleep(0.05)  # SQLite's lock is not fair: give a running server its turn.
    return deleted


def _lock_player(connection: Connection, name: str) -> Player:
    player = players.find_by_name(connection, clean_name(name), lock=True)
    if player is None:
        raise CommandError(f"No player is called {name!r}.")
    return player
