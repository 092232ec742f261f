"""Starting, reading and listing games."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from highlow.errors import GameInProgress, GameNotFound, InvalidRequest, InvalidToken, RateLimited
from highlow.rules.setup import choose_setup
from highlow.services import games, play
from highlow.storage.pages import GamePosition
from highlow.web.dependencies import Address, Context, Token, resolve_me
from highlow.web.docs import FIRST_STEPS, examples
from highlow.web.http import BAD_BODY, BAD_TOKEN, LenientRoute, only_problems, problems
from highlow.web.schemas.cursors import Cursors
from highlow.web.schemas.games import Difficulties, Game, GamePage, Review
from highlow.web.schemas.requests import FinishedGamesQuery, GameId, NewGameRequest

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
    context: Context,
) -> Game:
    """With a token the game is that player's. Without, whoever knows its `id` can play it."""
    setup = choose_setup(**body.model_dump(exclude_none=True))
    game = await play.start(context, token, address, setup, body.secret)
    response.headers["Location"] = f"{request.scope['root_path']}/games/{game.id}"
    return Game.of(game, context.now())


@router.get("/games", summary="List finished games", responses=problems(*BAD_TOKEN))
async def list_games(
    query: Annotated[FinishedGamesQuery, Query()], token: Token, context: Context
) -> GamePage:
    """Last finished first. Unfinished games are not listed, since an id is enough to play one."""
    player_id = query.player_id and await resolve_me(query.player_id, token, context)
    cursors = Cursors(GamePosition, "games", query.difficulty, player_id)
    after = cursors.read(query.cursor)
    page = await games.list_finished(context, query.difficulty, player_id, after, query.limit)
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


@router.get(
    "/difficulties", summary="List the difficulties", responses=only_problems(InvalidRequest)
)
async def list_difficulties() -> Difficulties:
    """The five at which wins are ranked."""
    return Difficulties.of()
