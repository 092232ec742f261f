"""Reading and writing players."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, insert, select, update

from highlow.rules.players import Player, name_key
from highlow.storage.tables import players

_PLAYERS = select(*players.c["id", "name", "created_at", "token_hash"])
_BY_TOKENS = _PLAYERS.where(players.c.token_hash.in_(bindparam("hashes")))
# While their row is locked, a player can do nothing else, and cannot be removed.
_LOCK_BY_TOKENS = {skip: _BY_TOKENS.with_for_update(skip_locked=skip) for skip in (False, True)}


def find(connection: Connection, player_id: str, *, lock: bool = False) -> Player | None:
    query = _PLAYERS.where(players.c.id == player_id)
    return _first(connection, query.with_for_update() if lock else query)


def find_by_name(connection: Connection, name: str) -> Player | None:
    return _first(connection, _PLAYERS.where(players.c.name_key == name_key(name)))


def find_by_exact_name(connection: Connection, name: str) -> Player | None:
    return _first(connection, _PLAYERS.where(players.c.name == name))


def find_by_token(connection: Connection, token_hash: str, *, lock: bool) -> Player | None:
    return _first(connection, _LOCK_BY_TOKENS[False] if lock else _BY_TOKENS, hashes=[token_hash])


def lock_by_tokens(
    connection: Connection, hashes: Collection[str], *, skip_locked: bool
) -> dict[str, Player]:
    """The players by their tokens' hashes."""
    query = _LOCK_BY_TOKENS[skip_locked]
    rows = connection.execute(query, {"hashes": list(hashes)}).all() if hashes else ()
    return {row.token_hash: Player(row.id, row.name, row.created_at) for row in rows}


def existing(connection: Connection, hashes: Collection[str]) -> set[str]:
    """Those of these token hashes that belong to a player."""
    rows = connection.execute(_BY_TOKENS, {"hashes": list(hashes)}) if hashes else ()
    return {row.token_hash for row in rows}


def add(connection: Connection, player: Player, token_hash: str) -> None:
    row = {"id": player.id, "created_at": player.created_at, "token_hash": token_hash}
    connection.execute(insert(players), row | _name_columns(player))


def save_name(connection: Connection, player: Player) -> None:
    connection.execute(update(players).where(players.c.id == player.id), _name_columns(player))


def save_token(connection: Connection, player: Player, token_hash: str) -> None:
    connection.execute(update(players).filter_by(id=player.id).values(token_hash=token_hash))


def remove(connection: Connection, player: Player) -> None:
    connection.execute(delete(players).where(players.c.id == player.id))


def _name_columns(player: Player) -> dict[str, str]:
    return {"name": player.name, "name_key": name_key(player.name)}


def _first(connection: Connection, query: Select[*tuple[Any, ...]], **values: Any) -> Player | None:
    row = connection.execute(query, values).first()
    return Player(row.id, row.name, row.created_at) if row else None
