"""Reading and writing players."""

from sqlalchemy import Column, Connection, bindparam, delete, insert, select, update

from highlow.rules.players import Player, name_key
from highlow.storage.prepared import Prepared
from highlow.storage.tables import players


def _lookup(column: Column[str], *, lock: bool = False) -> Prepared:
    query = select(*players.c["id", "name", "created_at"]).where(column == bindparam("key"))
    # FOR NO KEY UPDATE: a player does one thing at a time, and is not removed in the middle of it.
    return Prepared(query.with_for_update(key_share=True) if lock else query)


_BY_ID = _lookup(players.c.id)
_BY_NAME, _BY_NAME_LOCKED = _lookup(players.c.name_key), _lookup(players.c.name_key, lock=True)
_BY_TOKEN = _lookup(players.c.token_hash)
_BY_TOKEN_LOCKED = _lookup(players.c.token_hash, lock=True)


def find(connection: Connection, player_id: str) -> Player | None:
    return _one(connection, _BY_ID, player_id)


def find_by_name(connection: Connection, name: str, *, lock: bool = False) -> Player | None:
    return _one(connection, _BY_NAME_LOCKED if lock else _BY_NAME, name_key(name))


def find_by_token(connection: Connection, token_hash: str, *, lock: bool) -> Player | None:
    return _one(connection, _BY_TOKEN_LOCKED if lock else _BY_TOKEN, token_hash)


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


def _one(connection: Connection, lookup: Prepared, key: str) -> Player | None:
    rows = lookup.run(connection, {"key": key})
    return Player(*rows[0]) if rows else None
