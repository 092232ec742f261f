"""What routes ask FastAPI for. Each is `async`, since a plain `def` costs a trip to a thread."""

from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.security import HTTPBearer
from starlette.requests import HTTPConnection

from highlow.services import context


class _BearerToken(HTTPBearer):
    async def __call__(self, request: HTTPConnection) -> str | None:  # type: ignore[override]
        """`None` only with no header. A malformed one gives "", which no player has."""
        header = request.headers.get("authorization")
        if header is None:
            return None
        words = header.split()
        return words[1] if len(words) == 2 and words[0].lower() == "bearer" else ""


async def get_context(request: Request) -> context.Context:
    found: context.Context = request.state.context
    return found


def client_address(request: Request) -> str:
    """Uvicorn has already taken it from `X-Forwarded-For` if, and only if, it trusts the proxy."""
    return request.client.host if request.client else ""


bearer_token = _BearerToken(scheme_name="token", description="The `token` from POST /players.")

Context = Annotated[context.Context, Depends(get_context)]
Token = Annotated[str | None, Depends(bearer_token)]
GameId = Annotated[str, Path(description="The `id` from POST /games.")]
