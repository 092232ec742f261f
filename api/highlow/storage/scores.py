"""The server's records and the leaderboards. Whoever writes them holds `Lock.SCORES`."""

from typing import NamedTuple

from sqlalchemy import (
    Connection,
    Executable,
    bindparam,
    delete,
    exists,
    insert,
    select,
    tuple_,
    update,
)

from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.scores import Board, Period, Win
from highlow.rules.setup import Difficulty
from highlow.storage.games import GAMES, game_from
from highlow.storage.pages import BoardPosition, Page, cut_page
from highlow.storage.tables import bests, games, records, tallies

_RECORD = select(records).where(records.c.difficulty == bindparam("difficulty"))
_PLAYER_BESTS = select(bests.c.board, bests.c.score).where(
    bests.c.player_id == bindparam("player_id"),
    bests.c.board.in_([bindparam(period.value) for period in Period]),
)
_HONOURS = select(
    exists()
    .where(*(bests.c[name] == bindparam(name) for name in ("player_id", "board", "game_id")))
    .label("personal_best"),
    exists().where(records.c.game_id == bindparam("game_id")).label("server_best"),
)
_RECORD_GAMES = GAMES.where(games.c.id.in_(select(records.c.game_id)))
_BEST_GAMES = GAMES.join(bests, bests.c.game_id == games.c.id)
_RANKING = bests.c["score", "finished_at", "game_id"]
_TALLY = select(tallies.c.score, tallies.c.players).where(tallies.c.board == bindparam("key"))
_ADD_TO_TALLY = (
    update(tallies)
    .where(tallies.c.board == bindparam("key"), tallies.c.score == bindparam("points"))
    .values(players=tallies.c.players + bindparam("change"))
)


class Honours(NamedTuple):
    """Whether a game is, as things stand, its player's best and the server's record."""

    personal_best: bool = False
    server_best: bool = False


def find_honours(connection: Connection, game: Game) -> Honours:
    if not game.is_ranked_win:
        return Honours()
    board = Board(game.setup.difficulty, Period.ALL, game.created_at)
    values = {"game_id": game.id, "player_id": game.player and game.player.id, "board": board.key}
    row = connection.execute(_HONOURS, values).one()
    return Honours(row.personal_best, row.server_best)


def enter_for_record(connection: Connection, win: Win) -> None:
    difficulty = win.game.setup.difficulty.value
    entry = {"score": win.score, "game_id": win.game.id}
    record = connection.execute(_RECORD, {"difficulty": difficulty}).first()
    if record is None:
        connection.execute(insert(records), {"difficulty": difficulty} | entry)
    elif win.score < record.score:
        connection.execute(update(records).filter_by(difficulty=difficulty), entry)


def enter_on_boards(connection: Connection, win: Win, player: Player) -> None:
    """Put a win on each board where it beats the player's best."""
    keys = {
        each.value: Board(win.game.setup.difficulty, each, win.finished_at).key for each in Period
    }
    rows = connection.execute(_PLAYER_BESTS, {"player_id": player.id} | keys)
    held = {row.board: row.score for row in rows}
    entry = {"score": win.score, "finished_at": win.finished_at, "game_id": win.game.id}
    for key in keys.values():
        if key not in held:
            connection.execute(insert(bests), {"player_id": player.id, "board": key} | entry)
        elif win.score < held[key]:
            connection.execute(update(bests).filter_by(player_id=player.id, board=key), entry)
            _add_to_tally(connection, key, held[key], -1)
        else:
            continue
        _add_to_tally(connection, key, win.score, +1)


def remove_from_boards(connection: Connection, player: Player) -> None:
    theirs = bests.c.player_id == player.id
    places = tuple_(*tallies.c["board", "score"]).in_(
        select(*bests.c["board", "score"]).where(theirs)
    )
    connection.execute(update(tallies).where(places).values(players=tallies.c.players - 1))
    connection.execute(delete(bests).where(theirs))


def _add_to_tally(connection: Connection, key: str, score: int, change: int) -> None:
    values = {"key": key, "points": score, "change": change}
    if not connection.execute(_ADD_TO_TALLY, values).rowcount:
        connection.execute(insert(tallies), {"board": key, "score": score, "players": change})


def find_records(connection: Connection) -> dict[Difficulty, Win]:
    return {win.game.setup.difficulty: win for win in _wins(connection, _RECORD_GAMES)}


def find_bests(
    connection: Connection, player: Player, boards: list[Board]
) -> dict[Difficulty, Win]:
    """A player's best on each of these boards, which differ in difficulty, where they have one."""
    query = _BEST_GAMES.where(
        bests.c.player_id == player.id, bests.c.board.in_([board.key for board in boards])
    )
    return {win.game.setup.difficulty: win for win in _wins(connection, query)}


def players_by_score(connection: Connection, board: Board) -> dict[int, int]:
    return {row.score: row.players for row in connection.execute(_TALLY, {"key": board.key})}


def best_first(
    connection: Connection, board: Board, after: BoardPosition | None, limit: int
) -> Page[Win, BoardPosition]:
    query = _BEST_GAMES.where(bests.c.board == board.key).order_by(*_RANKING)
    if after:
        query = query.where(tuple_(*_RANKING) > tuple(after))
    found = _wins(connection, query.limit(limit + 1))
    return cut_page(
        found, limit, lambda win: BoardPosition(win.score, win.finished_at, win.game.id)
    )


def _wins(connection: Connection, query: Executable) -> list[Win]:
    return [Win.of(game_from(row)) for row in connection.execute(query)]
