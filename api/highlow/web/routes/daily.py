"""The daily game. Once started, it is played and reviewed like any other."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from highlow.errors import InvalidToken, RateLimited
from highlow.rules.standings import DailyBoard
from highlow.services import daily, play
from highlow.storage.boards import DailyPosition
from highlow.web.dependencies import Address, AppContext, Token
from highlow.web.docs import examples
from highlow.web.http import BAD_BODY, LenientRoute, problems
from highlow.web.routes.games import respond_to_start
from highlow.web.schemas.cursors import Cursors
from highlow.web.schemas.daily import Daily, DailyLeaderboard
from highlow.web.schemas.games import Game
from highlow.web.schemas.requests import DailyBoardQuery, DailyRequest

router = APIRouter(tags=["daily"], route_class=LenientRoute)

_ALREADY_STARTED = {"model": Game, "description": "The game that the player has for that day."}


@router.get("/daily", summary="Read the daily game", responses=problems(InvalidToken))
async def get_daily(
    query: Annotated[DailyRequest, Query()], token: Token, context: AppContext
) -> Daily:
    """Returns the day's range and attempts. With a token, it also has your game and your streak.
    Once a game is over, its review has the line to `share`."""
    return Daily.of(await daily.get(context, token, query.day), context.now())


@router.post(
    "/daily",
    summary="Start the daily game",
    status_code=201,
    responses={200: _ALREADY_STARTED, **problems(*BAD_BODY, InvalidToken, RateLimited)},
)
async def start_daily_game(
    body: Annotated[DailyRequest, Body(openapi_examples=examples(today_in_utc={}))],
    token: Token,
    address: Address,
    request: Request,
    response: Response,
    context: AppContext,
) -> Game:
    """Starts the game of a day, which you then play like any other. It has no hints, and just
    enough attempts for halving to win. At the end, its review has the `points` and the line to
    `share`. A player has one game a day, so a retry returns the same game. A guest gets a new game
    each time."""
    outcome = await play.start_daily(context, token, address, body.day)
    return respond_to_start(outcome, request, response, context.now())


@router.get("/leaderboards/daily", summary="Read the standings", responses=problems(InvalidToken))
async def get_daily_leaderboard(
    query: Annotated[DailyBoardQuery, Query()], token: Token, context: AppContext
) -> DailyLeaderboard:
    """Ranks players by points, and those with equal points by pace. Halving earns 100 a day, in
    any number of attempts, and a week counts a player's best five days. A game counts if it is
    won or lost before its day is over in every time zone."""
    cursors = Cursors(DailyPosition, "daily", query.period, query.day)
    after = cursors.read(query.cursor)
    # A cursor carries the day of its first page, so paging past midnight stays on one board.
    day = after.day if after else query.day or context.now().date()
    board = DailyBoard.containing(day, query.period)
    found = await daily.by_points(
        context, token, board, after.sort_key if after else None, query.limit
    )
    next_key = found.view.page.next
    next_position = DailyPosition(day, *next_key) if next_key else None
    return DailyLeaderboard.of(found, cursors.write(next_position))
