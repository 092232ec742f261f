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
    """With a token the game is that player's. Without, whoever knows its `id` can play it."""
    setup = choose_setup(**body.model_dump(exclude_none=True))
    outcome = await play.start(context, token, address, setup, body.secret)
    return answer_start(outcome, request, response, context.now())


def answer_start(outcome: Outcome, request: Request, response: Response, now: datetime) -> Game:
    """A new game keeps the route's 201, and gets a `Location`. Any other is a 200."""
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
    """Last finished first. Unfinished games are not listed, since an id is enough to play one.
    With a `day`, everyone's results in that daily game."""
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
    game, `share` is the result to pass on."""
    return Review.of(await games.get(context, game_id))


@router.get(
    "/difficulties", summary="List the difficulties", responses=only_problems(InvalidRequest)
)
async def list_difficulties() -> Difficulties:
    """The five at which wins are ranked."""
    return Difficulties.of()


class _MoveRoute(LenientRoute):
    async def before_refusing_body(self, request: Request) -> None:
        """Mending a body is no use unless the game exists, is the caller's and is not over."""
        game_id, token = fold(request.path_params["game_id"]), await optional_token(request)
        await play.require_turn(await get_context(request), game_id, token)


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
    """Guess until `result` is `correct`. A refused guess costs nothing. Nor does the same
    number again, so a resend is safe."""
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
    """Three a game: odd or even, then twice which half. Each adds one to the score. The daily
    game has none."""
    outcome = await play.take_hint(context, game_id, token, body.hint_number)
    return HintResult.of_outcome(outcome, body.hint_number, context.now())


@moves.post("/give-up", summary="Give up", responses=problems(*_NO_ACCESS, *UNREAD_BODY))
async def give_up(game_id: GameId, token: Token, context: AppContext) -> Game:
    """Ends the game and shows the number. A finished game comes back unchanged."""
    outcome = await play.give_up(context, game_id, token)
    return Game.of(outcome.game, context.now())
