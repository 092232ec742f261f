"""A function of a connection, and the time by which it must be ready to commit."""

import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from sqlalchemy import Connection

from highlow.errors import StorageUnavailable

T = TypeVar("T")


class Job(NamedTuple, Generic[T]):
    work: Callable[[Connection], T]
    deadline: float
    rows: tuple[str, ...] = ()  # Names for the rows that it will lock, in their order.

    def require_in_time(self) -> None:
        """A late job is never committed: its caller may be told 503 at any moment."""
        if time.monotonic() > self.deadline:
            raise StorageUnavailable("the transaction ran out of time")
