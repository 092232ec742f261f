"""A request as routes see it: who is calling, and a body read as people send it."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from highlow.errors import BodyTooLarge, InvalidRequest, MalformedJson
from highlow.services.context import Context

LARGEST_BODY = 16 * 1024

_EXAMPLE = 'A body looks like {"guess": 50}, with its double quotes; mind that a shell keeps them.'


class Call(Request):
    """Routes take this, not three dependencies: FastAPI solves each anew on every request."""

    fields: dict[str, Any]

    @property
    def context(self) -> Context:
        context: Context = self.scope["state"]["context"]
        return context

    @property
    def token(self) -> str | None:
        """`None` only with no header. A malformed one gives "", which no player has."""
        header = self.headers.get("authorization")
        if header is None:
            return None
        words = header.split()
        return words[1] if len(words) == 2 and words[0].lower() == "bearer" else ""

    @property
    def address(self) -> str:
        """Uvicorn takes it from `X-Forwarded-For` if, and only if, it trusts the proxy."""
        return self.client.host if self.client else ""

    # FastAPI is handed a body that is parsed already, since its own parser hides why it failed.
    async def body(self) -> bytes:
        return b"{}"

    async def json(self) -> dict[str, Any]:
        return self.fields


Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class CallRoute(APIRoute):
    """A route that gets a `Call`, and whose body is JSON whatever its `Content-Type` says."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        # The function's name is the operation id, so renaming one breaks generated clients.
        options |= {"operation_id": endpoint.__name__, "strict_content_type": False}
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_call(request: Request) -> Response:
            headers = [each for each in request.scope["headers"] if each[0] != b"content-type"]
            call = Call({**request.scope, "headers": headers})
            if request.method != "GET":
                body = await _read_body(request)
                call.fields = _parse_object(body) if self.body_field else {}
            return await handle(call)

        return handle_call


async def _read_body(request: Request) -> bytes:
    headers = request.headers
    if (declared := int(headers.get("content-length", 0))) > LARGEST_BODY:
        raise BodyTooLarge
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise BodyTooLarge
    # Uvicorn's fast parser drops such a body, and no body would mean the default settings.
    if not body and "upgrade" in headers and (declared or "transfer-encoding" in headers):
        raise MalformedJson("The body was lost. Send it as plain HTTP/1.1, with no Upgrade header.")
    return body


def _parse_object(body: bytes) -> dict[str, Any]:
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
