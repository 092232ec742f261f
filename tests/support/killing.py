"""A restore in a real process that is killed on its way."""

import multiprocessing
import os
import signal
import sys
from itertools import count

from highlow.storage.admin.restore import restore
from highlow.storage.engine.urls import parse_url

# Python announces each of these to an audit hook just before it happens.
STEPS = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "sqlite3.connect"}


def restore_until_step(step, file, backup):
    """Send SIGKILL before this step in the database's folder. Returns the exit status."""
    context = multiprocessing.get_context("forkserver")
    process = context.Process(target=_restore, args=(step, file, backup))
    process.start()
    process.join()
    return process.exitcode


def _restore(fatal_step, file, backup):
    steps = count()

    def kill_if_due(event, arguments):
        is_step = event in STEPS and str(arguments[0]).startswith(str(file.parent))
        if is_step and next(steps) == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(kill_if_due)
    restore(parse_url(f"sqlite:///{file}"), backup)
