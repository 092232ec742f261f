"""The recipe in docs/login.md, run exactly as the page gives it."""

import asyncio
import re
import sys
import textwrap
from contextlib import ExitStack
from types import ModuleType, SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from highlow.server.serve import serve_privately
from tests.page.playing import guess, start, visit
from tests.support.api import OPENAPI, Api, bearer, ok, refused
from tests.support.backstage import execute as run_sql_on
from tests.support.backstage import transaction
from tests.support.docs import code_blocks
from tests.support.processes import at_once
from tests.support.swagger import execute, operation, show_only

PLACEHOLDER = {"Authorization": "Bearer anything"}
ACCOUNT_ROUTES = [("POST", "/players"), ("POST", "/players/me/token"), ("DELETE", "/players/me")]
RECIPE = code_blocks("docs/login.md", "python")
RECIPE_1_5 = code_blocks("tests/promises/login-1.5.md", "python")


def mended_as_the_upgrade_notes_say(users, main):
    old, new = (
        textwrap.indent(lines, "    ") for lines in code_blocks("docs/upgrading.md", "python")
    )
    return users, main.replace(old, new)


@pytest.fixture
def recipe():
    return RECIPE


@pytest.fixture
def start_site(recipe, tmp_path, monkeypatch):
    """Starts the parent app. Its users are Ann and Bob, and a session's id is the user's name."""
    monkeypatch.chdir(tmp_path)
    users = ModuleType("users")
    monkeypatch.setitem(sys.modules, "users", users)
    exec(recipe[0], vars(users))
    users.run_sql("CREATE TABLE users (id text, highlow_token text)")
    users.run_sql("INSERT INTO users (id) VALUES ('Ann'), ('Bob')")
    users.run_sql("CREATE TABLE sessions AS SELECT id, id AS user_id FROM users")

    def token(user):
        return users.run_sql("SELECT highlow_token FROM users WHERE id = ?", user)[0]

    def start_site(database="games.db"):
        def send(user, method, path, headers=PLACEHOLDER, **options):
            headers = headers | {"Cookie": f"session={user}"}
            return client.request(method, f"{url}/play{path}", headers=headers, **options)

        main = ModuleType("main")
        exec(recipe[1].replace("games.db", database), vars(main))
        url = stack.enter_context(serve_privately(main.app))
        client = stack.enter_context(Api(url))
        client.event_hooks = {}  # The recipe sends no CORS headers.
        return SimpleNamespace(
            url=url,
            main=main,
            users=users,
            send=send,
            token=token,
            player_names=lambda: run_sql_on(f"sqlite:///{database}", "SELECT name FROM players"),
        )

    with ExitStack() as stack:
        yield start_site


@pytest.fixture
def site(start_site):
    return start_site()


@pytest.fixture
def context(browser, site):
    with browser.new_context(base_url=site.url) as context:
        yield context


def log_in(context, site, user):
    context.add_cookies([{"name": "session", "value": user, "url": site.url}])


def test_two_users_of_one_browser_each_play_as_themselves_and_see_no_token(context, site):
    (example,) = code_blocks("docs/login.md", "js")
    page, players = context.new_page(), {}
    page.goto("/docs")  # This page is the parent app's own.
    for user in ("Ann", "Bob", "Ann"):
        log_in(context, site, user)
        player = page.evaluate(f"async () => {{ {example} return player; }}")
        assert players.setdefault(user, player) == player
        assert "hl_" not in str(player)
    assert sorted(player["name"] for player in players.values()) == sorted(site.player_names())
    assert [cookie["name"] for cookie in context.cookies()] == ["session"]
    game = ok(site.send("Ann", "POST", "/games"), 201)
    refused(site.send("Bob", "POST", f"/games/{game['id']}/give-up"), 403, "not_your_game")


@pytest.mark.parametrize("recipe", [RECIPE_1_5], ids=["1.5"])
def test_a_copy_of_the_earlier_recipe_still_serves_its_page_and_swagger(context, site):
    ok(site.send("Ann", "PATCH", "/players/me", json={"name": "Ann"}))
    log_in(context, site, "Ann")
    page = visit(context, "/play")
    expect(page.locator("#who")).to_have_text("Ann")
    start(page, "Easy")
    guess(page, 50, "50")
    expect(page.locator("#banner")).to_be_hidden()
    show_only(context, "create_game")
    page.goto("/play/docs")
    assert execute(operation(page, "create_game"))[1]["player"]["name"] == "Ann"


def test_every_other_route_of_the_api_is_let_through(site):
    for template, operations in OPENAPI["paths"].items():
        for method in map(str.upper, operations):
            path = re.sub(r"{\w+}", "easy", template)
            for spelling in (path, f"/{path}/"):
                is_blocked = "managed_by_login" in site.send("Ann", method, spelling).text
                assert is_blocked == ((method, path) in ACCOUNT_ROUTES), (method, spelling)
    ok(site.send("Ann", "HEAD", "/players/me"))


