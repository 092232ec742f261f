"""Guessing, taking a hint and giving up."""

from typing import Annotated

from fastapi import APIRouter, Body

from highlow.errors import (
    GameNotFound,
    GameOver,
    GuessOutOfRange,
    NoHintLeft,
    NotYourGame,
)
from highlow.services import play
from highlow.web.dependencies import Context, Token
from highlow.web.docs import FIRST_STEPS, examples
from highlow.web.http import BAD_BODY, BAD_TOKEN, UNREAD_BODY, LenientRoute, problems
from highlow.web.schemas.games import Game, GuessResult, HintResult
from highlow.web.schemas.requests import GameId, GuessRequest, HintRequest


async def _require_turn(game_id: GameId, token: Token, context: Context) -> None:
    await play.require_turn(context, game_id, token)


class _MoveRoute(LenientRoute):
    """Mending a body is no use unless the game exists, is the caller's and is not over."""

    precondition = _require_turn


router = APIRouter(prefix="/games/{game_id}", tags=["games"], route_class=_MoveRoute)

_NO_ACCESS = (GameNotFound, *BAD_TOKEN, NotYourGame)


@router.post(
    "/guesses",
    summary="Guess the number",
    tags=[FIRST_STEPS],
    responses=problems(*_NO_ACCESS, GameOver, *BAD_BODY, GuessOutOfRange),
)
async def make_guess(
    game_id: GameId,
    body: Annotated[GuessRequest, Body(openapi_examples=examples(middle={"guess": 50}))],
    token: Token,
    context: Context,
) -> GuessResult:
    """Guess until `result` is `correct`. A refused guess costs nothing. Nor does the same
    number again, so a resend is safe."""
    outcome = await play.guess(context, game_id, token, body.guess)
    return GuessResult.of(outcome, body.guess, context.now())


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
    outcome = await play.take_hint(context, game_id, token, body.hint_number)
    return HintResult.of_outcome(outcome, body.hint_number, context.now())


@router.post("/give-up", summary="Give up", responses=problems(*_NO_ACCESS, *UNREAD_BODY))
async def give_up(game_id: GameId, token: Token, context: Context) -> Game:
    """Ends the game and shows the number. A finished game comes back unchanged."""
    outcome = await play.give_up(context, game_id, token)
    return Game.of(outcome.game, context.now())
