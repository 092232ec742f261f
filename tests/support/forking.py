"""The `highlow` command as a real process, forked from one that has its imports done.

Those imports take most of a command's time, and the tests run hundreds of commands.
"""

import multiprocessing
import os
import signal
import sys

from highlow.cli.main import main as highlow_main

context = multiprocessing.get_context("forkserver")
context.set_forkserver_preload(
    [
        "__main__",
        "highlow.cli.main",
        "highlow.server.serve",
        "highlow.services.upkeep",
        "psycopg",
        "sqlalchemy.dialects.postgresql",
        "sqlalchemy.dialects.sqlite",
    ]
)


class Forked:
    """What the tests use of `subprocess.Popen`. `files` are the paths of the standard streams."""

    def __init__(self, arguments, env, cwd, files, main=highlow_main):
        self._process = context.Process(target=_run, args=(main, arguments, env, cwd, files))
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        self.terminate = self._process.terminate

    def send_signal(self, number):
        os.kill(self.pid, number)

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds):
        self._process.join(seconds)
        if self.poll() is None:
            self.kill()
            raise TimeoutError(f"The process did not end in {seconds} s.")
        return self.poll()


def _run(main, arguments, env, cwd, files):
    multiprocessing.process._parent_process = None  # A real command has no supervisor.
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd or ".")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for stream, file in enumerate(files):
        os.dup2(os.open(file, os.O_RDWR | os.O_APPEND), stream)
    sys.stdin, sys.argv = os.fdopen(0), ["highlow", *arguments]
    main()
