"""The flags of `highlow play`."""

from typing import Annotated

import typer


def play(
    url: Annotated[str | None, typer.Option(help="By default, the local database.")] = None,
    difficulty: Annotated[str | None, typer.Option(help="Skips the menu.")] = None,
    name: Annotated[str | None, typer.Option(help="Signs up the first time.")] = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="ID_OR_LINK", help="Plays that game. A link also names the server."),
    ] = None,
) -> None:
    """Play in this terminal."""
    from highlow.terminal import start  # Here, so that no other command pays for its imports.

    start.play(url, difficulty, name, game)
