"""Each player's best win on each board."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from highlow.rules.game import Game, Status
from highlow.rules.players import Player
from highlow.rules.scores import Board, Honours, Period, Win, improvements
from highlow.storage.boards import BoardTable, Place
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import PLAYED_RANKED, bests, games, records

table = BoardTable(
    bests,
    board="board",
    order=("score", "finished_at", "game_id"),
    query=GAMES.join(bests, bests.c.game_id == games.c.id),
    read=lambda row: Win.of(game_from(row)),
)

_HELD = select(*bests.c["player_id", "board", "score", "game_id"]).where(
    bests.c.player_id.in_(bindparam("players")), bests.c.board.in_(bindparam("boards"))
)
_RECORD_GAMES = select(records.c.game_id)


def enter(connection: Connection, wins: Sequence[Win]) -> None:
    """Put each win on every board where it beats its player's best."""
    entries = [
        ((win.game.player.id, board.key), win)
        for win in wins
        if win.game.player
        for board in win.boards
    ]
    rows = _find_held(connection, [key for key, _ in entries])
    held = {(row.player_id, row.board): row.score for row in rows}
    better = improvements(held, entries)
    old = [Place(*key, held[key]) for key in better if key in held]
    table.replace(connection, old, [_row(*key, win) for key, win in better.items()])


def withdraw(connection: Connection, win: Win, player: Player) -> None:
    """Where a deleted win was the player's best, put their next best in its place."""
    for board in win.boards:
        held = _find_held(connection, [(player.id, board.key)])
        if win.game.id not in [row.game_id for row in held]:
            continue
        others = GAMES.where(
            games.c.player_id == player.id,
            games.c.difficulty == board.difficulty.value,
            games.c.status == Status.WON.value,
            PLAYED_RANKED,  # This is always true, but it selects the right index.
        )
        if board.starts_at and board.ends_at:
            finish = games.c.finished_at
            others = others.where(finish >= board.starts_at, finish < board.ends_at)
        best = connection.execute(others.order_by(*games.c["score", "finished_at"]).limit(1))
        new = [_row(player.id, board.key, Win.of(game_from(row))) for row in best]
        table.replace(connection, [Place(player.id, board.key, win.score)], new)


def find_honours(connection: Connection, won: Sequence[Game]) -> dict[str, Honours]:
    """The honours of these ranked wins, by their ids."""
    if not won:
        return {}
    keys = [
        (game.player.id, Board(game.setup.difficulty, Period.ALL, game.created_at).key)
        for game in won
        if game.player
    ]
    personal = {row.game_id for row in _find_held(connection, keys)}
    server = set(connection.scalars(_RECORD_GAMES))
    return {game.id: Honours(game.id in personal, game.id in server) for game in won}


def _find_held(connection: Connection, keys: list[tuple[str, str]]) -> Sequence[Any]:
    """The rows for these pairs of a player's id and a board, and perhaps a few more."""
    if not keys:
        return []
    players, boards = (list(set(column)) for column in zip(*keys, strict=True))
    return connection.execute(_HELD, {"players": players, "boards": boards}).all()


def _row(player_id: str, board: str, win: Win) -> dict[str, Any]:
    ranking = {"score": win.score, "finished_at": win.finished_at, "game_id": win.game.id}
    return {"player_id": player_id, "board": board} | ranking
