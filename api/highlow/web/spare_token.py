"""The play page's spare copy of its token, which is kept in a cookie.

Safari erases a site's `localStorage` after a week without use, but keeps the cookies that the
site's server sets. This route only converts between a body and a cookie. It never looks the token
up, and no other route reads the cookie.

Browsers send `Origin` with every POST, PUT and DELETE, and a script cannot change that header. The
cookie is named after it, so each origin can reach only its own copy, whatever CORS allows. That is
why reading is a POST. The name also keeps two ports apart, which cookies by themselves do not.

A browser still sends a host's cookies to all of its ports. So a copy is stored only over HTTPS, in
a `Secure` cookie, which reaches only a server that has a certificate for the host.
"""

import hashlib
import re
from contextlib import suppress
from datetime import timedelta
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel, Field, ValidationError

from highlow.errors import InvalidRequest
from highlow.web.docs import examples
from highlow.web.http import LenientRoute

_PATH = "/spare-token"
_LIFETIME = timedelta(days=400)  # Browsers allow no more.
_EXAMPLE = examples(token={"token": "hl_..."})  # The error for a malformed body shows this.

_CookieText = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,128}$")]

router = APIRouter(prefix=_PATH, route_class=LenientRoute, include_in_schema=False)


class SpareToken(BaseModel):
    """A token, with the key of its replacement if the response to that has not arrived."""

    token: _CookieText
    idempotency_key: _CookieText | None = None


@router.put("", status_code=204)
async def store_spare_token(
    spare: Annotated[SpareToken, Body(openapi_examples=_EXAMPLE)],
    request: Request,
    response: Response,
) -> None:
    if _is_https(request):
        _set_cookie(request, response, f"{spare.token}.{spare.idempotency_key or ''}", _LIFETIME)
    else:  # Release 1.5 stored a copy on plain HTTP too. The page has the token, so that can go.
        await delete_spare_token(request, response)


@router.post("")
async def read_spare_token(request: Request) -> SpareToken | None:
    # This route's class leaves `request.cookies` empty, and the value never needs unquoting.
    header = "; ".join(request.headers.getlist("cookie"))
    cookie = re.search(rf"(?:^|; ?){_cookie_name(request)}=([^;]*)", header)
    token, _, key = (cookie[1] if cookie else "").partition(".")
    with suppress(ValidationError):  # A missing or damaged cookie is no copy.
        return SpareToken(token=token, idempotency_key=key or None)
    return None


@router.delete("", status_code=204)
async def delete_spare_token(request: Request, response: Response) -> None:
    _set_cookie(request, response, "", timedelta(0))


def _set_cookie(request: Request, response: Response, value: str, lifetime: timedelta) -> None:
    # The path must be spelled as in the browser's URL, where these characters are not escaped.
    prefix = quote(request.scope["root_path"], safe="/:@!$&'()*+,=")
    response.set_cookie(
        _cookie_name(request),
        value,
        max_age=int(lifetime.total_seconds()),
        path=prefix + _PATH,  # No other request carries the token.
        secure=_is_https(request),
        httponly=True,
        samesite="strict",
    )


def _is_https(request: Request) -> bool:
    """Behind a proxy, the request's own scheme may not be the one that the browser uses."""
    return _origin(request).startswith("https://")


def _cookie_name(request: Request) -> str:
    return f"highlow-{hashlib.sha256(_origin(request).encode()).hexdigest()[:32]}"


def _origin(request: Request) -> str:
    origin = request.headers.get("origin", "")
    if not origin.startswith(("http://", "https://")):
        raise InvalidRequest("This route is for the play page, and needs its `Origin` header.")
    return origin
