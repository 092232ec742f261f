"""From the flags to the last game: finding a server, signing in, and the menu."""

import shlex
import sys
from contextlib import ExitStack, closing, suppress

from highlow.errors import CommandError, HighlowError
from highlow.terminal.account import Account
from highlow.terminal.client import (
    Client,
    Json,
    NoAnswer,
    Refused,
    parse_address,
    parse_game,
    show,
    spellings,
)
from highlow.terminal.console import is_interactive, printable, say, set_up
from highlow.terminal.game import Round, describe_attempts, is_over
from highlow.terminal.prompts import Boards, Prompts, Quit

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


_CUSTOM_FIELDS = {"min": "Lowest number", "max": "Highest number", "max_attempts": "Attempts"}


class Menu:
    def __init__(
        self, client: Client, prompts: Prompts, levels: dict[str, Json], difficulty: str | None
    ) -> None:
        self._client, self._prompts, self._levels = client, prompts, levels
        self._names = [*levels, CUSTOM]
        self._fixed = None if difficulty is None else find_level(difficulty, self._names)
        self._declined = False

    def next_game(self, resume_command: str) -> Json:
        if unfinished := self._offer_unfinished(resume_command):
            return unfinished
        difficulty = self._fixed or self._choose_difficulty()
        if difficulty == CUSTOM:
            return self._start_custom()
        return self._client.post("/games", difficulty=difficulty)

    def _offer_unfinished(self, resume_command: str) -> Json:
        if self._declined or not self._client.token:
            return None
        games = self._client.walk("/players/me/games", status="in_progress")
        # One with no move counts for nothing, so nothing is lost by leaving it.
        if game := next((each for each in games if each["guesses"] or each["hints"]), None):
            say("", f"You have an unfinished {game['difficulty']} game.")
            if not is_interactive():
                say(f"To go on with it: {resume_command} {game['id']}")
            elif self._prompts.confirm("Go on with it?", default=True):
                return self._client.get(f"/games/{game['id']}")  # It may have moved on meanwhile.
            self._declined = True
        return None

    def _choose_difficulty(self) -> str:
        say()
        notes = [*map(describe_attempts, self._levels.values()), "your own range and attempts"]
        for number, (name, note) in enumerate(zip(self._names, notes, strict=True), 1):
            say(f"  {number} {name.capitalize():<10} {note}")
        while True:
            try:
                return find_level(self._prompts.ask("Difficulty: "), self._names)
            except CommandError as error:
                say(str(error))

    def _start_custom(self) -> Json:
        first = self._levels[self._names[0]]
        usual = {"min": str(first["min"]), "max": str(first["max"]), "max_attempts": None}
        setup = dict(usual)
        say("Press Enter for the answer in brackets.")
        while True:
            for field, label in _CUSTOM_FIELDS.items():
                typed = self._prompts.ask(f"{label} [{setup[field] or 'as many as allowed'}]: ")
                setup[field] = typed or setup[field]
            try:
                return self._client.post("/games", difficulty=CUSTOM, **setup)
            except Refused as refusal:
                if not refusal.faults:
                    raise
                for field, fault in refusal.faults.items():
                    say(f"{_CUSTOM_FIELDS[field]}: {fault}", colour="yellow")
                    setup[field] = usual[field]


CUSTOM = "custom"


def fetch_levels(client: Client) -> dict[str, Json]:
    """The ranked difficulties by name. As the first request, it also checks the address."""
    try:
        return {level["difficulty"]: level for level in client.get("/difficulties")["items"]}
    except Refused as refusal:
        if refusal.code != "not_found":
            raise
        raise NoAnswer(f"{show(client.address)} is not a Highlow server: check its path.") from None


def find_level(typed: str, names: list[str]) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name: name for name in names}
    if (choice := typed.strip().lower()) not in choices:
        raise CommandError(f"Choose 1 to {len(names)}, or one of {', '.join(names)}.")
    return choices[choice]
