"""The route classes, which clean a request before FastAPI reads it."""

import json
from collections.abc import Callable, Collection, Coroutine
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.datastructures import QueryParams
from starlette.types import Message

from highlow.errors import Fault, InvalidRequest, MalformedJson
from highlow.pasted import fold, visible
from highlow.web.http.bodies import parse_fields, read_body

MAX_FAULTS = 10

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class _CookielessRequest(Request):
    @property
    def cookies(self) -> dict[str, str]:
        return {}


class CookielessRoute(APIRoute):
    """Leaves the `Cookie` header unparsed. Every route of Highlow's has this class or a subclass.

    FastAPI parses cookies even for a route that takes none. In some releases of Python, such as
    3.11.7, a long run of backslashes holds that parser, and so the whole process, for seconds.
    """

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_without_cookies(request: Request) -> Response:
            return await handle(_CookielessRequest(request.scope, request.receive))

        return handle_without_cookies


class LenientRoute(CookielessRoute):
    """Reads a body as JSON under any media type, and a field's name in any letter case.

    A route takes its body as one model, and its query as another.
    """

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        options["strict_content_type"] = False  # A cleaned body has no media type, and is JSON.
        super().__init__(path, endpoint, **options)

    async def before_rejecting_body(self, request: Request) -> None:
        """A subclass may raise an error here that matters more than what is wrong with the body."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        body_names = _field_names(self.dependant.body_params)
        query_names = _field_names(self.dependant.query_params)
        examples = getattr(self.body_field and self.body_field.field_info, "openapi_examples", {})
        example_bodies = [example["value"] for example in examples.values() if example["value"]]
        example_body: object = example_bodies[0] if example_bodies else {}

        async def clean(request: Request) -> Request:
            scope = request.scope
            if scope["query_string"]:
                sent = QueryParams(scope["query_string"]).multi_items()
                # Ignore a form's empty fields, and the `_=123` that libraries add to bypass caches.
                sent = [(name, text) for name, text in sent if visible(text) and name[:1] != "_"]
                scope["query_string"] = urlencode(_match(sent, query_names, body_names)).encode()
            if request.method == "GET":
                return request
            body = await read_body(request)
            if body_names:
                fields = parse_fields(body, request.headers.get("content-type", ""), example_body)
                body = json.dumps(_match(fields, body_names)).encode()
                scope["headers"] = [
                    (name, value) for name, value in scope["headers"] if name != b"content-type"
                ]

            async def receive() -> Message:
                return {"type": "http.request", "body": body}

            return Request(scope, receive)

        async def handle_cleaned(request: Request) -> Response:
            try:
                return await handle(await clean(request))
            except (MalformedJson, InvalidRequest, RequestValidationError):
                if body_names:
                    await self.before_rejecting_body(request)
                raise

        return handle_cleaned


def _field_names(parameters: list[Any]) -> list[str]:
    return [
        name for parameter in parameters for name in parameter.field_info.annotation.model_fields
    ]


def _match(
    sent: list[tuple[str, Any]], known: Collection[str], in_body: Collection[str] = ()
) -> dict[str, Any]:
    """Spell each name as the route does. An unknown name is an error, so that typos are noticed."""
    matched: dict[str, Any] = {}
    faults = []
    for typed, value in sent:
        # JSON allows half of a surrogate pair, which could not be sent back as UTF-8.
        name, shown = fold(typed), typed[:64].encode(errors="replace").decode()
        if name in in_body:
            faults.append(Fault(shown, "unknown", "Send it in the body, as JSON, not in the URL."))
        elif name not in known:
            advice = f"The fields are: {', '.join(known)}." if known else "Leave it out."
            faults.append(Fault(shown, "unknown", f"Is not known here. {advice}"))
        elif name in matched and matched[name] != value:
            faults.append(Fault(shown, "duplicate", "Is given twice."))
        else:
            matched[name] = value
    if faults:
        raise InvalidRequest(*list(dict.fromkeys(faults))[:MAX_FAULTS])
    return matched
