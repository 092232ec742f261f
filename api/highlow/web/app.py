"""Putting the application together."""

import secrets
import weakref
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from highlow.services.context import Clock, SecretPicker, utc_now
from highlow.settings import Settings, read_settings
from highlow.web.docs import openapi
from highlow.web.http.observing import Metrics, Observe
from highlow.web.http.paths import TidyRequest
from highlow.web.http.problem_details import EXCEPTION_HANDLERS, CatchBugs
from highlow.web.lifespan import Lifespan, open_context
from highlow.web.pages import add_pages
from highlow.web.routes import daily, games, health, players, scores

# Routes are matched in this order. The busiest come first, and the daily standings must come
# before /leaderboards/{difficulty}.
_ROUTERS = (games.moves, games.router, daily.router, players.router, scores.router, health.router)


def create_app(
    settings: Settings | None = None,
    *,
    clock: Clock = utc_now,
    pick_secret: SecretPicker = secrets.choice,
    migrate: bool = True,
) -> FastAPI:
    """Build the ASGI app.

    The app migrates and opens its database when its server starts, or else on its first request.
    Without `settings` it reads the environment. Pass `migrate=False` only for a database that is
    known to be up to date.
    """
    settings = settings or read_settings()
    lifespan = Lifespan(partial(open_context, settings, clock, pick_secret, migrate))
    metrics = Metrics() if settings.metrics else None
    app = FastAPIOffline(
        title="Highlow",
        summary="The number guessing game as a JSON REST API.",
        description=openapi.DESCRIPTION,
        version=version("highlow"),
        license_info={"name": "MIT", "identifier": "MIT"},
        servers=[{"url": "/"}],
        openapi_tags=openapi.TAGS,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers=EXCEPTION_HANDLERS,
        redirect_slashes=False,
        # FastAPI would look for OpenTelemetry on each request, and might hand it a game's secret.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.get_context = lifespan.get_context
    weakref.finalize(app, lifespan.close)  # An embedded app is never told to shut down.
    # Each middleware wraps those added before it. So even a 500 gets CORS headers and a log line.
    app.add_middleware(TidyRequest, root_path=settings.root_path)
    app.add_middleware(CatchBugs)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["*"],
        allow_headers=["*"],  # Libraries add headers of their own.
        expose_headers=["Location", "Retry-After", "X-Request-Id"],
    )
    app.add_middleware(Observe, metrics=metrics)
    for router in _ROUTERS:
        # A route function's name is its operation id, so renaming one breaks generated clients.
        app.include_router(router, generate_unique_id_function=lambda route: route.name)
    add_pages(app)
    if metrics:
        app.add_route("/metrics", metrics.serve)
    generate_openapi = app.openapi
    app.openapi = lambda: openapi.finish(generate_openapi())  # type: ignore[method-assign]
    return app
