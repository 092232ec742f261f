"""Prometheus metrics, for this process alone."""

from http import HTTPMethod

from fastapi import Request, Response
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import Scope


class Metrics:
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
