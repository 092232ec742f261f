"""The route class. It reads a body as JSON under any media type, and overlooks no query."""

from collections.abc import Callable, Collection, Coroutine, Iterator, Mapping
from typing import Any, get_args, get_origin

from fastapi import Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.params import Form
from fastapi.routing import APIRoute
from starlette.datastructures import Headers, QueryParams

from highlow.errors import Fault, InvalidRequest
from highlow.pasted import fold
from highlow.web.http.bodies import parse_object, read_body
from highlow.web.schemas.requests import MOST_FAULTS, is_ignored

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class LenientRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        options["strict_content_type"] = False
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        body_info: Any = self.body_field and self.body_field.field_info
        takes_json = body_info is not None and not isinstance(body_info, Form)
        in_body = getattr(body_info and body_info.annotation, "model_fields", ())
        in_query = dict(_query_types(self.dependant))
        examples = getattr(body_info, "openapi_examples", None) or {}
        example: object = next((each["value"] for each in examples.values() if each["value"]), {})

        async def handle_leniently(request: Request) -> Response:
            if request.scope["query_string"]:
                check_query(request.query_params, in_query, in_body)
            if request.method == "GET":
                return await handle(request)
            body, media_type = await read_body(request), request.headers.get("content-type", "")
            parsed = parse_object(body, media_type, example) if takes_json else None
            return await handle(_ReadRequest(request, body, parsed))

        return handle_leniently


def _query_types(dependant: Dependant) -> Iterator[tuple[str, object]]:
    for field in dependant.query_params:
        model_fields = getattr(field.field_info.annotation, "model_fields", None)
        for name, info in (model_fields or {field.alias: field.field_info}).items():
            yield name, info.annotation
    for each in dependant.dependencies:
        yield from _query_types(each)


def _is_list(annotation: object) -> bool:
    return list in map(get_origin, (annotation, *get_args(annotation)))


def check_query(query: QueryParams, known: Mapping[str, object], in_body: Collection[str]) -> None:
    """FastAPI would pass over an unknown name, and over all values of a name but the last."""
    faults: dict[str, Fault] = {}
    first_values: dict[str, str] = {}
    for name, value in query.multi_items():
        if is_ignored(name, value):
            # FastAPI would take an empty last value in place of the first.
            if name in first_values:
                faults[name] = Fault.twice(name)
        elif fold(name) in in_body:
            faults[name] = Fault(
                name[:64], "unknown", "Send it in the body, as JSON, not in the URL."
            )
        elif name not in known and fold(name) not in known:
            faults[name] = Fault.unknown(name, known)
        elif first_values.setdefault(name, value) != value and not _is_list(known.get(name)):
            faults[name] = Fault.twice(name)
    if faults:
        raise InvalidRequest(*list(faults.values())[:MOST_FAULTS])


class _ReadRequest(Request):
    """A request whose body has been read, and perhaps parsed.

    FastAPI calls `json()` only for a body that is not empty and has no other media type. So
    until then the request poses as one; dependencies and routes, which come later, see what
    was sent.
    """

    def __init__(self, request: Request, body: bytes, parsed: dict[str, Any] | None) -> None:
        super().__init__(request.scope, request.receive)
        self._body, self._parsed, self._poses = body, parsed, parsed is not None

    @property
    def headers(self) -> Headers:
        return Headers() if self._poses else super().headers

    async def body(self) -> bytes:
        return b"{}" if self._poses else self._body

    async def json(self) -> Any:
        self._poses = False
        return await super().json() if self._parsed is None else self._parsed
