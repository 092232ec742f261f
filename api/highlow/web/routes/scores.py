"""Records, leaderboards and statistics."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from highlow.errors import InvalidRequest, InvalidToken, PlayerNotFound
from highlow.rules.scores import Board
from highlow.rules.setup import RANKED, Difficulty
from highlow.services import scores
from highlow.web.answers.parts import Player
from highlow.web.answers.scores import (
    BestScore,
    BestScores,
    DifficultyStats,
    Leaderboard,
    PlayerStats,
    Score,
)
from highlow.web.calls import Call, CallRoute
from highlow.web.cursors import read_cursor
from highlow.web.openapi import examples
from highlow.web.problems import BAD_TOKEN, problems
from highlow.web.requests import LeaderboardQuery, one_of

router = APIRouter(tags=["scores"], route_class=CallRoute)

RankedDifficulty = Annotated[
    Difficulty,
    Path(description="Any but `custom`.", openapi_examples=examples(easy="easy")),
    one_of(RANKED),
]
PlayerId = Annotated[
    str, Path(description="A player's `id`, or `me`.", openapi_examples=examples(yourself="me"))
]


@router.get("/best-scores", summary="List the server's records", responses=problems())
async def list_best_scores(call: Call) -> BestScores:
    """The best win at each ranked difficulty, guests included."""
    records = {level: Score.of(win) for level, win in (await scores.records(call.context)).items()}
    return BestScores(items=[BestScore(difficulty=each, best=records.get(each)) for each in RANKED])


@router.get(
    "/leaderboards/{difficulty}",
    summary="Read a leaderboard",
    responses=problems(InvalidToken, InvalidRequest),
)
async def get_leaderboard(
    difficulty: RankedDifficulty,
    query: Annotated[LeaderboardQuery, Query()],
    call: Call,
) -> Leaderboard:
    """A best score is largely luck, so boards also start afresh each UTC day and ISO week."""
    after, period = read_cursor(query.cursor)
    # A cursor names a win on the board of its first page, so a walk survives midnight.
    board = Board(difficulty, period or query.period, after.time if after else call.context.now())
    return Leaderboard.of(
        await scores.standings(call.context, call.token, board, after, query.limit)
    )


@router.get(
    "/players/{player_id}/stats",
    summary="Read a player's statistics",
    responses=problems(*BAD_TOKEN, PlayerNotFound),
)
async def get_player_stats(player_id: PlayerId, call: Call) -> PlayerStats:
    """Public. Only `me` needs a token."""
    player, items = await scores.statistics(call.context, call.token, player_id)
    return PlayerStats(player=Player.of(player), items=[DifficultyStats.of(each) for each in items])
