"""The route class, which reads a body as JSON whatever its `Content-Type` says."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.params import Form
from fastapi.routing import APIRoute
from starlette.datastructures import Headers

from highlow.errors import BodyTooLarge, InvalidRequest, MalformedJson, RequestTimeout
from highlow.settings import REQUEST_SECONDS

LARGEST_BODY = 16 * 1024

_EXAMPLE = 'A body looks like {"guess": 50}, with its double quotes; mind that a shell keeps them.'

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class LenientRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        options["strict_content_type"] = False
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        takes_json = self.body_field and not isinstance(self.body_field.field_info, Form)

        async def handle_leniently(request: Request) -> Response:
            if request.method == "GET":
                return await handle(request)
            body = await _read_body(request)
            return await handle(_ReadRequest(request, body, _parse(body) if takes_json else None))

        return handle_leniently


class _ReadRequest(Request):
    """A request whose body has been read, and perhaps parsed.

    FastAPI calls `json()` only for a body that is not empty and has no other media type. So
    until then the request poses as one; dependencies and routes, which come later, see what
    was sent.
    """

    def __init__(self, request: Request, body: bytes, parsed: Any) -> None:
        super().__init__(request.scope, request.receive)
        self._body, self._parsed, self._poses = body, parsed, parsed is not None

    @property
    def headers(self) -> Headers:
        return Headers() if self._poses else super().headers

    async def body(self) -> bytes:
        return b"{}" if self._poses else self._body

    async def json(self) -> Any:
        self._poses = False
        return _parse(self._body) if self._parsed is None else self._parsed


async def _read_body(request: Request) -> bytes:
    headers = request.headers
    if (declared := float(headers.get("content-length", 0))) > LARGEST_BODY:
        raise BodyTooLarge
    body = b""
    # `highlow serve` counts from the request's first byte. Other servers do not tell us of that.
    latest = asyncio.get_running_loop().time() + REQUEST_SECONDS
    try:
        async with asyncio.timeout_at(request.scope["state"].get("body_deadline", latest)):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_BODY:
                    raise BodyTooLarge
    except TimeoutError:
        raise RequestTimeout(headers={"Connection": "close"}) from None
    # Plain uvicorn uses httptools if that is installed, which drops such a body.
    if not body and "upgrade" in headers and (declared or "transfer-encoding" in headers):
        raise MalformedJson("The body was lost. Send it as plain HTTP/1.1, with no Upgrade header.")
    return body


def _parse(body: bytes) -> dict[str, Any]:
    try:
        text = body.decode(json.detect_encoding(body))  # UTF-8, 16 or 32, with or without a BOM.
        value = json.loads(text) if text.strip() else None
    except UnicodeDecodeError as error:
        raise MalformedJson(f"The body is not UTF-8, at byte {error.start + 1}.") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise MalformedJson(f"The body is not JSON at {place} ({error.msg}). {_EXAMPLE}") from None
    except ValueError:
        raise MalformedJson("The body has a number with too many digits to read.") from None
    except RecursionError:
        raise MalformedJson(f"The body is nested too deeply. {_EXAMPLE}") from None
    if value is not None and not isinstance(value, dict):
        raise InvalidRequest(f"The body must be a JSON object. {_EXAMPLE}")
    return value or {}
