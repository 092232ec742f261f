"""Asking questions, and the commands that work at every one: help, scores and quit."""

from highlow.errors import CommandError
from highlow.terminal.client import Client, Json, Refused
from highlow.terminal.console import read, say

_TOP = 10


class Boards:
    def __init__(self, client: Client, ranked: list[str]) -> None:
        self._client = client
        self.ranked = ranked
        self.current = ranked[0]  # The one that `scores` shows unless told another.

    def by_skill(self, level: str, limit: int = 1) -> Json:
        """The skill board, or `None` from a server too old to have one."""
        try:
            return self._client.get(f"/leaderboards/{level}/skill", limit=limit)
        except Refused as refusal:
            if refusal.code != "not_found":
                raise
            return None

    def by_score(self, level: str, limit: int = 1) -> Json:
        return self._client.get(f"/leaderboards/{level}", limit=limit)

    def show(self, typed: str) -> None:
        level = typed or self.current
        if level not in self.ranked:
            say(f"Type scores and one of {', '.join(self.ranked)}.")
            return
        if skill := self.by_skill(level, _TOP):
            _show(f"Skill on {level}: how well recent games were played", skill, "skill")
        _show(f"Best scores on {level}: lower is better", self.by_score(level, _TOP), "score")
        if not self._client.token:
            say("Guests are not listed. To join, play with --name.")
        say()


def _show(title: str, board: Json, figure: str) -> None:
    say("", title, colour="bold")
    items, me = board["items"], board["me"]
    say(f"  Rank  {figure.capitalize()}  Player" if items else "  Nobody yet.")
    for item in items:
        _show_row(item, figure, is_own=item == me)
    if board["total"] > len(items):
        say(f"  ... {board['total']} players in all")
    if me and me not in items:
        _show_row(me, figure, is_own=True)


def _show_row(item: Json, figure: str, *, is_own: bool) -> None:
    # The name comes last, so that its width and direction move nothing else.
    row = f"{'>' if is_own else ' '}{item['rank']:>5}{item[figure]:>7}  {item['player']['name']}"
    say(row, colour="green" if is_own else None)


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
