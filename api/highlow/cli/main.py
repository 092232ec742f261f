"""The commands and their flags."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from datetime import timedelta
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from sqlalchemy import URL

from highlow.cli import serve as serving
from highlow.cli.play.command import play
from highlow.errors import HighlowError, StorageUnavailable
from highlow.services import upkeep
from highlow.services.context import utc_now
from highlow.settings import Settings, read_settings
from highlow.storage import schema
from highlow.storage.backup import back_up
from highlow.storage.database import Database
from highlow.storage.urls import describe, parse_url
from highlow.web.app import create_app

T = TypeVar("T")

app = typer.Typer(
    help="The number guessing game as a JSON REST API.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
players = typer.Typer(help="Moderate players.", no_args_is_help=True)
app.add_typer(players, name="players")

DatabaseUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="By default HIGHLOW_DATABASE_URL, or sqlite:///highlow.db."),
]


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="By default 127.0.0.1.")] = None,
    # Text, so that the settings judge a flag as they judge its variable.
    port: Annotated[str | None, typer.Option(metavar="N", help="By default 8000.")] = None,
    workers: Annotated[str | None, typer.Option(metavar="N", help="For PostgreSQL.")] = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Migrate the database, then serve the API, its docs and the play page."""
    serving.serve(read_settings(host=host, port=port, workers=workers, database_url=database_url))


app.command()(play)


@app.command()
def migrate(database_url: DatabaseUrl = None) -> None:
    """Create the database, or bring it up to date."""
    url = _url(database_url)
    schema.migrate(url)
    print(f"{describe(url)} is up to date.")


@app.command()
def backup(file: Path, database_url: DatabaseUrl = None) -> None:
    """Copy a SQLite database to FILE, even while it is being served."""
    url = _url(database_url)
    back_up(url, file)
    print(f"Copied {describe(url)} to {file}.")


@app.command()
def prune(
    idle_days: Annotated[int, typer.Option(min=0, max=36_500, help="Days with no move.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Delete unfinished games that have been idle for so long."""
    since = utc_now() - timedelta(days=idle_days)
    deleted = _run(database_url, lambda database: upkeep.prune(database, since))
    print(f"Deleted {deleted} unfinished game{'' if deleted == 1 else 's'}.")


@players.command()
def remove(name: str, database_url: DatabaseUrl = None) -> None:
    """Remove a player. Their finished games stay, as a guest's."""
    player = _run(database_url, lambda database: upkeep.remove_player(database, name))
    print(f"Removed {player.name}.")


@players.command()
def new_token(name: str, database_url: DatabaseUrl = None) -> None:
    """Print a new token for a player. The old one stops working."""
    print(_run(database_url, lambda database: upkeep.replace_token(database, name)))


@app.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    print(json.dumps(create_app(Settings.model_construct()).openapi(), indent=2))


def main() -> None:
    """Run a command. Whatever is expected to go wrong ends in one line, with no traceback."""
    try:
        app(prog_name="highlow")
    except StorageUnavailable as error:
        sys.exit(f"highlow: The database failed: {error.cause}")
    except HighlowError as error:
        sys.exit(f"highlow: {error}")


def _url(database_url: str | None) -> URL:
    return parse_url(read_settings(database_url=database_url).database_url)


def _run(database_url: str | None, service: Callable[[Database], Awaitable[T]]) -> T:
    url = _url(database_url)
    schema.require_existing(url, current=True)

    async def run() -> T:
        with Database(url, serving=False) as database:
            return await service(database)

    return asyncio.run(run())
