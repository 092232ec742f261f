"""The routes' FastAPI dependencies. A route's signature says who may call it.

There is no dependency that returns the current user, as FastAPI apps usually have. A route passes
the raw token to its service, which looks the player up and locks them in its own transaction.
Otherwise a token could be replaced, or its player removed, between the check and the write.
"""

import re
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from highlow.errors import TokenRequired
from highlow.pasted import clean
from highlow.services import players
from highlow.services.context import Context

_BEARER = re.compile(
    r"(?:bearer\s[\s\"'`\u201c\u2018]*)+([\w-]+)[\s\"'`\u201d\u2019]*", re.IGNORECASE
)

# These are all `async`, since FastAPI would run a plain function on a thread.


async def get_context(request: Request) -> Context:
    found: Context = await request.app.state.get_context()
    return found


async def get_address(request: Request) -> str:
    """The client's address. Uvicorn takes it from `X-Forwarded-For` if it trusts the proxy."""
    host = request.client.host if request.client else ""
    if ":" in host:
        with suppress(ValueError):  # One IPv6 customer has a whole /64 to send from.
            address = IPv6Address(host)
            return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return host[:64]


class BearerToken(HTTPBearer):
    """Returns the bare token. FastAPI's class would take a malformed header for a guest's."""

    async def __call__(self, request: Request) -> str | None:  # type: ignore[override]
        header = request.headers.get("authorization")
        if header is None:
            if self.auto_error:
                raise TokenRequired
            return None
        # Swagger's dialog puts "Bearer" before whatever is pasted, even before a "Bearer".
        bearer = _BEARER.fullmatch(clean(header.encode("latin-1").decode(errors="replace")))
        # No player has the empty token, so the service rejects it as unknown.
        return bearer[1] if bearer else ""


_MEANING = "The `token` from POST /players. Logging out forgets it, so keep a copy."
required_token = BearerToken(scheme_name="token", description=_MEANING)
optional_token = BearerToken(scheme_name="token or none", description=_MEANING, auto_error=False)

AppContext = Annotated[Context, Depends(get_context)]
Address = Annotated[str, Depends(get_address)]
Token = Annotated[str | None, Depends(optional_token)]
RequiredToken = Annotated[str, Depends(required_token)]


async def resolve_me(player_id: str, token: str | None, context: Context) -> str:
    """The id that a URL means: `me` stands for the caller."""
    if player_id != "me":
        return player_id
    if token is None:
        raise TokenRequired
    return (await players.get(context, token)).id
