import json
import uuid

import pytest
from fastapi import FastAPI
from playwright.sync_api import expect

from highlow import Settings, create_app
from highlow.server.serve import serve_privately
from tests.support.api import OPENAPI, Api, bearer, ok
from tests.support.swagger import execute, operation, press_execute, show_only, shown_response

TOKEN, REPLACING = "highlow:/docs:token", "highlow:/docs:replacing"


@pytest.fixture
def context(browser, sqlite_api):
    """A browser on plain HTTP, where some of its functions are missing."""
    errors = []
    with browser.new_context(base_url=sqlite_api.url.replace("127.0.0.1", "highlow.test")) as new:
        new.on("weberror", lambda error: errors.append(error.error.message))
        yield new
    assert errors == []


def open_swagger(context, *operation_ids):
    show_only(context, *operation_ids)
    page = context.new_page()
    page.goto("/docs")
    return page


def sign_in(context, api):
    """Sign up, and put the token where Swagger keeps it."""
    player = api.sign_up()
    with context.new_page() as page:
        page.goto("/health")
        page.evaluate("entry => localStorage.setItem(...entry)", [TOKEN, player["token"]])
    return player


def stored(page, key):
    return page.evaluate("key => localStorage.getItem(key)", key)


def answer_dialog(page, action, *, accept):
    """Do something that opens a dialog, and return the dialog's message and the token in it."""
    with page.expect_event("dialog") as opening:
        page.once("dialog", lambda dialog: dialog.accept() if accept else dialog.dismiss())
        action()
    page.evaluate("0")  # The page is blocked until the dialog has closed.
    return opening.value.message, opening.value.default_value


def log_out(page, *, accept):
    page.locator(".auth-wrapper .authorize").press("Enter")
    button = page.get_by_label("Remove authorization")
    shown = answer_dialog(page, lambda: button.press("Enter"), accept=accept)
    page.locator(".close-modal").press("Enter")
    return shown


def works(api, token):
    return api.get("/players/me", headers=bearer({"token": token})).is_success


def test_executing_every_write_twice_needs_no_copying_and_no_internet(context):
    requests, statuses = [], {}
    context.on("request", lambda request: requests.append(request.url))
    page = open_swagger(context)
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(".opblock").first.wait_for()
    # Whatever is open slows Swagger down, so one section is open at a time.
    headings = page.locator(".opblock-tag button.expand-operation").all()
    for heading in headings:
        heading.press("Enter")
    for heading in headings:
        heading.press("Enter")
        for block in page.locator(".opblock").all():
            operation_id = block.get_attribute("id").rpartition("-")[2]
            times = 1 if "opblock-get" in block.get_attribute("class") else 2
            statuses[operation_id] = [execute(block)[0] for _ in range(times)]
            block.locator(".opblock-summary-control").press("Enter")
        heading.press("Enter")
    assert len(statuses) == sum(map(len, OPENAPI["paths"].values()))
    failures = {name: found for name, found in statuses.items() if max(found) >= 300}
    assert failures == {"delete_me": [204, 401]}
    # After removing oneself, no dead token is in a guest's way.
    headings[0].press("Enter")
    assert execute(operation(page, "create_game"))[1]["player"] is None
    assert [url for url in requests if not url.startswith("http://highlow.test:")] == []


def test_a_reload_fetches_no_script_again(context):
    page = context.new_page()
    page.goto("/docs?utm_source=chat")
    page.reload()
    size = page.evaluate("performance.getEntriesByName(document.scripts[0].src)[0].transferSize")
    assert 0 < size < 1000  # It was revalidated, and no more.


def test_tabs_share_the_token_and_each_keeps_its_game_through_a_reload(context):
    shown = "create_player", "create_game", "make_guess", "replace_token", "start_daily_game"
    one = open_swagger(context, *shown)
    _, player = execute(operation(one, "create_player"))
    _, game = execute(operation(one, "create_game"))
    other = open_swagger(context, *shown)
    assert execute(operation(other, "replace_token"))[1]["id"] == player["id"]
    assert execute(operation(one, "make_guess"))[0] == 200
    execute(operation(other, "start_daily_game"))
    one.reload()
    assert execute(operation(one, "make_guess"))[1]["game"]["id"] == game["id"]


