"""The operator's commands: what each does to a database, and what it prints."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from pathlib import Path

from highlow.services import upkeep
from highlow.services.context import utc_now
from highlow.settings import read_settings
from highlow.storage import backup, schema
from highlow.storage.database import Database
from highlow.storage.engines import COMMAND
from highlow.storage.jobs import T
from highlow.storage.urls import describe, parse_url


class Operator:
    def __init__(self, database_url: str | None) -> None:
        self._url = parse_url(read_settings(database_url=database_url).database_url)

    def migrate(self) -> None:
        schema.migrate(self._url)
        print(f"{describe(self._url)} is up to date.")

    def back_up(self, file: Path) -> None:
        backup.back_up(self._url, file)
        print(f"Copied {describe(self._url)} to {file}.")

    def prune(self, idle_days: int) -> None:
        since = utc_now() - timedelta(days=idle_days)
        deleted = self._run(lambda database: upkeep.prune(database, since))
        print(f"Deleted {deleted} unfinished game{'' if deleted == 1 else 's'}.")

    def remove_player(self, name: str) -> None:
        print(f"Removed {self._run(lambda database: upkeep.remove_player(database, name)).name}.")

    def replace_token(self, name: str) -> None:
        print(self._run(lambda database: upkeep.replace_token(database, name)))

    def _run(self, service: Callable[[Database], Awaitable[T]]) -> T:
        async def run() -> T:
            with Database(self._url, COMMAND) as database:
                return await service(database)

        schema.require_existing(self._url, current=True)
        with schema.explained(self._url):
            return asyncio.run(run())
