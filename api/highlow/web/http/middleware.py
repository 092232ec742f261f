"""Logging, metrics, CORS, 500s and paths, in plain ASGI, since `BaseHTTPMiddleware` is slow."""

import logging
import random
import re
import sys
import time
from functools import partial
from http import HTTPMethod
from urllib.parse import quote

from fastapi import Request, Response
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from highlow.errors import CommandError, InternalError
from highlow.settings import Settings
from highlow.web.http.problem_details import problem_response

logger = logging.getLogger("highlow")

_PLAIN_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
_TOKEN = re.compile(r"hl_[\w-]+", re.IGNORECASE)
_CLIENT_HUNG_UP = 499  # This is nginx's status for it, and is only logged.


class Metrics:
    """Prometheus metrics, for this process alone."""

    def __init__(self) -> None:
        # The global registry would keep two apps from sharing a process.
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._requests = Counter(
            "highlow_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=self._registry,
        )
        self._durations = Histogram(
            "highlow_request_duration_seconds",
            "Time from a request's headers to its answer.",
            ["method", "route"],
            registry=self._registry,
        )

    def count(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from fixed sets: a client could otherwise add series without end.
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path", "other")
        self._requests.labels(method, route, status).inc()
        self._durations.labels(method, route).observe(seconds)

    async def serve(self, _request: Request) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def middleware(settings: Settings, metrics: Metrics | None) -> list[Middleware]:
    """The outermost comes first. CORS wraps the errors, so that a browser can read even a 500."""
    return [
        Middleware(Observe, metrics=metrics),
        Middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],  # Libraries add headers of their own.
            expose_headers=["Location", "Retry-After", "X-Request-Id"],
        ),
        Middleware(CatchBugs),
        Middleware(TidyRequest, root_path=settings.root_path),
    ]


class Observe:
    """Gives each request an id, the common headers, a log line and its place in the metrics."""

    def __init__(self, app: ASGIApp, metrics: Metrics | None) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), _CLIENT_HUNG_UP
        request_id = scope.setdefault("state", {})["request_id"] = _request_id(scope)

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                # Only static files have an ETag. A browser may keep one if it revalidates it.
                is_static = any(name == b"etag" for name, _ in message["headers"])
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"cache-control", b"no-cache" if is_static else b"no-store"),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        finally:
            seconds = time.perf_counter() - started
            # Quoting stops a client from forging a line.
            # A token may stray into the query, which is left out, or be taken for an id.
            path = _TOKEN.sub("hl_***", quote(scope["path"][:200]))
            address = quote(scope["client"][0][:64], safe=":") if scope.get("client") else "-"
            line = request_id, address, scope["method"], path, status
            ending = f" {code}" if (code := scope["state"].get("refusal_code")) else ""
            logger.info("%s %s %s %s %d %.1fms%s", *line, seconds * 1000, ending)
            if self._metrics:
                self._metrics.count(scope, status, seconds)
        return None


def _request_id(scope: Scope) -> str:
    """A proxy's id is kept, so that one search finds the request in both logs."""
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _PLAIN_REQUEST_ID.fullmatch(value):
            return str(value.decode())
    return f"{random.getrandbits(64):016x}"


class CatchBugs:
    """Turns an unexpected exception into a 500 problem, and logs the cause."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, partial(_without_needless_traceback, send))
        try:
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception:
            if scope["type"] != "http":
                raise
            logger.exception("%s internal error", scope["state"]["request_id"])
            await problem_response(scope, InternalError())(scope, receive, send)
        return None


async def _without_needless_traceback(send: Send, message: Message) -> None:
    """Report an unusable database in one line. Starlette calls this from its `except` block."""
    if message["type"] == "lifespan.startup.failed" and isinstance(sys.exception(), CommandError):
        message["message"] = str(sys.exception())
    await send(message)


class TidyRequest:
    """Drops spare slashes, puts back the prefix that a proxy stripped, and answers HEAD."""

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app = app
        self._root_path = root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # This does what `uvicorn --root-path` does, however the app is started.
        root_path = scope.get("root_path") or self._root_path
        path = re.sub("//+", "/", scope["path"].removeprefix(scope.get("root_path", "")))
        # The scope is copied, because the server must still see HEAD to leave the body out.
        tidy = {
            **scope,
            "root_path": root_path,
            "path": root_path + (path.removesuffix("/") or "/"),
            "raw_path": scope.get("raw_path") or quote(scope["path"]).encode(),  # It is optional.
            "method": "GET" if scope["method"] == "HEAD" else scope["method"],
        }
        try:
            return await self._app(tidy, receive, send)
        finally:
            scope["route"] = tidy.get("route")  # The metrics are labelled by route.
