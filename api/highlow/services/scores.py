"""Records, leaderboards and statistics."""

from typing import Generic, NamedTuple

from sqlalchemy import Connection

from highlow.errors import PlayerNotFound
from highlow.rules.players import Player
from highlow.rules.scores import Board, Period, Statistics, Win
from highlow.rules.setup import RANKED, Difficulty
from highlow.rules.skill import Skill
from highlow.services.context import Context
from highlow.services.identity import could_be_id, find_caller
from highlow.storage import bests, games, players, records, skills, tallies
from highlow.storage.pages import BoardPosition, Item, Page


class Standings(NamedTuple, Generic[Item]):
    """A page of a board, the caller's own item, and the tally that gives each its rank."""

    page: Page[Item, BoardPosition]
    own: Item | None
    tally: dict[int, int]


async def list_records(context: Context) -> dict[Difficulty, Win]:
    return await context.database.read(records.find_all)


async def standings(
    context: Context, token: str | None, board: Board, after: BoardPosition | None, limit: int
) -> Standings[Win]:
    def transaction(connection: Connection) -> Standings[Win]:
        caller = find_caller(connection, token, lock=False)
        own = bests.find(connection, caller, [board]) if caller else {}
        page = bests.best_first(connection, board, after, limit)
        tally = tallies.players_by_score(connection, board.key)
        return Standings(page, own.get(board.difficulty), tally)

    return await context.database.read(transaction)


async def skill_standings(
    context: Context,
    token: str | None,
    difficulty: Difficulty,
    after: BoardPosition | None,
    limit: int,
) -> Standings[Skill]:
    def transaction(connection: Connection) -> Standings[Skill]:
        caller = find_caller(connection, token, lock=False)
        own = skills.find_all(connection, caller) if caller else {}
        page = skills.best_first(connection, difficulty, after, limit)
        tally = skills.players_by_shortfall(connection, difficulty)
        return Standings(page, own.get(difficulty), tally)

    return await context.database.read(transaction)


async def statistics(context: Context, player_id: str) -> tuple[Player, list[Statistics]]:
    def transaction(connection: Connection) -> tuple[Player, list[Statistics]]:
        player = players.find(connection, player_id) if could_be_id(player_id) else None
        if player is None:
            raise PlayerNotFound
        boards = [Board(difficulty, Period.ALL, context.now()) for difficulty in RANKED]
        best = bests.find(connection, player, boards)
        skill = skills.find_all(connection, player)
        counts = games.count_played(connection, player)
        items = []
        for difficulty in RANKED:
            by_score = {score: n for (level, score), n in counts.items() if level == difficulty}
            wins = {score: n for score, n in by_score.items() if score is not None}
            played = sum(by_score.values())
            items.append(
                Statistics(difficulty, played, wins, best.get(difficulty), skill.get(difficulty))
            )
        return player, items

    return await context.database.read(transaction)
