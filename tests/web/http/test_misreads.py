"""Requests that could be taken for other ones, on every route."""

import pytest

from tests.support.api import OPENAPI, bearer, ok, pick, refused

OPERATIONS = [
    (method, path)
    for path, operations in OPENAPI["paths"].items()
    for method in operations
    if not path.startswith("/health")
]


def faults(response):
    return [pick(each, "field code") for each in response.json()["errors"]]


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_an_unknown_query_name_is_refused_and_changes_nothing(shared_api, method, path):
    api, player = shared_api, shared_api.sign_up()
    game = api.start(player)
    url = path.format(game_id=game["id"], player_id="me", difficulty="easy")
    response = api.request(method, f"{url}?colour=red&_=1&empty=", headers=bearer(player))
    refused(response, 422, "invalid_request")
    assert faults(response) == [("colour", "unknown")]
    assert api.walk("/players/me/games", player) == [game]


@pytest.mark.parametrize("path", ["/health", "/health/ready", "/", "/docs", "/static/main.js"])
def test_only_the_api_is_strict_about_a_query(shared_api, path):
    tagged = shared_api.get(f"{path}?fbclid=abc")
    assert (tagged.status_code, tagged.content) == (200, shared_api.get(path).content)


def test_a_value_given_twice_or_beside_an_empty_one_is_that_value(shared_api):
    body = '{"difficulty": "hard", "difficulty": "hard", "Difficulty": "hard"}'
    hard = ok(shared_api.move(ok(shared_api.post("/games", content=body), 201), "give-up"))
    shared_api.halve(shared_api.start())
    found = ok(shared_api.get("/games?difficulty=hard&DIFFICULTY=hard&difficulty="))["items"]
    assert hard in found
    assert {game["difficulty"] for game in found} == {"hard"}


def test_a_bodys_field_in_the_query_is_sent_to_the_body(shared_api):
    game = f"/games/{shared_api.start()['id']}"
    for url in ("/games?difficulty=hard", "/players?Name=Robin", f"{game}/guesses?guess=5"):
        assert "in the body" in refused(shared_api.post(url), 422, "invalid_request")["detail"]


@pytest.mark.parametrize(
    ("method", "url", "body", "fault"),
    [
        ("POST", "guesses", "{}", ("guess", "required")),
        ("POST", "guesses", '{"gues": 1}', ("gues", "unknown")),
        ("POST", "guesses", '{"guess": 1, "guess": 2}', ("guess", "duplicate")),
        ("POST", "guesses", '{"guess": 1, "Guess": 2}', ("Guess", "duplicate")),
        ("POST", "guesses", '{"guess": "x"}', ("guess", "wrong_type")),
        ("POST", "guesses", '{"guess": 0}', ("guess", "out_of_range")),
        ("POST", "hints", '{"hint_number": 3}', ("hint_number", "out_of_range")),
        ("POST", "/games", '{"difficulty": "x"}', ("difficulty", "not_a_choice")),
        ("POST", "/games", '{"max_attempts": 0}', ("max_attempts", "out_of_range")),
        ("POST", "/games", '{"min": 100}', ("max", "conflict")),
        ("POST", "/games", '{"difficulty": "hard", "secret": 1}', ("secret", "conflict")),
        ("POST", "/players", '{"name": 7}', ("name", "wrong_type")),
        ("POST", "/players", '{"name": " "}', ("name", "blank")),
        ("POST", "/players", '{"name": "a\\u0000"}', ("name", "forbidden_character")),
        ("POST", "/players", f'{{"name": "{"x" * 33}"}}', ("name", "too_long")),
        ("POST", "/players", '{"name": "sam"}', ("name", "taken")),
        ("GET", "/games?limit=1&limit=2", "", ("limit", "duplicate")),
        ("GET", "/games?limit=1&Limit=2", "", ("Limit", "duplicate")),
        ("GET", "/games?limit=101", "", ("limit", "out_of_range")),
        ("GET", "/games?player_id=Sam", "", ("player_id", "wrong_type")),
        ("GET", "/best-scores?period=day", "", ("period", "unknown")),
    ],
)
def test_each_fault_has_its_code(shared_api, method, url, body, fault):
    shared_api.post("/players", json={"name": "Sam"})
    url = url if url.startswith("/") else f"/games/{shared_api.start()['id']}/{url}"
    assert faults(shared_api.request(method, url, content=body)) == [fault]


