"""A leaderboard's table. Best scores, skills and the daily standings each have one."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import date, datetime
from typing import Any, Generic, NamedTuple

from sqlalchemy import (
    Connection,
    Row,
    Select,
    Table,
    bindparam,
    delete,
    insert,
    select,
    text,
    tuple_,
)

from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.scores import rank
from highlow.storage.engine import Lock, take_lock
from highlow.storage.games import Item, Page
from highlow.storage.tables import tallies

Changes = Sequence[tuple[Game, datetime]]  # Each game has ended, or was deleted, at its time.

_TALLY = select(tallies.c.score, tallies.c.players).where(tallies.c.board == bindparam("board"))
# This is text because both databases take it, but SQLAlchemy builds it only for one or the other.
_ADD_TO_TALLY = text(
    "INSERT INTO tallies (board, score, players) VALUES (:board, :score, :change)"
    " ON CONFLICT (board, score) DO UPDATE SET players = tallies.players + excluded.players"
)


class BoardPosition(NamedTuple):
    """The sort key of a leaderboard. The id, of a game or a player, breaks a tie."""

    score: int
    time: datetime
    id: str


class DailyPosition(NamedTuple):
    """A day on a daily board, and then that board's sort key."""

    day: date
    shortfall: int
    seconds_per_guess: float
    player_id: str


class Ranked(NamedTuple, Generic[Item]):
    rank: int
    item: Item


class Standings(NamedTuple, Generic[Item]):
    """A page of a board, the caller's own place on it, and the number of its players."""

    page: Page[Ranked[Item], tuple[Any, ...]]
    own: Ranked[Item] | None
    total: int


class Place(NamedTuple):
    """A player's score on a board. A lower score is better."""

    player_id: str
    board: str
    score: int


class BoardTable(Generic[Item]):
    """A row for each player and board. Whoever writes one must have locked that player.

    A tally counts the players with each score, so that a rank is a short sum, not a long count.
    `order` names the sort key's columns, and `read` makes an item from a row of `query`.
    """

    def __init__(
        self,
        table: Table,
        board: str,
        order: tuple[str, str, str],
        query: Select[*tuple[Any, ...]],
        read: Callable[[Row[*tuple[Any, ...]]], Item],
        tally_suffix: str = "",
    ) -> None:
        self._player, self._board, self._order = table.c.player_id, table.c[board], table.c[order]
        self._read, self._tally_suffix = read, tally_suffix
        self._query = query.add_columns(*(column.label(None) for column in self._order))
        self._places = select(self._player, self._board, self._order[0])
        self._places_of = self._places.where(
            self._player.in_(bindparam("players")), self._board.in_(bindparam("boards"))
        )
        self._insert = insert(table)
        self._delete = delete(table).where(
            self._player == bindparam("player"), self._board == bindparam("key")
        )

    def find(self, connection: Connection, player: Player, boards: Collection[str]) -> list[Item]:
        query = self._query.where(self._player == player.id, self._board.in_(boards))
        return [self._read(row) for row in connection.execute(query)]

    def places(self, connection: Connection, keys: Collection[tuple[str, str]]) -> list[Place]:
        """The places that are held, of these pairs of a player's id and a board."""
        if not keys:
            return []
        players, boards = (list(set(column)) for column in zip(*keys, strict=True))
        rows = connection.execute(self._places_of, {"players": players, "boards": boards})
        return [Place(*row) for row in rows if row[:2] in keys]

    def standings(
        self,
        connection: Connection,
        board: str,
        caller: Player | None,
        after: tuple[Any, ...] | None,
        limit: int,
    ) -> Standings[Item]:
        tally = dict(connection.execute(_TALLY, {"board": board + self._tally_suffix}).all())

        def position(row: Row[*tuple[Any, ...]]) -> tuple[Any, ...]:
            return tuple(row[-len(self._order) :])

        def ranked(row: Row[*tuple[Any, ...]]) -> Ranked[Item]:
            return Ranked(rank(position(row)[0], tally), self._read(row))

        query = self._query.where(self._board == board)
        own = caller and connection.execute(query.where(self._player == caller.id)).first()
        if after:
            query = query.where(tuple_(*self._order) > tuple(after))
        # One row more than the limit shows whether another page follows.
        rows = connection.execute(query.order_by(*self._order).limit(limit + 1)).all()
        end = position(rows[limit - 1]) if len(rows) > limit else None
        page = Page([ranked(row) for row in rows[:limit]], end)
        return Standings(page, ranked(own) if own else None, sum(tally.values()))

    def replace(
        self, connection: Connection, old: Sequence[Place], new: Sequence[dict[str, Any]]
    ) -> None:
        """Delete old places and insert new rows. With none of either, no lock is taken."""
        changes = Counter((row[self._board.name], row[self._order[0].name]) for row in new)
        changes.subtract((place.board, place.score) for place in old)
        if old:
            keys = [{"player": place.player_id, "key": place.board} for place in old]
            connection.execute(self._delete, keys)
        if new:
            connection.execute(self._insert, new)
        if counts := [
            {"board": board + self._tally_suffix, "score": score, "change": change}
            for (board, score), change in changes.items()
            if change
        ]:
            take_lock(connection, Lock.SCORES)
            connection.execute(_ADD_TO_TALLY, counts)

    def remove_player(self, connection: Connection, player: Player) -> None:
        rows = connection.execute(self._places.where(self._player == player.id))
        self.replace(connection, [Place(*row) for row in rows], [])
