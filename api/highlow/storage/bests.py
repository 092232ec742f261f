"""Each player's best win on each board."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from highlow.rules.game import Game, Status
from highlow.rules.players import Player
from highlow.rules.scores import Board, Honours, Period, Win, improvements
from highlow.storage.boards import BoardTable, Changes, Place
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import PLAYED_RANKED, bests, games, records

table = BoardTable(
    bests,
    board="board",
    order=("score", "finished_at", "game_id"),
    query=GAMES.join(bests, bests.c.game_id == games.c.id),
    read=lambda row: Win.of(game_from(row)),
)

_BEST_GAMES = select(bests.c.game_id).where(
    bests.c.player_id.in_(bindparam("players")), bests.c.board.in_(bindparam("boards"))
)
_RECORD_GAMES = select(records.c.game_id)


def enter(connection: Connection, ended: Changes) -> None:
    """Put each win on every board where it beats its player's best."""
    entries = [
        ((game.player.id, board.key), Win.of(game))
        for game, _ in ended
        if game.player and game.is_ranked_win
        for board in Win.of(game).boards
    ]
    places = table.places(connection, {key for key, _ in entries})
    better = improvements({place.key: place.score for place in places}, entries)
    old = [place for place in places if place.key in better]
    table.replace(connection, old, [_row(*key, win) for key, win in better.items()])


def withdraw(connection: Connection, deleted: Changes) -> None:
    """Where a deleted win was the player's best, put their next best in its place."""
    for game, _ in deleted:
        if game.player and game.is_ranked_win:
            for board in Win.of(game).boards:
                _refill(connection, Win.of(game), game.player, board)


def _refill(connection: Connection, win: Win, player: Player, board: Board) -> None:
    held = connection.scalar(_BEST_GAMES, {"players": [player.id], "boards": [board.key]})
    if held != win.game.id:
        return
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
    players = [game.player.id for game in won if game.player]
    boards = list({Board(game.setup.difficulty, Period.ALL, game.created_at).key for game in won})
    keys = {"players": players, "boards": boards}
    personal = set(connection.scalars(_BEST_GAMES, keys) if players else ())
    server = set(connection.scalars(_RECORD_GAMES))
    return {game.id: Honours(game.id in personal, game.id in server) for game in won}


def _row(player_id: str, board: str, win: Win) -> dict[str, Any]:
    ranking = {"score": win.score, "finished_at": win.finished_at, "game_id": win.game.id}
    return {"player_id": player_id, "board": board} | ranking
