"""Holding a command's real output to what the docs show."""

import re
import shlex

from tests.support.processes import run


def assert_matches(shown, real):
    """In the docs, an ellipsis stands for any text, and the width of a gap does not count."""
    pattern = ".*".join(map(re.escape, re.sub(" +", " ", shown).split("…")))
    assert re.fullmatch(pattern, re.sub(" +", " ", real), re.DOTALL), real


def run_as_typed(line, **options):
    """The output of a `highlow` command line, which must succeed."""
    program, *arguments = shlex.split(line)
    assert program == "highlow"
    result = run(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, ""), result
    return result.stdout


def run_transcript(block, folder):
    """Run the command on a console block's first line, and expect the output below it."""
    command, shown = block.removeprefix("$ ").split("\n", 1)
    assert_matches(shown, run_as_typed(command, cwd=folder))
