"""A progress bar for long work. It is drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import Progress


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar by an amount."""
    is_shown = total > 0 and sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, disable=not is_shown) as bar:
        bar.console.show_cursor()  # A command that is killed must not leave it hidden.
        yield partial(bar.advance, bar.add_task(label, total=total))
