import json

from fastapi import FastAPI
from playwright.sync_api import expect

from highlow import Settings, create_app
from highlow.server.serve import serve_privately
from tests.support.api import OPENAPI, Api, bearer, ok
from tests.support.swagger import execute, take_first_steps


def test_executing_every_write_twice_needs_no_copying_and_no_internet(browser, sqlite_api, world):
    requests, statuses, world.secret = [], {}, 25
    with browser.new_page() as page:
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{sqlite_api.url}/docs")
        take_first_steps(page)
        page.on("dialog", lambda dialog: dialog.accept())
        page.locator(".opblock-tag").first.click()  # Each open answer slows the page down.
        for block in page.locator(".opblock").all():
            summary = block.locator(".opblock-summary-description").inner_text()
            body = {"Guess the number": {"guess": 50}, "Sign up": {"name": None}}.get(summary)
            times = 1 if "opblock-get" in block.get_attribute("class") else 2
            statuses[summary] = [execute(page, block, body)[0] for _ in range(times)]
            block.locator(".opblock-summary-control").click()
        # After removing oneself, no dead token is in a guest's way.
        assert execute(page, page.locator("#operations-games-create_game"))[1]["player"] is None
    assert len(statuses) == sum(map(len, OPENAPI["paths"].values()))
    assert {name: both for name, both in statuses.items() if max(both) >= 300} == {
        "Remove yourself": [204, 401]
    }
    assert [url for url in requests if not url.startswith(sqlite_api.url)] == []


def route(page, operation_id):
    return page.locator(f"[id$=-{operation_id}]").last


def test_a_reload_keeps_the_token_and_the_game_and_fetches_no_script_again(browser, sqlite_api):
    with browser.new_page() as page:
        page.goto(f"{sqlite_api.url}/docs?utm_source=chat")
        _, player = execute(page, route(page, "create_player"))
        _, game = execute(page, route(page, "create_game"))
        page.reload()
        assert execute(page, route(page, "make_guess"))[1]["game"]["id"] == game["id"]
        script = f"{sqlite_api.url}/static-offline-docs/swagger-ui-bundle.js"
        size = page.evaluate("url => performance.getEntriesByName(url)[0].transferSize", script)
        assert 0 < size < 1000  # It was revalidated, and no more.

        shown = []
        page.once("dialog", lambda dialog: (shown.append(dialog.default_value), dialog.dismiss()))
        route(page, "create_player").locator(".opblock-summary-control").click()
        route(page, "create_player").locator("button.execute").press("Enter")
        assert execute(page, route(page, "get_me"))[1]["id"] == player["id"]
        assert shown == [player["token"]]


def test_tabs_share_the_token_and_each_keeps_its_game(browser, sqlite_api):
    with browser.new_context() as context:
        one, other = context.new_page(), context.new_page()
        one.goto(f"{sqlite_api.url}/docs")
        execute(one, route(one, "create_player"))
        _, game = execute(one, route(one, "create_game"))
        other.goto(f"{sqlite_api.url}/docs")
        execute(other, route(other, "replace_token"))
        assert execute(one, route(one, "make_guess"))[0] == 200
        execute(other, route(other, "start_daily_game"))
        one.reload()
        assert execute(one, route(one, "give_up"))[1]["id"] == game["id"]


def test_whatever_loses_the_token_asks_first(browser, sqlite_api):
    def answer(how):
        page.once("dialog", lambda it: (shown.append(it.default_value), getattr(it, how)()))

    shown = []
    with browser.new_page() as page:
        page.goto(f"{sqlite_api.url}/docs")
        _, player = execute(page, route(page, "create_player"))
        route(page, "delete_me").locator(".opblock-summary-control").click()
        answer("dismiss")
        route(page, "delete_me").locator("button.execute").click()
        page.locator(".auth-wrapper .authorize").click()
        for how, kept in (("dismiss", player["token"]), ("accept", "")):
            answer(how)
            page.locator(".auth-btn-wrapper button", has_text="Logout").click()
            assert page.evaluate("localStorage.getItem('highlow:/docs:token')") == kept
    assert shown == [player["token"]] * 3
    ok(sqlite_api.get("/players/me", headers=bearer(player)))


def test_each_mount_has_its_own_token_and_finds_the_one_that_1_3_stored(browser, tmp_path):
    def token_at(mount):
        with page.expect_response("**/players/me"):
            page.goto(f"{url}/{mount}/docs")
        return execute(page, route(page, "get_me"))[1].get("id")

    host = FastAPI()
    for mount in "ab":
        host.mount(
            f"/{mount}", create_app(Settings(database_url=f"sqlite:///{tmp_path}/{mount}.db"))
        )
    with serve_privately(host) as url, browser.new_page() as page, Api(f"{url}/a") as api:
        sam = api.sign_up()
        page.goto(f"{url}/a/health")
        old = json.dumps({"token": {"name": "token", "schema": {}, "value": sam["token"]}})
        page.evaluate("old => localStorage.setItem('authorized', old)", old)
        assert [token_at("b"), token_at("a")] == [None, sam["id"]]
        assert page.evaluate("({...localStorage})") == {"highlow:/a/docs:token": sam["token"]}


def test_with_storage_blocked_the_answers_show_and_are_carried(browser, sqlite_api):
    with browser.new_page() as page:
        page.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
            Object.defineProperty(window, name, { get() { throw new Error("Blocked"); } })""")
        page.goto(f"{sqlite_api.url}/docs")
        _, player = execute(page, route(page, "create_player"))
        expect(route(page, "create_player")).to_contain_text(player["token"])
        execute(page, route(page, "create_game"))
        assert execute(page, route(page, "make_guess"))[1]["game"]["player"]["id"] == player["id"]


def test_only_a_start_or_a_move_sets_the_game(browser, sqlite_api):
    def send(operation_id, game=None):
        block = route(page, operation_id)
        if game:
            block.locator(".opblock-summary-control").click()
            block.locator("input").fill(game["id"])
        answer = execute(page, block)[1]
        block.locator(".opblock-summary-control").click()
        return answer.get("game", answer)["id"]

    another = sqlite_api.start()
    with browser.new_page() as page:
        page.goto(f"{sqlite_api.url}/docs")
        started = send("create_game")
        assert send("get_game", another) == another["id"]
        assert send("make_guess") == started
        send("take_hint", another)
        assert send("make_guess") == another["id"]
        route(page, "get_daily").locator(".opblock-summary-control").click()
        expect(route(page, "get_daily")).to_contain_text("its review has the line to share")


def test_a_page_on_another_origin_reads_an_errors_code(browser, serve, sqlite_url, tmp_path):
    api, elsewhere = serve(sqlite_url), serve(f"sqlite:///{tmp_path}/other.db")
    script = """async (url) => {
        const headers = {Authorization: "Bearer undefined", "Content-Type": "application/json"};
        const response = await fetch(`${url}/games`, {method: "POST", headers, body: "{}"});
        return [(await response.json()).code, response.headers.has("X-Request-Id")];
    }"""
    with browser.new_page() as page:
        page.goto(f"{elsewhere.url}/health")
        assert page.evaluate(script, api.url) == ["invalid_token", True]
