"""Opening the database: when a server starts the app, or else when a request first needs it."""

import asyncio
import concurrent.futures.thread  # noqa: F401  # Uvloop cannot import this after main() returns.
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from threading import Lock, Thread

from fastapi import FastAPI

from highlow.errors import CommandError, StorageUnavailable
from highlow.services.context import Clock, Context, SecretPicker
from highlow.services.rate_limit import RateLimit
from highlow.settings import Settings
from highlow.storage.admin import schema
from highlow.storage.admin.needs import Need
from highlow.storage.engine import Database
from highlow.storage.engine.connections import REQUEST_TIMEOUTS
from highlow.storage.engine.urls import parse_url


def open_context(
    settings: Settings, clock: Clock, pick_secret: SecretPicker, migrate: bool
) -> Context:
    def now() -> datetime:
        return clock().astimezone(UTC)

    url = parse_url(settings.database_url)
    if migrate:
        schema.migrate(url, Need.ROOM_FOR_NAMES, may_share=settings.names_database)
    game_limit = RateLimit(settings.game_rate_limit, "new games", now)
    signup_limit = RateLimit(settings.signup_rate_limit, "sign-ups", now)
    database = Database(url, REQUEST_TIMEOUTS, settings.database_connections)
    return Context(database, now, pick_secret, game_limit, signup_limit)


class Lifespan:
    """A mount or a test client sends an app no lifespan events, so it cannot rely on them."""

    def __init__(self, open_context: Callable[[], Context]) -> None:
        self._open_context, self._lock = open_context, Lock()
        self._context: Context | None = None
        self._opening: Future[Context] | None = None

    @asynccontextmanager
    async def __call__(self, _app: FastAPI) -> AsyncIterator[None]:
        self._open()
        try:
            yield
        finally:
            self.close()

    async def get_context(self) -> Context:
        if self._context:
            return self._context
        with self._lock:  # Requests that come at once, even on other loops, share one attempt.
            if self._opening is None or self._opening.done():
                # An executor would reject the work once the parent app's main thread has returned.
                self._opening = Future()
                Thread(target=self._open_into, args=[self._opening]).start()
            opening = self._opening
        try:
            return await asyncio.shield(asyncio.wrap_future(opening))
        except CommandError as error:
            raise StorageUnavailable(str(error)) from None

    def close(self) -> None:
        context, self._context = self._context, None
        if context:
            context.database.close()

    def _open_into(self, future: Future[Context]) -> None:
        try:
            future.set_result(self._open())
        except BaseException as error:
            future.set_exception(error)

    def _open(self) -> Context:
        self._context = self._context or self._open_context()
        return self._context
