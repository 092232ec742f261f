"""Reading a request's body, within its limits, as the JSON object that its sender meant."""

import asyncio
import json
import re
from typing import Any

from fastapi import Request

from highlow.errors import BodyTooLarge, InvalidRequest, MalformedJson, RequestTimeout
from highlow.limits import MAX_BODY_KIB, MAX_REQUEST_SECONDS
from highlow.pasted import visible

MAX_BODY_BYTES = MAX_BODY_KIB * 1024
MAX_BRACKETS = 500  # This bounds the nesting, which Python's JSON parser follows by recursion.

_STRING_OR_SYNTAX = re.compile(r'("(?:[^"\\]|\\.)*"?)|[^"]+', re.DOTALL)


async def read_body(request: Request) -> bytes:
    headers = request.headers
    # A float, unlike an int, can be read from any number of digits.
    if (declared := float(headers.get("content-length", 0))) > MAX_BODY_BYTES:
        raise BodyTooLarge
    body = b""
    # `highlow serve` counts from the request's first byte. Other servers do not say when that was.
    latest = asyncio.get_running_loop().time() + MAX_REQUEST_SECONDS
    try:
        async with asyncio.timeout_at(request.scope["state"].get("body_deadline", latest)):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise BodyTooLarge
    except TimeoutError:
        raise RequestTimeout(headers={"Connection": "close"}) from None
    # Under the `uvicorn` command, httptools drops the body of a request with an Upgrade header.
    if not body and "upgrade" in headers and (declared or "transfer-encoding" in headers):
        raise MalformedJson("The body was lost. Send it as plain HTTP/1.1, with no Upgrade header.")
    return body


class _JsonObject(dict[str, Any]):
    """Also keeps the pairs as they were sent, because a dict would hide a repeated name."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


_DECODER = json.JSONDecoder(object_pairs_hook=_JsonObject)


def parse_fields(body: bytes, content_type: str, example: object) -> list[tuple[str, Any]]:
    """Return the body's names and values. The error for a malformed body shows `example`."""
    try:
        text = body.decode(json.detect_encoding(body))  # UTF-8, 16 or 32, with or without a BOM.
    except UnicodeDecodeError as error:
        raise MalformedJson(
            f"The body is not UTF-8, at byte {error.start + 1}. Send UTF-8."
        ) from None
    if not text.isascii():  # A text box can leave an invisible character beside a bare number.
        text = _STRING_OR_SYNTAX.sub(lambda part: part[1] or _tidy(part[0]), text)
    if text.count("[") + text.count("{") > MAX_BRACKETS:
        raise MalformedJson(f"The body has more than {MAX_BRACKETS} `[` and `{{` characters.")
    try:
        value = _DECODER.decode(text) if text.strip() else None
    except json.JSONDecodeError as error:
        if re.match(r"[\w%+]+=", text) or content_type.startswith("multipart/"):
            raise MalformedJson(
                f"The body is a form, but must be JSON, like {json.dumps(example)}."
            ) from None
        fault = f"is not JSON at line {error.lineno}, column {error.colno} ({error.msg})"
        raise MalformedJson(f"The body {fault}.", _advice(example)) from None
    except ValueError:
        raise MalformedJson("The body has a number with too many digits to read.") from None
    if value is not None and not isinstance(value, _JsonObject):
        raise InvalidRequest("The body must be a JSON object.", _advice(example))
    return value.pairs if value else []


def _tidy(syntax: str) -> str:
    return syntax if syntax.isascii() else " ".join(visible(syntax).split())


def _advice(example: object) -> str:
    shown = json.dumps(example)
    return (
        f"A body looks like {shown}, with double quotes."
        " Check that your shell does not remove them."
    )
