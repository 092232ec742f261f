"""Reading a request's body, within its bounds, as the JSON object that its sender meant."""

import asyncio
import json
import re
from contextlib import suppress
from encodings import normalize_encoding
from encodings.aliases import aliases
from typing import Any

from fastapi import Request

from highlow.errors import BodyTooLarge, Fault, InvalidRequest, MalformedJson, RequestTimeout
from highlow.pasted import visible
from highlow.settings import REQUEST_SECONDS

LARGEST_BODY = 16 * 1024

_CHARSET = re.compile(r"charset *= *\"?([\w-]+)", re.IGNORECASE)
_STRING_OR_NOT = re.compile(r'("(?:[^"\\]|\\.)*"?)|[^"]+', re.DOTALL)


async def read_body(request: Request) -> bytes:
    headers = request.headers
    # As a float, which unlike an int takes any number of digits.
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


def parse_object(body: bytes, content_type: str, example: object) -> dict[str, Any]:
    """No body at all is an empty object. `example` is shown to whoever sends a broken one."""
    text = _decode(body, content_type)
    if not text.isascii():  # A text box's invisible character, pasted in beside a bare number.
        text = _STRING_OR_NOT.sub(lambda part: part[1] or _tidy(part[0]), text)
    try:
        value = _DECODER.decode(text) if text.strip() else None
    except json.JSONDecodeError as error:
        fault = f"is not JSON at line {error.lineno}, column {error.colno} ({error.msg})"
        raise MalformedJson(f"The body {fault}.", _advice(example)) from None
    except ValueError:
        raise MalformedJson("The body has a number with too many digits to read.") from None
    except RecursionError:
        raise MalformedJson("The body is nested too deeply.", _advice(example)) from None
    if value is not None and not isinstance(value, dict):
        raise InvalidRequest("The body must be a JSON object.", _advice(example))
    return value or {}


def _decode(body: bytes, content_type: str) -> str:
    try:
        return body.decode(json.detect_encoding(body))  # UTF-8, 16 or 32, with or without a BOM.
    except UnicodeDecodeError as error:
        declared = _CHARSET.search(content_type)
        name = normalize_encoding(declared[1].lower()) if declared else ""
        # Python would remember each unknown name for ever.
        if name in aliases or name in aliases.values():
            with suppress(LookupError, ValueError):
                return body.decode(name)
        advice = "Send UTF-8, or name the charset in Content-Type."
        raise MalformedJson(f"The body is not UTF-8, at byte {error.start + 1}.", advice) from None


def _tidy(syntax: str) -> str:
    return syntax if syntax.isascii() else " ".join(visible(syntax).split())


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name, value in pairs:
            if value is not fields[name] and value != fields[name]:
                raise InvalidRequest(Fault.twice(name))
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_conflicts)


def _advice(example: object) -> str:
    shown = json.dumps(example)
    return f"A body looks like {shown}, with its double quotes; mind that a shell keeps them."
