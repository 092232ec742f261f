"""The commands and their flags. Each imports what it needs when it runs, so help is quick."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from highlow.cli.play.command import play
from highlow.errors import HighlowError

if TYPE_CHECKING:
    from highlow.cli.operator import Operator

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
    from highlow.cli import serve

    serve.serve(host=host, port=port, workers=workers, database_url=database_url)


app.command()(play)


@app.command()
def migrate(database_url: DatabaseUrl = None) -> None:
    """Create the database, or bring it up to date."""
    _operator(database_url).migrate()


@app.command()
def backup(file: Path, database_url: DatabaseUrl = None) -> None:
    """Copy a SQLite database to FILE, even while it is being served."""
    _operator(database_url).back_up(file)


@app.command()
def prune(
    idle_days: Annotated[int, typer.Option(min=0, max=36_500, help="Days with no move.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Delete unfinished games that have been idle for so long."""
    _operator(database_url).prune(idle_days)


@players.command()
def remove(name: str, database_url: DatabaseUrl = None) -> None:
    """Remove a player. Their finished games stay, as a guest's."""
    _operator(database_url).remove_player(name)


@players.command()
def new_token(name: str, database_url: DatabaseUrl = None) -> None:
    """Print a new token for a player. The old one stops working."""
    _operator(database_url).replace_token(name)


@app.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from highlow.settings import Settings
    from highlow.web.app import create_app

    print(json.dumps(create_app(Settings.model_construct()).openapi(), indent=2))


def _operator(database_url: str | None) -> "Operator":
    from highlow.cli.operator import Operator

    return Operator(database_url)


def main() -> None:
    """Run a command. Whatever is expected to go wrong ends in one line, with no traceback."""
    try:
        app(prog_name="highlow")
    except HighlowError as error:
        sys.exit(f"highlow: {error}")
