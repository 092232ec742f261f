"""Replacing a token: only its sender can collect the new one, however late they retry."""

import hmac

import pytest

from highlow.services import upkeep
from highlow.storage.engine.urls import parse_url
from tests.support.api import OPENAPI, bearer, ok, refused
from tests.support.backstage import execute

KEY, OTHER_KEY = "k" * 16, "o" * 128


def test_a_new_token_ends_the_old_one_at_once(shared_api):
    api, old = shared_api, shared_api.sign_up()
    game = api.start(old)
    new = ok(api.replace_token(old, KEY))
    assert new == old | {"token": new["token"]}
    refused(api.guess(game, 5, old), 401, "invalid_token")
    refused(api.get("/players/me", headers=bearer(old)), 401, "invalid_token")
    refused(api.replace_token(old, OTHER_KEY), 401, "invalid_token")
    refused(api.post("/players/me/token"), 401, "token_required")
    ok(api.guess(game, 5, new))


def test_a_retry_has_no_deadline_and_ends_with_the_next_replacement(api, world, database_url):
    first = api.sign_up("Sam")
    second = ok(api.replace_token(first, KEY))
    world.wait(days=400)
    for pasted in (KEY, f' "{KEY}"\n'):
        assert ok(api.replace_token(first, pasted)) == second
    third = ok(api.replace_token(second, OTHER_KEY))
    refused(api.replace_token(first, KEY), 401, "invalid_token")
    assert ok(api.replace_token(second, OTHER_KEY)) == third
    upkeep.replace_token(parse_url(database_url), "Sam")
    for player in (second, third):
        refused(api.replace_token(player, OTHER_KEY), 401, "invalid_token")


def test_a_key_is_no_use_without_its_old_token(shared_api):
    api, sam, kim = shared_api, shared_api.sign_up(), shared_api.sign_up()
    sams = ok(api.replace_token(sam, KEY))
    refused(api.replace_token({"token": "hl_made_up"}, KEY), 401, "invalid_token")
    kims = ok(api.replace_token(kim, KEY))
    assert (kims["id"], kims["token"] == sams["token"]) == (kim["id"], False)


def test_the_database_holds_nothing_that_stands_in_for_a_token(sqlite_api, sqlite_url, tmp_path):
    old = sqlite_api.sign_up("Findable")
    (old_hash,) = execute(sqlite_url, "SELECT token_hash FROM players")
    new = ok(sqlite_api.replace_token(old, KEY))
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("highlow.db*"))
    assert b"Findable" in stored
    assert not any(secret[-16:].encode() in stored for secret in (old["token"], new["token"], KEY))
    assert hmac.digest(bytes.fromhex(old_hash), KEY.encode(), "sha256").hex() not in new["token"]


def published_example():
    content = OPENAPI["paths"]["/players/me/token"]["post"]["requestBody"]["content"]
    (example,) = content["application/json"]["examples"].values()
    return example["value"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (None, "required"),
        ({"idempotency_key": None}, "required"),
        ({"idempotency_key": 10**20}, "wrong_type"),
        ({"idempotency_key": " " * 20}, "blank"),
        (published_example(), "blank"),
        ({"idempotency_key": KEY[1:]}, "out_of_range"),
        ({"idempotency_key": f"{OTHER_KEY}o"}, "too_long"),
    ],
)
def test_without_a_good_key_the_error_says_how_to_make_one(shared_api, body, code):
    headers = bearer(shared_api.sign_up())
    response = shared_api.post("/players/me/token", json=body, headers=headers)
    problem = refused(response, 422, "invalid_request", "idempotency_key")
    assert problem["errors"][0]["code"] == code
    assert "such as a new UUID" in problem["detail"]
    assert "It goes in the JSON body, and not in a header" in problem["detail"]
    ok(shared_api.get("/players/me", headers=headers))


def test_a_key_that_is_not_unicode_is_no_bug(shared_api):
    body, headers = f'{{"idempotency_key": "{KEY}\\ud800"}}', bearer(shared_api.sign_up())
    response = shared_api.post("/players/me/token", content=body, headers=headers)
    refused(response, 422, "invalid_request", "idempotency_key")
