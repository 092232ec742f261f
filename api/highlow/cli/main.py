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
    typer.Option(
        metavar="URL",
        help="The database to use. Default: HIGHLOW_DATABASE_URL, then DATABASE_URL, "
        "then sqlite:///highlow.db.",
    ),
]
PlayerName = Annotated[str, typer.Argument(help="The player's name, in any letter case.")]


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
    host: Annotated[
        str | None,
        typer.Option(
            help="The address to listen on. 0.0.0.0 serves other machines too. Default: 127.0.0.1."
        ),
    ] = None,
    # The numbers are taken as text, so that `Settings` checks a flag just as it checks a variable.
    port: Annotated[
        str | None, typer.Option(metavar="N", help="The port to listen on. Default: 8000.")
    ] = None,
    workers: Annotated[
        str | None,
        typer.Option(metavar="N", help="Server processes. More than 1 needs PostgreSQL."),
    ] = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Serve the API, its docs and the play page.

    The database is first created, or brought up to date.
    """
    from highlow.server import serve

    serve.serve(host=host, port=port, workers=workers, database_url=database_url)


@app.command()
def play(
    url: Annotated[
        str | None,
        typer.Option(
            help="The server to play on. Default: HIGHLOW_URL, or else the local database."
        ),
    ] = None,
    difficulty: Annotated[
        str | None,
        typer.Option(help="Skip the menu: easy, medium, hard, classic, unlimited or custom."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(help="Play under this name, and sign up if it is new. Default: HIGHLOW_NAME."),
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="ID_OR_LINK", help="Play this game. A link also chooses the server."),
    ] = None,
    daily: Annotated[bool, typer.Option("--daily", help="Play today's daily game.")] = False,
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
    from highlow.storage.admin.schema import NEW_DATABASE_NOTICE, Change, migrate
    from highlow.storage.engine.urls import describe

    url = _read_url(database_url)
    match migrate(url, may_share=read_settings(database_url=database_url).names_database):
        case Change.CREATED:
            print(f"Created {describe(url)}.", NEW_DATABASE_NOTICE, sep="\n")
        case Change.UPGRADED:
            print(f"Upgraded {describe(url)}.")
        case Change.NOTHING:
            print(f"{describe(url)} is up to date, so nothing was changed.")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The new file to write.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Back up a SQLite database, even while a server is using it."""
    from highlow.storage.admin.backup import back_up
    from highlow.storage.engine.urls import describe

    url = _read_url(database_url)
    counts = back_up(url, file)
    print(f"Copied {_games_and_players(counts)} from {describe(url)} to {file}.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="The backup. It is not changed.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Replace a SQLite database with a backup.

    Stop the server first. The old database is kept in a new folder beside it.
    """
    from highlow.storage.admin.restore import restore
    from highlow.storage.engine.urls import describe

    url = _read_url(database_url)
    counts, kept_files = restore(url, file)
    print(f"Restored {_games_and_players(counts)} from {file} to {describe(url)}.")
    if kept_files:
        print("The old database is kept in:", *kept_files, sep="\n  ")
    else:
        print(
            "There was no database there. If you meant to replace one, check the current folder "
            "and the database's URL (HIGHLOW_DATABASE_URL)."
        )


@app.command()
def copy(
    target_url: Annotated[str, typer.Argument(help="The URL of an empty database.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Copy all data into an empty SQLite or PostgreSQL database."""
    from highlow.storage.admin.copy import copy
    from highlow.storage.engine.urls import describe, parse_url

    source, target = _read_url(database_url), parse_url(unwrap(target_url))
    counts = copy(source, target)
    print(f"Copied {_games_and_players(counts)} from {describe(source)} to {describe(target)}.")


@app.command()
def prune(
    idle_days: Annotated[
        int,
        typer.Option(min=0, max=36_500, metavar="N", help="Prune games with no move for N days."),
    ],
    database_url: DatabaseUrl = None,
) -> None:
    """Delete unfinished games that have been idle for a long time.

    A player's ranked or daily game that has a move is given up instead, so that it still counts
    as played.
    """
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        deleted, given_up = upkeep.prune(url, timedelta(days=idle_days))
    print(f"Deleted {count_of(deleted, 'unfinished game')}.")
    print(f"Gave up {count_of(given_up, 'ranked or daily game')} that players had left.")


@players.command("list")
def list_players(
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV instead of a table.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a new .xlsx or .csv file instead.")
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(
            metavar="WHEN",
            parser=parse_time,
            help="Count only games started at or after this local date or time, "
            "such as 2027-02-01 or 2027-02-01T09:30.",
        ),
    ] = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Print each player's results at each ranked difficulty."""
    from highlow.cli import results
    from highlow.storage.admin import export

    if output:
        results.check_suffix(output, only_csv=as_csv)
    with _existing_database(database_url) as url:
        rows = export.find_results(url, since)
    if output:
        results.write_file(output, rows)
        print(f"Wrote {count_of(len(rows), 'row')} to {output}.")
    elif as_csv:
        sys.stdout.buffer.write(results.as_csv(rows))
    else:
        print(results.players_table(rows))


@players.command()
def rename(name: PlayerName, new_name: str, database_url: DatabaseUrl = None) -> None:
    """Give a player another name. They keep their token and their games."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        old, new = upkeep.rename_player(url, name, new_name)
    print(f"Renamed {old.name} to {new.name}.")


@players.command("remove")
def remove_player(
    name: PlayerName,
    with_games: Annotated[bool, typer.Option("--games", help="Delete their games too.")] = False,
    database_url: DatabaseUrl = None,
) -> None:
    """Remove a player. Without --games, their finished games stay as guest games."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        player = upkeep.remove_player(url, name, with_games=with_games)
    print(f"Removed {player.name}{' and their games' if with_games else ''}.")


@players.command()
def new_token(name: PlayerName, database_url: DatabaseUrl = None) -> None:
    """Print a new token for a player. The old one stops working."""
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        print(upkeep.replace_token(url, name))


@games.command("list")
def list_games(
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="List only this player's games.")
    ] = None,
    limit: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="How many games to list.")
    ] = 20,
    database_url: DatabaseUrl = None,
) -> None:
    """Print the newest games, including unfinished and guest games."""
    from highlow.cli import results
    from highlow.services import upkeep

    with _existing_database(database_url) as url:
        print(results.games_table(upkeep.list_games(url, player, limit)))


