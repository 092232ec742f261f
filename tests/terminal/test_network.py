"""`highlow play` and what lies between it and a server."""

import re
import ssl
import subprocess

import httpx
import pytest

from highlow.terminal.client import is_safe_redirect
from highlow.terminal.console import printable
from tests.support.backstage import execute
from tests.support.postgres import free_port
from tests.support.processes import one_line_failure, run
from tests.support.terminal import Terminal, failure, piped, piped_locally, proxy_to

pytestmark = pytest.mark.usefixtures("tokens_file")

AS_HIGHLOW = {"X-Request-Id": "1"}


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for kind in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{kind}_proxy", raising=False)
        monkeypatch.delenv(f"{kind.upper()}_PROXY", raising=False)


def redirect(location):
    return httpx.Response(301, headers={"Location": location})


def test_playing_on_a_server_loads_no_framework(sqlite_api):
    flags = "--url", sqlite_api.url, "--name", "Sam"
    result = run("play", *flags, input="1\n70\n", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "You won!" in result.stdout
    loaded = set(re.findall(r"\| +(\w+)", result.stderr))
    assert "httpx" in loaded
    assert not loaded & {"fastapi", "starlette", "uvicorn", "sqlalchemy", "alembic"}


def test_what_goes_wrong_is_one_line(sqlite_api):
    here = "--url", sqlite_api.url
    for flags, cause in [
        (["--url", f"http://127.0.0.1:{free_port()}"], "Cannot reach"),
        (["--url", "http://127.0.0.1:port"], "address is not valid"),
        (["--url", f"127.0.0.1:{sqlite_api.base_url.port + 65536}"], "at most 65535"),
        (["--url", ""], "address is not valid"),
        (["--url", f"{sqlite_api.url}/docs"], "not a Highlow server"),
        (["--url", sqlite_api.url.replace("//", "//me:hush@"), "--name", "Sam"], "password"),
        ([*here, "--difficulty", "extreme"], "easy, medium"),
        ([*here, "--name", "S\udcffm"], "That name is not valid"),
        ([*here, "--game", "0" * 33], "--game takes"),
        ([*here, "--game", "0" * 32], "no such game"),
    ]:
        assert cause in failure(*flags)


def test_a_proxy_is_used_for_every_server_but_this_machines(sqlite_api):
    with proxy_to(sqlite_api) as (proxy, requests):
        for scheme in ("socks5://me:hush@", "socks://me:hush@"):
            socks = {"ALL_PROXY": proxy.replace("http://", scheme)}
            line = failure("--url", "highlow.test", env=socks)
            assert "no_proxy" in line
            assert "hush" not in line
            assert "You won!" in piped("--url", sqlite_api.url, typed="1\n70\n", env=socks)
        assert not requests
        env = {"HTTP_PROXY": proxy}
        assert "You won!" in piped("--url", "highlow.test", typed="1\n70\n", env=env)


@pytest.mark.parametrize("variable", ["no_proxy", "NO_PROXY"])
def test_the_advice_for_an_unusable_proxy_works(sqlite_api, variable):
    env = {"ALL_PROXY": sqlite_api.url.replace("http", "socks"), variable: "intranet.test"}
    # This short form of the address is not one that the terminal knows as this machine's.
    flags = "--url", sqlite_api.url.replace("127.0.0.1", "127.1")
    name, value = re.search(r"set (\w+)='(.*)'", failure(*flags, env=env)).groups()
    assert "Welcome" in piped(*flags, env=env | {name: value})


def test_a_missing_certificate_file_matters_only_for_https(sqlite_api):
    env = {"SSL_CERT_FILE": "missing.pem"}
    assert "Thanks for playing" in piped_locally(typed="1\n50\n", env=env)
    with proxy_to(sqlite_api) as (proxy, _):
        assert "Welcome" in piped("--url", "highlow.test", env=env | {"HTTP_PROXY": proxy})
    assert "SSL_CERT_FILE" in failure("--url", sqlite_api.url.replace("http", "https"), env=env)


def test_a_redirect_on_the_same_server_is_followed_and_a_link_keeps_its_prefix(sqlite_api):
    def intercept(request, forward):
        moved = request.path.startswith("/new/")
        return forward(request, "/new") if moved else redirect(f"/new{request.path}")

    with proxy_to(sqlite_api, intercept) as (url, _):
        output = piped("--url", url, "--name", "Sam", typed="1\n50\n")
        (game_id,) = re.findall(rf"--url {url}/new --game (\w+)", output)
        output = piped("--game", f"{url}/new/#game={game_id}.", typed="70\n")
    assert "Your best on easy: 2, set by this game" in output


def test_a_redirect_to_https_is_followed_with_the_token(sqlite_api, program):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    outputs = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run([program("openssl"), *request.split(), *outputs.split()], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certificate.pem", "key.pem")
    moved = []

    def intercept(request, _forward):
        return redirect(f"{secure}{request.path}") if moved else None

    with (
        proxy_to(sqlite_api, tls=tls) as (secure, _),
        proxy_to(sqlite_api, intercept) as (plain, _),
    ):
        flags = "--url", plain, "--name", "Sam"
        piped(*flags)
        moved.append(True)
        assert "CERTIFICATE_VERIFY_FAILED" in failure(*flags)
        output = piped(*flags, typed="1\n70\n", env={"SSL_CERT_FILE": "certificate.pem"})
    assert "Your best on easy: 1, set by this game" in output


def test_a_redirect_to_another_server_is_named_and_gets_no_request(sqlite_api):
    with (
        proxy_to(sqlite_api) as (new, requests),
        proxy_to(sqlite_api, lambda request, _: redirect(f"{new}{request.path}")) as (old, _),
    ):
        assert f"{old} redirects to {new}. " in failure("--url", old, "--name", "Sam")
    assert not requests


@pytest.mark.parametrize(
    ("old", "new", "safe"),
    [
        ("http://a.test", "https://a.test", True),
        ("http://a.test:8000", "https://a.test:8443/highlow", True),
        ("https://a.test", "https://a.test:443/highlow", True),
        ("https://a.test", "http://a.test", False),
        ("https://a.test", "https://a.test:8443", False),
        ("http://a.test", "https://www.a.test", False),
    ],
)
def test_which_redirects_keep_a_token_safe(old, new, safe):
    assert is_safe_redirect(httpx.URL(old), httpx.URL(new)) == safe


def test_whatever_a_server_answers_is_one_line_that_cannot_steer_the_terminal(sqlite_api):
    problem = {"code": "new", "detail": "a\x1b[2J\nb", "errors": []}
    as_problem = AS_HIGHLOW | {"Content-Type": "application/problem+json"}
    answers = []
    with proxy_to(sqlite_api, lambda *_: answers[-1]) as (url, _):
        for answer, cause in [
            (redirect("/difficulties"), "redirects too many times"),
            (redirect("/login"), f"redirects to {url}/login"),
            (httpx.Response(502), "response was 502 Bad Gateway"),
            (httpx.Response(200, json=[], headers=AS_HIGHLOW), "Stopped by an unexpected"),
            (httpx.Response(400, json=problem, headers=as_problem), "a\ufffd[2J\ufffdb"),
        ]:
            answers.append(answer)
            assert cause in failure("--url", url)


def test_a_servers_text_cannot_steer_the_terminal():
    assert printable("a\x1b[2J\x9b\rb\n\u202e") == "a\ufffd[2J\ufffd\ufffdb\ufffd\ufffd"


def test_a_lost_response_costs_no_attempt_and_does_not_end_the_game(sqlite_api):
    seen = set()

    def lose_each_first_response(request, forward):
        if request.path.endswith(("/guesses", "/hints")) and request.body not in seen:
            seen.add(request.body)
            forward(request)
            return False
        return None

    with (
        proxy_to(sqlite_api, lose_each_first_response) as (url, _),
        Terminal("--url", url, "--difficulty", "easy") as child,
    ):
        for move in ("50", "hint", "70"):
            child.answer("Guess a number", ": ", with_=move)
            child.answer("Cannot reach", "same again", "Guess a number", ": ", with_=move)
        child.hear("You won!", "Attempts: 2  Hints: 1")


def test_a_script_stops_at_a_lost_connection(sqlite_api):
    with proxy_to(sqlite_api, lambda sent, _: False if b"50" in sent.body else None) as (url, _):
        assert "Cannot reach" in failure("--url", url, typed="1\n50\n70\n")
    assert sqlite_api.walk("/games") == []


def test_an_unfinished_game_is_found_past_the_first_page(sqlite_api, world):
    def intercept(request, forward):
        if request.path.startswith("/players/me/games"):
            request.path = request.path.replace("&limit=100", "") + "&limit=1"
        return forward(request)

    with proxy_to(sqlite_api, intercept) as (url, _):
        flags = "--url", url, "--name", "Sam"
        piped(*flags, typed="medium\n50\n")
        world.wait(seconds=1)
        piped(*flags, typed="hard\n")  # With no move, it fills the first page and is passed over.
        output = piped(*flags, typed="")
    assert "unfinished medium game" in output


def test_a_fault_in_the_local_server_shows_no_traceback(sqlite_api, sqlite_url):
    game = sqlite_api.start()
    execute(sqlite_url, "UPDATE games SET difficulty = 'none'")
    result = run("play", "--game", game["id"], input="")
    assert "made a mistake" in one_line_failure(result)
    assert "Traceback" not in result.stdout
