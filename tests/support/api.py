"""A client that plays, and holds each answer to what every answer must be."""

import json
import re
from pathlib import Path
from secrets import token_hex

import httpx

ROOT = Path(__file__).parents[2]
OPENAPI = json.loads((ROOT / "openapi/openapi.json").read_text())


def bearer(player):
    return {"Authorization": f"Bearer {player['token']}"} if player else {}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refused(response, status, code, field=None):
    problem = ok(response, status)
    assert problem["code"] == code, problem
    if field:
        assert [error["field"] for error in problem["errors"]] == [field], problem
    return problem


def pick(value, names):
    return tuple(value[name] for name in names.split())


def middle(game):
    left = game["remaining"]
    return left["min"] + (left["count"] - 1) // 2 * left["step"]


class _OneThreadPerConnection(httpx.BaseTransport):
    """A shared pool can close a connection as expired just after handing it to another thread."""

    def __init__(self):
        self._idle = []

    def handle_request(self, request):
        try:
            transport = self._idle.pop()
        except IndexError:
            # Certificates are slow to load. The expiry comes before any server's own.
            transport = httpx.HTTPTransport(verify=False, limits=httpx.Limits(keepalive_expiry=1))
        try:
            response = transport.handle_request(request)
            response.read()
            return response
        finally:
            self._idle.append(transport)

    def close(self):
        for transport in self._idle:
            transport.close()


class Api(httpx.Client):
    def __init__(self, url):
        super().__init__(
            base_url=url,
            headers={"Origin": "http://frontend.test"},
            timeout=60,
            trust_env=False,
            transport=_OneThreadPerConnection(),
            event_hooks={"response": [_check_answer]},
        )
        self.url = url

    def start(self, player=None, **settings):
        return ok(self.post("/games", json=settings, headers=bearer(player)), 201)

    def read(self, game):
        return ok(self.get(f"/games/{game['id']}"))

    def move(self, game, route, player=None, **body):
        return self.post(f"/games/{game['id']}/{route}", json=body, headers=bearer(player))

    def guess(self, game, number, player=None):
        return self.move(game, "guesses", player, guess=number)

    def play(self, game, numbers, player=None):
        """The result of the last of these guesses."""
        return [ok(self.guess(game, number, player)) for number in numbers][-1]

    def halve(self, game, player=None):
        """Play to the end, and return the last result."""
        while game["status"] == "in_progress":
            result = ok(self.guess(game, middle(game), player))
            game = result["game"]
        return result

    def sign_up(self, name=None):
        return ok(self.post("/players", json={"name": name}), 201)

    def replace_token(self, player, key=None):
        body = {"idempotency_key": key or token_hex(16)}
        return self.post("/players/me/token", json=body, headers=bearer(player))

    def walk(self, path, player=None, **query):
        """The items of all pages."""
        items, cursor = [], ""
        while cursor is not None:
            page = ok(self.get(path, params=query | {"cursor": cursor}, headers=bearer(player)))
            items += page["items"]
            cursor = page["next_cursor"]
        return items

    def records(self):
        return {item["difficulty"]: item["best"] for item in ok(self.get("/best-scores"))["items"]}

    def board(self, player=None, difficulty="easy", **query):
        return ok(self.get(f"/leaderboards/{difficulty}", params=query, headers=bearer(player)))

    def skill_board(self, player=None, difficulty="easy", **query):
        return self.board(player, f"{difficulty}/skill", **query)

    def stats(self, player):
        items = ok(self.get(f"/players/{player['id']}/stats"))["items"]
        return {item["difficulty"]: item for item in items}


def _check_answer(response):
    request = response.request
    is_static = request.url.path.startswith("/static") and response.status_code in (200, 304)
    assert response.headers["cache-control"] == ("no-cache" if is_static else "no-store")
    assert response.headers["x-request-id"]
    assert response.headers["x-content-type-options"] == "nosniff"
    assert response.headers["access-control-allow-origin"] == "*"
    if not response.is_error or request.method == "HEAD":
        return
    problem = json.loads(response.read().decode("utf-8"))
    assert response.headers["content-type"] == "application/problem+json"
    assert list(problem) == ["type", "title", "status", "detail", "code", "errors"]
    assert pick(problem, "type status") == ("about:blank", response.status_code)
    assert all(list(each) == ["field", "detail", "code"] for each in problem["errors"])
    if response.status_code == 401:
        assert response.headers["www-authenticate"].startswith('Bearer realm="highlow"')
    for template, operations in OPENAPI["paths"].items():
        operation = operations.get(request.method.lower())
        if operation and re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), request.url.path):
            documented = operation["responses"][str(response.status_code)]
            assert f"`{problem['code']}`" in documented["description"]
            assert all(header in response.headers for header in documented.get("headers", ()))