@games.command("remove")
def remove_game(game_id: str, database_url: DatabaseUrl = None) -> None:
    """Delete a game, and recalculate records, leaderboards and skill without it."""
    from highlow.services import upkeep

    game_id = fold(game_id)
    with _existing_database(database_url) as url:
        upkeep.remove_game(url, game_id)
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


def _games_and_players(counts: dict[str, int]) -> str:
    return f"{count_of(counts['games'], 'game')} and {count_of(counts['players'], 'player')}"


@contextmanager
def _existing_database(flag: str | None) -> Iterator["URL"]:
    """Yield the URL of an up-to-date database, and turn its failures into one-line errors."""
    from highlow.storage.admin.needs import Need, as_command_error, require

    # Python cannot see Ctrl-C while SQLite waits for a lock. Exiting at once is safe, because
    # the open transaction is rolled back.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    url = _read_url(flag)
    require(url, Need.CURRENT_DATA)
    with as_command_error(url):
        yield url


def main() -> None:
    """Run a command. An expected error is printed as one line, with no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name need not fit the terminal's encoding.
    try:
        sys.exit(app(prog_name="highlow", standalone_mode=False))
    except typer.TyperException as error:  # The command line is wrong, or has no command.
        print(error.format_message(), file=sys.stderr)
        sys.exit(error.exit_code)
    except HighlowError as error:
        sys.exit(f"highlow: {error}")
