"""The flags of `highlow play`."""

from typing import Annotated

import typer

from highlow.errors import CommandError


def play(
    url: Annotated[str | None, typer.Option(help="By default, the local database.")] = None,
    difficulty: Annotated[str | None, typer.Option(help="Skips the menu.")] = None,
    name: Annotated[str | None, typer.Option(help="Signs up the first time.")] = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="ID_OR_LINK", help="Plays that game. A link also names the server."),
    ] = None,
    daily: Annotated[bool, typer.Option("--daily", help="Plays today's daily game.")] = False,
) -> None:
    """Play in this terminal."""
    from highlow.terminal import start  # It is imported late so that other commands start quickly.

    if daily and (difficulty, game) != (None, None):
        raise CommandError("--daily chooses the game, so leave out --difficulty and --game.")
    start.play(url, "daily" if daily else difficulty, name, game)
