"""Asking questions, and the commands that work at every one."""

from highlow.errors import CommandError
from highlow.terminal.boards import Boards
from highlow.terminal.terminal import read, say

_HELP = """\
In a game:
  a number      Guess it. A mistyped or repeated guess costs nothing.
  hint          Take a clue. It adds to your score, but uses no attempt.
  give up       End the game and see the number.
At any prompt:
  scores        Show the leaderboards. For another difficulty: scores hard
  help or ?     Show this.
  quit          Leave. Ctrl-C leaves too, and keeps your game for later."""


class Quit(Exception):
    """The player typed `quit`."""


class Prompts:
    def __init__(self, boards: Boards) -> None:
        self._boards = boards

    def ask(self, prompt: str, *, hidden: bool = False) -> str:
        """The first line that is not a command."""
        while True:
            line = read(prompt, hidden=hidden)
            match line.lower().split():
                case ["quit" | "q" | "exit"]:
                    raise Quit
                case ["help" | "?"]:
                    say(*_HELP.splitlines())
                case ["scores" | "score" | "leaderboard" | "leaderboards", *difficulty]:
                    try:
                        self._boards.show(" ".join(difficulty))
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
