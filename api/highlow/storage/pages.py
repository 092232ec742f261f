"""Keyset pagination: a page goes on from a row, so new rows shift nothing and depth is free."""

from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")
Position = TypeVar("Position")


class GamePosition(NamedTuple):
    """The sort key of a list of games."""

    time: datetime
    game_id: str


class BoardPosition(NamedTuple):
    """The sort key of a leaderboard. The id, of a game or a player, breaks a tie."""

    score: int
    time: datetime
    id: str


class Page(NamedTuple, Generic[Item, Position]):
    items: list[Item]
    next: Position | None
