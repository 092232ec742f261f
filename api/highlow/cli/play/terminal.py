"""Printing and asking. Rich leaves colour out for a pipe, and under NO_COLOR."""

import io
import re
import sys

from rich.console import Console

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Quit(Exception):
    """The player typed `quit`."""


def printable(text: str) -> str:
    """Text from a server must not be able to steer the terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


class Terminal:
    def __init__(self) -> None:
        for stream in (sys.stdin, sys.stdout):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # A name need not fit the terminal's encoding.
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)

    def say(self, text: str = "", colour: str | None = None) -> None:
        self._console.print(printable(text), style=colour)

    def ask(self, prompt: str) -> str:
        """The answer, in lower case and trimmed."""
        answer = input(printable(prompt)).strip().removeprefix("\N{BYTE ORDER MARK}")
        if not sys.stdin.isatty():
            self.say(answer)  # Nothing echoes piped input, and the output should still read well.
        if answer.lower() in ("quit", "q", "exit"):
            raise Quit
        return answer.lower()
