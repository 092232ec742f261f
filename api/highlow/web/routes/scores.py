"""Records, leaderboards and statistics."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import AfterValidator

from highlow.errors import InvalidToken, PlayerNotFound
from highlow.pasted import fold
from highlow.rules.scores import Board
from highlow.services import scores
from highlow.storage.boards import BoardPosition
from highlow.web.dependencies import AppContext, Token, resolve_me
from highlow.web.docs import FIRST_STEPS, examples
from highlow.web.http import BAD_TOKEN, LenientRoute, problems
from highlow.web.schemas.cursors import Cursors
from highlow.web.schemas.requests import LeaderboardQuery, PageQuery, RankedDifficulty
from highlow.web.schemas.scores import (
    BestScores,
    Leaderboard,
    PlayerStats,
    SkillLeaderboard,
)

router = APIRouter(tags=["scores"], route_class=LenientRoute)

BoardDifficulty = Annotated[
    RankedDifficulty,
    Path(description="A ranked difficulty.", openapi_examples=examples(easy="easy")),
]
PlayerId = Annotated[
    str,
    Path(description="A player's `id`, or `me`.", openapi_examples=examples(yourself="me")),
    AfterValidator(fold),
]


@router.get("/best-scores", summary="List the server's records", responses=problems())
async def list_best_scores(context: AppContext) -> BestScores:
    """Lists the best win at each ranked difficulty, guests included."""
    return BestScores.of(await scores.list_records(context))


@router.get(
    "/leaderboards/{difficulty}/skill",
    summary="Read a skill board",
    tags=[FIRST_STEPS],
    responses=problems(InvalidToken),
)
async def get_skill_leaderboard(
    difficulty: BoardDifficulty,
    query: Annotated[PageQuery, Query()],
    token: Token,
    context: AppContext,
) -> SkillLeaderboard:
    """Ranks players by how well they played their last ten games, whatever their luck. With a
    token, `me` is your own row."""
    cursors = Cursors(BoardPosition, "skill", difficulty)
    after = cursors.read(query.cursor)
    view = await scores.by_skill(context, token, difficulty, after, query.limit)
    return SkillLeaderboard.of(difficulty, view, cursors.write(view.page.next))


@router.get(
    "/leaderboards/{difficulty}",
    summary="Read a board of best scores",
    responses=problems(InvalidToken),
)
async def get_leaderboard(
    difficulty: BoardDifficulty,
    query: Annotated[LeaderboardQuery, Query()],
    token: Token,
    context: AppContext,
) -> Leaderboard:
    """Ranks players by their best win. That is largely luck, so `period` also offers boards that
    start again each day and each ISO week, in UTC."""
    cursors = Cursors(BoardPosition, "best", difficulty, query.period)
    after = cursors.read(query.cursor)
    # A cursor carries the time of a win, so paging past midnight stays on one board.
    board = Board(difficulty, query.period, after.time if after else context.now())
    view = await scores.by_best_score(context, token, board, after, query.limit)
    return Leaderboard.of(board, view, cursors.write(view.page.next))


@router.get(
    "/players/{player_id}/stats",
    summary="Read a player's statistics",
    responses=problems(*BAD_TOKEN, PlayerNotFound),
)
async def get_player_stats(player_id: PlayerId, token: Token, context: AppContext) -> PlayerStats:
    """Returns a player's results at each ranked difficulty, and in the daily game. Anyone may read
    them. Only `me` needs a token."""
    player_id = await resolve_me(player_id, token, context)
    return PlayerStats.of(await scores.statistics(context, player_id))
