"""Each player's best win on each board. Whoever writes one holds that player's row."""

from sqlalchemy import Connection, Executable, bindparam, delete, exists, insert, select, tuple_

from highlow.rules.game import Game, Status
from highlow.rules.players import Player
from highlow.rules.scores import Board, Honours, Period, Win
from highlow.rules.setup import Difficulty
from highlow.storage import tallies
from highlow.storage.games import GAMES, game_from
from highlow.storage.pages import BoardPosition, Page, cut_page
from highlow.storage.tables import bests, games, records

_THEIRS = bests.c.player_id == bindparam("player")
_ON_THREE_BOARDS = bests.c.board.in_([bindparam(period.value) for period in Period])
_HELD = select(bests.c.board, bests.c.score, bests.c.game_id).where(_THEIRS, _ON_THREE_BOARDS)
_INSERT = insert(bests)
_DELETE = delete(bests).where(_THEIRS, bests.c.board == bindparam("key"))
_HONOURS = select(
    exists()
    .where(_THEIRS, bests.c.board == bindparam("key"), bests.c.game_id == bindparam("game"))
    .label("personal_best"),
    exists().where(records.c.game_id == bindparam("game")).label("server_best"),
)
_BEST_GAMES = GAMES.join(bests, bests.c.game_id == games.c.id)
_RANKING = bests.c["score", "finished_at", "game_id"]


def enter(connection: Connection, win: Win, player: Player) -> None:
    """Put a win on each board where it beats the player's best."""
    keys = {board.period.value: board.key for board in win.boards}
    rows = connection.execute(_HELD, {"player": player.id} | keys)
    held = {row.board: row.score for row in rows}
    beaten = [key for key in keys.values() if key not in held or win.score < held[key]]
    _remove(connection, player, [(key, held[key]) for key in beaten if key in held])
    _add(connection, player, win, beaten)


def withdraw(connection: Connection, win: Win, player: Player) -> None:
    """Where a deleted win was the player's best, put their next best in its place."""
    for board in win.boards:
        theirs = select(bests.c.game_id).filter_by(player_id=player.id, board=board.key)
        if connection.scalar(theirs) != win.game.id:
            continue
        _remove(connection, player, [(board.key, win.score)])
        others = GAMES.where(
            games.c.player_id == player.id,
            games.c.difficulty == board.difficulty.value,
            games.c.status == Status.WON.value,
            games.c.points.is_not(None),  # True of all, and leads to the index of this player's.
        )
        if board.starts_at and board.ends_at:
            finish = games.c.finished_at
            others = others.where(finish >= board.starts_at, finish < board.ends_at)
        for best in _wins(connection, others.order_by(*games.c["score", "finished_at"]).limit(1)):
            _add(connection, player, best, [board.key])


def remove_all(connection: Connection, player: Player) -> None:
    rows = connection.execute(select(bests).filter_by(player_id=player.id))
    _remove(connection, player, [(row.board, row.score) for row in rows])


def _add(connection: Connection, player: Player, win: Win, keys: list[str]) -> None:
    entry = {"score": win.score, "finished_at": win.finished_at, "game_id": win.game.id}
    if keys:
        connection.execute(
            _INSERT, [entry | {"player_id": player.id, "board": key} for key in keys]
        )
        tallies.move(connection, [], [(key, win.score) for key in keys])


def _remove(connection: Connection, player: Player, places: list[tallies.Place]) -> None:
    if places:
        connection.execute(_DELETE, [{"player": player.id, "key": key} for key, _ in places])
        tallies.move(connection, places, [])


def find_honours(connection: Connection, game: Game) -> Honours:
    if not game.is_ranked_win:
        return Honours(personal_best=False, server_best=False)
    board = Board(game.setup.difficulty, Period.ALL, game.created_at)
    values = {"game": game.id, "player": game.player and game.player.id, "key": board.key}
    row = connection.execute(_HONOURS, values).one()
    return Honours(row.personal_best, row.server_best)


def find(connection: Connection, player: Player, boards: list[Board]) -> dict[Difficulty, Win]:
    """A player's best on each of these boards, which differ in difficulty, where they have one."""
    query = _BEST_GAMES.where(
        bests.c.player_id == player.id, bests.c.board.in_([board.key for board in boards])
    )
    return {win.game.setup.difficulty: win for win in _wins(connection, query)}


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
