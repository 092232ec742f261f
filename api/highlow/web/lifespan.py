"""Opening the database: when a server starts the app, or else when a request first needs it."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from threading import Lock

from fastapi import FastAPI

from highlow.errors import CommandError, StorageUnavailable
from highlow.services.context import Clock, Context, SecretPicker
from highlow.services.rate_limit import RateLimit
from highlow.settings import Settings
from highlow.storage.admin.schema import prepare_to_serve
from highlow.storage.engine import Database
from highlow.storage.engine.connections import COMMAND_TIMEOUTS, REQUEST_TIMEOUTS
from highlow.storage.engine.urls import parse_url


class Lifespan:
    """A mount or a test client sends an app no lifespan events, so it cannot rely on them."""

    def __init__(
        self, settings: Settings, clock: Clock, pick: SecretPicker, *, serving: bool, migrate: bool
    ) -> None:
        self._settings, self._clock, self._pick_secret = settings, clock, pick
        self._serving, self._migrate = serving, migrate
        self._context: Context | None = None
        self._opening: Future[Context] | None = None
        self._opener, self._lock = ThreadPoolExecutor(1), Lock()

    @asynccontextmanager
    async def __call__(self, _app: FastAPI) -> AsyncIterator[None]:
        if self._context is None:
            self._open(must_own=self._serving)
        try:
            yield
        finally:
            self.close()

    async def get_context(self) -> Context:
        if self._context:
            return self._context
        with self._lock:  # Requests that come at once, even on other loops, share one attempt.
            if self._opening is None or self._opening.done():
                self._opening = self._opener.submit(lambda: self._context or self._open())
            opening = self._opening
        try:
            return await asyncio.shield(asyncio.wrap_future(opening))
        except CommandError as error:
            raise StorageUnavailable(str(error)) from None

    def close(self) -> None:
        context, self._context = self._context, None
        if context:
            context.database.close()

    def _open(self, *, must_own: bool = False) -> Context:
        url = parse_url(self._settings.database_url)
        if self._migrate:
            prepare_to_serve(url, as_owner=must_own)
        timeouts = REQUEST_TIMEOUTS if self._serving else COMMAND_TIMEOUTS
        database = Database(url, timeouts, self._settings.database_connections)
        try:
            if database.file and self._serving:
                database.file.own()
        except CommandError:
            # An embedded app shares the file instead: its owner may be an earlier test's app.
            if must_own:
                database.close()
                raise
        game_limit = RateLimit(self._settings.game_rate_limit, "new games", self._now)
        signup_limit = RateLimit(self._settings.signup_rate_limit, "sign-ups", self._now)
        self._context = Context(database, self._now, self._pick_secret, game_limit, signup_limit)
        return self._context

    def _now(self) -> datetime:
        return self._clock().astimezone(UTC)
