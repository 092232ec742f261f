"""`highlow play --name`, and tokens.json."""

import json
import stat
from uuid import uuid4

import pytest

from highlow.terminal import tokens
from tests.support.api import bearer, ok
from tests.support.processes import at_once
from tests.support.terminal import Terminal, failure, piped, piped_locally, proxy_to

pytestmark = pytest.mark.usefixtures("tokens_file")


def win(url, name):
    return piped("--url", url, "--name", name, typed="1\n70\n")


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content, indent=2))


def test_a_name_signs_up_once_on_each_server_and_stays_text(sqlite_api, serve, tokens_file):
    other = serve("sqlite:///other.db")
    assert "Your best on easy: 1, set by this game" in win(sqlite_api.url, "[red]x[/] :cat:")
    assert "set by this game" in win(other.url, "[red]x[/] :cat:")
    assert "set earlier by [red]x[/] :cat:." in win(f"{sqlite_api.url}/", "[RED]X[/]  :cat:")
    assert stat.S_IMODE(tokens_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(tokens_file.parent.stat().st_mode) == 0o700
    (token,) = json.loads(tokens_file.read_text())[sqlite_api.url].values()
    ok(sqlite_api.delete("/players/me", headers=bearer({"token": token})), 204)
    assert "Your best on easy: 1, set by this game" in win(sqlite_api.url, "[red]x[/] :cat:")


def test_a_file_from_the_first_release_works_and_is_left_as_it_is(
    sqlite_api, tokens_file, tmp_path
):
    zoe, sam = sqlite_api.sign_up("Zoë Lee"), sqlite_api.sign_up("Sam")
    released = {
        sqlite_api.url: {"zoë lee": zoe["token"]},
        f"{tmp_path}/highlow.db": {"sam": sam["token"]},
        "https://other.test/highlow": {},
    }
    write(tokens_file, released)
    assert "playing as Zoë Lee." in piped("--url", sqlite_api.url, "--name", "ZOË  lee")
    assert "playing as Sam." in piped_locally("--name", "Sam")
    assert json.loads(tokens_file.read_text()) == released


def test_localhost_is_the_same_server_as_127_0_0_1(sqlite_api):
    win(sqlite_api.url, "Sam")
    assert "playing as Sam." in win(sqlite_api.url.replace("127.0.0.1", "localhost"), "Sam")
    assert sqlite_api.board()["total"] == 1


def test_no_server_is_sent_another_servers_token(sqlite_api, tokens_file, tmp_path):
    token = sqlite_api.sign_up("Sam")["token"]
    write(tokens_file, {sqlite_api.url: {"sam": token}, f"{tmp_path}/highlow.db": {"sam": token}})
    with proxy_to(sqlite_api) as (url, requests):
        assert "in use" in failure("--url", url, "--name", "Sam")
    assert not any(token in str(request.headers) for request in requests)


def test_other_names_tokens_are_not_sent_with_a_new_name(sqlite_api, tokens_file):
    with proxy_to(sqlite_api) as (url, requests):
        write(tokens_file, {url: {"sam": "hl_for-the-server-that-was-here"}})
        assert "Signed up" in win(url, "New")
    assert not any("that-was-here" in str(request.headers) for request in requests)


def test_on_a_second_machine_a_terminal_asks_for_the_token(sqlite_api, tokens_file):
    sam, robin = sqlite_api.sign_up("Sam"), sqlite_api.sign_up("Robin")
    with Terminal("--url", sqlite_api.url, "--name", "sam") as child:
        child.answer("If it is yours", "Enter to skip: ", with_="pässword")
        child.answer("not a token", "Enter to skip: ", with_=sam["token"][:-1])
        child.answer("does not know", "Enter to skip: ", with_=robin["token"])
        child.answer("for the name Robin", "Enter to skip: ", with_=f' "sam": "{sam["token"]}",')
        child.answer("playing as Sam.", "Difficulty: ", with_="\x1b[A")  # The up arrow.
        child.answer("Difficulty: ", with_="quit")
        assert child.end() == 0
    assert sam["token"][:-1] not in child.screen
    assert json.loads(tokens_file.read_text()) == {sqlite_api.url: {"sam": sam["token"]}}


def test_after_a_token_is_replaced_a_terminal_asks_for_the_new_one_once(sqlite_api):
    win(sqlite_api.url, "Sam")
    ((_, old),) = tokens.load(None)
    request = {"headers": bearer({"token": old}), "json": {"idempotency_key": str(uuid4())}}
    token = ok(sqlite_api.post("/players/me/token", **request))["token"]
    with Terminal("--url", sqlite_api.url, "--name", "Sam") as child:
        child.answer("Enter to skip: ", with_=token)
        child.hear("playing as Sam.")
    assert "Your best on easy: 1. Rank 1 of 1." in win(sqlite_api.url, "Sam")


def test_someone_whose_name_is_taken_chooses_another(sqlite_api, tokens_file):
    sqlite_api.sign_up("Sam")
    with Terminal("--url", sqlite_api.url, "--name", "Sam") as child:
        child.answer("Enter to skip: ", with_="")
        child.answer("Another name", ": ", with_="S" * 33)
        child.answer("at most 32", "Another name", ": ", with_="Sam Two")
        child.hear("playing as Sam Two.")
    assert list(json.loads(tokens_file.read_text())[sqlite_api.url]) == ["sam two"]


def test_a_pipe_is_told_where_the_token_goes(sqlite_api, tokens_file):
    token = sqlite_api.sign_up("Sam")["token"]
    line = failure("--url", sqlite_api.url, "--name", "Sam")
    assert str(tokens_file) in line
    tokens_file.write_text(line[line.index("{") : line.rindex("}") + 1].replace("hl_...", token))
    assert "playing as Sam." in win(sqlite_api.url, "Sam")


def test_a_server_on_the_wrong_database_costs_no_account(sqlite_api, serve):
    wrong, serving = serve("sqlite:///wrong.db"), [sqlite_api]

    def intercept(request, _forward):
        sent = {"content": request.body, "headers": request.headers.items()}
        return serving[-1].request(request.command, request.path, **sent)

    with proxy_to(sqlite_api, intercept) as (url, _):
        win(url, "Sam")
        serving.append(wrong)
        assert "Signed up" in win(url, "Sam")
        serving.pop()
        assert "Your best on easy: 1. Rank 1 of 1." in win(url, "Sam")


@pytest.mark.parametrize("method", ["POST", "PATCH"])
def test_a_lost_response_to_a_sign_up_does_not_strand_the_name(sqlite_api, method):
    lost = []

    def intercept(request, forward):
        if request.command == method and not lost:
            lost.append(forward(request))
            return False
        return None

    with proxy_to(sqlite_api, intercept) as (url, _):
        assert "Cannot reach" in failure("--url", url, "--name", "Sam")
        assert "playing as Sam." in win(url, "Sam")


def test_a_renamed_player_is_known_by_either_name(sqlite_api, tokens_file):
    sam = sqlite_api.sign_up("Sam")
    write(tokens_file, {sqlite_api.url: {"sam": sam["token"]}})
    ok(sqlite_api.patch("/players/me", json={"name": "Robin"}, headers=bearer(sam)))
    for name in ("Sam", "Robin"):
        assert "playing as Robin." in piped("--url", sqlite_api.url, "--name", name)


def test_tokens_kept_at_once_are_all_kept():
    at_once([lambda n=n: tokens.save("here", f"P{n}", f"hl_{n}") for n in range(8)])
    assert sorted(tokens.load(["here"])) == [(f"p{n}", f"hl_{n}") for n in range(8)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("", []),
        (" \r\n", []),
        ('{"here": {"Zoë": "hl_a-b_c", "sam": "hl_0f"}}', [("zoë", "hl_a-b_c"), ("sam", "hl_0f")]),
    ],
)
def test_a_file_is_read_as_an_editor_saves_it(tokens_file, encoding, text, found):
    tokens_file.parent.mkdir(parents=True)
    tokens_file.write_text(text, encoding)
    tokens.save("here", "Robin", "hl_1")
    assert tokens.load(["here"]) == [*found, ("robin", "hl_1")]


def test_a_broken_file_is_refused_with_its_cause_and_left_as_it_is(sqlite_api, tokens_file):
    tokens_file.parent.mkdir(parents=True)
    flags = "--url", sqlite_api.url, "--name", "Sam"
    for content, cause in [
        (b'{\n  "here": {"sam": hl_1}\n}', "line 2 column 19"),
        (b'{"here": {"zo\xeb": "hl_1"}}', "can't decode byte 0xeb"),
        (b'{"here": {"sam": "hl_1"}, "here": {"robin": "hl_2"}}', '"here" is given more than once'),
        (b'["hl_1"]', "must look like"),
        (b'{"sam": "hl_1"}', "must look like"),
        (b'{"here": {"sam": null}}', "must look like"),
    ]:
        tokens_file.write_bytes(content)
        line = failure(*flags)
        assert f"Cannot read the tokens in {tokens_file}: " in line
        assert cause in line
        assert tokens_file.read_bytes() == content
    tokens_file.unlink()
    tokens_file.mkdir()
    assert "Is a directory" in failure(*flags)
