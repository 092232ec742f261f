"""Finding, locking and deleting the games that an operator wants gone."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, func, select

from highlow.rules.game import Game
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import PLAYED_DAILY, PLAYED_RANKED, games, players

_PLAYED = PLAYED_RANKED | PLAYED_DAILY


def is_idle(since: datetime) -> ColumnElement[bool]:
    last_touched = func.coalesce(games.c.moved_at, games.c.created_at)
    return games.c.finished_at.is_(None) & (last_touched <= since)


def find_idle(connection: Connection, since: datetime) -> tuple[Sequence[str], Sequence[str]]:
    """The ids of the idle games that count as a player's played games, and of the others."""
    idle = select(games.c.id).where(is_idle(since))
    return (
        connection.scalars(idle.where(_PLAYED)).all(),
        connection.scalars(idle.where(~_PLAYED)).all(),
    )


def delete_idle(connection: Connection, game_ids: Sequence[str], since: datetime) -> int:
    """Delete those of these games that are still idle and unplayed. A locked one is in use."""
    still_idle = select(games.c.id).where(games.c.id.in_(game_ids), is_idle(since), ~_PLAYED)
    doomed = games.c.id.in_(still_idle.with_for_update(skip_locked=True))
    return connection.execute(delete(games).where(doomed)).rowcount


def lock_with_players(
    connection: Connection, game_ids: Sequence[str], *conditions: ColumnElement[bool]
) -> list[Game]:
    """Lock these games' players, and then those of the games that meet the conditions."""
    these = games.c.id.in_(game_ids)
    owners = select(players.c.id).where(players.c.id.in_(select(games.c.player_id).where(these)))
    connection.execute(owners.order_by(players.c.id).with_for_update()).all()
    query = GAMES.where(these, *conditions).with_for_update(of=games, key_share=True)
    return [game_from(row) for row in connection.execute(query)]
