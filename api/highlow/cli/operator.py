"""The operator's commands: what each does to a database, and what it prints."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial
from pathlib import Path

from highlow.cli import results
from highlow.pasted import clean, unwrap
from highlow.rules.messages import count_of
from highlow.services import upkeep
from highlow.services.context import utc_now
from highlow.settings import read_settings
from highlow.storage.admin import backup, schema
from highlow.storage.admin.copy import copy
from highlow.storage.engine.connections import COMMAND
from highlow.storage.engine.database import Database
from highlow.storage.engine.jobs import T
from highlow.storage.engine.urls import describe, parse_url


class Operator:
    def __init__(self, database_url: str | None) -> None:
        logging.getLogger("psycopg").disabled = True  # It repeats the errors that it raises.
        self._url = parse_url(read_settings(database_url=database_url).database_url)

    def migrate(self) -> None:
        schema.migrate(self._url)
        print(f"{describe(self._url)} is up to date.")

    def back_up(self, file: Path) -> None:
        backup.back_up(self._url, file)
        print(f"Copied {describe(self._url)} to {file}.")

    def copy(self, target_text: str) -> None:
        target = parse_url(unwrap(target_text))
        counts = copy(self._url, target)
        amounts = f"{count_of(counts['games'], 'game')} and {count_of(counts['players'], 'player')}"
        print(f"Copied {amounts} from {describe(self._url)} to {describe(target)}.")

    def prune(self, idle_days: int) -> None:
        since = utc_now() - timedelta(days=idle_days)
        deleted, given_up = self._run(lambda database: upkeep.prune(database, since, utc_now))
        print(f"Deleted {count_of(deleted, 'unfinished game')}.")
        print(f"Gave up {count_of(given_up, 'ranked game')} that players had left.")

    def list_players(self, *, as_csv: bool) -> None:
        (results.print_csv if as_csv else results.print_table)(self._run(upkeep.list_results))

    def rename_player(self, name: str, new_name: str) -> None:
        old, new = self._run(lambda database: upkeep.rename_player(database, name, new_name))
        print(f"Renamed {old.name} to {new.name}.")

    def remove_player(self, name: str, *, with_games: bool) -> None:
        player = self._run(partial(upkeep.remove_player, name=name, with_games=with_games))
        print(f"Removed {player.name}{' and their games' if with_games else ''}.")

    def replace_token(self, name: str) -> None:
        print(self._run(lambda database: upkeep.replace_token(database, name)))

    def remove_game(self, typed_id: str) -> None:
        game_id = clean(typed_id).lower()
        self._run(lambda database: upkeep.remove_game(database, game_id, utc_now))
        print(f"Removed game {game_id}.")

    def _run(self, service: Callable[[Database], Awaitable[T]]) -> T:
        async def run() -> T:
            with Database(self._url, COMMAND) as database:
                return await service(database)

        schema.require_existing(self._url, current=True)
        with schema.explained(self._url):
            return asyncio.run(run())
