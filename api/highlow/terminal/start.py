"""From the flags to the last game: finding a server, signing in, and the menu."""

import os
import re
import shlex
import sys
from contextlib import ExitStack, closing, suppress

from highlow.errors import CommandError, HighlowError
from highlow.pasted import clean
from highlow.terminal.account import Account
from highlow.terminal.client import ApiError, Client, Json, aliases, format_url, parse_url
from highlow.terminal.console import is_interactive, printable, say, set_up_input
from highlow.terminal.daily import DAILY, describe_open_streak, find_open_streak, start_daily
from highlow.terminal.game import CUSTOM, GameLoop, by_difficulty, describe_attempts, is_over
from highlow.terminal.prompts import Prompts, Quit

_WELCOME = """\
Welcome to Highlow!
I think of a number, and tell you whether each guess is too high or too low.
Type scores for the leaderboards, help, or quit."""
_CUSTOM_FIELDS = {"min": "Lowest number", "max": "Highest number", "max_attempts": "Attempts"}
# A link is often pasted with the brackets, quotes or full stop of the sentence around it.
_GAME_LINK = re.compile(r"""[\s"'(<]*(?:(\S+)#game=|#game=)?([0-9a-f]{32})\W*""", re.IGNORECASE)


def play(url: str | None, difficulty: str | None, name: str | None, game: str | None) -> None:
    """Play until the player leaves. Whatever goes wrong ends in one line, with no traceback."""
    set_up_input()
    try:
        linked_url, game_id = (None, None) if game is None else parse_game_link(game)
        if url is None:
            url = linked_url or clean(os.environ.get("HIGHLOW_URL", "")) or None
        if name is None:
            name = clean(os.environ.get("HIGHLOW_NAME", "")) or None
        with ExitStack() as stack, suppress(Quit):
            _play(stack, url, difficulty, name, game_id)
        say("Thanks for playing!")
    except EOFError:
        say("End of input. Thanks for playing!")
    except KeyboardInterrupt:
        say("Stopped. Thanks for playing!")
        sys.exit(130)
    except CommandError as error:
        raise CommandError(printable(str(error))) from None
    except (HighlowError, BrokenPipeError):
        raise  # `main` prints the first, and Typer exits quietly on the second.
    except Exception as error:  # The likeliest cause is a response from some other program.
        raise CommandError(printable(f"Stopped by an unexpected {error!r}")) from None


def parse_game_link(typed: str) -> tuple[str | None, str]:
    """The server that a link names, or `None` for a bare id, and the game's id."""
    if not (match := _GAME_LINK.fullmatch(typed)):
        raise CommandError(
            "--game takes a game's id, which has 32 digits and letters, or a link that ends in one."
        )
    return match[1], match[2].lower()


def _play(
    stack: ExitStack, url: str | None, difficulty: str | None, name: str | None, game_id: str | None
) -> None:
    database = None
    if url is None:
        from highlow.terminal.local import serve_locally  # It is slow to import.

        url, database = stack.enter_context(serve_locally())
    given_url = parse_url(url)
    client = stack.enter_context(closing(Client(given_url)))
    # This first request also checks the address, and follows any redirect.
    ranked = by_difficulty(client.get("/difficulties"))
    prompts = Prompts(client, list(ranked))
    menu = Menu(client, prompts, ranked, difficulty)
    if database:
        # The server runs in this process, so any saved token can safely be tried on it.
        account = Account(client, prompts, database, trusted=None)
        resume_command = "highlow play --game"
    else:
        server = format_url(client.url)
        account = Account(client, prompts, server, aliases(given_url) + aliases(client.url))
        resume_command = f"highlow play --url {shlex.quote(server)} --game"

    game = client.get(f"/games/{game_id}") if game_id else None
    player = account.sign_in(name, game["player"] if game and not is_over(game) else None)
    guest = "a guest (--name puts you on the leaderboards)"
    say(*_WELCOME.splitlines(), f"You are playing as {player['name'] if player else guest}.")
    if not player and (saved_name := account.saved_name()):
        say(
            f"To keep your streak and scores, play with --name {shlex.quote(saved_name)}",
            colour="yellow",
        )
    while True:
        game = game or menu.next_game(resume_command)
        GameLoop(client, prompts, game, resume_command).run()
        say()
        question = "Play another game?" if game["day"] else "Play again?"
        if not prompts.confirm(question, default=False):
            return
        game = None


class Menu:
    def __init__(
        self, client: Client, prompts: Prompts, ranked: dict[str, Json], difficulty: str | None
    ) -> None:
        self._client, self._prompts, self._ranked = client, prompts, ranked
        self._entries = {name: describe_attempts(setup) for name, setup in ranked.items()}
        self._entries[CUSTOM] = "your own range and attempts"
        self._entries[DAILY] = "a new range each day, the same for everyone"
        self._preset = None if difficulty is None else self._parse_choice(difficulty)
        self._declined_unfinished = False

    def next_game(self, resume_command: str) -> Json:
        if unfinished := self._offer_unfinished(resume_command):
            return unfinished
        choice = self._preset or self._ask_choice()
        if choice == CUSTOM:
            return self._start_custom()
        if choice == DAILY:
            self._preset = None  # There is only one a day, so the next game comes from the menu.
            return start_daily(self._client)
        return self._client.post("/games", difficulty=choice)

    def _offer_unfinished(self, resume_command: str) -> Json:
        if self._declined_unfinished or not self._client.token:
            return None
        if open_streak := find_open_streak(self._client):
            game = open_streak["games"][0]
            say("", describe_open_streak(open_streak))
        elif self._preset != DAILY and (game := self._find_unfinished()):
            kind = DAILY if game["day"] else game["difficulty"]
            say("", f"You have an unfinished {kind} game.")
        else:
            return None
        if not is_interactive():
            say(f"To resume it: {resume_command} {game['id']}")
        elif self._prompts.confirm("Resume it?", default=True):
            return self._client.get(
                f"/games/{game['id']}"
            )  # It may have changed during the question.
        self._declined_unfinished = True
        return None

    def _find_unfinished(self) -> Json:
        games = self._client.paginate("/players/me/games", status="in_progress")
        # A game with no move does not count as played, so it is not worth offering.
        return next((game for game in games if game["guesses"] or game["hints"]), None)

    def _ask_choice(self) -> str:
        say()
        for number, (name, note) in enumerate(self._entries.items(), 1):
            say(f"  {number} {name.capitalize():<10} {note}")
        while True:
            try:
                return self._parse_choice(self._prompts.ask("Difficulty: "))
            except CommandError as error:
                say(str(error))

    def _parse_choice(self, typed: str) -> str:
        for number, name in enumerate(self._entries, 1):
            if typed.strip().lower() in (str(number), name):
                return name
        names = ", ".join(self._entries)
        raise CommandError(f"Choose 1 to {len(self._entries)}, or one of {names}.")

    def _start_custom(self) -> Json:
        first = next(iter(self._ranked.values()))
        defaults = {"min": str(first["min"]), "max": str(first["max"]), "max_attempts": None}
        setup = dict(defaults)
        say("Press Enter to keep the value in brackets.")
        while True:
            for field, label in _CUSTOM_FIELDS.items():
                typed = self._prompts.ask(f"{label} [{setup[field] or 'as many as allowed'}]: ")
                setup[field] = typed or setup[field]
            try:
                return self._client.post("/games", difficulty=CUSTOM, **setup)
            except ApiError as error:
                if not error.fields:
                    raise
                for field, detail in error.fields.items():
                    say(f"{_CUSTOM_FIELDS[field]}: {detail}", colour="yellow")
                    setup[field] = defaults[field]
