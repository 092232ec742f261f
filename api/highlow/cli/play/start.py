"""Finding a server to play on, and ending in one line whatever happens."""

import sys
from contextlib import ExitStack, closing, suppress

from highlow.cli.play.client import Client
from highlow.cli.play.rounds import Rounds
from highlow.cli.play.terminal import Quit, Terminal, printable
from highlow.cli.play.tokens import sign_in
from highlow.cli.serve import serve_privately
from highlow.errors import CommandError
from highlow.settings import read_settings
from highlow.storage.schema import migrate
from highlow.storage.urls import describe, parse_url
from highlow.web.app import create_app


def play(url: str | None, difficulty: str | None, name: str | None) -> None:
    terminal = Terminal()
    try:
        with ExitStack() as stack, suppress(Quit):
            client, server = _connect(stack, url)
            rounds = Rounds(client, terminal)
            chosen = None if difficulty is None else rounds.find_difficulty(difficulty)
            rounds.play(chosen, None if name is None else sign_in(client, server, name))
        terminal.say("Thanks for playing!")
    except EOFError:
        terminal.say("\nEnd of input. Thanks for playing!")
    except KeyboardInterrupt:
        terminal.say("\nStopped. Thanks for playing!")
        sys.exit(130)
    except CommandError as error:
        raise CommandError(printable(str(error))) from None


def _connect(stack: ExitStack, url: str | None) -> tuple[Client, str]:
    """A client, and a lasting name for its server."""
    if url is not None:
        client = stack.enter_context(closing(Client(url)))
        return client, client.url
    settings = read_settings()
    database = parse_url(settings.database_url)
    migrate(database)  # The app would, but here a failure is one line.
    url = stack.enter_context(serve_privately(create_app(settings, serving=False)))
    return stack.enter_context(closing(Client(url))), describe(database)
