"""PostgreSQL's advisory locks. On SQLite a writer has them all already."""

from enum import IntEnum

from sqlalchemy import Connection, text


class Lock(IntEnum):
    """Take a player's row first, then a game's, then these in turn: one order cannot deadlock."""

    SCHEMA = 0x4869_4C6F_01  # "HiLo", to keep clear of other programs' locks.
    NAMES = 0x4869_4C6F_02
    RECOUNT = 0x4869_4C6F_04  # Wins share it, and deleting finished games takes it.
    SCORES = 0x4869_4C6F_03  # For changing a record or a tally.


_TAKE = text("SELECT pg_advisory_xact_lock(:key)")
_SHARE = text("SELECT pg_advisory_xact_lock_shared(:key)")


def take_lock(connection: Connection, lock: Lock) -> None:
    """Hold a lock until the transaction ends."""
    if connection.dialect.name == "postgresql":
        connection.execute(_TAKE, {"key": lock.value})


def share_lock(connection: Connection, lock: Lock) -> None:
    """Hold a lock together with any number of others, against whoever would take it."""
    if connection.dialect.name == "postgresql":
        connection.execute(_SHARE, {"key": lock.value})
