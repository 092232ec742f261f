"""How statements reach a database. The game's code imports only the names below."""

from highlow.storage.engine.database import Database
from highlow.storage.engine.group_commit import RunAlone
from highlow.storage.engine.locks import Lock, take_lock

__all__ = ["Database", "Lock", "RunAlone", "take_lock"]
