"""Some releases of Python take seconds to parse one odd cookie, so Highlow's routes parse none."""

import re

from fastapi import Request
from fastapi.testclient import TestClient

from highlow import Settings, create_app
from tests.support.api import OPENAPI, ok


def test_only_a_route_that_a_user_adds_parses_cookies(sqlite_url, monkeypatch):
    def parse(header):
        parsed.append(header)
        return {"flavour": "oat"}

    app, parsed = create_app(Settings(database_url=sqlite_url, metrics=True)), []
    monkeypatch.setattr("starlette.requests.cookie_parser", parse)

    @app.get("/mine")
    def mine(request: Request):
        return request.cookies

    routes = [(method, path) for path, methods in OPENAPI["paths"].items() for method in methods]
    routes += [(method, "/spare-token") for method in ("put", "post", "delete")]
    routes += [("get", path) for path in ("/", "/docs", "/metrics", "/static/main.js", "/nowhere")]
    headers = {"Cookie": "flavour=oat", "Origin": "https://highlow.test"}
    with TestClient(app, headers=headers) as client:
        for method, path in routes:
            assert client.request(method, re.sub(r"{\w+}", "easy", path)).status_code < 500
            assert parsed == [], (method, path)
        assert ok(client.get("/mine")) == {"flavour": "oat"}
    assert parsed == ["flavour=oat"]
