"""Reading and writing games. A game is one row, which is always read whole."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, tuple_, update

from highlow.rules import skill
from highlow.rules.game import HINTS_PER_GAME, Game, Status
from highlow.rules.players import Player
from highlow.rules.scores import Statistics
from highlow.rules.setup import RANKED, Difficulty, Setup
from highlow.storage.tables import PLAYED_DAILY, PLAYED_RANKED, games, players

Item = TypeVar("Item")
Position = TypeVar("Position")

MAX_CUSTOM_MOVES_PER_PAGE = 3000
_LONGEST_RANKED_GAME = 100 + HINTS_PER_GAME

GAMES = select(
    *games.c["id", "secret", "nonce", "created_at", "moves", "moved_at", "player_id"],
    *games.c["difficulty", "min", "max", "max_attempts", "day"],
    players.c.name.label("player_name"),
    players.c.created_at.label("player_created_at"),
).select_from(games.outerjoin(players))

# The busiest statements are built once, because building one takes longer than running it.
_FIND = GAMES.where(games.c.id == bindparam("game_id"))
_FIND_DAILY = GAMES.where(
    games.c.player_id.in_(bindparam("players")), games.c.day.in_(bindparam("days"))
)
_EXISTING = select(games.c.id).where(games.c.id.in_(bindparam("ids")))
# `key_share` gives FOR NO KEY UPDATE, under which a record may still refer to the game.
_LOCK = {
    skip: GAMES.where(games.c.id.in_(bindparam("ids"))).with_for_update(
        of=games, key_share=True, skip_locked=skip
    )
    for skip in (False, True)
}
_INSERT = insert(games)
_UPDATE = update(games).where(games.c.id == bindparam("game_id"))


class Filters(NamedTuple):
    """Which games a list holds. A filter that is `None` is not applied."""

    difficulty: Difficulty | None = None
    player_id: str | None = None
    status: Status | None = None
    day: date | None = None
    daily: bool | None = None


class GamePosition(NamedTuple):
    """The sort key of a list of games."""

    time: datetime
    game_id: str


class Page(NamedTuple, Generic[Item, Position]):
    """Keyset pagination: the next page starts from a row, so new rows shift nothing."""

    items: list[Item]
    next: Position | None


def game_from(row: Row[*tuple[Any, ...]]) -> Game:
    """The game in a row of `GAMES`."""
    setup = Setup(Difficulty(row.difficulty), row.min, row.max, row.max_attempts, row.day)
    player = row.player_id and Player(row.player_id, row.player_name, row.player_created_at)
    moves = tuple(row.moves)
    return Game(row.id, setup, row.secret, row.nonce, player, row.created_at, moves, row.moved_at)


def row_of(game: Game) -> dict[str, Any]:
    return {
        "id": game.id,
        "player_id": game.player and game.player.id,
        "difficulty": game.setup.difficulty.value,
        "min": game.setup.min,
        "max": game.setup.max,
        "max_attempts": game.setup.max_attempts,
        "day": game.setup.day,
        "secret": game.secret,
        "nonce": game.nonce,
        "created_at": game.created_at,
    } | _changing_columns(game)


def _changing_columns(game: Game) -> dict[str, Any]:
    points = skill.points(game)
    return {
        "moves": game.moves,
        "moved_at": game.moved_at,
        "status": game.progress.status.value,
        "score": game.score,
        "finished_at": game.finished_at,
        "points": None if points is None else str(points),
    }


def find(connection: Connection, game_id: str) -> Game | None:
    row = connection.execute(_FIND, {"game_id": game_id}).first()
    return game_from(row) if row else None


def find_daily(
    connection: Connection, owners: Collection[Player], days: Collection[date]
) -> list[Game]:
    if not (owners and days):
        return []
    values = {"players": [player.id for player in owners], "days": list(days)}
    return [game_from(row) for row in connection.execute(_FIND_DAILY, values)]


def existing(connection: Connection, ids: Collection[str]) -> set[str]:
    return set(connection.scalars(_EXISTING, {"ids": list(ids)})) if ids else set()


def daily_results(connection: Connection, player: Player) -> dict[date, Status]:
    """The status of each of a player's daily games, by its day."""
    query = select(games.c.day, games.c.status).filter_by(player_id=player.id)
    rows = connection.execute(query.where(games.c.day.is_not(None))).all()
    return {day: Status(status) for day, status in rows}


