"""Reading a request's body as people send it."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from highlow.errors import BodyTooLarge, InvalidRequest, MalformedJson

LARGEST_BODY = 16 * 1024

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_EXAMPLE = 'A body looks like {"guess": 50}, with its double quotes; mind that a shell keeps them.'


class JsonRoute(APIRoute):
    """A route whose body is a JSON object, whatever its `Content-Type` says."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        if self.methods == {"GET"}:
            return handle

        async def handle_json(request: Request) -> Response:
            body = await _read_body(request)
            fields = parse_object(body) if self.body_field else {}
            return await handle(_ParsedRequest(request, fields))

        return handle_json


class _ParsedRequest(Request):
    """Hands FastAPI a body that is parsed already: its own parser hides why it failed."""

    def __init__(self, request: Request, fields: dict[str, Any]) -> None:
        headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
        super().__init__({**request.scope, "headers": headers})
        self._fields = fields

    async def body(self) -> bytes:
        return b"{}"  # FastAPI asks for `json` only if this is not empty.

    async def json(self) -> dict[str, Any]:
        return self._fields


async def _read_body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise BodyTooLarge
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise BodyTooLarge
    return body


def parse_object(body: bytes) -> dict[str, Any]:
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
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise InvalidRequest(f"The body must be a JSON object. {_EXAMPLE}")
    return value
