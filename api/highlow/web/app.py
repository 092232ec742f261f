"""Putting the application together."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from highlow.services.context import Clock, Context, SecretPicker, utc_now
from highlow.services.rate_limit import RateLimit
from highlow.settings import Settings, read_settings
from highlow.storage.admin.schema import prepare_to_serve
from highlow.storage.engine.connections import COMMAND_TIMEOUTS, REQUEST_TIMEOUTS
from highlow.storage.engine.database import Database
from highlow.storage.engine.urls import parse_url
from highlow.web.docs import openapi
from highlow.web.http import problems
from highlow.web.http.metrics import Metrics
from highlow.web.http.middleware import middleware
from highlow.web.http.page import add_page
from highlow.web.http.routing import LenientRoute
from highlow.web.routes import games, health, moves, players, scores


def create_app(
    settings: Settings | None = None,
    *,
    clock: Clock = utc_now,
    pick_secret: SecretPicker = secrets.choice,
    serving: bool = True,
    migrate: bool = True,
) -> FastAPI:
    """The ASGI app, which migrates and opens its database when a server starts it.

    With no settings it reads the environment. `serving=False` is for a private app that may
    share its SQLite file with a real server, as in `highlow play`: it does not own the file, and
    waits long for a lock. `migrate=False` is for a database that is known to be up to date.
    """
    settings = settings or read_settings()

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Context]]:
        url = parse_url(settings.database_url)
        if migrate:
            prepare_to_serve(url, as_owner=serving)
        game_limit = RateLimit(settings.game_rate_limit, "new games", clock)
        signup_limit = RateLimit(settings.signup_rate_limit, "sign-ups", clock)
        timeouts = REQUEST_TIMEOUTS if serving else COMMAND_TIMEOUTS
        with closing(Database(url, timeouts, settings.database_connections)) as database:
            if serving and database.file:
                database.file.own()
            yield {"context": Context(database, clock, pick_secret, game_limit, signup_limit)}

    metrics = Metrics() if settings.metrics else None
    app = FastAPIOffline(
        title="Highlow",
        summary="The number guessing game as a JSON REST API.",
        description=openapi.DESCRIPTION,
        version=version("highlow"),
        license_info={"name": "MIT", "identifier": "MIT"},
        openapi_tags=openapi.TAGS,
        redoc_url=None,
        swagger_ui_parameters={"persistAuthorization": True, "tryItOutEnabled": True},
        lifespan=lifespan,
        middleware=middleware(settings, metrics),
        exception_handlers=problems.HANDLERS,
        redirect_slashes=False,
        # A route function's name is its operation id, so renaming one breaks generated clients.
        generate_unique_id_function=lambda route: route.name,
        # Or FastAPI looks for OpenTelemetry on each request, and may hand it a chosen secret.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.router.route_class = LenientRoute
    for module in (moves, games, players, scores, health):  # The busiest are matched first.
        app.include_router(module.router)
    add_page(app)
    if metrics:
        app.add_api_route("/metrics", metrics.serve, include_in_schema=False)
    draft = app.openapi
    app.openapi = lambda: openapi.finish(draft())  # type: ignore[method-assign]
    return app
