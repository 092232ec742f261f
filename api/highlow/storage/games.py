"""Reading and writing games. A game is always read and written whole."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    bindparam,
    delete,
    func,
    insert,
    select,
    tuple_,
    update,
)

from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.setup import Difficulty, Setup
from highlow.storage.pages import GamePosition, Page, cut_page
from highlow.storage.tables import games, players

GAMES = select(
    *games.c["id", "secret", "nonce", "created_at", "moves", "moved_at", "player_id"],
    *games.c["difficulty", "min", "max", "max_attempts"],
    players.c.name.label("player_name"),
    players.c.created_at.label("player_created_at"),
).select_from(games.outerjoin(players))

# Statements that every move runs are built once: building one takes longer than running it.
_THIS_GAME = games.c.id == bindparam("game_id")
_FIND = GAMES.where(_THIS_GAME)
_FIND_LOCKED = _FIND.with_for_update(of=games)
_INSERT = insert(games)
_UPDATE = update(games).where(_THIS_GAME)


def game_from(row: Row[*tuple[Any, ...]]) -> Game:
    """The game in a row of `GAMES`."""
    setup = Setup(Difficulty(row.difficulty), row.min, row.max, row.max_attempts)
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
        "secret": game.secret,
        "nonce": game.nonce,
        "created_at": game.created_at,
    } | _changing_columns(game)


def find(connection: Connection, game_id: str, *, lock: bool) -> Game | None:
    row = connection.execute(_FIND_LOCKED if lock else _FIND, {"game_id": game_id}).first()
    return game_from(row) if row else None


def add(connection: Connection, game: Game) -> None:
    connection.execute(_INSERT, row_of(game))


def save(connection: Connection, game: Game) -> None:
    connection.execute(_UPDATE, {"game_id": game.id} | _changing_columns(game))


def _changing_columns(game: Game) -> dict[str, Any]:
    return {
        "moves": game.moves,
        "moved_at": game.moved_at,
        "status": game.progress.status.value,
        "score": game.score,
        "finished_at": game.finished_at,
    }


def newest_first(
    connection: Connection,
    by: Literal["created_at", "finished_at"],
    after: GamePosition | None,
    limit: int,
    **wanted: str | None,
) -> Page[Game, GamePosition]:
    """A page of the games that have the time `by`, and each `wanted` value that is given."""
    time = games.c[by]
    query = GAMES.where(time.is_not(None)).order_by(time.desc(), games.c.id.desc())
    for name, value in wanted.items():
        if value is not None:
            query = query.where(games.c[name] == str(value))
    if after:
        # Row values: the same test written with OR makes a deep page scan all before it.
        query = query.where(tuple_(time, games.c.id) < tuple(after))
    found = [game_from(row) for row in connection.execute(query.limit(limit + 1))]
    return cut_page(found, limit, lambda game: GamePosition(getattr(game, by), game.id))


def count_played(connection: Connection, player: Player) -> dict[tuple[str, int | None], int]:
    """How many of a player's games have a move, by difficulty and score."""
    query = (
        select(games.c.difficulty, games.c.score, func.count())
        .where(games.c.player_id == player.id, games.c.moved_at.is_not(None))
        .group_by(games.c.difficulty, games.c.score)
    )
    return {(difficulty, score): count for difficulty, score, count in connection.execute(query)}


def disown(connection: Connection, player: Player) -> None:
    """Delete a player's unfinished games, and leave the finished ones as a guest's."""
    theirs = games.c.player_id == player.id
    connection.execute(delete(games).where(theirs, games.c.finished_at.is_(None)))
    connection.execute(update(games).where(theirs).values(player_id=None))


def find_idle(connection: Connection, since: datetime) -> Sequence[str]:
    return connection.scalars(select(games.c.id).where(_idle(since))).all()


def delete_idle(connection: Connection, game_ids: Sequence[str], since: datetime) -> int:
    """Delete those of these games that are still idle. One that is locked is in use."""
    still_idle = select(games.c.id).where(games.c.id.in_(game_ids), _idle(since))
    doomed = games.c.id.in_(still_idle.with_for_update(skip_locked=True))
    return connection.execute(delete(games).where(doomed)).rowcount


def _idle(since: datetime) -> ColumnElement[bool]:
    last_touched = func.coalesce(games.c.moved_at, games.c.created_at)
    return games.c.finished_at.is_(None) & (last_touched <= since)