def lock(connection: Connection, ids: Collection[str], *, skip_locked: bool) -> dict[str, Game]:
    rows = connection.execute(_LOCK[skip_locked], {"ids": list(ids)}).all() if ids else ()
    return {game.id: game for game in map(game_from, rows)}


def add(connection: Connection, new: Collection[Game]) -> None:
    if new:
        connection.execute(_INSERT, [row_of(game) for game in new])


def save(connection: Connection, changed: Collection[Game]) -> None:
    if changed:
        rows = [{"game_id": game.id} | _changing_columns(game) for game in changed]
        connection.execute(_UPDATE, rows)


def newest_first(
    connection: Connection,
    by: Literal["created_at", "finished_at"],
    filters: Filters,
    after: GamePosition | None,
    limit: int,
) -> Page[Game, GamePosition]:
    """A page of games, sorted by the column `by`. Games with no such time are left out."""
    if (filters.day or filters.daily) and filters.difficulty in RANKED:
        return Page([], None)  # No daily game is ranked, so the search would be in vain.
    time = games.c[by]
    query = GAMES.where(time.is_not(None))
    # One player's day is one game. With ORDER BY and LIMIT, PostgreSQL may read everyone's day.
    if not (filters.player_id and filters.day):
        query = query.order_by(time.desc(), games.c.id.desc()).limit(limit + 1)
    for name in ("difficulty", "player_id", "status", "day"):
        if (value := getattr(filters, name)) is not None:
            query = query.where(games.c[name] == value)
    if filters.daily is not None:
        query = query.where(games.c.day.is_not(None) if filters.daily else games.c.day.is_(None))
    if after:
        # The same comparison written with OR would make a deep page scan all the rows before it.
        query = query.where(tuple_(time, games.c.id) < tuple(after))
    with connection.execute(query) as rows:
        found: list[Game] = []
        custom_moves = 0
        for row in rows:
            # Replaying very long games is slow, so a few of them end the page.
            if len(found) == limit or custom_moves >= MAX_CUSTOM_MOVES_PER_PAGE:
                return Page(found, GamePosition(getattr(found[-1], by), found[-1].id))
            found.append(game_from(row))
            custom_moves += len(row.moves) if len(row.moves) > _LONGEST_RANKED_GAME else 0
    return Page(found, None)


def ranked_statistics(connection: Connection, player: Player) -> dict[Difficulty, Statistics]:
    kind = games.c["difficulty", "status", "score"]
    query = select(*kind, func.count().label("games")).where(games.c.player_id == player.id)
    rows = connection.execute(query.where(PLAYED_RANKED).group_by(*kind)).all()
    return {
        difficulty: Statistics(
            {(row.status, row.score): row.games for row in rows if row.difficulty == difficulty}
        )
        for difficulty in RANKED
    }


def count_played_daily(connection: Connection, player: Player) -> int:
    query = select(func.count()).where(games.c.player_id == player.id, PLAYED_DAILY)
    return connection.execute(query).scalar_one()


def count_owned(connection: Connection, player: Player) -> int:
    query = select(func.count()).where(games.c.player_id == player.id)
    return connection.execute(query).scalar_one()


def lock_oldest(connection: Connection, player: Player, limit: int) -> Sequence[str]:
    """The ids of a player's oldest games."""
    query = select(games.c.id).where(games.c.player_id == player.id).order_by(games.c.created_at)
    return connection.scalars(query.limit(limit).with_for_update(key_share=True)).all()


def disown(connection: Connection, game_ids: Sequence[str]) -> None:
    """Delete the unfinished ones of these games, and leave the finished ones as a guest's."""
    these = games.c.id.in_(game_ids)
    connection.execute(delete(games).where(these, games.c.finished_at.is_(None)))
    connection.execute(update(games).where(these).values(player_id=None, points=None))
