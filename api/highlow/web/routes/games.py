"""Starting, reading and listing games."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from highlow.errors import GameInProgress, GameNotFound, InvalidRequest, InvalidToken, RateLimited
from highlow.rules.setup import RANKED, choose_setup
from highlow.services import games
from highlow.storage.pages import GamePosition
from highlow.web.answers.games import Difficulties, DifficultyInfo, Game, GamePage
from highlow.web.answers.review import Review
from highlow.web.cursors import Cursors
from highlow.web.dependencies import Address, Context, Token
from highlow.web.openapi import examples
from highlow.web.problems import BAD_BODY, problems
from highlow.web.requests import FinishedGamesQuery, GameId, NewGameRequest
from highlow.web.routing import LenientRoute

router = APIRouter(tags=["games"], route_class=LenientRoute)

_NEW_GAMES = examples(
    ranked={"difficulty": "easy"},
    custom={"min": 1, "max": 1000, "max_attempts": 12},
    repeatable={"secret": 70, "max_attempts": 4},
)


@router.post(
    "/games",
    summary="Start a game",
    status_code=201,
    responses=problems(*BAD_BODY, InvalidToken, RateLimited),
)
async def create_game(
    body: Annotated[NewGameRequest, Body(openapi_examples=_NEW_GAMES)],
    token: Token,
    address: Address,
    request: Request,
    response: Response,
    context: Context,
) -> Game:
    """With a token the game is that player's. Without, whoever knows its `id` can play it."""
    setup = choose_setup(**body.model_dump(exclude_none=True))
    game = await games.start(context, token, address, setup, body.secret)
    response.headers["Location"] = f"{request.scope['root_path']}/games/{game.id}"
    return Game.of(game, context.now())


@router.get("/games", summary="List finished games", responses=problems(InvalidRequest))
async def list_games(query: Annotated[FinishedGamesQuery, Query()], context: Context) -> GamePage:
    """Last finished first. Unfinished games are not listed, since an id is enough to play one."""
    cursors = Cursors(GamePosition, "games", query.difficulty, query.player_id)
    after = cursors.read(query.cursor)
    page = await games.list_finished(context, query.difficulty, query.player_id, after, query.limit)
    return GamePage.of(page.items, cursors.write(page.next), context.now())


@router.get("/games/{game_id}", summary="Read a game", responses=problems(GameNotFound))
async def get_game(game_id: GameId, context: Context) -> Game:
    """Anyone with the id may read it. The number stays hidden until the game is finished."""
    return Game.of(await games.get(context, game_id), context.now())


@router.get(
    "/games/{game_id}/review",
    summary="Review a finished game",
    responses=problems(GameNotFound, GameInProgress),
)
async def review_game(game_id: GameId, context: Context) -> Review:
    """Grades each guess against perfect play, by what was known when it was made."""
    return Review.of(await games.get(context, game_id))


@router.get("/difficulties", summary="List the difficulties", responses=problems(storage=False))
async def list_difficulties() -> Difficulties:
    """The five at which wins are ranked."""
    return Difficulties(items=[DifficultyInfo.of(setup) for setup in RANKED.values()])
