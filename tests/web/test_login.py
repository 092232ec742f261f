"""The recipe in docs/login.md, run exactly as the page gives it."""

import asyncio
import sys
from types import ModuleType, SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from highlow.server.serve import serve_privately
from tests.page.playing import choose_name, guess, open_account, press, set_for_friend, start, visit
from tests.support.api import Api, bearer, ok, refused
from tests.support.backstage import execute as run_sql_on
from tests.support.docs import code_blocks
from tests.support.processes import at_once
from tests.support.swagger import execute, operation, show_only

PLACEHOLDER = {"Authorization": "Bearer anything"}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The parent app. Its users are Ann and Bob, and a session's id is the user's name."""
    monkeypatch.chdir(tmp_path)
    users, main = ModuleType("users"), ModuleType("main")
    monkeypatch.setitem(sys.modules, "users", users)
    for module, code in zip((users, main), code_blocks("docs/login.md", "python"), strict=True):
        exec(code, vars(module))
    users.run_sql("CREATE TABLE users (id text, highlow_token text)")
    users.run_sql("INSERT INTO users (id) VALUES ('Ann'), ('Bob')")
    users.run_sql("CREATE TABLE sessions AS SELECT id, id AS user_id FROM users")

    def send(user, method, path, headers=PLACEHOLDER, **options):
        headers = headers | {"Cookie": f"session={user}"}
        return client.request(method, f"{url}/play{path}", headers=headers, **options)

    def token(user):
        return users.run_sql("SELECT highlow_token FROM users WHERE id = ?", user)[0]

    with serve_privately(main.app) as url, Api(url) as client:
        client.event_hooks = {}  # The recipe sends no CORS headers.
        yield SimpleNamespace(
            url=url,
            main=main,
            send=send,
            token=token,
            player_names=lambda: run_sql_on("sqlite:///games.db", "SELECT name FROM players"),
        )


@pytest.fixture
def context(browser, site):
    with browser.new_context(base_url=site.url) as context:
        yield context


def log_in(context, site, user):
    context.add_cookies([{"name": "session", "value": user, "url": site.url}])


def test_two_users_of_one_browser_each_play_as_themselves_and_see_no_token(context, site):
    def assert_holds_no_token(page):
        assert "hl_" not in page.evaluate("JSON.stringify({...localStorage, ...sessionStorage})")
        assert [cookie["name"] for cookie in context.cookies()] == ["session"]

    for user in ("Ann", "Bob"):
        ok(site.send(user, "PATCH", "/players/me", json={"name": user}))
    log_in(context, site, "Ann")
    # The recipe of 1.4 left Ann's real token in this browser, and she pasted it into Swagger.
    page = context.new_page()
    page.goto("/play/health")
    for key in ("highlow:/play/:token", "highlow:/play/docs:token"):
        page.evaluate("entry => localStorage.setItem(...entry)", [key, site.token("Ann")])

    log_in(context, site, "Bob")
    show_only(context, "create_game")
    page.goto("/play/docs")
    assert execute(operation(page, "create_game"))[1]["player"]["name"] == "Bob"
    assert_holds_no_token(page)

    log_in(context, site, "Ann")
    page = visit(context, "/play")
    expect(page.locator("#who")).to_have_text("Ann")
    start(page, "Hard")
    anns_game = page.url

    # Bob first finds Ann's tab still open, and then follows the link to her game.
    log_in(context, site, "Bob")
    guess_box = page.get_by_label("Your guess")
    guess_box.fill("50")
    guess_box.press("Enter")
    expect(page.locator("#banner")).to_contain_text("another player's")
    page = visit(context, anns_game)
    expect(page.locator("#who")).to_have_text("Bob")
    expect(page.get_by_label("Your guess")).to_be_hidden()
    assert_holds_no_token(page)
    (game,) = ok(site.send("Ann", "GET", "/players/me/games"))["items"]
    assert (game["difficulty"], game["attempts_used"]) == ("hard", 0)


def test_a_new_user_goes_straight_to_the_page_and_cannot_lose_their_account(context, site):
    log_in(context, site, "Ann")
    page = visit(context, "/play/")
    (name,), token = site.player_names(), site.token("Ann")
    expect(page.locator("#who")).to_have_text(name)
    (example,) = code_blocks("docs/login.md", "js")
    assert page.evaluate(f"async () => {{ {example} return player.name; }}") == name

    press(page, "friend")
    link = set_for_friend(page, 42)
    open_account(page)
    for buttons in (("Replace token", "Replace token"), ("Remove account", "Remove for good")):
        press(page, *buttons)
        expect(page.locator("#banner")).to_contain_text(site.main.BLOCKED["detail"])
    press(page, "Sign out", "Sign out")
    choose_name(page, "Someone else")
    expect(page.locator("#banner")).to_contain_text(site.main.BLOCKED["detail"])
    page.reload()
    expect(page.locator("#who")).to_have_text(name)
    assert (site.player_names(), site.token("Ann")) == ([name], token)

    with context.browser.new_context() as bobs_browser:
        log_in(bobs_browser, site, "Bob")
        guess(visit(bobs_browser, link), 42, "Correct")


def test_the_guard_blocks_every_spelling_of_the_account_routes(site):
    routes = [("POST", "/players"), ("POST", "/players/me/token"), ("DELETE", "/players/me")]
    routes += [(method, "/spare-token") for method in ("PUT", "POST", "DELETE")]
    for method, path in routes:
        doubled, escaped = path.replace("/", "//"), path.replace("p", "%70")
        for spelling in (path, doubled, escaped, f"{path}/", f"{path}?_=1"):
            response = site.send("Ann", method, spelling)
            assert refused(response, 403, "managed_by_login")["errors"] == []
            assert response.headers["content-type"] == "application/problem+json"
    for path in ("/", "/docs", "/players/me"):
        assert site.send("nobody", "GET", path).status_code == 401


def test_another_users_real_token_does_not_play_as_them(site):
    ann, bob = (ok(site.send(user, "GET", "/players/me"))["id"] for user in ("Ann", "Bob"))
    assert ann != bob

    def player_with(header):
        headers = {"Authorization": header.format(site.token("Ann"))}
        player = ok(site.send("Bob", "POST", "/games", headers), 201)["player"]
        return player and player["id"]

    assert [player_with("Bearer {}"), player_with("bearer {}")] == [bob, bob]
    assert [player_with('"Bearer {}"'), player_with("Basic {}")] == [None, None]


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


def test_a_user_whose_token_is_dead_gets_a_new_player(site):
    before = ok(site.send("Ann", "GET", "/players/me"))
    with serve_privately(site.main.game) as url:
        headers = bearer({"token": site.token("Ann")})
        ok(httpx.delete(f"{url}/players/me", headers=headers, trust_env=False), 204)
    after = ok(site.send("Ann", "GET", "/players/me"))
    assert after != before
    assert ok(site.send("Ann", "GET", "/players/me")) == after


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
