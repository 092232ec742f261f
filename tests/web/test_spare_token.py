"""The route that keeps the play page's spare token in a cookie."""

from http.cookies import SimpleCookie

import pytest
from fastapi import FastAPI

from highlow import Settings, create_app
from highlow.server.serve import serve_privately
from tests.support.api import Api, ok, refused

SPARE = {"token": "hl_" + "a-_9" * 16, "idempotency_key": "0123456789abcdef"}
ORIGIN = "https://highlow.test:8000"


def store(api, origin=ORIGIN, path="/spare-token", spare=SPARE):
    response = api.put(path, json=spare, headers={"Origin": origin})
    ok(response, 204)
    api.cookies.clear()  # Each test says which cookie it sends.
    (cookie,) = SimpleCookie(response.headers["set-cookie"]).values()
    return cookie


def read(api, cookie, origin=ORIGIN):
    headers = {
        "Origin": origin,
        "Cookie": f"a=1; x{cookie.key}=hl_other.; {cookie.key}={cookie.value}; b=2",
    }
    return ok(api.post("/spare-token", headers=headers))


@pytest.mark.parametrize("spare", [SPARE, SPARE | {"idempotency_key": None}])
def test_a_copy_is_stored_read_and_deleted(shared_api, spare):
    cookie = store(shared_api, spare=spare)
    assert read(shared_api, cookie) == spare
    response = shared_api.delete("/spare-token", headers={"Origin": ORIGIN})
    deleted = SimpleCookie(response.headers["set-cookie"])[cookie.key]
    assert (deleted.value, deleted["max-age"], deleted["path"]) == ("", "0", cookie["path"])


def test_the_cookie_is_hidden_from_scripts_other_sites_and_other_routes(shared_api):
    assert {name: value for name, value in store(shared_api).items() if value} == {
        "path": "/spare-token",
        "max-age": str(400 * 24 * 3600),
        "httponly": True,
        "samesite": "strict",
        "secure": True,
    }


@pytest.mark.parametrize("origin", ["http://highlow.test:8000", "http://localhost:8000"])
def test_on_plain_http_storing_deletes_the_cookie(shared_api, origin):
    cookie = store(shared_api, origin)
    assert (cookie.value, cookie["max-age"], cookie["secure"]) == ("", "0", "")


@pytest.mark.parametrize(
    "other",
    ["https://highlow.test:8001", "http://highlow.test:8000", "https://a.highlow.test:8000"],
)
def test_another_origin_can_neither_read_nor_overwrite_the_copy(shared_api, other):
    cookie = store(shared_api)
    assert read(shared_api, cookie, other) is None
    assert store(shared_api, other).key != cookie.key


@pytest.mark.parametrize("origin", ["", "null"])
def test_a_request_with_no_origin_gets_an_error(shared_api, origin):
    for method, body in (("PUT", SPARE), ("POST", None), ("DELETE", None)):
        response = shared_api.request(method, "/spare-token", json=body, headers={"Origin": origin})
        assert "Origin" in refused(response, 422, "invalid_request")["detail"]
        assert "set-cookie" not in response.headers


@pytest.mark.parametrize("token", ["", "hl_a; Path=/", "hl_a.b", "hl_a\n", "hl_é", "a" * 129, 7])
def test_text_that_a_cookie_cannot_hold_gets_an_error(shared_api, token):
    refused(shared_api.put("/spare-token", json={"token": token}), 422, "invalid_request", "token")


def test_a_damaged_cookie_is_no_copy(shared_api):
    cookie = store(shared_api)
    cookie.set(cookie.key, "hl_a.b.c", "hl_a.b.c")
    assert read(shared_api, cookie) is None


def test_the_api_neither_lists_the_route_nor_authenticates_by_the_cookie(shared_api):
    cookie = store(shared_api, spare={"token": shared_api.sign_up()["token"]})
    headers = {"Origin": ORIGIN, "Cookie": f"{cookie.key}={cookie.value}"}
    refused(shared_api.get("/players/me", headers=headers), 401, "token_required")
    assert "spare" not in shared_api.get("/openapi.json").text.lower()


def test_under_a_mount_the_path_is_the_routes_own(sqlite_url):
    parent = FastAPI()
    parent.mount("/@zoë/play", create_app(Settings(database_url=sqlite_url)))
    with serve_privately(parent) as address, Api(address) as api:
        assert store(api, path="/@zoë/play/spare-token")["path"] == "/@zo%C3%AB/play/spare-token"
