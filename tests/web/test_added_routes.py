"""Routes that a user adds to Highlow's app behave as they do in any FastAPI app."""

import pytest
from fastapi import FastAPI, HTTPException, Response
from fastapi.testclient import TestClient
from pydantic import BaseModel
from starlette.exceptions import HTTPException as StarletteHTTPException

from highlow import Settings, create_app
from tests.support.api import ok, refused


class Prize(BaseModel):
    name: str


def add_routes(app):
    @app.get("/errors/{status}")
    def fail(status: int):
        raise HTTPException(status, "Not for you.", headers={"X-Reason": "mine"})

    @app.get("/missing")
    def fail_as_starlette_does():
        raise StarletteHTTPException(404, "No such prize.")

    @app.post("/prizes/")
    def create_game(prize: Prize) -> Prize:  # One of Highlow's routes has this name too.
        return prize

    @app.head("/prizes/")
    def count_prizes(response: Response):
        response.headers.update({"X-Count": "3", "Cache-Control": "max-age=60"})

    async def plain_route(request):
        raise HTTPException(403, "Not for you.")

    app.add_route("/plain", plain_route)
    return TestClient(app)


@pytest.fixture
def app(sqlite_url):
    return create_app(Settings(database_url=sqlite_url))


@pytest.fixture
def client(app):
    return add_routes(app)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        *[("GET", f"/errors/{status}", None) for status in (401, 403, 404, 405, "many")],
        ("GET", "/missing", None),
        ("GET", "/plain", None),
        ("POST", "/prizes/", {"name": "cake"}),
        ("POST", "/prizes/", {"name": 5}),
        ("HEAD", "/prizes/", None),
    ],
)
def test_a_response_is_the_one_that_plain_fastapi_gives(client, method, path, body):
    expected = add_routes(FastAPI()).request(method, path, json=body)
    response = client.request(method, path, json=body)
    assert (response.status_code, response.content) == (expected.status_code, expected.content)
    assert {name: response.headers.get(name) for name in expected.headers} == dict(expected.headers)


def test_a_request_that_matches_no_route_gets_highlows_error(client):
    refused(client.get("/nowhere"), 404, "not_found")
    refused(client.post("/prizes"), 404, "not_found")
    refused(client.delete("/errors/403"), 405, "method_not_allowed")


def test_the_openapi_document_lists_added_routes_last_and_unchanged(app):
    before = ok(TestClient(app).get("/openapi.json"))["paths"]
    app.openapi_schema = None
    expected = ok(add_routes(FastAPI()).get("/openapi.json"))["paths"]
    client = add_routes(app)
    for _ in range(2):
        paths = ok(client.get("/openapi.json"))["paths"]
        assert list(paths.items()) == [*before.items(), *expected.items()]
