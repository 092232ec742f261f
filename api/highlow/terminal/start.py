"""Finding a server, playing game after game, and ending in one line whatever happens."""

import shlex
import sys
from contextlib import ExitStack, closing, suppress

from highlow.errors import CommandError, HighlowError
from highlow.terminal.account import Account
from highlow.terminal.addresses import parse_address, parse_game, show, spellings
from highlow.terminal.boards import Boards
from highlow.terminal.client import Client, Json
from highlow.terminal.levels import fetch_levels
from highlow.terminal.menu import Menu
from highlow.terminal.prompts import Prompts, Quit
from highlow.terminal.rounds import Round, is_over
from highlow.terminal.terminal import printable, say, set_up

_WELCOME = """\
Welcome to Highlow!
I think of a number, and tell you whether each guess is too high or too low.
Your score is your attempts plus your hints, and lower is better.
Type hint for a clue, scores for the leaderboards, help, or quit."""


def play(url: str | None, difficulty: str | None, name: str | None, game: str | None) -> None:
    set_up()
    try:
        linked_url, game_id = (None, None) if game is None else parse_game(game)
        with ExitStack() as stack, suppress(Quit):
            _play(stack, linked_url if url is None else url, difficulty, name, game_id)
        say("Thanks for playing!")
    except EOFError:
        say("End of input. Thanks for playing!")
    except KeyboardInterrupt:
        say("Stopped. Thanks for playing!")
        sys.exit(130)
    except CommandError as error:
        raise CommandError(printable(str(error))) from None
    except (HighlowError, BrokenPipeError):
        raise  # `main` words the first, and Typer leaves quietly on the second.
    except Exception as error:  # Most likely an answer that only looks like Highlow's.
        raise CommandError(printable(f"Cannot go on, after an unexpected {error!r}")) from None


def _play(
    stack: ExitStack, url: str | None, difficulty: str | None, name: str | None, game_id: str | None
) -> None:
    database = None
    if url is None:
        from highlow.terminal.local import serve_locally

        url, database = stack.enter_context(serve_locally())
    address = parse_address(url)
    client = stack.enter_context(closing(Client(address)))
    levels = fetch_levels(client)
    boards = Boards(client, list(levels))
    prompts = Prompts(boards)
    menu = Menu(client, prompts, levels, difficulty)
    if database:
        # This server is this very process, so any kept token can safely be tried on it.
        account = Account(client, prompts, database, trusted=None)
        resume_command = "highlow play --game"
    else:
        server = show(client.address)
        account = Account(client, prompts, server, spellings(address) + spellings(client.address))
        resume_command = f"highlow play --url {shlex.quote(server)} --game"

    game = client.get(f"/games/{game_id}") if game_id else None
    player = _sign_in(account, name, game)
    guest = "a guest (--name puts you on the leaderboards)"
    say(*_WELCOME.splitlines(), f"You are playing as {player['name'] if player else guest}.")
    while True:
        Round(client, prompts, boards, game or menu.next_game(resume_command)).play(resume_command)
        say()
        if not prompts.confirm("Play again?", default=False):
            return
        game = None


def _sign_in(account: Account, name: str | None, game: Json) -> Json:
    """The player, or `None` for a guest. A player's unfinished game needs that player."""
    owner = game["player"] if game and not is_over(game) else None
    if name is not None:
        player = account.sign_in(name)
    else:
        player = account.recall(owner["name"]) if owner else None
    if owner and not (player and player["id"] == owner["id"]):
        raise CommandError(
            f"This game is {owner['name']}'s, and only they can play it. "
            f"If that is you, use --name {shlex.quote(owner['name'])}"
        )
    return player
