"""The examples in docs/terminal.md."""

import shlex

import pytest

from highlow.terminal import tokens
from tests.support.docs import code_blocks
from tests.support.transcripts import run_as_typed

pytestmark = pytest.mark.usefixtures("tokens_file")

PAGE = "docs/terminal.md"


def test_every_command_plays(sqlite_api, tmp_path):
    blocks = [
        block.replace("http://localhost:8000", sqlite_api.url) for block in code_blocks(PAGE, "sh")
    ]
    _install, as_guest, named, on_server, link, daily, script, export = blocks
    assert "playing as a guest" in run_as_typed(as_guest)
    assert "Signed up" in run_as_typed(on_server)
    assert "playing as Sam." in run_as_typed(named)  # The server's database is the local one.
    assert "Hard: 1 to 100" in run_as_typed(
        link.replace("6ca5…", sqlite_api.start(difficulty="hard")["id"])
    )
    assert "\nDaily 2" in run_as_typed(daily)

    printf, command = script.split("|")
    output = run_as_typed(command, input=shlex.split(printf)[1].replace(r"\n", "\n"))
    assert "from 1 to 100: 50\n" in output

    name, value = export.split()[1].split("=")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    output = run_as_typed(as_guest, env={name: value, "HOME": str(tmp_path)}, cwd=elsewhere)
    assert output.startswith(f"Games are kept in {tmp_path}/highlow.db\nWelcome")


def test_the_example_of_the_tokens_file_is_read(tokens_file):
    tokens_file.parent.mkdir(parents=True)
    tokens_file.write_text(*code_blocks(PAGE, "json"))
    assert tokens.load(["https://host/highlow"]) == [("sam", "hl_new"), ("sam", "hl_old")]
