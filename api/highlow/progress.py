"""A bar for long work, which only a terminal is shown."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import Progress


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount that is done."""
    is_shown = total > 0 and sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, disable=not is_shown) as bar:
        bar.console.show_cursor()  # A command that is killed must not leave it hidden.
        yield partial(bar.advance, bar.add_task(label, total=total))