def test_whatever_loses_the_token_asks_first(context, sqlite_api):
    token = sign_in(context, sqlite_api)["token"]
    page = open_swagger(context, "create_player", "delete_me")
    for name in ("create_player", "delete_me"):
        block = operation(page, name)
        assert answer_dialog(page, lambda b=block: press_execute(b), accept=False)[1] == token
    assert (log_out(page, accept=False)[1], stored(page, TOKEN)) == (token, token)
    assert (log_out(page, accept=True)[1], stored(page, TOKEN)) == (token, "")
    assert works(sqlite_api, token)
    expect(page.locator(".live-responses-table")).to_have_count(0)


def test_each_question_names_the_player_though_another_tab_has_changed_them(context, sqlite_api):
    one = open_swagger(context, "create_player", "delete_me")
    execute(operation(one, "create_player"), {"name": "Ann"})
    other = open_swagger(context, "create_player")
    sign_up = operation(other, "create_player")
    question, _ = answer_dialog(other, lambda: press_execute(sign_up, {"name": "Bob"}), accept=True)
    assert 'forget the token of the player "Ann"' in question
    token = shown_response(sign_up)[1]["token"]
    one.wait_for_function("token => currentToken() === token", arg=token)
    removal = operation(one, "delete_me")
    question, _ = answer_dialog(one, lambda: press_execute(removal), accept=False)
    assert question == 'This removes the player "Bob", for good. Remove them?'
    assert 'forget the token of the player "Bob"' in log_out(one, accept=False)[0]
    one.route("**/players/me", lambda route: route.abort())
    assert "whose name could not be loaded" in log_out(one, accept=True)[0]
    assert stored(one, TOKEN) == ""


def test_a_token_works_however_it_was_copied(context, sqlite_api):
    def authorize(text):
        page.locator(".auth-wrapper .authorize").press("Enter")
        page.locator(".auth-container input").fill(text)
        page.get_by_label("Apply credentials").press("Enter")
        page.locator(".close-modal").press("Enter")
        status = execute(operation(page, "get_me"))[0]
        return status, log_out(page, accept=True)[1]

    token, page = sqlite_api.sign_up()["token"], open_swagger(context, "get_me")
    assert authorize(f" Bearer \u201c{token[:9]}\u200b{token[9:]}\u201d\u00a0") == (200, token)
    assert authorize("\u201cno token\u201d")[0] == 401


def test_each_mount_has_its_own_token_and_finds_the_one_that_1_3_stored(browser, tmp_path):
    def player_id_at(mount):
        with page.expect_response("**/players/me"):
            page.goto(f"{url}/{mount}/docs")
        return execute(operation(page, "get_me"))[1].get("id")

    parent = FastAPI()
    for mount in "ab":
        settings = Settings(database_url=f"sqlite:///{tmp_path}/{mount}.db")
        parent.mount(f"/{mount}", create_app(settings))
    with serve_privately(parent) as url, browser.new_page() as page, Api(f"{url}/a") as api:
        show_only(page, "get_me")
        sam = api.sign_up()
        page.goto(f"{url}/a/health")
        old = json.dumps({"token": {"name": "token", "schema": {}, "value": sam["token"]}})
        page.evaluate("old => localStorage.setItem('authorized', old)", old)
        assert [player_id_at("b"), player_id_at("a")] == [None, sam["id"]]
        assert page.evaluate("({...localStorage})") == {"highlow:/a/docs:token": sam["token"]}


def test_only_a_start_or_a_move_sets_the_game(context, sqlite_api):
    def send(operation_id, game=None):
        block = operation(page, operation_id)
        if game:
            block.locator(".opblock-summary-control").press("Enter")
            block.locator("input").fill(game["id"])
        result = execute(block)[1]
        return result.get("game", result)["id"]

    another = sqlite_api.start()
    page = open_swagger(context, "create_game", "get_game", "make_guess", "take_hint")
    started = send("create_game")
    assert send("get_game", another) == another["id"]
    assert send("make_guess") == started
    send("take_hint", another)
    assert send("make_guess") == another["id"]


