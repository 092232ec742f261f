"""A progress bar for long work. It is drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar by an amount."""
    if total == 0 or not sys.stderr.isatty():
        yield lambda _amount: None
        return
    # Every server loads this file with the migrations, and would keep rich in memory for nothing.
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        bar.console.show_cursor()  # A command that is killed must not leave it hidden.
        yield partial(bar.advance, bar.add_task(label, total=total))
