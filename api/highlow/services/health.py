"""Whether a game can be played."""

from highlow.services.identity import random_id
from highlow.storage import games
from highlow.storage.database import Database


async def check_database(database: Database) -> None:
    await database.read(lambda connection: games.find(connection, random_id(), lock=False))
