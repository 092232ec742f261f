"""What FastAPI's own docs teach holds for this app."""

from dataclasses import replace
from typing import Annotated

import httpx
import pytest
from fastapi import Depends, Header, HTTPException, Query, Request
from pydantic import BaseModel, Field

from highlow import Settings, create_app
from highlow.errors import Fault, InvalidRequest
from highlow.server.serve import serve_privately
from highlow.web import dependencies
from highlow.web.dependencies import RequiredToken, Token
from highlow.web.http import BAD_TOKEN, problems
from tests.support.api import Api, ok, pick, refused


class Note(BaseModel):
    text: str = Field(max_length=5)
    stars: int = Field(1, gt=0, alias="starCount")


@pytest.fixture
def app(sqlite_url):
    return create_app(Settings(database_url=sqlite_url))


@pytest.fixture
def client(app):
    with serve_privately(app) as url, Api(url) as api:
        yield api


def test_dependencies_can_be_overridden(app, client):
    async def always_seven(request: Request):
        return replace(await dependencies.get_context(request), pick_secret=lambda _numbers: 7)

    sam = client.sign_up()
    app.dependency_overrides[dependencies.get_context] = always_seven
    app.dependency_overrides[dependencies.optional_token] = lambda: sam["token"]
    game = client.start()
    refused(client.guess(game, "abc"), 422, "invalid_request")
    assert pick(client.play(game, [7]), "result personal_best") == ("correct", True)


@pytest.mark.parametrize("media_type", ["application/json", "text/plain"])
def test_a_route_with_no_model_sees_the_body_that_was_sent(app, client, media_type):
    @app.post("/raw")
    async def raw(request: Request, content_type: Annotated[str, Header()]):
        return [(await request.body()).decode(), content_type, await request.json()]

    body = ' {"Text": "hi"}'
    response = client.post("/raw", content=body, headers={"Content-Type": media_type})
    assert ok(response) == [body, media_type, {"Text": "hi"}]


def test_a_plain_model_is_read_as_kindly_and_its_limits_keep_their_codes(app, client):
    @app.post("/notes")
    async def add_note(note: Note):
        return note

    body = '{"TEXT": "hi", "starcount": 2}'
    assert ok(client.post("/notes", content=body)) == {"text": "hi", "starCount": 2}
    for body, fault in (
        ({"text": "too long"}, ("text", "too_long")),
        ({"text": "hi", "starCount": 0}, ("starCount", "out_of_range")),
        ({"text": "hi", "txet": "hi"}, ("txet", "unknown")),
    ):
        (error,) = refused(client.post("/notes", json=body), 422, "invalid_request")["errors"]
        assert pick(error, "field code") == fault


def test_a_subclass_of_a_refusal_is_documented(app, client):
    class RudeNote(InvalidRequest):
        code = "rude_note"

    @app.get("/rude", responses=problems(RudeNote))
    async def be_rude() -> None:
        raise RudeNote(Fault("text", "conflict", "Is rude."))

    refused(client.get("/rude"), 422, "rude_note", "text")
    documented = ok(client.get("/openapi.json"))["paths"]["/rude"]["get"]["responses"]["422"]
    (content,) = documented["content"].values()
    assert list(content["examples"]) == ["rude_note", "invalid_request"]
    assert "None" not in documented["description"]


@pytest.mark.parametrize(("status", "code"), [(403, "forbidden"), (404, "not_found")])
def test_an_http_exception_keeps_its_status_detail_and_headers(app, client, status, code):
    @app.get("/staff")
    async def staff():
        raise HTTPException(status, "Staff only.", {"X-Reason": "staff"})

    response = client.get("/staff")
    assert refused(response, status, code)["detail"] == "Staff only."
    assert response.headers["x-reason"] == "staff"


def test_a_later_route_is_documented_with_whoever_may_call_it(app, client):
    before = ok(client.get("/openapi.json"))

    @app.get("/badges", responses=problems(*BAD_TOKEN))
    async def list_badges(token: RequiredToken) -> None: ...

    @app.get("/news")
    async def list_news(token: Token) -> None: ...

    after = ok(client.get("/openapi.json"))
    assert after["components"] == before["components"]
    assert after["paths"]["/badges"]["get"]["security"] == [{"token": []}]
    assert after["paths"]["/news"]["get"]["security"] == [{"token": []}, {}]
    refused(client.get("/badges"), 401, "token_required")


def test_a_new_method_is_allowed_and_passes_a_preflight(app, client):
    @app.put("/games")
    async def put_game() -> None: ...

    assert client.delete("/games").headers["allow"] == "GET, HEAD, POST, PUT"
    asking = {"Origin": "http://frontend.test", "Access-Control-Request-Method": "PUT"}
    assert httpx.options(f"{client.url}/games", headers=asking, trust_env=False).is_success


def test_a_route_and_its_dependencies_take_query_parameters(app, client):
    def paging(page: int = 1):
        return page

    @app.get("/search")
    async def search(
        page: Annotated[int, Depends(paging)], tag: Annotated[list[str] | None, Query()] = None
    ):
        return [page, tag]

    assert ok(client.get("/search?page=2&tag=a&tag=b")) == [2, ["a", "b"]]
    assert ok(client.get("/search?PAGE=2&Tag=a")) == [2, ["a"]]
    refused(client.get("/search?page=1&PAGE=2"), 422, "invalid_request", "PAGE")
    refused(client.get("/search?pages=2"), 422, "invalid_request", "pages")
