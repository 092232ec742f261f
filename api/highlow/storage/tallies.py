"""How many players have each score on a board, so that a rank is a short sum, not a long count."""

from sqlalchemy import Connection, bindparam, select, text

from highlow.storage.engine.locks import Lock, take_lock
from highlow.storage.tables import tallies

Place = tuple[str, int]  # A board's key and a score.

_TALLY = select(tallies.c.score, tallies.c.players).where(tallies.c.board == bindparam("board"))
# As text, since both databases take it but SQLAlchemy builds it only for one or the other.
_ADD = text(
    "INSERT INTO tallies (board, score, players) VALUES (:board, :score, :change)"
    " ON CONFLICT (board, score) DO UPDATE SET players = tallies.players + excluded.players"
)


def players_by_score(connection: Connection, board: str) -> dict[int, int]:
    return {row.score: row.players for row in connection.execute(_TALLY, {"board": board})}


def move(connection: Connection, left: list[Place], taken: list[Place]) -> None:
    """Count a player out of some places and into others. With none, no lock is taken."""
    changes = [
        {"board": board, "score": score, "change": change}
        for places, change in ((left, -1), (taken, +1))
        for board, score in places
    ]
    if changes:
        take_lock(connection, Lock.SCORES)
        connection.execute(_ADD, changes)
