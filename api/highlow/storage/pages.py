"""Pages that go on from a row, not an offset: new rows shift nothing, and depth costs nothing."""

from collections.abc import Callable
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")
Position = TypeVar("Position")


class GamePosition(NamedTuple):
    """The sort key of a list of games."""

    time: datetime
    game_id: str


class BoardPosition(NamedTuple):
    """The sort key of a leaderboard: the score or shortfall, the time, and whose it is."""

    score: int
    time: datetime
    id: str


class Page(NamedTuple, Generic[Item, Position]):
    items: list[Item]
    next: Position | None


def cut_page(
    found: list[Item], limit: int, position: Callable[[Item], Position]
) -> Page[Item, Position]:
    """Queries ask for one item more than `limit`, to learn whether another page follows."""
    return Page(found[:limit], position(found[limit - 1]) if len(found) > limit else None)
