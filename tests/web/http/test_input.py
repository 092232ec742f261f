"""Requests as people send them, and as nobody should."""

import asyncio
import json
from base64 import urlsafe_b64encode

import httpx
import pytest

from highlow import Settings, create_app
from highlow.web.http.bodies import MAX_BRACKETS
from tests.support.api import bearer, ok, pick, refused
from tests.support.sockets import connect

CLEAN = '{"guess": 50}'
NUMBERS = ['"50"', '" 50 "', '"+50"', '"050"', "50.0", "5e1", '"50.0"', '"\uff15\uff10"']
NUMBERS += ['"50\\u200b"', '"\u200e5\u20600\ufeff"', '"50\u2800"', "50\u200b", "\u00a050"]
FIFTIES = [
    *(CLEAN.encode(codec) for codec in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
    b'{\r\n  "guess": 50\r\n}\r\n',
    b'{" Guess ": 50}',
    *(f'{{"guess": {number}}}'.encode() for number in NUMBERS),
]
ODD_VALUES = [
    *(b"NaN", b"Infinity", b"-Infinity", b"1e999", b"9" * 5000, b'"%s"' % (b"9" * 5000)),
    *(b'"\\ud800"', b'"\\u0000"', b"[" * 5000, b"[" * 400 + b"]" * 400, b"\xff\x00\x80"),
]
ODD_TEXTS = ["%00", "%ED%A0%80", "%FF", "%0A", "9" * 5000, "NaN", "1e999", "'%20OR%201=1"]


def send_guess(api, game, body, **options):
    return api.post(f"/games/{game['id']}/guesses", content=body, **options)


@pytest.mark.parametrize(
    "media_type",
    [None, "application/json", "text/plain;charset=UTF-8", "application/x-www-form-urlencoded"],
)
def test_a_guess_is_read_however_it_is_written(shared_api, media_type):
    game, headers = shared_api.start(), {"Content-Type": media_type} if media_type else {}
    for body in FIFTIES:
        assert ok(send_guess(shared_api, game, body, headers=headers))["guess"] == 50


def test_commas_in_a_number_are_named(shared_api):
    response = shared_api.post("/games", json={"max": "1,000,000"})
    assert "without commas" in refused(response, 422, "invalid_request", "max")["detail"]


def test_a_typographic_minus_is_a_minus(shared_api):
    assert ok(shared_api.guess(shared_api.start(min=-9), "\u22125"))["guess"] == -5


@pytest.mark.parametrize(
    "body", [b"", b" \r\n", b"\xef\xbb\xbf", b"{}", b"null", b'{"min": null, "difficulty": null}']
)
def test_no_settings_give_an_easy_game(shared_api, body):
    assert ok(shared_api.post("/games", content=body), 201)["difficulty"] == "easy"


@pytest.mark.parametrize(
    ("settings", "setup"),
    [
        ({"difficulty": " HARD "}, ("hard", 1, 100, 3)),
        ({"difficulty": "hard", "min": 1, "max": "100", "max_attempts": 3}, ("hard", 1, 100, 3)),
        ({"difficulty": "unlimited", "max_attempts": None}, ("unlimited", 1, 100, None)),
        ({"difficulty": "Custom"}, ("custom", 1, 100, None)),
        ({"max_attempts": 10}, ("custom", 1, 100, 10)),
        ({"min": 0}, ("custom", 0, 100, None)),
        ({"min": -(10**9), "max": 10**9}, ("custom", -(10**9), 10**9, 1000)),
    ],
)
def test_a_game_starts_as_it_is_asked_for(shared_api, settings, setup):
    game = shared_api.read(shared_api.start(**settings))
    assert pick(game, "difficulty min max max_attempts") == setup


@pytest.mark.parametrize(
    ("settings", "field", "advice"),
    [
        ({"dificulty": "hard"}, "dificulty", "The fields are: difficulty, min"),
        ({"difficulty": "extreme"}, "difficulty", "easy, medium, hard, classic, unlimited, custom"),
        ({"difficulty": 1}, "difficulty", "one of"),
        ({"difficulty": "hard", "secret": 0}, "secret", "custom game"),
        ({"difficulty": "unlimited", "max_attempts": 5}, "max_attempts", "custom game"),
        ({"min": 5, "max": 5}, "max", "above the lowest"),
        ({"min": 200}, "max", "above the lowest number (200), not 100"),
        ({"max": 10**9 + 1}, "max", "1000000000"),
        ({"secret": 101}, "secret", "from 1 to 100"),
        ({"max_attempts": 0}, "max_attempts", "or equal to 1"),
        ({"max_attempts": 1001}, "max_attempts", "1000"),
        ({"min": 1, "MIN": 2}, "MIN", "twice"),
    ],
)
def test_a_bad_setting_is_named_and_explained(shared_api, settings, field, advice):
    problem = refused(shared_api.post("/games", json=settings), 422, "invalid_request", field)
    assert advice in problem["detail"]


@pytest.mark.parametrize("guess", [True, 50.5, "", "abc", "5_0", "1.000", "5 0", None, [50], {}])
def test_a_guess_that_is_no_whole_number_costs_nothing(shared_api, guess):
    game = shared_api.start()
    problem = refused(shared_api.guess(game, guess), 422, "invalid_request", "guess")
    assert "whole number" in problem["detail"]
    assert shared_api.read(game) == game


@pytest.mark.parametrize("guess", [0, 101, 10**30, -1e300])
def test_a_guess_out_of_range_is_told_the_range(shared_api, guess):
    response = shared_api.guess(shared_api.start(), guess)
    assert "from 1 to 100" in refused(response, 422, "guess_out_of_range", "guess")["detail"]


@pytest.mark.parametrize(
    ("body", "field"), [(b"", "guess"), (b'{"gues": 50}', "gues"), (b'{"\\ud800": 1}', "?")]
)
def test_a_missing_or_unknown_field_is_named(shared_api, body, field):
    refused(send_guess(shared_api, shared_api.start(), body), 422, "invalid_request", field)


@pytest.mark.parametrize("body", [b"50", b"[50]", b'"50"', b"false"])
def test_a_body_must_be_an_object(shared_api, body):
    problem = refused(send_guess(shared_api, shared_api.start(), body), 422, "invalid_request")
    assert '{"guess": 50}' in problem["detail"]


@pytest.mark.parametrize(
    ("body", "column"),
    [(b"guess 50", 1), (b"{guess:50}", 2), (b"{'guess': 50}", 2), (b'{"guess": 5', 12)],
)
def test_broken_json_is_told_where_it_breaks(shared_api, body, column):
    problem = refused(send_guess(shared_api, shared_api.start(), body), 400, "malformed_json")
    assert f"line 1, column {column}" in problem["detail"]
    assert '{"guess": 50}' in problem["detail"]


@pytest.mark.parametrize("form", [{"data": {"guess": 50}}, {"files": {"guess": (None, "50")}}])
def test_a_form_is_named_and_shown_the_json(shared_api, form):
    response = shared_api.post(f"/games/{shared_api.start()['id']}/guesses", **form)
    detail = refused(response, 400, "malformed_json")["detail"]
    assert detail == 'The body is a form, but must be JSON, like {"guess": 50}.'


@pytest.mark.parametrize(("depth", "status"), [(MAX_BRACKETS, 422), (MAX_BRACKETS + 1, 400)])
def test_nesting_has_a_limit(shared_api, depth, status):
    body = '{"min":' * depth + "1" + "}" * depth
    assert shared_api.post("/games", content=body).status_code == status


def test_a_label_neither_garbles_utf_8_nor_lets_another_charset_in(shared_api):
    def sign_up(codec):
        headers = {"Content-Type": "application/json; charset=ISO-8859-1"}
        return shared_api.post("/players", content='{"name": "Zoé"}'.encode(codec), headers=headers)

    assert "Send UTF-8" in refused(sign_up("latin-1"), 400, "malformed_json")["detail"]
    assert ok(sign_up("utf-8"), 201)["name"] == "Zoé"


def test_odd_values_and_names_are_refused_in_every_field(api):
    player = api.sign_up()
    game = api.start(player)
    fields = [("POST", "/games", name) for name in ("difficulty", "min", "max_attempts", "secret")]
    fields += [("POST", "/players", "name"), ("PATCH", "/players/me", "name")]
    fields += [("POST", f"/games/{game['id']}/guesses", "guess")]
    fields += [("POST", f"/games/{game['id']}/hints", "hint_number")]
    for method, path, name in fields:
        for odd in ODD_VALUES:
            for body in (b'{"%s": %s}' % (name.encode(), odd), b"{%s: 1}" % odd):
                response = api.request(method, path, content=body, headers=bearer(player))
                assert response.status_code in (400, 422), (path, body[:40])
                assert len(response.content) < 1000, "The body was echoed."
    assert api.read(game) == game


def test_odd_text_is_refused_in_every_path_and_query(api):
    for odd in ODD_TEXTS:
        refused(api.get(f"/games/{odd}"), 404, "game_not_found")
        refused(api.post(f"/games/{odd}/give-up"), 404, "game_not_found")
        refused(api.get(f"/players/{odd}/stats"), 404, "player_not_found")
        refused(api.get(f"/leaderboards/{odd}"), 422, "invalid_request", "difficulty")
        refused(api.get(f"/static/{odd}"), 404, "not_found")
        refused(api.get(f"/games?x{odd}=1"), 422, "invalid_request")
        for name in ("limit", "cursor", "difficulty", "player_id"):
            refused(api.get(f"/games?{name}=x{odd}"), 422, "invalid_request", name)


def test_a_damaged_cursor_gives_a_refusal_or_a_page(api):
    player = api.sign_up()
    for _ in range(2):
        api.play(api.start(player), [70], player)
    good = ok(api.get("/games?limit=1"))["next_cursor"]
    cursors = [good[:cut] for cut in range(1, len(good) + 1, 4)]
    cursors += [f"{good[:at]}A{good[at + 1 :]}" for at in range(0, len(good), 3)]
    times = ("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "2026-01-01T00:00:00")
    extremes = [["best/easy/all", 1, time, "f" * 32] for time in times]
    extremes += [["games/None/None/None", "2026-01-01T00:00:00Z", "\0" * 32]]
    extremes += [["best/easy/all", 10**30, "2026-01-01T00:00:00Z", "f" * 32]]
    cursors += [good, *(urlsafe_b64encode(json.dumps(each).encode()).decode() for each in extremes)]
    for path, statuses in (("/games", {200, 422}), ("/leaderboards/easy", {422})):
        responses = [api.get(path, params={"cursor": cursor}) for cursor in cursors]
        assert {response.status_code for response in responses} == statuses


def test_a_cursor_works_only_on_the_list_that_it_came_from(api, world):
    players = [api.sign_up(), api.sign_up()]
    for player in players * 2:
        for difficulty in ("easy", "hard"):
            world.win(api, player, 1, difficulty)
    lists = ["/games?", "/games?difficulty=easy&", f"/games?player_id={players[0]['id']}&"]
    lists += ["/players/me/games?", "/players/me/games?status=won&"]
    lists += ["/leaderboards/easy?period=all&", "/leaderboards/easy?period=day&"]
    lists += [
        "/leaderboards/hard?period=all&",
        "/leaderboards/easy/skill?",
        "/leaderboards/hard/skill?",
    ]
    for source in lists:
        cursor = ok(api.get(f"{source}limit=1", headers=bearer(players[0])))["next_cursor"]
        for target in lists:
            response = api.get(f"{target}cursor={cursor}", headers=bearer(players[0]))
            if target == source:
                assert ok(response)["items"]
            else:
                problem = refused(response, 422, "invalid_request", "cursor")
                assert "Clear the cursor" in problem["detail"]


def test_empty_fields_and_cache_busters_are_ignored(shared_api):
    plain = ok(shared_api.get("/games"))
    assert ok(shared_api.get("/games?difficulty=&limit=&cursor=&player_id=%20&_=1712")) == plain
    refused(shared_api.get("/games?status=won"), 422, "invalid_request", "status")
    for limit in (0, 101, "5_0"):
        refused(shared_api.get(f"/games?limit={limit}"), 422, "invalid_request", "limit")


def test_a_spare_slash_changes_nothing(shared_api):
    game = ok(shared_api.post("/games/"), 201)
    assert ok(shared_api.post(f"/games/{game['id']}/guesses/", content=CLEAN))["counted"]
    assert ok(shared_api.get(f"{shared_api.url}//games//{game['id']}"))["attempts_used"] == 1


def test_a_content_length_with_thousands_of_zeros_is_no_500(shared_api):
    with connect(shared_api) as client:
        client.sendall(
            b"POST /games HTTP/1.1\r\nHost: x\r\nContent-Length: %s2\r\n\r\n{}" % (b"0" * 5000)
        )
        assert client.recv(12) == b"HTTP/1.1 400"


@pytest.mark.parametrize("path", ["/health", "/health/ready", "/games/nope", "/docs", "/"])
def test_head_gives_the_status_and_headers_of_get(shared_api, path):
    head, get = shared_api.head(path), shared_api.get(path)
    assert (head.status_code, head.content) == (get.status_code, b"")
    assert head.headers["content-length"] == get.headers["content-length"]


def test_an_offer_of_http_2_keeps_its_body(shared_api):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    body = b'{"difficulty": "hard"}'
    for content in (body, iter([body]), body):
        game = ok(shared_api.post("/games", content=content, headers=offer), 201)
        assert game["difficulty"] == "hard"


def test_a_body_that_another_parser_has_dropped_is_not_read_as_empty(sqlite_url):
    headers = {"Upgrade": "h2c", "Content-Length": "0" * 5000 + "22"}
    transport = httpx.ASGITransport(create_app(Settings(database_url=sqlite_url)))
    request = httpx.Request("POST", "http://highlow.test/games", headers=headers)
    assert asyncio.run(transport.handle_async_request(request)).status_code == 400


def test_a_body_may_have_16_kib_and_no_more(shared_api):
    body = json.dumps({}).ljust(16 * 1024).encode()
    ok(shared_api.post("/games", content=body), 201)
    refused(shared_api.post("/games", content=body + b" "), 413, "body_too_large")
    refused(shared_api.post("/games", content=iter([body, b" "])), 413, "body_too_large")
