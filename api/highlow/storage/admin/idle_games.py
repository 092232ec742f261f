"""Unfinished games that have had no move since some time."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, func, select

from highlow.rules.game import Game
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import games, players


def find_all(connection: Connection, since: datetime) -> tuple[Sequence[str], Sequence[str]]:
    """The ids of those that count as a player's played games, and of the others."""
    idle = select(games.c.id).where(_idle(since))
    return (
        connection.scalars(idle.where(games.c.points.is_not(None))).all(),
        connection.scalars(idle.where(games.c.points.is_(None))).all(),
    )


def delete_some(connection: Connection, game_ids: Sequence[str], since: datetime) -> int:
    """Delete those of these games that are still idle. One that is locked is in use."""
    still_idle = select(games.c.id).where(games.c.id.in_(game_ids), _idle(since))
    doomed = games.c.id.in_(still_idle.with_for_update(skip_locked=True))
    return connection.execute(delete(games).where(doomed)).rowcount


def lock_some(connection: Connection, game_ids: Sequence[str], since: datetime) -> list[Game]:
    """Lock these games' players, without whose rows none can change, and give those still idle."""
    these = games.c.id.in_(game_ids)
    owners = select(players.c.id).where(players.c.id.in_(select(games.c.player_id).where(these)))
    connection.execute(owners.order_by(players.c.id).with_for_update(key_share=True)).all()
    return [game_from(row) for row in connection.execute(GAMES.where(these, _idle(since)))]


def _idle(since: datetime) -> ColumnElement[bool]:
    last_touched = func.coalesce(games.c.moved_at, games.c.created_at)
    return games.c.finished_at.is_(None) & (last_touched <= since)
