"""One shape for every failure: RFC 9457 problem details."""

import logging
from collections.abc import Iterable, Mapping
from http import HTTPMethod, HTTPStatus
from itertools import groupby
from typing import Any, Self, get_args

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from highlow import errors
from highlow.errors import Fault, FaultCode, Refusal
from highlow.web.docs import examples

MEDIA_TYPE = "application/problem+json"
UNREAD_BODY = (errors.RequestTimeout, errors.BodyTooLarge)
BAD_BODY = (*UNREAD_BODY, errors.MalformedJson)
BAD_TOKEN = (errors.TokenRequired, errors.InvalidToken)

logger = logging.getLogger("highlow")

_NOT_BEARER = "Write the header as `Authorization: Bearer <token>`, or leave it out as a guest."
_BASIC = "If a proxy asks for a password (Basic), it must not pass that header on."
# Python 3.13 renamed these two, and a title should not depend on the interpreter.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}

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
    """Why a request was refused."""

    type: str
    title: str
    status: int
    detail: str = Field(description="What to do, for a person. The wording may change.")
    code: str = Field(description="What went wrong, for a program. More codes may be added.")
    errors: list[FieldError] = Field(description="The fields at fault, if any.")

    @classmethod
    def of(cls, refusal: Refusal) -> Self:
        return cls(
            type="about:blank",
            title=_TITLES.get(refusal.status, HTTPStatus(refusal.status).phrase),
            status=refusal.status,
            detail=str(refusal),
            code=refusal.code,
            errors=[FieldError(**fault._asdict()) for fault in refusal.faults],
        )


def problem_response(scope: Scope, refusal: Refusal) -> Response:
    scope["state"]["refusal_code"] = refusal.code  # The log's line ends with it.
    headers = dict(refusal.headers)
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        error = ', error="invalid_token"' if isinstance(refusal, errors.InvalidToken) else ""
        headers.setdefault("WWW-Authenticate", f'Bearer realm="highlow"{error}')
    return Response(Problem.of(refusal).model_dump_json(), refusal.status, headers, MEDIA_TYPE)


def problems(*refusals: type[Refusal]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: these refusals, and those that nearly every route can give."""
    return only_problems(*refusals, errors.InvalidRequest, errors.StorageUnavailable)


def only_problems(*refusals: type[Refusal]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: these refusals, and a bug."""
    kinds: list[type[Refusal]] = [*refusals, errors.InternalError]
    kinds.sort(key=lambda kind: kind.status)
    return {
        status: _document(list(group)) for status, group in groupby(kinds, lambda kind: kind.status)
    }


def _document(kinds: list[type[Refusal]]) -> dict[str, Any]:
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


async def _on_refusal(request: Request, refusal: Refusal) -> Response:
    if isinstance(refusal, errors.StorageUnavailable):
        logger.warning("%s storage unavailable: %s", request.state.request_id, refusal.cause)
    header = request.headers.get("authorization", "").lower()
    if isinstance(refusal, errors.InvalidToken) and "bearer " not in header:
        refusal = errors.InvalidToken(_NOT_BEARER, *([_BASIC] if "basic " in header else []))
    return problem_response(request.scope, refusal)


async def _on_invalid_request(request: Request, error: RequestValidationError) -> Response:
    return problem_response(request.scope, _invalid_request(error.errors()))


async def _on_no_route(request: Request, error: HTTPException) -> Response:
    if error.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
        return problem_response(request.scope, errors.NotFound())
    allow = ", ".join(_allowed_methods(request))
    refusal = errors.MethodNotAllowed(f"This path takes only {allow}.", headers={"Allow": allow})
    return problem_response(request.scope, refusal)


def _allowed_methods(request: Request) -> list[str]:
    """Starlette names only the first route's methods, and a path can have several routes."""
    if isinstance(request.scope.get("endpoint"), StaticFiles):
        return ["GET", "HEAD"]
    allowed = {
        method
        for method in HTTPMethod
        for route in request.app.routes
        if route.matches({**request.scope, "method": method})[0] is Match.FULL
    }
    return sorted(allowed | {HTTPMethod.HEAD} if HTTPMethod.GET in allowed else allowed)


EXCEPTION_HANDLERS: dict[Any, Any] = {
    Refusal: _on_refusal,
    RequestValidationError: _on_invalid_request,
    HTTPException: _on_no_route,
}


class CatchBugs:
    """Answers a bug with a 500. FastAPI's own handler would run outside CORS and the log."""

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
