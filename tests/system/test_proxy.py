"""Behind a real nginx, configured as the docs say."""

from contextlib import suppress

import httpx
import pytest
from playwright.sync_api import Error, expect

from tests.page.playing import (
    choose_name,
    come_back,
    erase_storage,
    guess,
    open_account,
    press,
    set_for_friend,
    start,
    stored,
)
from tests.support.docs import code_blocks
from tests.support.nginx import proxying
from tests.support.processes import Server
from tests.support.swagger import stop_animations, take_first_steps

# A password at the proxy, and what the proxy does with the header that carries it.
LOGIN = {"username": "door", "password": "open"}
GUARDED = """location /highlow/ {{
    auth_basic Highlow;
    auth_basic_user_file passwords;
    proxy_pass http://127.0.0.1:8000/;
    proxy_set_header Authorization {};
}}"""
PASSES_IT_ON, KEEPS_IT = GUARDED.format("$http_authorization"), GUARDED.format("''")
SENDS_ITS_OWN = """location /highlow/ {
    proxy_pass http://127.0.0.1:8000/;
    proxy_set_header Authorization "Basic ZG9vcjpvcGVu";
}"""


@pytest.fixture
def proxied(request, program, sqlite_url, tmp_path):
    """The server, and its address through the proxy. A parameter replaces the docs' location."""
    settings = {"HIGHLOW_ROOT_PATH": "/highlow", "HIGHLOW_SIGNUP_RATE_LIMIT": "1/hour"}
    with Server(sqlite_url, env=settings) as server:
        location = getattr(request, "param", None) or code_blocks("docs/deploying.md", "nginx")[0]
        location = location.replace("http://127.0.0.1:8000", server.api.url)
        (tmp_path / "passwords").write_text("{username}:{{PLAIN}}{password}".format(**LOGIN))
        with proxying(program, tmp_path, location, https=not hasattr(request, "param")) as address:
            yield server, f"{address}/highlow"


def post_from(address, url, **headers):
    with httpx.Client(transport=httpx.HTTPTransport(local_address=address, verify=False)) as client:
        return client.post(url, headers=headers)


def test_only_a_trusted_proxy_says_who_the_client_is(proxied):
    server, url = proxied
    forged = {"X-Forwarded-For": "203.0.113.9"}
    assert [
        post_from("127.0.0.2", f"{url}/players").status_code,
        post_from("127.0.0.3", f"{url}/players").status_code,
        post_from("127.0.0.2", f"{url}/players", **forged).status_code,
        post_from("127.0.0.2", f"{server.api.url}/players", **forged).status_code,
    ] == [201, 201, 429, 429]


def test_location_and_the_page_keep_the_prefix(proxied, browser):
    _, url = proxied
    response = post_from("127.0.0.1", f"{url}/games/")
    assert response.headers["location"] == f"/highlow/games/{response.json()['id']}"
    with browser.new_page(ignore_https_errors=True) as page:
        page.goto(url)
        choose_name(page, "Sam")
        press(page, "Set a number for a friend")
        link = set_for_friend(page, 42)
        assert link.startswith(f"{url}/#game=")
        with browser.new_page(ignore_https_errors=True) as friend:
            friend.goto(link)
            guess(friend, 42, "Correct")
        press(page, "Menu", "Hard", "Give up", "Give up")
        expect(page.locator("#board tr.me td")).to_have_text(["1", "Sam", "0"])
        assert page.evaluate("localStorage.getItem('highlow:/highlow/:token')").startswith("hl_")
        assert [cookie["path"] for cookie in page.context.cookies()] == ["/highlow/spare-token"]
        erase_storage(page)
        expect(page.locator("#who")).to_have_text("Sam")


def test_swagger_leads_to_the_skill_board_under_the_prefix(proxied, browser):
    with browser.new_page(ignore_https_errors=True) as page:
        stop_animations(page)
        page.goto(proxied[1])
        page.get_by_role("link", name="API docs").click()
        take_first_steps(page)


def log_in(page):
    """Answers the browser's password prompts as a patient person would, and lists them."""
    prompts, session = [], page.context.new_cdp_session(page)

    def answer(event):
        prompts.append(event["request"]["url"])
        reply = {"response": "ProvideCredentials", **LOGIN}
        if len(prompts) > 5:
            reply = {"response": "CancelAuth"}
        session.send(
            "Fetch.continueWithAuth",
            {"requestId": event["requestId"], "authChallengeResponse": reply},
        )

    def let_pass(event):
        with suppress(Error):  # The page has been left.
            session.send("Fetch.continueRequest", {"requestId": event["requestId"]})

    session.on("Fetch.authRequired", answer)
    session.on("Fetch.requestPaused", let_pass)
    session.send("Fetch.enable", {"handleAuthRequests": True})
    return prompts


@pytest.mark.parametrize("proxied", [PASSES_IT_ON], indirect=True, ids=["basic"])
def test_a_proxy_that_passes_its_password_on_is_named_and_nothing_loops(proxied, browser):
    _, url = proxied
    with browser.new_page() as page:
        log_in(page)
        page.goto(f"{url}/")
        expect(page.get_by_role("alert")).to_contain_text("Basic authentication")
        page.evaluate("() => { window.asked = []; window.fetch = async (url) => asked.push(url) }")
        come_back(page)  # As the password prompt does when it closes.
        assert page.evaluate("asked") == []


@pytest.mark.parametrize("proxied", [KEEPS_IT], indirect=True, ids=["basic"])
def test_a_proxy_that_refuses_tokens_asks_once_and_costs_no_token(proxied, browser):
    server, url = proxied
    token = server.api.sign_up("Sam")["token"]
    with browser.new_page() as page:
        prompts = log_in(page)
        page.goto(f"{url}/")
        page.evaluate("token => localStorage.setItem('highlow:/highlow/:token', token)", token)
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("does not let a player's token through")
        assert stored(page, "token") == token
        open_account(page)
        press(page, "Sign out", "Sign out")
        start(page, "Easy")
        guess(page, 50, "50")
        assert prompts == [f"{url}/"]


@pytest.mark.parametrize("proxied", [SENDS_ITS_OWN], indirect=True, ids=["basic"])
def test_a_proxy_that_replaces_tokens_is_named_whatever_the_error_says(proxied, browser):
    server, url = proxied
    token = server.api.sign_up("Sam")["token"]

    def reword(route):
        response = route.fetch()
        route.fulfill(response=response, json=response.json() | {"detail": "No."})

    with browser.new_page() as page:
        page.add_init_script(f"localStorage.setItem('highlow:/highlow/:token', '{token}')")
        page.route("**/players/me/stats", reword)
        page.goto(f"{url}/")
        expect(page.get_by_role("alert")).to_contain_text("Basic authentication")
        expect(page.locator("#token-rejected")).to_be_hidden()
