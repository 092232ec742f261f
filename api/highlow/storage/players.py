"""Reading and writing players."""

from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, insert, select, update

from highlow.rules.players import Player, name_key
from highlow.storage.tables import players

_PLAYERS = select(*players.c["id", "name", "created_at"])
_BY_TOKEN = _PLAYERS.where(players.c.token_hash == bindparam("token_hash"))
# FOR NO KEY UPDATE: a player does one thing at a time, and is not removed in the middle of it.
_BY_TOKEN_LOCKED = _BY_TOKEN.with_for_update(key_share=True)


def find(connection: Connection, player_id: str, *, lock: bool = False) -> Player | None:
    query = _PLAYERS.where(players.c.id == player_id)
    return _one(connection, query.with_for_update(key_share=True) if lock else query)


def find_by_name(connection: Connection, name: str) -> Player | None:
    return _one(connection, _PLAYERS.where(players.c.name_key == name_key(name)))


def find_by_typed_name(connection: Connection, name: str) -> Player | None:
    """The exact name wins: a newer Unicode may give it the key of another player's name."""
    exact = _one(connection, _PLAYERS.where(players.c.name == name))
    return exact or find_by_name(connection, name)


def find_by_token(connection: Connection, token_hash: str, *, lock: bool) -> Player | None:
    return _one(connection, _BY_TOKEN_LOCKED if lock else _BY_TOKEN, token_hash=token_hash)


def add(connection: Connection, player: Player, token_hash: str) -> None:
    row = {"id": player.id, "created_at": player.created_at, "token_hash": token_hash}
    connection.execute(insert(players), row | _name_columns(player))


def save_name(connection: Connection, player: Player) -> None:
    connection.execute(update(players).where(players.c.id == player.id), _name_columns(player))


def save_token(connection: Connection, player: Player, token_hash: str) -> None:
    connection.execute(update(players).where(players.c.id == player.id), {"token_hash": token_hash})


def remove(connection: Connection, player: Player) -> None:
    connection.execute(delete(players).where(players.c.id == player.id))


def _name_columns(player: Player) -> dict[str, str]:
    return {"name": player.name, "name_key": name_key(player.name)}


def _one(connection: Connection, query: Select[*tuple[Any, ...]], **values: str) -> Player | None:
    row = connection.execute(query, values).first()
    return Player(row.id, row.name, row.created_at) if row else None
