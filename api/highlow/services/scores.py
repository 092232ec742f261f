"""Reading records, leaderboards and statistics."""

from typing import NamedTuple

from sqlalchemy import Connection

from highlow.errors import PlayerNotFound
from highlow.rules.players import Player
from highlow.rules.scores import Board, Period, Statistics, Win
from highlow.rules.setup import RANKED, Difficulty
from highlow.rules.skill import Skill
from highlow.rules.streaks import DailyStatistics
from highlow.services.context import Context
from highlow.services.identity import could_be_id, find_caller
from highlow.storage import bests, games, players, records, skills
from highlow.storage.boards import BoardPosition, BoardView


async def list_records(context: Context) -> dict[Difficulty, Win]:
    return await context.database.read(records.find_all)


async def by_best_score(
    context: Context, token: str | None, board: Board, after: BoardPosition | None, limit: int
) -> BoardView[Win]:
    return await context.database.read(
        lambda connection: bests.table.view(
            connection, board.key, find_caller(connection, token), after, limit
        )
    )


async def by_skill(
    context: Context,
    token: str | None,
    difficulty: Difficulty,
    after: BoardPosition | None,
    limit: int,
) -> BoardView[Skill]:
    return await context.database.read(
        lambda connection: skills.table.view(
            connection, difficulty.value, find_caller(connection, token), after, limit
        )
    )


class PlayerStatistics(NamedTuple):
    player: Player
    ranked: dict[Difficulty, Statistics]
    bests: dict[Difficulty, Win]
    skills: dict[Difficulty, int]
    daily: DailyStatistics


async def statistics(context: Context, player_id: str) -> PlayerStatistics:
    def transaction(connection: Connection) -> PlayerStatistics:
        player = players.find(connection, player_id) if could_be_id(player_id) else None
        if player is None:
            raise PlayerNotFound
        now = context.now()
        all_time = [Board(difficulty, Period.ALL, now).key for difficulty in RANKED]
        best_wins = bests.table.find(connection, player, all_time)
        own_skills = skills.table.find(connection, player, RANKED)
        daily_results = games.daily_results(connection, player)
        days_played = games.count_played_daily(connection, player)
        return PlayerStatistics(
            player,
            ranked=games.ranked_statistics(connection, player),
            bests={win.game.setup.difficulty: win for win in best_wins},
            skills={row.difficulty: row.skill for row in own_skills},
            daily=DailyStatistics.of(daily_results, days_played, now),
        )

    return await context.database.read(transaction)
