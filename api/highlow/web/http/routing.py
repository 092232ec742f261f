"""The route class, which cleans a request's query and body before FastAPI reads them."""

import json
from collections.abc import Callable, Collection, Coroutine, Iterable, Iterator
from typing import Any, ClassVar, get_args, get_origin
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError
from fastapi.params import Form
from fastapi.routing import APIRoute
from starlette.datastructures import QueryParams
from starlette.types import Message

from highlow.errors import Fault, InvalidRequest, MalformedJson
from highlow.pasted import fold, visible
from highlow.web.http.bodies import parse_fields, read_body

MAX_FAULTS = 10


class LenientRoute(APIRoute):
    """Reads a body as JSON under any media type, and a field's name in any letter case."""

    # An endpoint that runs when a body is refused, and may raise a refusal that comes first.
    precondition: ClassVar[Callable[..., Any] | None] = None

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        options["strict_content_type"] = False  # A cleaned body has no media type, and is JSON.
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        body_info: Any = self.body_field and self.body_field.field_info
        takes_json = body_info is not None and not isinstance(body_info, Form)
        model_fields = getattr(body_info and body_info.annotation, "model_fields", {})
        body_names = _Names([info.alias or name for name, info in model_fields.items()])
        query_types = dict(_query_types(self.dependant))
        lists = [name for name, annotation in query_types.items() if _is_list(annotation)]
        query_names = _Names(query_types, repeatable=lists, in_body=model_fields)
        examples = getattr(body_info, "openapi_examples", None) or {}
        example: object = next((each["value"] for each in examples.values() if each["value"]), {})

        async def clean(request: Request) -> Request:
            scope = request.scope
            if scope["query_string"]:
                sent = QueryParams(scope["query_string"]).multi_items()
                # Forms send their empty fields, and cache busters a name that starts with `_`.
                sent = [(name, text) for name, text in sent if visible(text) and name[:1] != "_"]
                scope["query_string"] = urlencode(query_names.match(sent)).encode()
            if request.method == "GET":
                return request
            body = await read_body(request)
            if takes_json:
                fields = parse_fields(body, request.headers.get("content-type", ""), example)
                fields = body_names.match(fields) if model_fields else fields
                body = json.dumps(dict(fields)).encode()
                scope["headers"] = [each for each in scope["headers"] if each[0] != b"content-type"]
            unread = [{"type": "http.request", "body": body}]

            async def receive() -> Message:
                return unread.pop() if unread else await request.receive()

            return Request(scope, receive)

        async def handle_cleaned(request: Request) -> Response:
            try:
                return await handle(await clean(request))
            except (MalformedJson, InvalidRequest, RequestValidationError):
                if takes_json and (check := type(self).precondition):
                    # It runs as a route, so that its dependencies can be overridden like any.
                    route = APIRoute(self.path, check, dependency_overrides_provider=request.app)
                    await route.get_route_handler()(request)
                raise

        return handle_cleaned


class _Names:
    """The names that a body or a query takes."""

    def __init__(
        self, known: Iterable[str], repeatable: Collection[str] = (), in_body: Collection[str] = ()
    ) -> None:
        self._known = {fold(name): name for name in known}
        self._repeatable, self._in_body = repeatable, in_body

    def match(self, sent: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
        """Spell each name as the route does. A typo is refused, or it would be a silent default."""
        matched, faults = [], []
        first_values: dict[str, Any] = {}
        for typed, value in sent:
            if (name := self._known.get(fold(typed))) is None:
                faults.append(Fault(_shown(typed), "unknown", self._advice(typed)))
            elif name in first_values and first_values[name] != value:
                faults.append(Fault(_shown(typed), "duplicate", "Is given twice."))
            else:
                matched.append((name, value))
                if name not in self._repeatable:
                    first_values[name] = value
        if faults:
            raise InvalidRequest(*list(dict.fromkeys(faults))[:MAX_FAULTS])
        return matched

    def _advice(self, unknown: str) -> str:
        if fold(unknown) in self._in_body:
            return "Send it in the body, as JSON, not in the URL."
        names = ", ".join(self._known.values())
        return f"Is not known here. {f'The fields are: {names}.' if names else 'Leave it out.'}"


def _shown(name: str) -> str:
    """JSON allows half of a surrogate pair, which could not be sent back as UTF-8."""
    return name[:64].encode(errors="replace").decode()


def _query_types(dependant: Dependant) -> Iterator[tuple[str, object]]:
    for field in dependant.query_params:
        model_fields = getattr(field.field_info.annotation, "model_fields", None)
        for name, info in (model_fields or {field.alias: field.field_info}).items():
            yield info.alias or name, info.annotation
    for each in dependant.dependencies:
        yield from _query_types(each)


def _is_list(annotation: object) -> bool:
    return list in map(get_origin, (annotation, *get_args(annotation)))
