"""The client checks the shape, headers and documentation of every error in every test."""

import socket

import httpx
import pytest

from tests.support.api import bearer, ok, refused


def test_an_unknown_path_is_a_problem(shared_api):
    for path in ("/nowhere", "/games/a/b", "/metrics", "/static/nothing.js"):
        refused(shared_api.get(path), 404, "not_found")


@pytest.mark.parametrize(
    ("method", "path", "allow"),
    [
        ("PUT", "/games", "GET, HEAD, POST"),
        ("OPTIONS", "/games/", "GET, HEAD, POST"),
        ("GET", "/games/x/guesses", "POST"),
        ("POST", "/players/me", "DELETE, GET, HEAD, PATCH"),
        ("POST", "/openapi.json", "GET, HEAD"),
        ("POST", "/static/main.js", "GET, HEAD"),
    ],
)
def test_a_wrong_method_is_told_all_the_right_ones(shared_api, method, path, allow):
    response = shared_api.request(method, path)
    refused(response, 405, "method_not_allowed")
    assert response.headers["allow"] == allow


@pytest.mark.parametrize("route", ["guesses", "hints"])
@pytest.mark.parametrize("body", [b"{", b"[]", b'{"x": 1}', b'{"guess": 0}', b'{"hint_number": 0}'])
def test_a_move_is_checked_for_game_then_caller_then_ending_then_body(shared_api, route, body):
    owner, other = shared_api.sign_up(), shared_api.sign_up()
    game, wrong = shared_api.start(owner), {"token": "wrong"}

    def code(game_id, player):
        path = f"/games/{game_id}/{route}"
        return shared_api.post(path, content=body, headers=bearer(player)).json()["code"]

    assert code(game["id"], owner) in ("malformed_json", "invalid_request", "guess_out_of_range")
    ok(shared_api.move(game, "give-up", owner))
    assert code("0" * 32, wrong) == "game_not_found"
    assert [code(game["id"], player) for player in (None, wrong, other, owner)] == [
        "token_required",
        "invalid_token",
        "not_your_game",
        "game_over",
    ]


def test_a_bug_is_a_500_that_tells_the_log_and_not_the_client(serve, sqlite_url, world, caplog):
    api = serve(sqlite_url)
    del world.secret
    response = api.post("/games")
    assert "secret" not in refused(response, 500, "internal_error")["detail"]
    assert f"{response.headers['x-request-id']} internal error" in caplog.text
    assert "no attribute 'secret'" in caplog.text


@pytest.mark.parametrize(
    "unfinished",
    [b"Content-Length: 999999999\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\nffffff\r\n"],
)
def test_a_huge_body_is_refused_before_it_has_arrived(shared_api, unfinished):
    with socket.create_connection(("127.0.0.1", shared_api.base_url.port), 30) as connection:
        connection.sendall(b"POST /games HTTP/1.1\r\nHost: x\r\n" + unfinished + b" " * 17_000)
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_browser_may_send_a_token_and_read_the_headers(serve, sqlite_url):
    url = serve(sqlite_url, cors_origins="https://Good.test/").url
    asking = {
        "Origin": "https://good.test",
        "Access-Control-Request-Method": "PATCH",
        "Access-Control-Request-Headers": "authorization, content-type, x-requested-with",
    }
    with httpx.Client(base_url=url, trust_env=False) as client:
        assert client.options("/players/me", headers=asking).status_code == 200
        allowed = client.get("/nowhere", headers={"Origin": "https://good.test"}).headers
        stranger = client.get("/health", headers={"Origin": "https://other.test"}).headers
    assert allowed["access-control-allow-origin"] == "https://good.test"
    assert allowed["access-control-expose-headers"] == "Location, Retry-After, X-Request-Id"
    assert "access-control-allow-origin" not in stranger
