"""Ids and tokens: making them, and telling who is calling."""

import hashlib
import hmac
import re
import secrets

from sqlalchemy import Connection

from highlow.errors import InvalidToken
from highlow.rules.players import Player
from highlow.storage import players

ID_PATTERN = re.compile("[0-9a-f]{32}")


def random_id() -> str:
    """An id has 128 random bits, because whoever knows the id of a guest's game can play it."""
    return secrets.token_hex(16)


def could_be_id(text: str) -> bool:
    """Check this before a lookup, since a database fails on a NUL or a lone surrogate."""
    return ID_PATTERN.fullmatch(text) is not None


def random_token() -> str:
    """A token has no hyphen, so that a double click selects all of it."""
    return f"hl_{secrets.token_hex(32)}"


def next_token(old_token: str, idempotency_key: str) -> str:
    """The token that replaces an old one. Making it takes both the old token and the key."""
    # HMAC replaces a long key with its SHA-256, and the database stores each token's SHA-256.
    # Without a prefix, someone with a copy of the database would not need the old token.
    hmac_key = f"replaces {old_token}".encode()
    return f"hl_{hmac.digest(hmac_key, idempotency_key.encode(), 'sha256').hex()}"


def hash_token(token: str) -> str:
    """A fast hash with no salt is enough for 256 random bits, and can be looked up."""
    return hashlib.sha256(token.encode()).hexdigest()


def find_caller(connection: Connection, token: str | None) -> Player | None:
    """The token's player, or `None` with no token. A wrong token is never taken for a guest."""
    return None if token is None else require_caller(connection, token)


def require_caller(connection: Connection, token: str, *, lock: bool = False) -> Player:
    player = players.find_by_token(connection, hash_token(token), lock=lock)
    if player is None:
        raise InvalidToken
    return player
