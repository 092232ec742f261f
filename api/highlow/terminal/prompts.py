"""Asking questions, and the commands that work at every prompt: help, scores and quit."""

from highlow.errors import CommandError
from highlow.terminal import daily
from highlow.terminal.client import Client, Json
from highlow.terminal.console import read_line, say

_HELP = """\
In a game:
  a number      Guess it. A mistyped or repeated guess costs nothing.
  hint          Take a clue, for a point but no attempt. The daily game has none.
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
        """Carry out commands until a line is something else, and return that line."""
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
        if choice == daily.DAILY:
            for period, title in (
                ("day", "Today's daily game"),
                ("week", "This week's daily games"),
            ):
                query = {"period": period, "day": str(daily.today())}
                board = self._client.get("/leaderboards/daily", limit=10, **query)
                _show_board(f"{title}: halving earns 100 a day", board, "points")
        elif choice in self._ranked:
            board = self._client.get(f"/leaderboards/{choice}/skill", limit=10)
            _show_board(f"Skill on {choice}: how well recent games were played", board, "skill")
            board = self._client.get(f"/leaderboards/{choice}", limit=10)
            _show_board(f"Best scores on {choice}: lower is better", board, "score")
        else:
            raise CommandError(f"Type scores and one of {', '.join(self._ranked)} or daily.")
        if not self._client.token:
            say("Guests are not listed. To join, play with --name.")
        say()


def _show_board(title: str, board: Json, column: str) -> None:
    items, me = board["items"], board["me"]

    def show_row(item: Json) -> None:
        # The name comes last, so that a wide or right-to-left one moves no other column.
        row = f"{item['rank']:>5}{item[column]:>7}  {item['player']['name']}"
        say(f">{row}" if item == me else f" {row}", colour="green" if item == me else None)

    say("", title, colour="bold")
    say(f"  Rank{column.capitalize():>7}  Player" if items else "  Nobody yet.")
    for item in items:
        show_row(item)
    if board["total"] > len(items):
        say(f"  ... {board['total']} players in all")
    if me and me not in items:
        show_row(me)
