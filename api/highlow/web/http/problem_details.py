"""One shape for every failure: RFC 9457 problem details."""

import logging
from collections.abc import Iterable, Mapping
from http import HTTPMethod, HTTPStatus
from itertools import groupby
from operator import attrgetter
from typing import Any, Self, get_args

from fastapi import Request, Response
from fastapi.exception_handlers import http_exception_handler, request_validation_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from highlow import errors
from highlow.errors import Fault, FaultCode, RequestError
from highlow.web.docs import examples
from highlow.web.http.paths import has_route
from highlow.web.http.routing import CookielessRoute

MEDIA_TYPE = "application/problem+json"
UNREAD_BODY = (errors.RequestTimeout, errors.BodyTooLarge)
BAD_BODY = (*UNREAD_BODY, errors.MalformedJson)
BAD_TOKEN = (errors.TokenRequired, errors.InvalidToken)

logger = logging.getLogger("highlow")

_NOT_BEARER = "Write the header as `Authorization: Bearer <token>`, or leave it out as a guest."
_BASIC = "If a proxy asks for a password (Basic), it must not pass that header on."
# Python 3.13 renamed these two, and a title should not depend on the interpreter.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
_NO_ROUTE_STATUSES = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED)

# These are Pydantic's error types. Any other is a `wrong_type`.
_FAULT_CODES: dict[str, FaultCode] = {
    "missing": "required",
    "string_unicode": "forbidden_character",
    "enum": "not_a_choice",
    "greater_than_equal": "out_of_range",
    "less_than_equal": "out_of_range",
}


class FieldError(BaseModel):
    field: str
    detail: str
    code: str = Field(description=f"One of {', '.join(get_args(FaultCode))}. More may be added.")


class Problem(BaseModel):
    """Why a request failed."""

    type: str
    title: str
    status: int
    detail: str = Field(description="What to do, for a person. The wording may change.")
    code: str = Field(description="What went wrong, for a program. More codes may be added.")
    errors: list[FieldError] = Field(description="The fields at fault, if any.")

    @classmethod
    def of(cls, error: RequestError) -> Self:
        return cls(
            type="about:blank",
            title=_TITLES.get(error.status, HTTPStatus(error.status).phrase),
            status=error.status,
            detail=str(error),
            code=error.code,
            errors=[FieldError(**fault._asdict()) for fault in error.faults],
        )


def problem_response(scope: Scope, error: RequestError) -> Response:
    scope["state"]["error_code"] = error.code  # The request's log line ends with this.
    headers = dict(error.headers)
    if error.status == HTTPStatus.UNAUTHORIZED:
        reason = ', error="invalid_token"' if isinstance(error, errors.InvalidToken) else ""
        headers.setdefault("WWW-Authenticate", f'Bearer realm="highlow"{reason}')
    return Response(Problem.of(error).model_dump_json(), error.status, headers, MEDIA_TYPE)


def problems(*kinds: type[RequestError]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: these errors, and the 422, 500 and 503 that most routes can give."""
    return only_problems(*kinds, errors.InvalidRequest, errors.StorageUnavailable)


def only_problems(*kinds: type[RequestError]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: these errors, and the 500 that any route can give."""
    status_of = attrgetter("status")
    by_status = sorted([*kinds, errors.InternalError], key=status_of)
    return {status: _document(list(group)) for status, group in groupby(by_status, status_of)}


def _document(kinds: list[type[RequestError]]) -> dict[str, Any]:
    shown = {kind.code: Problem.of(kind.example()).model_dump() for kind in kinds}
    schema = {"$ref": "#/components/schemas/Problem"}
    return {
        "description": "\n\n".join(f"`{kind.code}`: {kind.meaning()}" for kind in kinds),
        "content": {MEDIA_TYPE: {"schema": schema, "examples": examples(**shown)}},
    }


def _invalid_request(details: Iterable[Mapping[str, Any]]) -> errors.InvalidRequest:
    """Reword Pydantic's errors. The input is never echoed, since it may not be valid JSON."""

    def fault(error: Mapping[str, Any]) -> Fault:
        code = _FAULT_CODES.get(error["type"], "wrong_type")
        text = error["msg"].removeprefix("Value error, ").replace("Input should", "Must")
        return Fault(
            str(error["loc"][-1]), code, "Is required." if code == "required" else f"{text}."
        )

    return errors.InvalidRequest(*map(fault, details))


async def _on_request_error(request: Request, error: RequestError) -> Response:
    if isinstance(error, errors.StorageUnavailable):
        logger.warning("%s storage unavailable: %s", request.state.request_id, error.cause)
    header = request.headers.get("authorization", "").lower()
    if isinstance(error, errors.InvalidToken) and "bearer " not in header:
        error = errors.InvalidToken(_NOT_BEARER, *([_BASIC] if "basic " in header else []))
    return problem_response(request.scope, error)


async def _on_invalid_request(request: Request, error: RequestValidationError) -> Response:
    if _is_for_added_route(request):
        return await request_validation_exception_handler(request, error)
    return problem_response(request.scope, _invalid_request(error.errors()))


async def _on_http_exception(request: Request, error: HTTPException) -> Response:
    """Highlow's routes raise no `HTTPException`, but the router does when no route matches."""
    if _is_for_added_route(request) or error.status_code not in _NO_ROUTE_STATUSES:
        return await http_exception_handler(request, error)
    if error.status_code == HTTPStatus.NOT_FOUND:
        return problem_response(request.scope, errors.NotFound())
    allow = ", ".join(_allowed_methods(request))
    detail = f"This path takes only {allow}."
    return problem_response(
        request.scope, errors.MethodNotAllowed(detail, headers={"Allow": allow})
    )


def _is_for_added_route(request: Request) -> bool:
    """A route that a user added to the app keeps FastAPI's own errors."""
    route = request.scope.get("route")
    is_added = isinstance(route, APIRoute) and not isinstance(route, CookielessRoute)
    return is_added and has_route(request.scope)


def _allowed_methods(request: Request) -> list[str]:
    """Starlette names only the first route's methods, and a path can have several routes."""
    if isinstance(request.scope.get("endpoint"), StaticFiles):
        return ["GET", "HEAD"]
    allowed = {method for method in HTTPMethod if has_route({**request.scope, "method": method})}
    return sorted(allowed | {HTTPMethod.HEAD} if HTTPMethod.GET in allowed else allowed)


EXCEPTION_HANDLERS: dict[Any, Any] = {
    RequestError: _on_request_error,
    RequestValidationError: _on_invalid_request,
    HTTPException: _on_http_exception,
}


class CatchBugs:
    """Turns an unexpected exception into a 500.

    FastAPI's own handler runs outside the middleware, so its 500 would lack the CORS headers.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception:
            if scope["type"] != "http":
                raise
            logger.exception("%s internal error", scope["state"]["request_id"])
            await problem_response(scope, errors.InternalError())(scope, receive, send)
