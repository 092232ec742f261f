"""The server's best win at each difficulty."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, insert, select

from highlow.rules.game import Game
from highlow.rules.scores import Win, improvements
from highlow.rules.setup import RANKED, Difficulty
from highlow.storage.engine import Lock, take_lock
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import games, records

_SCORES = select(records.c.difficulty, records.c.score)
_GAMES = GAMES.where(games.c.id.in_(select(records.c.game_id)))


def find_all(connection: Connection) -> dict[Difficulty, Win]:
    wins = [Win.of(game_from(row)) for row in connection.execute(_GAMES)]
    return {win.game.setup.difficulty: win for win in wins}


def enter(connection: Connection, wins: Sequence[Win]) -> None:
    """Store the wins that beat a record. Only then does a transaction wait for other wins."""

    def find_new_records() -> list[Win]:
        held = dict(connection.execute(_SCORES).all())
        entries = ((win.game.setup.difficulty, win) for win in wins)
        return list(improvements(held, entries).values())

    if not wins:
        return
    take_lock(connection, Lock.RECOUNT, shared=True)
    if find_new_records():
        take_lock(connection, Lock.SCORES)
        # Another server may have set a record while this one waited for the lock.
        _save(connection, [win.game for win in find_new_records()])


def delete_games(connection: Connection, game_ids: Collection[str]) -> None:
    """Delete games that are locked, and pass a record of theirs on to the next best win."""
    # This waits for wins that are being stored, one of which may be the next best.
    take_lock(connection, Lock.RECOUNT)
    connection.execute(delete(records).where(records.c.game_id.in_(game_ids)))
    connection.execute(delete(games).where(games.c.id.in_(game_ids)))
    for difficulty in RANKED.keys() - set(connection.scalars(select(records.c.difficulty))):
        wins = GAMES.where(games.c.difficulty == difficulty.value, games.c.score.is_not(None))
        best = connection.execute(wins.order_by(*games.c["score", "finished_at"]).limit(1))
        _save(connection, [game_from(row) for row in best])


def _save(connection: Connection, holders: list[Game]) -> None:
    for game in holders:
        difficulty = game.setup.difficulty.value
        connection.execute(delete(records).filter_by(difficulty=difficulty))
        row = {"difficulty": difficulty, "score": game.score, "game_id": game.id}
        connection.execute(insert(records), row)
