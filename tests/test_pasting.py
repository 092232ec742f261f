"""The examples that hold a token survive a failure and a second run."""

import re
import stat
import subprocess
import sys

import pytest

from highlow.services import upkeep
from highlow.storage.engine.urls import parse_url
from tests.support.api import bearer, ok
from tests.support.backstage import execute
from tests.support.docs import code_blocks, example
from tests.support.postgres import free_port


@pytest.fixture
def paste(sqlite_api, program):
    """Pastes these blocks into one shell, and returns the player whose token is then in `TOKEN`."""
    program("curl"), program("openssl")

    def paste(*blocks):
        lines = [line for block in blocks for line in block.splitlines()]
        script = "\n".join(line.removeprefix("$ ") for line in lines if line[0] not in "{2")
        script = script.replace("localhost:8000", sqlite_api.url) + '\necho; echo "$TOKEN"'
        token = subprocess.check_output(["sh", "-c", script], text=True).splitlines()[-1]
        return ok(sqlite_api.get("/players/me", headers=bearer({"token": token})))

    return paste


def server_down(block):
    return block.replace("localhost:8000", f"127.0.0.1:{free_port()}")


def response_lost(block):
    return block.replace("curl -sS", "curl -sS -o /dev/null")


def test_the_account_outlasts_every_failure_and_second_paste(paste):
    sign_up, _play, _rename, replace, remove = code_blocks("docs/accounts.md", "console")
    blocks = [sign_up, sign_up, server_down(sign_up), server_down(remove)]
    blocks += [response_lost(replace), replace, server_down(replace), replace, replace]
    assert paste(*blocks)["name"] == "Sam"


def test_examples_on_other_pages_play_on_as_the_same_player(paste, sqlite_url):
    blocks = [code_blocks(f"docs/{page}.md", "console")[0] for page in ("daily", "scoring")]
    blocks.append(code_blocks("docs/clients.md", "sh")[0])
    player = paste(*map(server_down, blocks), *blocks, *map(server_down, blocks), *blocks)
    assert execute(sqlite_url, "SELECT id FROM players") == [player["id"]]


def test_the_bot_plays_on_from_its_private_file_and_prints_an_errors_detail(
    sqlite_api, sqlite_url, tmp_path
):
    def run_bot(script):
        options = {"cwd": folder, "capture_output": True, "text": True, "umask": 0o022}
        result = subprocess.run([sys.executable, "-c", script], **options)
        assert "Traceback" not in result.stderr
        return result.stdout + result.stderr

    (folder := tmp_path / "student").mkdir()
    bot = example("docs/clients.md", "python", sqlite_api, "import httpx")
    for _ in range(2):
        assert "'rank': 1, 'skill': 100" in run_bot(bot)
    (file,) = folder.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    token = file.read_text()
    assert "No response came" in run_bot(re.sub(r':\d+"', f':{free_port()}"', bot, count=1))
    sqlite_api.sign_up("Kim")
    assert "409: name: Another player has this name" in run_bot(bot.replace("Ada", "Kim"))
    new_token = upkeep.replace_token(parse_url(sqlite_url), "Ada")
    assert "401: The token is unknown" in run_bot(bot)
    assert file.read_text() == token
    file.write_text(f"{new_token}\n")
    assert "'skill': 100" in run_bot(bot)
    assert sorted(execute(sqlite_url, "SELECT name FROM players")) == ["Ada", "Kim"]
