"""The commands and their flags. Each imports what it needs when it runs, so help is quick."""

import io
import json
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from highlow.cli.times import parse_time
from highlow.errors import CommandError, HighlowError
from highlow.pasted import fold, unwrap
from highlow.rules.messages import count_of

if TYPE_CHECKING:
    from sqlalchemy import URL

app = typer.Typer(
    help="The number guessing game as a JSON REST API.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
players = typer.Typer(help="List and moderate players.", no_args_is_help=True)
app.add_typer(players, name="players")
games = typer.Typer(help="List and moderate games.", no_args_is_help=True)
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
    # These are text, so that `Settings` checks a flag as it checks its variable.
    port: Annotated[str | None, typer.Option(metavar="N", help="By default 8000.")] = None,
    workers: Annotated[str | None, typer.Option(metavar="N", help="For PostgreSQL.")] = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Migrate the database, then serve the API, its docs and the play page."""
    from highlow.server import serve

    serve.serve(host=host, port=port, workers=workers, database_url=database_url)


@app.command()
def play(
    url: Annotated[str | None, typer.Option(help="Or HIGHLOW_URL. Else it plays locally.")] = None,
    difficulty: Annotated[str | None, typer.Option(help="Skips the menu.")] = None,
    name: Annotated[str | None, typer.Option(help="Or HIGHLOW_NAME. Signs up if new.")] = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="ID_OR_LINK", help="Plays that game. A link also names the server."),
    ] = None,
    daily: Annotated[bool, typer.Option("--daily", help="Plays today's daily game.")] = False,
) -> None:
    """Play in this terminal."""
    from highlow.terminal import start

    if daily and (difficulty, game) != (None, None):
        raise CommandError("--daily chooses the game, so leave out --difficulty and --game.")
    start.play(url, "daily" if daily else difficulty, name, game)


@app.command()
def migrate(database_url: DatabaseUrl = None) -> None:
    """Create the database, or bring it up to date."""
    from highlow.settings import read_settings
    from highlow.storage.admin import presence, schema
    from highlow.storage.engine.urls import describe

    url = _read_url(database_url)
    database_is_new = presence.is_new(url)
    schema.migrate(url, may_share=read_settings(database_url=database_url).names_database)
    print(f"{describe(url)} is up to date.")
    if database_is_new:
        print(presence.NEW_DATABASE_NOTICE)


@app.command()
def backup(file: Path, database_url: DatabaseUrl = None) -> None:
    """Copy a SQLite database to FILE, even while it is being served."""
    from highlow.storage.admin.backup import back_up
    from highlow.storage.engine.urls import describe

    back_up(url := _read_url(database_url), file)
    print(f"Copied {describe(url)} to {file}.")


@app.command()
def restore(file: Path, database_url: DatabaseUrl = None) -> None:
    """Replace a SQLite database with the backup in FILE.

    Stop the server first. The old database is kept in a new folder beside it.
    """
    from highlow.storage.admin.restore import restore
    from highlow.storage.engine.urls import describe

    url = _read_url(database_url)
    kept_files = restore(url, file)
    print(f"Restored {describe(url)} from {file}.")
    if kept_files:
        print("The old database is kept in:", *kept_files, sep="\n  ")


@app.command()
def copy(target_url: str, database_url: DatabaseUrl = None) -> None:
    """Copy the whole database into an empty one, on SQLite or PostgreSQL."""
    from highlow.storage.admin.copy import copy
    from highlow.storage.engine.urls import describe, parse_url

    source, target = _read_url(database_url), parse_url(unwrap(target_url))
    counts = copy(source, target)
    amounts = f"{count_of(counts['games'], 'game')} and {count_of(counts['players'], 'player')}"
    print(f"Copied {amounts} from {describe(source)} to {describe(target)}.")


@app.command()
def prune(
    idle_days: Annotated[int, typer.Option(min=0, max=36_500, help="Days with no move.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Delete idle unfinished games, but give up those that count as played."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        deleted, given_up = upkeep.prune(url, timedelta(days=idle_days))
    print(f"Deleted {count_of(deleted, 'unfinished game')}.")
    print(f"Gave up {count_of(given_up, 'ranked or daily game')} that players had left.")


@players.command("list")
def list_players(
    as_csv: Annotated[bool, typer.Option("--csv", help="Print it as CSV.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .xlsx or .csv file instead.")
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(metavar="WHEN", parser=parse_time, help="Count only games started since."),
    ] = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Print each player's results at each ranked difficulty."""
    from highlow.cli import results
    from highlow.storage.admin import export

    suffixes = [".csv"] if as_csv else list(results.FORMATS)
    if output and output.suffix.lower() not in suffixes:
        raise CommandError(f"--output takes a file whose name ends in {' or '.join(suffixes)}.")
    with _existing_database(database_url) as url:
        found = export.find_results(url, since)
    if output:
        content = results.FORMATS[output.suffix.lower()](found)
        try:
            with output.expanduser().open("xb") as file:  # A teacher may have added marks to one.
                file.write(content)
        except FileExistsError:
            raise CommandError(f"{output} exists already. Choose a new name.") from None
        except OSError as error:
            raise CommandError(f"Cannot write {output}: {error.strerror}.") from None
        print(f"Wrote {count_of(len(found), 'row')} to {output}.")
    elif as_csv:
        sys.stdout.buffer.write(results.as_csv(found))
    else:
        print(results.players_table(found))


@players.command()
def rename(name: str, new_name: str, database_url: DatabaseUrl = None) -> None:
    """Give a player another name. They keep their token and their games."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        old, new = upkeep.rename_player(url, name, new_name)
    print(f"Renamed {old.name} to {new.name}.")


@players.command("remove")
def remove_player(
    name: str,
    with_games: Annotated[bool, typer.Option("--games", help="Delete their games too.")] = False,
    database_url: DatabaseUrl = None,
) -> None:
    """Remove a player. By default their finished games stay, as a guest's."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        player = upkeep.remove_player(url, name, with_games=with_games)
    print(f"Removed {player.name}{' and their games' if with_games else ''}.")


@players.command()
def new_token(name: str, database_url: DatabaseUrl = None) -> None:
    """Print a new token for a player. The old one stops working."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        print(upkeep.replace_token(url, name))


@games.command("list")
def list_games(
    player: Annotated[str | None, typer.Option(metavar="NAME", help="By default all.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="At most.")] = 20,
    database_url: DatabaseUrl = None,
) -> None:
    """Print the newest games of every kind, finished or not, guests' included."""
    from highlow.cli import results
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        print(results.games_table(upkeep.list_games(url, player, limit)))


@games.command("remove")
def remove_game(game_id: str, database_url: DatabaseUrl = None) -> None:
    """Delete a game, and take it out of records, boards and skill."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        upkeep.remove_game(url, game_id := fold(game_id))
    print(f"Removed game {game_id}.")


@app.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from highlow.settings import Settings
    from highlow.web.app import create_app

    print(json.dumps(create_app(Settings.model_construct()).openapi(), indent=2))


def _read_url(flag: str | None) -> "URL":
    from highlow.settings import read_settings
    from highlow.storage.engine.urls import parse_url

    logging.getLogger("psycopg").disabled = True  # It logs the errors that it also raises.
    return parse_url(read_settings(database_url=flag).database_url)


@contextmanager
def _existing_database(flag: str | None) -> Iterator["URL"]:
    """The URL of a database that is up to date. A failure of it becomes one line."""
    from highlow.storage.admin import schema

    # Python cannot see Ctrl-C while SQLite waits for a lock. Dying at once rolls everything back.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    schema.require_existing(url := _read_url(flag), current=True)
    with schema.as_command_error(url):
        yield url


def main() -> None:
    """Run a command. Whatever is expected to go wrong ends in one line, with no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name need not fit the terminal's encoding.
    try:
        sys.exit(app(prog_name="highlow", standalone_mode=False))
    except typer.TyperException as error:  # The command line is wrong, or has no command.
        print(error.format_message(), file=sys.stderr)
        sys.exit(error.exit_code)
    except HighlowError as error:
        sys.exit(f"highlow: {error}")
