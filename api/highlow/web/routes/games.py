"""Starting, playing, reading and listing games."""

from datetime import datetime
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Body, Query, Request, Response

from highlow.errors import (
    GameInProgress,
    GameNotFound,
    GameOver,
    GuessOutOfRange,
    InvalidRequest,
    InvalidToken,
    NoHintLeft,
    NotYourGame,
    RateLimited,
)
from highlow.pasted import fold
from highlow.rules.setup import choose_setup
from highlow.services import games, play
from highlow.services.context import Outcome
from highlow.storage.games import Filters, GamePosition
from highlow.web.dependencies import (
    Address,
    AppContext,
    Token,
    get_context,
    optional_token,
    resolve_me,
)
from highlow.web.docs import FIRST_STEPS, examples
from highlow.web.http import BAD_BODY, BAD_TOKEN, UNREAD_BODY, LenientRoute, only_problems, problems
from highlow.web.schemas.cursors import Cursors
from highlow.web.schemas.games import Difficulties, Game, GamePage, GuessResult, HintResult, Review
from highlow.web.schemas.requests import (
    FinishedGamesQuery,
    GameId,
    GuessRequest,
    HintRequest,
    NewGameRequest,
)

router = APIRouter(tags=["games"], route_class=LenientRoute)

_NEW_GAMES = examples(
    ranked={"difficulty": "easy"},
    custom={"min": 1, "max": 1000, "max_attempts": 12},
    repeatable={"secret": 70, "max_attempts": 4},
)


@router.post(
    "/games",
    summary="Start a game",
    tags=[FIRST_STEPS],
    status_code=201,
    responses=problems(*BAD_BODY, InvalidToken, RateLimited),
)
async def create_game(
    body: Annotated[NewGameRequest, Body(openapi_examples=_NEW_GAMES)],
    token: Token,
    address: Address,
    request: Request,
    response: Response,
    context: AppContext,
) -> Game:
    """With a token, only that player can play the game. Without one, anyone with its `id` can."""
    setup = choose_setup(**body.model_dump(exclude_none=True))
    outcome = await play.start(context, token, address, setup, body.secret)
    return respond_to_start(outcome, request, response, context.now())


def respond_to_start(outcome: Outcome, request: Request, response: Response, now: datetime) -> Game:
    """A new game gets a 201 and a `Location`. A game that existed already gets a 200."""
    game, is_new, _ = outcome
    if is_new:
        response.headers["Location"] = quote(f"{request.scope['root_path']}/games/{game.id}")
    else:
        response.status_code = 200
    return Game.of(game, now)


@router.get("/games", summary="List finished games", responses=problems(*BAD_TOKEN))
async def list_games(
    query: Annotated[FinishedGamesQuery, Query()], token: Token, context: AppContext
) -> GamePage:
    """Lists everyone's finished games, the most recent first. With a `day`, it lists the results of
    that daily game. Unfinished games are never listed, since an id is enough to play a guest's."""
    player_id = query.player_id and await resolve_me(query.player_id, token, context)
    cursors = Cursors(GamePosition, "games", query.difficulty, player_id, query.day)
    filters = Filters(query.difficulty, player_id, day=query.day)
    page = await games.list_finished(context, filters, cursors.read(query.cursor), query.limit)
    return GamePage.of(page.items, cursors.write(page.next), context.now())


@router.get("/games/{game_id}", summary="Read a game", responses=problems(GameNotFound))
async def get_game(game_id: GameId, context: AppContext) -> Game:
    """Anyone with the id may read it. The number stays hidden until the game is finished."""
    return Game.of(await games.get(context, game_id), context.now())


@router.get(
    "/games/{game_id}/review",
    summary="Review a finished game",
    responses=problems(GameNotFound, GameInProgress),
)
async def review_game(game_id: GameId, context: AppContext) -> Review:
    """Grades each guess against perfect play, by what was known when it was made. For a daily
    game, it also gives the `points`, and a result to `share`."""
    return Review.of(await games.get(context, game_id))


@router.get(
    "/difficulties", summary="List the difficulties", responses=only_problems(InvalidRequest)
)
async def list_difficulties() -> Difficulties:
    """Lists the five difficulties at which wins are ranked."""
    return Difficulties.of()


class _MoveRoute(LenientRoute):
    async def before_rejecting_body(self, request: Request) -> None:
        """If the game cannot be played at all, report that instead of the fault in the body."""
        game_id, token = fold(request.path_params["game_id"]), await optional_token(request)
        await play.require_playable(await get_context(request), game_id, token)


moves = APIRouter(prefix="/games/{game_id}", tags=["games"], route_class=_MoveRoute)

_NO_ACCESS = (GameNotFound, *BAD_TOKEN, NotYourGame)


@moves.post(
    "/guesses",
    summary="Guess the number",
    tags=[FIRST_STEPS],
    responses=problems(*_NO_ACCESS, GameOver, *BAD_BODY, GuessOutOfRange),
)
async def make_guess(
    game_id: GameId,
    body: Annotated[GuessRequest, Body(openapi_examples=examples(middle={"guess": 50}))],
    token: Token,
    context: AppContext,
) -> GuessResult:
    """Guess until `result` is `correct`, or the attempts run out. A guess that gets an error uses
    no attempt. Nor does a number that you have guessed before, so a retry is safe."""
    outcome = await play.guess(context, game_id, token, body.guess)
    return GuessResult.of(outcome, body.guess, context.now())


@moves.post(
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
    context: AppContext,
) -> HintResult:
    """A game has three hints. The first says whether the number is odd or even, and the others say
    which half holds it. Each adds one to the score. The daily game has no hints."""
    outcome = await play.take_hint(context, game_id, token, body.hint_number)
    return HintResult.of_outcome(outcome, body.hint_number, context.now())


@moves.post("/give-up", summary="Give up", responses=problems(*_NO_ACCESS, *UNREAD_BODY))
async def give_up(game_id: GameId, token: Token, context: AppContext) -> Game:
    """Ends the game and shows the number. A finished game comes back unchanged."""
    outcome = await play.give_up(context, game_id, token)
    return Game.of(outcome.game, context.now())
