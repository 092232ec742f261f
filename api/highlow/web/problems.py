"""One shape for every failure: RFC 9457 problem details."""

import logging
from collections.abc import Mapping
from http import HTTPMethod, HTTPStatus
from itertools import groupby
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.staticfiles import StaticFiles

from highlow import errors
from highlow.errors import Refusal

MEDIA_TYPE = "application/problem+json"
UNREAD_BODY = (errors.RequestTimeout, errors.BodyTooLarge)
BAD_BODY = (*UNREAD_BODY, errors.MalformedJson, errors.InvalidRequest)
BAD_TOKEN = (errors.TokenRequired, errors.InvalidToken)

logger = logging.getLogger("highlow")

_BASIC = (
    "The Authorization header is Basic, which Highlow does not use. Send a Bearer token or none. "
    "If a proxy asks for a password, it must not pass that header on."
)
# Python 3.13 renamed these two, and a title should not depend on the interpreter.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}


class FieldError(BaseModel):
    field: str
    detail: str


class Problem(BaseModel):
    """Why a request was refused."""

    type: str
    title: str
    status: int
    detail: str = Field(description="What to do, for a person. The wording may change.")
    code: str = Field(description="What went wrong, for a program. More codes may be added.")
    errors: list[FieldError] = Field(description="The fields at fault, if any.")


def problem_response(refusal: Refusal) -> Response:
    headers = dict(refusal.headers)
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    body = _problem(refusal, str(refusal), refusal.fields).model_dump_json()
    return Response(body, refusal.status, headers, MEDIA_TYPE)


def problems(*refusals: type[Refusal], storage: bool = True) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: these refusals, and the failures that no route is safe from."""
    kinds: list[type[Refusal]] = [*refusals, errors.InternalError]
    if storage:
        kinds.append(errors.StorageUnavailable)
    kinds.sort(key=lambda kind: kind.status)
    return {
        status: _document(list(group)) for status, group in groupby(kinds, lambda kind: kind.status)
    }


def _document(kinds: list[type[Refusal]]) -> dict[str, Any]:
    examples = {kind.code: {"value": _problem(kind, kind.__doc__ or "", {})} for kind in kinds}
    schema = {"$ref": "#/components/schemas/Problem"}
    return {
        "description": "\n\n".join(f"`{kind.code}`: {kind.__doc__}" for kind in kinds),
        "content": {MEDIA_TYPE: {"schema": schema, "examples": examples}},
    }


def _problem(kind: Refusal | type[Refusal], detail: str, fields: Mapping[str, str]) -> Problem:
    return Problem(
        type="about:blank",
        title=_TITLES.get(kind.status, HTTPStatus(kind.status).phrase),
        status=kind.status,
        detail=detail,
        code=kind.code,
        errors=[FieldError(field=name, detail=fault) for name, fault in fields.items()],
    )


async def _on_refusal(request: Request, refusal: Refusal) -> Response:
    if isinstance(refusal, errors.StorageUnavailable):
        logger.warning("%s storage unavailable: %s", request.state.request_id, refusal.cause)
    scheme = request.headers.get("authorization", "").lower().partition(" ")[0]
    if isinstance(refusal, errors.InvalidToken) and scheme == "basic":
        refusal = errors.InvalidToken(_BASIC)
    return problem_response(refusal)


async def _on_invalid_request(request: Request, error: RequestValidationError) -> Response:
    # Only names and reasons. The input is never echoed: it may not even be valid JSON.
    fields = {
        str(fault["loc"][-1]): "Is required."
        if fault["type"] == "missing"
        else f"{fault['msg'].removeprefix('Value error, ').replace('Input should', 'Must')}."
        for fault in error.errors()
    }
    return problem_response(errors.InvalidRequest(fields=fields))


async def _on_http_exception(request: Request, error: HTTPException) -> Response:
    status = HTTPStatus(error.status_code)
    if status is HTTPStatus.METHOD_NOT_ALLOWED:
        allow = ", ".join(_allowed_methods(request))
        detail = f"This path takes only {allow}."
        return problem_response(errors.MethodNotAllowed(detail, headers={"Allow": allow}))
    if status is HTTPStatus.NOT_FOUND and error.detail == status.phrase:
        return problem_response(errors.NotFound())
    refusal = Refusal(str(error.detail), headers=error.headers)
    refusal.status, refusal.code = status, status.name.lower()
    return problem_response(refusal)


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


HANDLERS: dict[Any, Any] = {
    Refusal: _on_refusal,
    RequestValidationError: _on_invalid_request,
    HTTPException: _on_http_exception,
}
