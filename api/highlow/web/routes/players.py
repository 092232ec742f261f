"""Signing up, and the caller's own things."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from highlow.errors import NameTaken, RateLimited
from highlow.services import games, players
from highlow.storage.games import Filters, GamePosition
from highlow.web.dependencies import Address, AppContext, RequiredToken
from highlow.web.docs import FIRST_STEPS, examples
from highlow.web.http import BAD_BODY, BAD_TOKEN, UNREAD_BODY, LenientRoute, problems
from highlow.web.schemas.cursors import Cursors
from highlow.web.schemas.games import GamePage
from highlow.web.schemas.players import NewPlayer, Profile
from highlow.web.schemas.requests import (
    OwnGamesQuery,
    RenameRequest,
    ReplaceTokenRequest,
    SignUpRequest,
)

router = APIRouter(prefix="/players", tags=["players"], route_class=LenientRoute)

_SIGN_UPS = examples(any_free_name={}, chosen_name={"name": "Sam"})
# A key that everyone can read would protect nobody, so the example has none.
_NO_KEY_YET = examples(fill_in_your_own_key={"idempotency_key": ""})


@router.post(
    "",
    summary="Sign up",
    tags=[FIRST_STEPS],
    status_code=201,
    responses=problems(*BAD_BODY, NameTaken, RateLimited),
)
async def create_player(
    body: Annotated[SignUpRequest, Body(openapi_examples=_SIGN_UPS)],
    address: Address,
    context: AppContext,
) -> NewPlayer:
    """Keep the `token`: it is shown only this once. Swagger authorizes itself with it.

    If the response is lost, a retry with the same `name` gets `name_taken`, and you never learn the
    token. To be safe, sign up without a name, save the token, and then use PATCH /players/me."""
    player, token = await players.sign_up(context, address, body.name)
    return NewPlayer(**asdict(player), token=token)


@router.get("/me", summary="Read your profile", responses=problems(*BAD_TOKEN))
async def get_me(token: RequiredToken, context: AppContext) -> Profile:
    """Returns your id and name. Use it to check whether a token works."""
    return Profile(**asdict(await players.get(context, token)))


@router.patch(
    "/me", summary="Change your name", responses=problems(*BAD_TOKEN, *BAD_BODY, NameTaken)
)
async def rename_me(
    body: Annotated[RenameRequest, Body(openapi_examples=examples(new_name={"name": "Robin"}))],
    token: RequiredToken,
    context: AppContext,
) -> Profile:
    """Your games and scores show the new name, and someone else may take the old one."""
    return Profile(**asdict(await players.rename(context, token, body.name)))


@router.post("/me/token", summary="Replace your token", responses=problems(*BAD_TOKEN, *BAD_BODY))
async def replace_token(
    body: Annotated[ReplaceTokenRequest, Body(openapi_examples=_NO_KEY_YET)],
    token: RequiredToken,
    context: AppContext,
) -> NewPlayer:
    """The old token stops working at once. Make a random `idempotency_key`, and keep it until you
    have saved the new token. If the response is lost, retry with the old token and the same key to
    get the same new token. So the key is a secret, like the token: do not log it. In Swagger, leave
    the key empty: Swagger makes one, and then authorizes itself with the new token."""
    player, new_token = await players.replace_token(context, token, body.idempotency_key)
    return NewPlayer(**asdict(player), token=new_token)


@router.delete(
    "/me",
    summary="Remove yourself",
    status_code=204,
    response_class=Response,
    responses=problems(*BAD_TOKEN, *UNREAD_BODY),
)
async def delete_me(token: RequiredToken, context: AppContext) -> None:
    """Deletes your account and your unfinished games, frees your name, and takes you off the
    leaderboards. Your finished games stay, as a guest's. Stop sending the token afterwards: it
    gets a 401, even from routes that guests may use."""
    await players.leave(context, token)


@router.get("/me/games", summary="List your games", responses=problems(*BAD_TOKEN))
async def list_my_games(
    query: Annotated[OwnGamesQuery, Query()], token: RequiredToken, context: AppContext
) -> GamePage:
    """Lists your games, the most recently started first. Use `status=in_progress` for the games
    that you can resume, and `daily=true` for your daily games."""
    cursors = Cursors(GamePosition, "own games", query.difficulty, query.status, query.daily)
    filters = Filters(query.difficulty, status=query.status, daily=query.daily)
    page = await games.list_own(context, token, filters, cursors.read(query.cursor), query.limit)
    return GamePage.of(page.items, cursors.write(page.next), context.now())