def send_slowly(page, operation_id, url):
    """Send a request, and return a function that lets it through and waits for its response."""
    held, block = [], operation(page, operation_id)
    page.route(url, lambda route: route.continue_() if held else held.append(route))
    press_execute(block)
    while not held:
        page.wait_for_timeout(10)

    def finish():
        held[0].continue_()
        return shown_response(block)

    return finish


def test_a_slow_response_does_not_bring_back_an_older_game(context):
    page = open_swagger(context, "create_game", "start_daily_game", "make_guess")
    guess = operation(page, "make_guess")
    finish_start = send_slowly(page, "start_daily_game", "**/daily")
    execute(operation(page, "create_game"))
    finish_guess = send_slowly(page, "make_guess", "**/guesses")
    _, newest = execute(operation(page, "create_game"))
    assert (finish_guess()[0], finish_start()[0]) == (200, 201)
    assert execute(guess)[1]["game"]["id"] == newest["id"]


def test_a_slow_replacement_does_not_overwrite_another_players_token(context, sqlite_api):
    sign_in(context, sqlite_api)
    page = open_swagger(context, "replace_token")
    finish = send_slowly(page, "replace_token", "**/token")
    other = sign_in(context, sqlite_api)  # This is done in another tab.
    assert finish()[0] == 200
    assert stored(page, TOKEN) == other["token"]


class BrokenNetwork:
    """Drops a replacement's request or its response, and then stays down until it is mended."""

    def __init__(self, context, api):
        self._context, self._api = context, api
        self._drops, self._is_down = None, False
        self.keys_sent = []
        context.route("**/players/me", self._pass_if_up)
        context.route("**/players/me/token", self._pass_replacement)

    def drop(self, part, page, body=None, *, stay_down=True):
        """Press Execute, and return what Swagger shows. `part` is "request" or "response"."""
        self._drops, self._stays_down = part, stay_down
        block = operation(page, "replace_token")
        if (clear := block.locator(".btn-clear")).count():  # All failures look the same.
            clear.press("Enter")
        return execute(block, body)

    def mend(self):
        self._is_down = False

    def _pass_if_up(self, route):
        route.abort() if self._is_down else route.continue_()

    def _pass_replacement(self, route):
        request = route.request
        self.keys_sent.append(request.post_data_json["idempotency_key"])
        if self._drops is None:
            return self._pass_if_up(route)
        if self._drops == "response":
            headers = {"Authorization": request.headers["authorization"]}
            ok(self._api.post("/players/me/token", content=request.post_data, headers=headers))
        self._drops, self._is_down = None, self._stays_down
        return route.abort()


@pytest.fixture
def network(context, sqlite_api):
    return BrokenNetwork(context, sqlite_api)


def wait_a_week(context, world):
    world.wait(days=8)
    context.add_init_script("{ const now = Date.now; Date.now = () => now() + 8 * 86_400_000; }")


def test_a_replacement_that_never_arrived_is_never_made_later(context, sqlite_api, world, network):
    def reload(tab):
        with tab.expect_response("**/players/me"):  # The token is checked at each load.
            tab.goto("/docs")

    token = sign_in(context, sqlite_api)["token"]
    page = open_swagger(context, "create_game", "make_guess", "replace_token")
    execute(operation(page, "create_game"))
    assert network.drop("request", page) == (None, None)
    network.mend()
    assert execute(operation(page, "make_guess"))[0] == 200
    reload(page)
    wait_a_week(context, world)
    reload(second_tab := context.new_page())
    assert log_out(second_tab, accept=True)[1] == token
    assert (stored(second_tab, TOKEN), stored(second_tab, REPLACING)) == ("", None)
    assert len(network.keys_sent) == 1
    assert works(sqlite_api, token)


