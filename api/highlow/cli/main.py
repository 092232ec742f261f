"""The commands and their flags. Each imports what it needs when it runs, so help is quick."""

import io
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from highlow.cli.play import play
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
players = typer.Typer(help="List and moderate players.", no_args_is_help=True)
app.add_typer(players, name="players")
games = typer.Typer(help="Moderate games.", no_args_is_help=True)
app.add_typer(games, name="games")

DatabaseUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="By default HIGHLOW_DATABASE_URL, or sqlite:///highlow.db."),
]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"highlow {version('highlow')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="By default 127.0.0.1.")] = None,
    # Text, so that the settings judge a flag as they judge its variable.
    port: Annotated[str | None, typer.Option(metavar="N", help="By default 8000.")] = None,
    workers: Annotated[str | None, typer.Option(metavar="N", help="For PostgreSQL.")] = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Migrate the database, then serve the API, its docs and the play page."""
    from highlow.server import serve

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
def copy(target_url: str, database_url: DatabaseUrl = None) -> None:
    """Copy the whole database into an empty one, on SQLite or PostgreSQL."""
    _operator(database_url).copy(target_url)


@app.command()
def prune(
    idle_days: Annotated[int, typer.Option(min=0, max=36_500, help="Days with no move.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Delete idle unfinished games, but give up those that count as played."""
    _operator(database_url).prune(idle_days)


@players.command("list")
def list_players(
    as_csv: Annotated[bool, typer.Option("--csv", help="For a spreadsheet.")] = False,
    database_url: DatabaseUrl = None,
) -> None:
    """Print each player's results at each ranked difficulty."""
    _operator(database_url).list_players(as_csv=as_csv)


@players.command()
def rename(name: str, new_name: str, database_url: DatabaseUrl = None) -> None:
    """Give a player another name. They keep their token and their games."""
    _operator(database_url).rename_player(name, new_name)


@players.command("remove")
def remove_player(
    name: str,
    with_games: Annotated[bool, typer.Option("--games", help="Delete their games too.")] = False,
    database_url: DatabaseUrl = None,
) -> None:
    """Remove a player. By default their finished games stay, as a guest's."""
    _operator(database_url).remove_player(name, with_games=with_games)


@players.command()
def new_token(name: str, database_url: DatabaseUrl = None) -> None:
    """Print a new token for a player. The old one stops working."""
    _operator(database_url).replace_token(name)


@games.command("remove")
def remove_game(game_id: str, database_url: DatabaseUrl = None) -> None:
    """Delete a game, and take it out of records, boards and skill."""
    _operator(database_url).remove_game(game_id)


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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name need not fit the terminal's encoding.
    try:
        sys.exit(app(prog_name="highlow", standalone_mode=False))
    except typer.TyperException as error:  # A mistake in the command line, or no command at all.
        print(error.format_message(), file=sys.stderr)
        sys.exit(error.exit_code)
    except HighlowError as error:
        sys.exit(f"highlow: {error}")