def test_no_spelling_reaches_a_blocked_route(site):
    before = ok(site.send("Ann", "GET", "/players/me")), site.token("Ann")
    pages = ["/", "/docs", "/static/main.js", "/static-offline-docs/swagger-ui.css"]
    routes = [*ACCOUNT_ROUTES, *(("GET", path) for path in pages)]
    routes += [(method, "/spare-token") for method in ("PUT", "POST", "DELETE")]
    body = {"idempotency_key": "0123456789abcdef"}
    for method, path in routes:
        escaped = "".join(char if char == "/" else f"%{ord(char):02x}" for char in path)
        spellings = [path, path.replace("/", "//"), escaped, path.upper(), f"/play{path}"]
        spellings += [f"/%2F{path[1:]}", *(path + end for end in ("/", "?_=/games", "%09", "%20"))]
        for spelling in spellings:
            response = site.send("Ann", method, spelling)
            assert refused(response, 403, "managed_by_login")["errors"] == []
            assert response.headers["content-type"] == "application/problem+json"
        # These match no route, either in Highlow or in the parent app.
        for spelling in (f"/games/%2E%2E{path}", f"/games%2F%2E%2E{path}", f"{path}%0A"):
            response = site.send("Ann", method, spelling, json=body)
            assert response.status_code in (403, 404, 405), response.url
    assert (ok(site.send("Ann", "GET", "/players/me")), site.token("Ann")) == before
    assert len(site.player_names()) == 1
    assert site.send("nobody", "GET", "/players/me").status_code == 401


def test_another_users_real_token_does_not_play_as_them(site):
    ann, bob = (ok(site.send(user, "GET", "/players/me"))["id"] for user in ("Ann", "Bob"))
    assert ann != bob

    def player_with(header):
        headers = {"Authorization": header.format(site.token("Ann"))}
        player = ok(site.send("Bob", "POST", "/games", headers), 201)["player"]
        return player and player["id"]

    assert [player_with("Bearer {}"), player_with("bearer {}")] == [bob, bob]
    assert [player_with('"Bearer {}"'), player_with("Basic {}")] == [None, None]


def test_a_page_whose_token_variable_is_empty_plays_as_the_user(context, site):
    script = """async (token) => {
        const headers = {Authorization: `Bearer ${token}`};
        return (await fetch("/play/games", {method: "POST", headers})).json();
    }"""
    log_in(context, site, "Ann")
    page = context.new_page()
    page.goto("/docs")
    ann = ok(site.send("Ann", "GET", "/players/me"))
    assert page.evaluate(script, "")["player"] == {"id": ann["id"], "name": ann["name"]}


def test_another_site_cannot_play_as_the_user(context, site, shared_api):
    script = """async (url) => {
        const options = {method: "POST", credentials: "include"};
        await fetch(url, {...options, mode: "no-cors"});
        const headers = {Authorization: "Bearer x"};
        return fetch(url, {...options, headers}).catch(() => "blocked");
    }"""
    log_in(context, site, "Ann")
    page = context.new_page()
    page.goto(f"{shared_api.url}/health")  # Only its port differs, so the cookie is sent.
    assert page.evaluate(script, f"{site.url}/play/games") == "blocked"
    assert run_sql_on("sqlite:///games.db", "SELECT player_id FROM games") == [None]


@pytest.mark.parametrize(
    "recipe", [RECIPE, mended_as_the_upgrade_notes_say(*RECIPE_1_5)], ids=["current", "mended 1.5"]
)
def test_a_start_on_the_wrong_database_costs_nobody_their_player(start_site):
    def players(site):
        return [ok(site.send(user, "GET", "/players/me")) for user in ("Ann", "Bob")]

    before, wrong = players(start_site()), start_site("wrong.db")
    for user in ("Ann", "Bob"):
        refused(wrong.send(user, "POST", "/games"), 401, "invalid_token")
    assert wrong.player_names() == []
    assert players(start_site()) == before


def test_a_user_whose_player_is_gone_gets_a_new_one_only_once_the_token_is_cleared(site):
    before = ok(site.send("Ann", "GET", "/players/me"))
    with serve_privately(site.main.game) as url:
        headers = bearer({"token": site.token("Ann")})
        ok(httpx.delete(f"{url}/players/me", headers=headers, trust_env=False), 204)
    refused(site.send("Ann", "GET", "/players/me"), 401, "invalid_token")
    site.users.run_sql("UPDATE users SET highlow_token = NULL WHERE id = 'Ann'")
    assert ok(site.send("Ann", "GET", "/players/me"))["id"] != before["id"]


def test_a_sign_up_that_gets_a_503_passes_it_on_and_can_be_retried(site):
    bob = ok(site.send("Bob", "GET", "/players/me"))
    with transaction("sqlite:///games.db"):
        response = site.send("Ann", "GET", "/players/me")
    refused(response, 503, "storage_unavailable")
    assert (response.headers["retry-after"], site.token("Ann")) == ("1", None)
    ann = ok(site.send("Ann", "GET", "/players/me"))
    assert sorted(site.player_names()) == sorted([ann["name"], bob["name"]])


def test_a_database_that_is_down_costs_nobody_their_player(site):
    before = ok(site.send("Ann", "GET", "/players/me"))
    run_sql_on("sqlite:///games.db", "ALTER TABLE players RENAME TO away")
    assert site.send("Ann", "GET", "/players/me").json()["status"] >= 500
    run_sql_on("sqlite:///games.db", "ALTER TABLE away RENAME TO players")
    assert ok(site.send("Ann", "GET", "/players/me")) == before


def test_a_new_users_first_requests_race_and_get_one_player(site):
    all_signed_up, save_token = asyncio.Barrier(4), site.main.save_token

    async def save_token_together(user, token):
        await all_signed_up.wait()
        return await save_token(user, token)

    site.main.save_token = save_token_together
    profiles = at_once([lambda: ok(site.send("Ann", "GET", "/players/me"))] * 4)
    assert [profile["name"] for profile in profiles] == site.player_names() * 4
