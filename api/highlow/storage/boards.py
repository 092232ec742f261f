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
    func,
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

# These are games that have ended or been deleted, each with the time at which that happened.
Changes = Sequence[tuple[Game, datetime]]
# These are a row's values in the three columns that sort its board. The first is its score.
SortKey = tuple[Any, ...]

_TALLY = select(tallies.c.score, tallies.c.players).where(tallies.c.board == bindparam("board"))
# This is text because both databases take it, but SQLAlchemy builds it only for one or the other.
_ADD_TO_TALLY = text(
    "INSERT INTO tallies (board, score, players) VALUES (:board, :score, :change)"
    " ON CONFLICT (board, score) DO UPDATE SET players = tallies.players + excluded.players"
)


class BoardPosition(NamedTuple):
    """The sort key of a board of skills or best scores. The id is a player's or a game's."""

    score: int
    time: datetime
    id: str


class DailyPosition(NamedTuple):
    """A day that names a daily board, and a place on that board."""

    day: date
    shortfall: int
    seconds_per_guess: float
    player_id: str

    @property
    def sort_key(self) -> SortKey:
        return self.shortfall, self.seconds_per_guess, self.player_id


class Ranked(NamedTuple, Generic[Item]):
    rank: int
    item: Item


class BoardView(NamedTuple, Generic[Item]):
    """What a caller sees of a board: one page, their own row, and the number of players."""

    page: Page[Ranked[Item], SortKey]
    own: Ranked[Item] | None
    total: int


class Place(NamedTuple):
    """A player's score on a board. A lower score is better."""

    player_id: str
    board: str
    score: int

    @property
    def key(self) -> tuple[str, str]:
        return self.player_id, self.board


class BoardTable(Generic[Item]):
    """A table with a row for each player and board. To write a row, first lock its player.

    `order` names the three columns that sort a board, and `read` makes an item from a row of
    `query`. Equal scores share a rank, unless `breaks_ties` lets the second column rank them.

    A tally counts the players with each score, so that a rank is a short sum and not a long count.
    """

    def __init__(
        self,
        table: Table,
        board: str,
        order: tuple[str, str, str],
        query: Select[*tuple[Any, ...]],
        read: Callable[[Row[*tuple[Any, ...]]], Item],
        tally_suffix: str = "",
        breaks_ties: bool = False,
    ) -> None:
        self._player, self._board, self._order = table.c.player_id, table.c[board], table.c[order]
        self._read, self._tally_suffix, self._breaks_ties = read, tally_suffix, breaks_ties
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
        """The stored places of these keys, each of which is a player's id and a board."""
        if not keys:
            return []
        values = {
            "players": list({player_id for player_id, _ in keys}),
            "boards": list({board for _, board in keys}),
        }
        places = (Place(*row) for row in connection.execute(self._places_of, values))
        return [place for place in places if place.key in keys]

    def view(
        self,
        connection: Connection,
        board: str,
        caller: Player | None,
        after: SortKey | None,
        limit: int,
    ) -> BoardView[Item]:
        tally = dict(connection.execute(_TALLY, {"board": board + self._tally_suffix}).all())

        def ranked(rows: Sequence[Row[*tuple[Any, ...]]]) -> list[Ranked[Item]]:
            keys = [self._sort_key(row) for row in rows]
            ranks = self._rank(connection, board, tally, keys)
            return list(map(Ranked, ranks, map(self._read, rows)))

        query = self._query.where(self._board == board)
        own_row = caller and connection.execute(query.where(self._player == caller.id)).first()
        if after:
            query = query.where(tuple_(*self._order) > tuple(after))
        # One row more than the limit shows whether another page follows.
        rows = connection.execute(query.order_by(*self._order).limit(limit + 1)).all()
        next_page = self._sort_key(rows[limit - 1]) if len(rows) > limit else None
        return BoardView(
            page=Page(ranked(rows[:limit]), next_page),
            own=ranked([own_row])[0] if own_row else None,
            total=sum(tally.values()),
        )

    def replace(
        self, connection: Connection, old: Sequence[Place], new: Sequence[dict[str, Any]]
    ) -> None:
        """Delete old places and insert new rows. Only a change to a tally takes a lock."""
        changes = Counter((row[self._board.name], row[self._order[0].name]) for row in new)
        changes.subtract((place.board, place.score) for place in old)
        if old:
            keys = [{"player": place.player_id, "key": place.board} for place in old]
            connection.execute(self._delete, keys)
        if new:
            connection.execute(self._insert, new)
        tally_changes = [
            {"board": board + self._tally_suffix, "score": score, "change": change}
            for (board, score), change in changes.items()
            if change
        ]
        if tally_changes:
            take_lock(connection, Lock.SCORES)
            connection.execute(_ADD_TO_TALLY, tally_changes)

    def remove_player(self, connection: Connection, player: Player) -> None:
        rows = connection.execute(self._places.where(self._player == player.id))
        self.replace(connection, [Place(*row) for row in rows], [])

    def _sort_key(self, row: Row[*tuple[Any, ...]]) -> SortKey:
        return tuple(row[-len(self._order) :])

    def _rank(
        self, connection: Connection, board: str, tally: dict[int, int], keys: list[SortKey]
    ) -> list[int]:
        """The ranks of rows that follow each other on a board."""
        if not (self._breaks_ties and keys):
            return [rank(score, tally) for score, _, _ in keys]
        # The tally has the players with better scores. Those with the first row's score, who come
        # before it, are counted in the index. The other rows' ranks follow from their positions.
        score, tie_breaker, row_id = keys[0]
        score_column, tie_column, id_column = self._order
        count = select(func.count()).where(self._board == board, score_column == score)
        better = count.where(tie_column < tie_breaker).scalar_subquery()
        equal = count.where(tie_column == tie_breaker, id_column < row_id).scalar_subquery()
        better_before, equal_before = connection.execute(select(better, equal)).one()
        first_rank = rank(score, tally) + better_before
        ranks = {(score, tie_breaker): first_rank}
        for position, (score, tie_breaker, _) in enumerate(keys, first_rank + equal_before):
            ranks.setdefault((score, tie_breaker), position)
        return [ranks[score, tie_breaker] for score, tie_breaker, _ in keys]
