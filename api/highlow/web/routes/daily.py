"""The daily game. Once started, it is played and reviewed like any other."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from highlow.errors import InvalidToken, RateLimited
from highlow.services import daily, play
from highlow.web.dependencies import Address, AppContext, Token
from highlow.web.docs import examples
from highlow.web.http import BAD_BODY, LenientRoute, problems
from highlow.web.routes.games import answer_start
from highlow.web.schemas.games import Daily, Game
from highlow.web.schemas.requests import DailyRequest

router = APIRouter(prefix="/daily", tags=["daily"], route_class=LenientRoute)

_RESENT = {"model": Game, "description": "The game that the player has for that day."}


@router.get("", summary="Read the daily game", responses=problems(InvalidToken))
async def get_daily(
    query: Annotated[DailyRequest, Query()], token: Token, context: AppContext
) -> Daily:
    """The day's range and attempts. With a token, also your game for that day and your streak.
    Once a game is over, its review has the line to `share`."""
    return Daily.of(await daily.get(context, token, query.day), context.now())


@router.post(
    "",
    summary="Start the daily game",
    status_code=201,
    responses={200: _RESENT, **problems(*BAD_BODY, InvalidToken, RateLimited)},
)
async def start_daily_game(
    body: Annotated[DailyRequest, Body(openapi_examples=examples(today_in_utc={}))],
    token: Token,
    address: Address,
    request: Request,
    response: Response,
    context: AppContext,
) -> Game:
    """A player has one game a day, so a resend is safe. A guest gets a new one each time. There
    are no hints, and just enough attempts for halving to win. Guess as in any game; at the end,
    its review has the line to `share`."""
    outcome = await play.start_daily(context, token, address, body.day)
    return answer_start(outcome, request, response, context.now())
