"""The server's best win at each difficulty."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, insert, select

from highlow.rules.game import Game
from highlow.rules.scores import Win
from highlow.rules.setup import RANKED, Difficulty
from highlow.storage.engine.locks import Lock, share_lock, take_lock
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import games, records

_SCORE = select(records.c.score).where(records.c.difficulty == bindparam("level"))
_GAMES = GAMES.where(games.c.id.in_(select(records.c.game_id)))


def find_all(connection: Connection) -> dict[Difficulty, Win]:
    wins = [Win.of(game_from(row)) for row in connection.execute(_GAMES)]
    return {win.game.setup.difficulty: win for win in wins}


def claim(connection: Connection, game: Game) -> bool:
    """Whether this win beats the record. Only one that does waits for other wins."""

    def beats_it() -> bool:
        record = connection.scalar(_SCORE, {"level": game.setup.difficulty.value})
        return record is None or Win.of(game).score < record

    share_lock(connection, Lock.RECOUNT)
    if not beats_it():
        return False
    take_lock(connection, Lock.SCORES)
    return beats_it()


def enter(connection: Connection, game: Game) -> None:
    level = game.setup.difficulty.value
    connection.execute(delete(records).filter_by(difficulty=level))
    connection.execute(insert(records).values(difficulty=level, score=game.score, game_id=game.id))


def delete_games(connection: Connection, game_ids: Sequence[str]) -> None:
    """Delete games that are locked, and pass a record of theirs on to the next best win."""
    # A win that lost to the old record must be committed, or it would be overlooked.
    take_lock(connection, Lock.RECOUNT)
    connection.execute(delete(records).where(records.c.game_id.in_(game_ids)))
    connection.execute(delete(games).where(games.c.id.in_(game_ids)))
    for level in RANKED.keys() - set(connection.scalars(select(records.c.difficulty))):
        wins = GAMES.where(games.c.difficulty == level.value, games.c.score.is_not(None))
        if row := connection.execute(
            wins.order_by(*games.c["score", "finished_at"]).limit(1)
        ).first():
            enter(connection, game_from(row))
