"""What an operator sees of each request: its id, a line in the log, and the metrics."""

import logging
import random
import re
import time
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
from starlette.types import ASGIApp, Message, Receive, Scope, Send

logger = logging.getLogger("highlow")

_PLAIN_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
_TOKEN = re.compile(r"hl_[\w-]+", re.IGNORECASE)
_CLIENT_HUNG_UP = 499  # This status is nginx's. It is logged, and never sent.

Headers = list[tuple[bytes, bytes]]


class Metrics:
    """Prometheus metrics, for this process alone."""

    def __init__(self) -> None:
        # The global registry would keep two apps from sharing a process.
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._requests = Counter(
            "highlow_requests",
            "Requests handled.",
            ["method", "route", "status"],
            registry=self._registry,
        )
        self._durations = Histogram(
            "highlow_request_duration_seconds",
            "Time from a request's headers to its response.",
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


class Observe:
    """Gives each request an id, the common headers, a log line and its place in the metrics.

    This is plain ASGI, since `BaseHTTPMiddleware` is slow.
    """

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
                message["headers"] = _with_common_headers(message["headers"], request_id)
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        finally:
            seconds = time.perf_counter() - started
            _log(scope, status, seconds)
            if self._metrics:
                self._metrics.count(scope, status, seconds)
        return None


def _with_common_headers(headers: Headers, request_id: str) -> Headers:
    names = {name for name, _ in headers}
    added = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
    if b"cache-control" not in names:
        # Only static files have an ETag. A browser may cache them, if it revalidates them.
        added.append((b"cache-control", b"no-cache" if b"etag" in names else b"no-store"))
    return [*headers, *added]


def _log(scope: Scope, status: int, seconds: float) -> None:
    # A client may put its token into the URL by mistake. So the query is left out, and a token in
    # the path is hidden. Quoting stops a client from forging a log line.
    path = _TOKEN.sub("hl_***", quote(scope["path"][:200]))
    address = quote(scope["client"][0][:64], safe=":") if scope.get("client") else "-"
    error_code = scope["state"].get("error_code")
    logger.info(
        "%s %s %s %s %d %.1fms%s",
        scope["state"]["request_id"],
        address,
        scope["method"],
        path,
        status,
        seconds * 1000,
        f" {error_code}" if error_code else "",
    )


def _request_id(scope: Scope) -> str:
    """A proxy's id is kept, so that one search finds the request in both logs."""
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _PLAIN_REQUEST_ID.fullmatch(value):
            return str(value.decode())
    return f"{random.getrandbits(64):016x}"
