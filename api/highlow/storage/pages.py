"""Pages that go on from a row, not an offset: new rows shift nothing, and depth costs nothing."""

from collections.abc import Callable
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Position(NamedTuple):
    """The sort key of the last game on a page. Only leaderboards sort by `score`."""

    time: datetime
    game_id: str
    score: int = 0


class Page(NamedTuple, Generic[T]):
    items: list[T]
    next: Position | None


def cut_page(found: list[T], limit: int, position: Callable[[T], Position]) -> Page[T]:
    """Queries ask for one item more than `limit`, to learn whether another page follows."""
    return Page(found[:limit], position(found[limit - 1]) if len(found) > limit else None)