def test_after_a_lost_response_every_path_leads_to_the_new_token(
    context, sqlite_api, world, network
):
    def guess():
        block = operation(page, "make_guess")
        shown = answer_dialog(page, lambda: press_execute(block), accept=True)
        assert shown_response(block)[0] == 200
        expect(block.locator(".curl")).to_contain_text(shown[1])
        return shown

    def reload():
        return answer_dialog(page, page.reload, accept=True)

    def open_a_second_tab_a_week_later():
        wait_a_week(context, world)
        with context.new_page() as tab:
            return answer_dialog(tab, lambda: tab.goto("/docs"), accept=True)

    def sign_out():
        return log_out(page, accept=True)

    token = sign_in(context, sqlite_api)["token"]
    page = open_swagger(context, "create_game", "make_guess", "replace_token")
    execute(operation(page, "create_game"))
    for next_step in (guess, reload, open_a_second_tab_a_week_later, sign_out):
        assert network.drop("response", page) == (None, None)
        assert not works(sqlite_api, token)
        if next_step is sign_out:
            message, _ = log_out(page, accept=True)
            assert ("cannot be reached" in message, stored(page, TOKEN)) == (True, token)
        network.mend()
        message, token = next_step()
        assert "this is the new one" in message
        assert works(sqlite_api, token)
        assert stored(page, TOKEN) == ("" if next_step is sign_out else token)
        assert stored(page, REPLACING) is None
    assert len(set(network.keys_sent)) == 4


def test_execute_retries_with_the_stored_key_and_a_typed_key_is_kept_too(
    context, sqlite_api, network
):
    def assert_has_new_token(response):
        assert response[0] == 200
        assert stored(page, TOKEN) == response[1]["token"]
        assert works(sqlite_api, response[1]["token"])

    sign_in(context, sqlite_api)
    page = open_swagger(context, "replace_token")
    replace = operation(page, "replace_token")
    network.drop("response", page)
    network.mend()
    assert_has_new_token(execute(replace))
    assert network.keys_sent == network.keys_sent[:1] * 2

    # A second key does not push out the one that reached the server.
    network.drop("response", page)
    network.mend()
    assert_has_new_token(execute(replace, {"idempotency_key": str(uuid.uuid4())}))

    # A typed key is the server's to judge, and a rejected one does not hide a later good one.
    assert execute(replace, {"idempotency_key": "short"})[0] == 422
    typed = {"idempotency_key": str(uuid.uuid4())}
    assert_has_new_token(network.drop("response", page, typed, stay_down=False))
    assert network.keys_sent[-1] == typed["idempotency_key"]


def test_a_token_that_was_replaced_elsewhere_is_not_shown_as_valid(context, sqlite_api, network):
    player = sign_in(context, sqlite_api)
    page = open_swagger(context, "replace_token")
    network.drop("request", page)
    network.mend()
    body = {"idempotency_key": str(uuid.uuid4())}
    elsewhere = ok(sqlite_api.post("/players/me/token", json=body, headers=bearer(player)))
    assert "no longer accepts" in log_out(page, accept=True)[0]
    assert works(sqlite_api, elsewhere["token"])


def test_with_storage_blocked_the_token_the_game_and_the_key_are_carried(context, network):
    context.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new Error("Blocked"); } })""")
    page = open_swagger(context, "create_player", "create_game", "make_guess", "replace_token")
    _, player = execute(operation(page, "create_player"))
    execute(operation(page, "create_game"))
    network.drop("response", page)
    network.mend()
    assert execute(operation(page, "make_guess"))[1]["game"]["player"]["id"] == player["id"]


def test_a_page_on_another_origin_reads_an_errors_code(context, shared_api):
    script = """async (url) => {
        const headers = {Authorization: "Bearer undefined", "Content-Type": "application/json"};
        const response = await fetch(`${url}/games`, {method: "POST", headers, body: "{}"});
        return [(await response.json()).code, response.headers.has("X-Request-Id")];
    }"""
    page = context.new_page()
    page.goto("/health")
    assert page.evaluate(script, shared_api.url) == ["invalid_token", True]
