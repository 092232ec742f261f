"""Signing up, and the caller's own things."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Body, Query

from highlow.errors import BodyTooLarge, InvalidRequest, NameTaken, RateLimited
from highlow.services import games, players
from highlow.web.answers.games import GamePage
from highlow.web.answers.players import NewPlayer, Profile
from highlow.web.calls import Call, CallRoute
from highlow.web.cursors import read_cursor
from highlow.web.openapi import examples
from highlow.web.problems import BAD_BODY, BAD_TOKEN, problems
from highlow.web.requests import OwnGamesQuery, RenameRequest, SignUpRequest

router = APIRouter(prefix="/players", tags=["players"], route_class=CallRoute)

_SIGN_UPS = examples(any_free_name={}, chosen_name={"name": "Sam"})


@router.post(
    "", summary="Sign up", status_code=201, responses=problems(*BAD_BODY, NameTaken, RateLimited)
)
async def create_player(
    body: Annotated[SignUpRequest, Body(openapi_examples=_SIGN_UPS)],
    call: Call,
) -> NewPlayer:
    """Keep the `token`: only its hash is stored. In Swagger, paste it under Authorize."""
    player, token = await players.sign_up(call.context, call.address, body.name)
    return NewPlayer(**asdict(player), token=token)


@router.get("/me", summary="Read your profile", responses=problems(*BAD_TOKEN))
async def get_me(call: Call) -> Profile:
    """Also the way to check a token."""
    return Profile(**asdict(await players.get(call.context, call.token)))


@router.patch(
    "/me", summary="Change your name", responses=problems(*BAD_TOKEN, *BAD_BODY, NameTaken)
)
async def rename_me(
    body: Annotated[RenameRequest, Body(openapi_examples=examples(new_name={"name": "Robin"}))],
    call: Call,
) -> Profile:
    """Your games and scores show the new name, and the old one is free."""
    return Profile(**asdict(await players.rename(call.context, call.token, body.name)))


@router.delete(
    "/me", summary="Remove yourself", status_code=204, responses=problems(*BAD_TOKEN, BodyTooLarge)
)
async def delete_me(call: Call) -> None:
    """Frees your name, ends your token, takes you off the leaderboards and deletes your
    unfinished games. Finished games stay, as a guest's."""
    await players.leave(call.context, call.token)


@router.get("/me/games", summary="List your games", responses=problems(*BAD_TOKEN, InvalidRequest))
async def list_my_games(query: Annotated[OwnGamesQuery, Query()], call: Call) -> GamePage:
    """Last started first. With `status=in_progress`, the ones that you can resume."""
    after, _ = read_cursor(query.cursor)
    page = await games.list_own(
        call.context, call.token, query.difficulty, query.status, after, query.limit
    )
    return GamePage.of(page, call.context.now())
