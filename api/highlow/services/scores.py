"""Records, leaderboards and statistics."""

from typing import NamedTuple

from sqlalchemy import Connection

from highlow.errors import PlayerNotFound
from highlow.rules.players import Player
from highlow.rules.scores import Board, Period, Statistics, Win
from highlow.rules.setup import RANKED, Difficulty
from highlow.services.context import Context
from highlow.services.identity import could_be_id, find_caller
from highlow.storage import games, players, scores
from highlow.storage.pages import BoardPosition, Page


class Standings(NamedTuple):
    board: Board
    players_by_score: dict[int, int]
    page: Page[Win, BoardPosition]
    own_best: Win | None


async def records(context: Context) -> dict[Difficulty, Win]:
    return await context.database.read(scores.find_records)


async def standings(
    context: Context, token: str | None, board: Board, after: BoardPosition | None, limit: int
) -> Standings:
    def transaction(connection: Connection) -> Standings:
        caller = find_caller(connection, token, lock=False)
        own = scores.find_bests(connection, caller, [board]) if caller else {}
        page = scores.best_first(connection, board, after, limit)
        tally = scores.players_by_score(connection, board)
        return Standings(board, tally, page, own.get(board.difficulty))

    return await context.database.read(transaction)


async def statistics(context: Context, player_id: str) -> tuple[Player, list[Statistics]]:
    def transaction(connection: Connection) -> tuple[Player, list[Statistics]]:
        player = players.find(connection, player_id) if could_be_id(player_id) else None
        if player is None:
            raise PlayerNotFound
        boards = [Board(difficulty, Period.ALL, context.now()) for difficulty in RANKED]
        best = scores.find_bests(connection, player, boards)
        counts = games.count_played(connection, player)
        items = []
        for difficulty in RANKED:
            by_score = {score: n for (level, score), n in counts.items() if level == difficulty}
            wins = {score: n for score, n in by_score.items() if score is not None}
            items.append(Statistics(difficulty, sum(by_score.values()), wins, best.get(difficulty)))
        return player, items

    return await context.database.read(transaction)
