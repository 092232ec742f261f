"""Printing and reading lines. Rich leaves colour out for a pipe, and under NO_COLOR."""

import io
import re
import sys
from contextlib import suppress
from getpass import getpass
from importlib import import_module

from rich.console import Console

# These are control characters, line breaks, the marks that reorder a line, and surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def set_up_input() -> None:
    sys.stdin = sys.stdin or io.StringIO()  # Python leaves it `None` if it was closed.
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # A stray byte is only a typing mistake.
    if is_interactive():
        with suppress(ImportError):  # Windows has no readline: its console edits lines itself.
            import_module("readline")  # Once it is loaded, `input` edits lines with it.


def is_interactive() -> bool:
    """Whether a person is typing. A script cannot answer a question that it does not expect."""
    return sys.stdin.isatty()


def printable(text: str) -> str:
    """The text as one line with no escape sequence, since a server or a player may write it."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)


def say(*lines: str, colour: str | None = None, wrap: bool = False) -> None:
    """Print lines. `wrap` breaks them between words, which suits prose but not a path to copy."""
    text = "\n".join(map(printable, lines))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(text, style=colour, soft_wrap=not (wrap and console.is_terminal))


def read_line(prompt: str, *, hidden: bool = False) -> str:
    """One trimmed line. A hidden one is neither shown nor kept for the up arrow."""
    try:
        line = (getpass if hidden else input)(printable(prompt))
    except (EOFError, KeyboardInterrupt):
        say()  # The cursor is still on the prompt's line.
        raise
    line = line.removeprefix("\N{BYTE ORDER MARK}").strip()
    if not is_interactive():
        say(line)  # Nothing echoes piped input, and the output should still read well.
    return line
