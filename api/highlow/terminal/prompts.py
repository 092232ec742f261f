"""Asking questions, and the commands that work at every prompt: help, scores and quit."""

from highlow.errors import CommandError
from highlow.terminal.boards import show_daily_boards, show_ranked_boards
from highlow.terminal.client import Client
from highlow.terminal.console import read_line, say
from highlow.terminal.daily import DAILY

_HELP = """\
In a game:
  a number      Guess it. A mistyped or repeated guess costs nothing.
  hint          Take a clue. It adds one to your score, and uses no attempt.
  give up       End the game and see the number.
At any prompt:
  scores        Show the leaderboards. For others: scores hard, scores daily
  help or ?     Show this.
  quit          Leave. Ctrl-C leaves too, and keeps your game for later."""


class Quit(Exception):
    """The player typed `quit`."""


class Prompts:
    def __init__(self, client: Client, ranked_difficulties: list[str]) -> None:
        self._client, self._ranked = client, ranked_difficulties
        self.scores_difficulty = self._ranked[0]  # A bare `scores` shows this one.

    def ask(self, prompt: str, *, hidden: bool = False) -> str:
        """Return the first line that is not a command. Commands are carried out on the way."""
        while True:
            line = read_line(prompt, hidden=hidden)
            match line.lower().split():
                case ["quit" | "q" | "exit"]:
                    raise Quit
                case ["help" | "?"]:
                    say(*_HELP.splitlines())
                case ["scores" | "score" | "leaderboard" | "leaderboards", *words]:
                    try:
                        self._show_scores(" ".join(words) or self.scores_difficulty)
                    except CommandError as error:  # A missing board must not end a game.
                        say(str(error))
                case _:
                    return line

    def confirm(self, question: str, *, default: bool) -> bool:
        answers = {"y": True, "yes": True, "n": False, "no": False, "": default}
        prompt = f"{question} [{'Y/n' if default else 'y/N'}] "
        while (answer := self.ask(prompt).lower()) not in answers:
            say("Answer y or n.")
        return answers[answer]

    def _show_scores(self, choice: str) -> None:
        if choice == DAILY:
            show_daily_boards(self._client)
        elif choice in self._ranked:
            show_ranked_boards(self._client, choice)
        else:
            raise CommandError(f"Type scores and one of {', '.join(self._ranked)} or daily.")
        if not self._client.token:
            say("Guests are not listed. To join, play with --name.")
        say()
