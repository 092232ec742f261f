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
    """The ids of the idle games in two lists: those that count as played, and all the others."""
    idle = select(games.c.id).where(is_idle(since))
    return (
        connection.scalars(idle.where(_PLAYED)).all(),
        connection.scalars(idle.where(~_PLAYED)).all(),
    )


def delete_idle(connection: Connection, game_ids: Sequence[str], since: datetime) -> int:
    """Delete the games that are still idle and unplayed. A locked game is in use, and stays."""
    still_idle = select(games.c.id).where(games.c.id.in_(game_ids), is_idle(since), ~_PLAYED)
    to_delete = games.c.id.in_(still_idle.with_for_update(skip_locked=True))
    return connection.execute(delete(games).where(to_delete)).rowcount


def lock_with_players(
    connection: Connection, game_ids: Sequence[str], *conditions: ColumnElement[bool]
) -> list[Game]:
    """Lock and return the games that meet the conditions. Their players are locked first."""
    is_listed = games.c.id.in_(game_ids)
    owners = select(players.c.id).where(
        players.c.id.in_(select(games.c.player_id).where(is_listed))
    )
    connection.execute(owners.order_by(players.c.id).with_for_update()).all()
    query = GAMES.where(is_listed, *conditions).with_for_update(of=games, key_share=True)
    return [game_from(row) for row in connection.execute(query)]
