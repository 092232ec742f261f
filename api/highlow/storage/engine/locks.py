"""PostgreSQL's advisory locks. SQLite needs none, because its one writer locks the whole file."""

from enum import IntEnum

from sqlalchemy import Connection, text


class Lock(IntEnum):
    """To avoid deadlocks, lock SCHEMA, then players, then games, then the rest in this order."""

    # The keys start with "HiLo" in ASCII, to keep clear of other programs' locks.
    SCHEMA = 0x4869_4C6F_01  # Writes share this lock, and a migration excludes them.
    NAMES = 0x4869_4C6F_02
    RECOUNT = 0x4869_4C6F_04  # Wins share this lock, and deleting finished games excludes them.
    SCORES = 0x4869_4C6F_03  # This lock guards the records and the tallies.


_EXCLUSIVE = text("SELECT pg_advisory_xact_lock(:key)")
_SHARED = text("SELECT pg_advisory_xact_lock_shared(:key)")


def take_lock(connection: Connection, lock: Lock, *, shared: bool = False) -> None:
    """Hold a lock until the transaction ends."""
    if connection.dialect.name == "postgresql":
        connection.execute(_SHARED if shared else _EXCLUSIVE, {"key": lock.value})
