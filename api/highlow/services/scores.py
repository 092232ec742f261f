"""Reading records, leaderboards and statistics."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from highlow.errors import PlayerNotFound
from highlow.rules.daily import DailyStatistics
from highlow.rules.game import Status
from highlow.rules.players import Player
from highlow.rules.scores import Board, Period, Statistics, Win
from highlow.rules.setup import RANKED, Difficulty
from highlow.rules.skill import Skill
from highlow.services.context import Context
from highlow.services.identity import could_be_id, find_caller
from highlow.storage import bests, games, players, records, skills
from highlow.storage.boards import BoardPosition, Standings


async def list_records(context: Context) -> dict[Difficulty, Win]:
    return await context.database.read(records.find_all)


async def by_best_score(
    context: Context, token: str | None, board: Board, after: BoardPosition | None, limit: int
) -> Standings[Win]:
    return await context.database.read(
        lambda connection: bests.table.standings(
            connection, board.key, find_caller(connection, token), after, limit
        )
    )


async def by_skill(
    context: Context,
    token: str | None,
    difficulty: Difficulty,
    after: BoardPosition | None,
    limit: int,
) -> Standings[Skill]:
    return await context.database.read(
        lambda connection: skills.table.standings(
            connection, difficulty.value, find_caller(connection, token), after, limit
        )
    )


class PlayerStatistics(NamedTuple):
    player: Player
    ranked: list[Statistics]
    daily: DailyStatistics


async def statistics(context: Context, player_id: str) -> PlayerStatistics:
    def transaction(connection: Connection) -> PlayerStatistics:
        player = players.find(connection, player_id) if could_be_id(player_id) else None
        if player is None:
            raise PlayerNotFound
        now, results = context.now(), games.daily_results(connection, player)
        daily = DailyStatistics.of(results, games.count_played_daily(connection, player), now)
        return PlayerStatistics(player, _ranked_statistics(connection, player, now), daily)

    return await context.database.read(transaction)


def _ranked_statistics(connection: Connection, player: Player, now: datetime) -> list[Statistics]:
    boards = [Board(difficulty, Period.ALL, now).key for difficulty in RANKED]
    best = {win.game.setup.difficulty: win for win in bests.table.find(connection, player, boards)}
    skill = {each.difficulty: each for each in skills.table.find(connection, player, RANKED)}
    counts = games.count_played(connection, player)
    items = []
    for difficulty in RANKED:
        rows = [row for row in counts if row.difficulty == difficulty]
        items.append(
            Statistics(
                difficulty,
                played=sum(row.games for row in rows),
                unfinished=sum(row.games for row in rows if row.status == Status.IN_PROGRESS),
                wins_by_score={row.score: row.games for row in rows if row.score},
                best=best.get(difficulty),
                skill=skill.get(difficulty),
            )
        )
    return items
