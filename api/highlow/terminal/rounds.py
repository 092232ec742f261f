"""One game, from wherever it stands to its summary."""

from highlow.terminal import summary
from highlow.terminal.boards import Boards
from highlow.terminal.client import Client, Json, NoAnswer, Refused
from highlow.terminal.levels import describe_attempts
from highlow.terminal.prompts import Prompts, Quit
from highlow.terminal.terminal import is_interactive, say

_COLOURS = {"too_high": "red", "too_low": "blue", "correct": "green"}
_TRY_AGAIN = ("guess_out_of_range", "no_hint_left", "storage_unavailable")


def is_over(game: Json) -> bool:
    return bool(game["status"] != "in_progress")


class Round:
    def __init__(self, client: Client, prompts: Prompts, boards: Boards, game: Json) -> None:
        self._client, self._prompts, self._boards, self._game = client, prompts, boards, game
        self._path = f"/games/{game['id']}"
        self._is_ranked = game["difficulty"] in boards.ranked
        self._skills_before: Json = None

    def play(self, resume_command: str) -> None:
        if is_over(self._game):
            self._look_back()
            return
        level = self._game["difficulty"]
        if self._is_ranked:
            self._boards.current = level
            self._skills_before = self._boards.by_skill(level) if self._game["player"] else None
        try:
            self._introduce()
            while not is_over(self._game):
                self._take_turn()
        except Quit:
            question = "Give up and see the number? If not, the game is kept."
            if not is_interactive() or self._prompts.confirm(question, default=False):
                self._move("give up")
                self._sum_up()
            raise
        finally:
            if not is_over(self._game):
                say("To go on with this game:", f"  {resume_command} {self._game['id']}")
        self._sum_up()

    def _introduce(self) -> None:
        game = self._game
        title = f"{game['difficulty'].capitalize()}: {game['min']} to {game['max']}"
        say("", f"{title}, {describe_attempts(game)}.", colour="bold")
        if not self._is_ranked:
            say("This game is not ranked.")
        elif self._client.token and not game["player"]:
            say("A guest started this game, so it does not count for you.")
        if guesses := game["guesses"]:
            told = (f"{each['guess']} {each['result'].replace('_', ' ')}" for each in guesses)
            say(f"Guessed so far: {', '.join(told)}.", wrap=True)
        for hint in game["hints"]:
            _show_hint(hint)

    def _take_turn(self) -> None:
        left = self._game["remaining"]
        typed = self._prompts.ask(f"Guess a number from {left['min']} to {left['max']}: ")
        try:
            self._move(typed)
        except NoAnswer as failure:
            if not is_interactive():  # A script would go on with a guess missing.
                raise
            say(str(failure), "Type the same again: it cannot count twice.", colour="yellow")
        except Refused as refusal:
            if refusal.code in ("invalid_request", "body_too_large"):
                say("That is not a whole number, so it cost nothing. Try again, or type help.")
            elif refusal.code in _TRY_AGAIN:
                say(refusal.faults.get("guess", str(refusal)))
            elif refusal.code == "game_over":
                say("This game was finished somewhere else.")
                self._game = self._client.get(self._path)
            else:
                raise

    def _move(self, typed: str) -> None:
        match typed.lower().split():
            case ["give", "up"] | ["give-up" | "giveup"]:
                self._game = self._client.post(f"{self._path}/give-up")
            case ["hint"]:
                number = len(self._game["hints"]) + 1
                answer = self._client.post(f"{self._path}/hints", hint_number=number)
                self._game = answer["game"]
                _show_hint(answer)
            case _:
                answer = self._client.post(f"{self._path}/guesses", guess=typed)
                self._game = answer["game"]
                say(answer["message"], colour=_COLOURS.get(answer["result"]), wrap=True)

    def _sum_up(self) -> None:
        summary.show_result(self._game, "You")
        if self._is_ranked:
            summary.show_record(self._client, self._game)
            if self._game["player"]:
                summary.show_standing(self._boards, self._game, self._skills_before)
        summary.show_review(self._client, self._game)

    def _look_back(self) -> None:
        player = self._game["player"]
        say("", "This game is already over.")
        summary.show_result(self._game, player["name"] if player else "A guest")
        summary.show_review(self._client, self._game)


def _show_hint(hint: Json) -> None:
    say(f"Hint {hint['hint_number']}: {hint['message']}", colour="yellow")