def test_me_in_a_query_is_the_caller(shared_api):
    api, player = shared_api, shared_api.sign_up()
    won = api.play(api.start(player), [70], player)["game"]
    assert api.walk("/games", player, player_id=" Me") == [won]
    refused(api.get("/games?player_id=me"), 401, "token_required")
    assert "`id`" in refused(api.get("/games?player_id=Sam"), 422, "invalid_request")["detail"]


@pytest.mark.parametrize("wrap", [" {} ", '"{}"', "'{}'", "\u201c{}\u201d", ' " {}\u200b"'])
def test_an_id_or_a_token_is_read_however_it_was_copied(shared_api, wrap):
    api, player = shared_api, shared_api.sign_up()
    game = api.start(player)
    game_id, player_id = (wrap.format(each["id"].upper()) for each in (game, player))
    token = wrap.format(player["token"])
    for header in (
        f"Bearer {token}",
        f"Bearer bearer {token}",
        wrap.format(f"Bearer {player['token']}"),
    ):
        headers = {"Authorization": header.strip().encode()}
        ok(api.post(f"/games/{game_id}/guesses", json={"guess": 70}, headers=headers))
    assert ok(api.get(f"/games/{game_id}/review"))["game_id"] == game["id"]
    assert ok(api.get(f"/players/{player_id}/stats"))["player"]["id"] == player["id"]
    assert len(api.walk("/games", player_id=player_id)) == 1


@pytest.mark.parametrize(
    ("method", "path", "example"),
    [
        ("POST", "/players", '{"name": "Sam"}'),
        ("PATCH", "/players/me", '{"name": "Robin"}'),
        ("POST", "/games", '{"difficulty": "easy"}'),
    ],
)
def test_broken_json_is_shown_an_example_for_its_route(shared_api, method, path, example):
    response = shared_api.request(method, path, content="{", headers=bearer(shared_api.sign_up()))
    assert example in refused(response, 400, "malformed_json")["detail"]


def test_a_401_says_whether_a_token_was_sent_and_how_to_go_on(shared_api):
    missing, dead = (
        shared_api.get("/players/me", headers=bearer(each)) for each in (None, {"token": "x"})
    )
    assert missing.headers["www-authenticate"] == 'Bearer realm="highlow"'
    assert dead.headers["www-authenticate"] == 'Bearer realm="highlow", error="invalid_token"'
    assert "POST /players" in missing.json()["detail"]
    assert "log out" in dead.json()["detail"]


@pytest.mark.parametrize("header", ["{}", "Token {}", "Bearer{}"])
def test_a_token_without_its_bearer_is_shown_the_header(shared_api, header):
    headers = {"Authorization": header.format(shared_api.sign_up()["token"])}
    problem = refused(shared_api.post("/games", headers=headers), 401, "invalid_token")
    assert "`Authorization: Bearer <token>`" in problem["detail"]


def test_an_answer_with_no_body_claims_no_type(shared_api):
    response = shared_api.delete("/players/me", headers=bearer(shared_api.sign_up()))
    assert (response.status_code, response.headers.get("content-type")) == (204, None)


def test_a_refusal_names_at_most_ten_unknown_fields(shared_api):
    response = shared_api.post("/games", json={f"typo{each}": 1 for each in range(50)})
    assert faults(response) == [(f"typo{each}", "unknown") for each in range(10)]
