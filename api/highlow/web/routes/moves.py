"""Guessing, taking a hint and giving up."""

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.exceptions import RequestValidationError

from highlow.errors import (
    BodyTooLarge,
    GameNotFound,
    GameOver,
    GuessOutOfRange,
    InvalidRequest,
    MalformedJson,
    NoHintLeft,
    NotYourGame,
)
from highlow.services import moves
from highlow.web.answers.games import Game, GuessResult, HintResult
from highlow.web.bodies import Handler, JsonRoute
from highlow.web.dependencies import Context, GameId, Token, bearer_token, get_context
from highlow.web.openapi import examples
from highlow.web.problems import BAD_BODY, BAD_TOKEN, problems
from highlow.web.requests import GuessRequest, HintRequest


class _MoveRoute(JsonRoute):
    """Blames the body only once the game exists, is the caller's and goes on.

    Fixing a body is no use otherwise, but FastAPI checks it before a route has a say.
    """

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_move(request: Request) -> Response:
            try:
                return await handle(request)
            except (MalformedJson, InvalidRequest, RequestValidationError):
                context, token = await get_context(request), await bearer_token(request)
                await moves.require_turn(context, request.path_params["game_id"], token)
                raise

        return handle_move


router = APIRouter(prefix="/games/{game_id}", tags=["games"], route_class=_MoveRoute)

_NO_ACCESS = (GameNotFound, *BAD_TOKEN, NotYourGame)


@router.post(
    "/guesses",
    summary="Guess the number",
    responses=problems(*_NO_ACCESS, GameOver, *BAD_BODY, GuessOutOfRange),
)
async def make_guess(
    game_id: GameId,
    body: Annotated[GuessRequest, Body(openapi_examples=examples(middle={"guess": 50}))],
    token: Token,
    context: Context,
) -> GuessResult:
    """A refused guess costs nothing. Nor does the same number again, so a resend is safe."""
    return GuessResult.of(await moves.guess(context, game_id, token, body.guess), context.now())


@router.post(
    "/hints",
    summary="Take a hint",
    responses=problems(*_NO_ACCESS, GameOver, NoHintLeft, *BAD_BODY),
)
async def take_hint(
    game_id: GameId,
    body: Annotated[
        HintRequest, Body(openapi_examples=examples(next={}, first={"hint_number": 1}))
    ],
    token: Token,
    context: Context,
) -> HintResult:
    """Three a game: odd or even, then twice which half. Each adds one to the score."""
    outcome = await moves.take_hint(context, game_id, token, body.hint_number)
    return HintResult.of_outcome(outcome, context.now())


@router.post("/give-up", summary="Give up", responses=problems(*_NO_ACCESS, BodyTooLarge))
async def give_up(game_id: GameId, token: Token, context: Context) -> Game:
    """Ends the game and shows the number. A finished game comes back unchanged."""
    return Game.of(await moves.give_up(context, game_id, token), context.now())
