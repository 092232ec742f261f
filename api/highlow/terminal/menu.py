"""Choosing the next game: an unfinished one, a ranked one or a custom one."""

from highlow.errors import CommandError
from highlow.terminal.client import Client, Json, Refused
from highlow.terminal.levels import CUSTOM, describe_attempts, find_level
from highlow.terminal.prompts import Prompts
from highlow.terminal.terminal import is_interactive, say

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
