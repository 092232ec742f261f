import json
import os
import stat

import pexpect
import pytest

from highlow.cli.play.terminal import printable
from tests.support.api import bearer, ok
from tests.support.postgres import free_port
from tests.support.processes import HIGHLOW, one_line_failure, run

RED, GREEN, BLUE = "\x1b[31m", "\x1b[32m", "\x1b[34m"


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)


def in_terminal(*flags, **environment):
    return pexpect.spawn(
        HIGHLOW[0],
        [*HIGHLOW[1:], "play", *flags],
        env=os.environ | {"TERM": "xterm"} | environment,
        encoding="utf-8",
        timeout=60,
    )


def test_two_rounds_with_a_mistyped_guess_and_a_hint(sqlite_api):
    conversation = [
        (["Welcome", "1 Easy", "2 Medium", "3 Hard", "Difficulty: "], "7"),
        (["Choose 1 to 5", "Difficulty: "], "2"),
        (["from 1 to 100: "], "5o"),
        (["not a whole number", "from 1 to 100: "], "101"),
        (["cost nothing", "from 1 to 100: "], "50"),
        ([f"{BLUE}Too low", "1 of 5 attempts", "from 51 to 100: "], " HINT "),
        (["The number is even", "from 52 to 100: "], "80"),
        ([f"{RED}Too high", "2 of 5 attempts", "from 52 to 78: "], "70"),
        (
            [f"{GREEN}Correct", "was 70", "Attempts: 3", "Time:", "medium: 4, set by this game"],
            None,
        ),
        (["Review", "1. best", "Play again?"], "y"),
        (["Difficulty: "], "Hard"),
        *[([f"from {number} to 100: "], str(number)) for number in (1, 2, 3)],
        (["You lost. The number was 70", "hard: none yet", "mistake", "Play again?"], "n"),
    ]
    with in_terminal("--url", sqlite_api.url) as child:
        for heard, said in conversation:
            for text in heard:
                child.expect_exact(text)
            if said:
                child.sendline(said)
        child.expect(pexpect.EOF)
    assert child.exitstatus == 0


@pytest.mark.parametrize(
    ("key", "status", "line"), [("c", 130, "Stopped"), ("d", 0, "End of input")]
)
def test_ctrl_c_and_ctrl_d_end_with_one_line_and_no_color_is_plain(key, status, line):
    with in_terminal("--difficulty", "easy", NO_COLOR="1") as child:
        child.expect_exact("from 1 to 100: ")
        child.sendline("hint")
        child.expect(r"Guess a number from \d+ to \d+: ")
        assert "\x1b" not in child.before
        child.sendcontrol(key)
        child.expect(pexpect.EOF)
    assert child.before.removeprefix("^C").strip() == f"{line}. Thanks for playing!"
    assert child.exitstatus == status


def test_piped_input_plays_on_the_local_database_with_no_server(sqlite_api):
    typed = "\ufeffUnlimited\r\n" + "".join(f"{number}\r\n" for number in range(1, 101))
    result = run("play", "--name", "Sam", input=typed)
    assert (result.returncode, result.stderr) == (0, "")
    assert "You won!" in result.stdout
    assert "\x1b" not in result.stdout
    assert sqlite_api.records()["unlimited"]["player"]["name"] == "Sam"


def test_quit_gives_the_game_up(sqlite_api):
    result = run("play", "--url", sqlite_api.url.removeprefix("http://"), input="1\n50\nquit\n")
    assert "You gave up. The number was 70." in result.stdout
    assert [game["status"] for game in sqlite_api.walk("/games")] == ["gave_up"]


def test_a_name_signs_up_once_on_each_server_and_stays_text(sqlite_api, serve, tmp_path):
    other = serve(f"sqlite:///{tmp_path}/other.db")

    def win(url, name):
        return run("play", "--url", url, "--name", name, input="1\n70\n").stdout

    assert "Your best on easy: 1, set by this game" in win(sqlite_api.url, "[red]x[/] :cat:")
    assert "set by this game" in win(other.url, "[red]x[/] :cat:")
    assert "set earlier by [red]x[/] :cat:." in win(f"{sqlite_api.url}/", "[RED]X[/]  :cat:")
    file = tmp_path / "config/highlow/tokens.json"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    (token,) = json.loads(file.read_text())[sqlite_api.url].values()
    ok(sqlite_api.delete("/players/me", headers=bearer({"token": token})), 204)
    assert "Your best on easy: 1, set by this game" in win(sqlite_api.url, "[red]x[/] :cat:")


def test_what_goes_wrong_is_one_line(sqlite_api):
    sqlite_api.sign_up("Sam")
    for flags, cause in [
        (["--url", f"http://127.0.0.1:{free_port()}"], "Cannot reach"),
        (["--url", "http://127.0.0.1:port"], "--url is not valid"),
        (["--url", f"{sqlite_api.url}/docs"], "not a Highlow server"),
        (["--url", sqlite_api.url, "--difficulty", "extreme"], "easy, medium"),
        (["--url", sqlite_api.url, "--name", "sam"], "Another player has this name"),
    ]:
        assert cause in one_line_failure(run("play", *flags, input=""))


def test_a_servers_text_cannot_steer_the_terminal():
    assert printable("a\x1b[2J\x9b\rb\n") == "a\ufffd[2J\ufffd\ufffdb\n"
