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


def create_app(
    settings: Settings | None = None,
    *,
    clock: Clock = utc_now,
    pick_secret: SecretPicker = secrets.choice,
    migrate: bool = True,
) -> FastAPI:
    """The ASGI app. It migrates and opens its database at a server's start, or else on first use.

    With no settings it reads the environment. `migrate=False` is for a database that is known to be
    up to date.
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
        # A route function's name is its operation id, so renaming one breaks generated clients.
        generate_unique_id_function=lambda route: route.name,
        # FastAPI would look for OpenTelemetry on each request, and might hand it a game's secret.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.get_context = lifespan.get_context
    weakref.finalize(app, lifespan.close)  # An embedded app is never told to shut down.
    # Each wraps those before it, so that a browser can read even a 500.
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
    app.include_router(games.moves)  # The busiest routes are matched first.
    # The daily standings must be matched before /leaderboards/{difficulty}.
    for module in (games, daily, players, scores, health):
        app.include_router(module.router)
    add_pages(app)
    if metrics:
        app.add_route("/metrics", metrics.serve)
    draft = app.openapi
    app.openapi = lambda: openapi.finish(draft())  # type: ignore[method-assign]
    return app
