"""Over HTTPS, a cookie brings the account back after the browser has erased `localStorage`."""

import hashlib

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    choose_name,
    come_back,
    drop_request,
    erase_storage,
    hold_response,
    open_account,
    press,
    settle,
    sign_in,
    stored,
    visit,
)

SPARE = "**/spare-token"


@pytest.fixture
def protocol():
    return "https"


def assert_returns_as(page, name):
    erase_storage(page)
    expect(page.locator("#who")).to_have_text(name)


@pytest.mark.parametrize("leave", [("Sign out", "Sign out"), ("Remove account", "Remove for good")])
def test_a_player_returns_signed_in_until_they_leave(context, page, expected, leave):
    expected.append("401")  # A panel may still be loading when the token ends.
    choose_name(page, "Sam")
    assert_returns_as(page, "Sam")
    open_account(page)
    press(page, "Replace token", "Replace token")
    token = stored(page, "token")
    assert_returns_as(page, "Sam")
    assert stored(page, "token") == token
    other = visit(context)
    open_account(page)
    press(page, *leave)
    settle(other)
    assert context.cookies() == []
    assert_returns_as(page, "a guest")


def test_an_earlier_releases_player_gets_a_copy_that_a_tab_left_open_can_use(sam, page):
    page.evaluate("localStorage.clear()")
    come_back(page)
    settle(page)
    assert stored(page, "token") == sam["token"]


def test_each_visit_renews_the_copy(sam, context, page):
    context.clear_cookies(path="/spare-token")
    visit(context)
    assert_returns_as(page, "Sam")


def test_two_servers_on_one_machine_keep_their_own_copies(
    browser, address, behind_https, serve, tmp_path
):
    urls = {"Sam": address, "Kim": behind_https(serve(f"sqlite:///{tmp_path}/other.db"))}
    with browser.new_context(ignore_https_errors=True) as context:
        pages = {name: visit(context, url) for name, url in urls.items()}
        for name, page in pages.items():
            choose_name(page, name)
        for name, page in pages.items():
            assert_returns_as(page, name)


def test_a_sign_out_that_leaves_the_copy_says_so_and_the_next_visit_deletes_it(sam, page, expected):
    expected.append("ERR_FAILED")
    page.route(SPARE, drop_request)
    open_account(page)
    press(page, "Sign out", "Sign out")
    expect(page.locator("#account-note")).to_contain_text("could be signed in as you")
    page.unroute(SPARE)
    page.reload()
    settle(page)
    expect(page.locator("#who")).to_have_text("a guest")
    assert_returns_as(page, "a guest")


def test_a_sign_up_does_not_overwrite_a_copy_that_could_not_be_read(sam, page, expected):
    expected.append("ERR_FAILED")
    page.route(SPARE, drop_request)
    assert_returns_as(page, "a guest")
    page.unroute(SPARE)
    choose_name(page, "Sam again")
    expect(page.locator("#account-note")).to_contain_text("already had an account")
    assert stored(page, "token") == sam["token"]


def test_a_copy_that_arrives_after_another_tabs_sign_out_is_not_restored(sam, context, page):
    other = visit(context)
    send, respond = hold_response(page, SPARE)
    # Other tabs hear nothing of a write until they next look, so this tab's state has no sign-out.
    page.evaluate("addEventListener('storage', (e) => e.stopImmediatePropagation(), true)")
    page.evaluate("localStorage.clear()")
    come_back(page)
    send()
    other.wait_for_function("() => localStorage.getItem('highlow:/:token')")
    settle(other)
    open_account(other)
    press(other, "Sign out", "Sign out")
    page.wait_for_function("() => localStorage.getItem('highlow:/:signedOut')")
    respond()
    settle(page)
    assert stored(page, "token") is None
    assert [cookie["name"] for cookie in context.cookies()] == ["visited"]


@pytest.mark.parametrize("protocol", ["http"])
def test_on_plain_http_no_cookie_holds_a_token_and_none_is_spoken_of(context, page, expected):
    expected += ["401", "ERR_FAILED"]
    choose_name(page, "Sam")
    open_account(page)
    press(page, "Replace token", "Replace token", "Close")
    token = stored(page, "token")
    assert context.cookies() == []
    assert_returns_as(page, "a guest")
    sign_in(page, token)
    assert context.cookies() == []
    page.route(SPARE, drop_request)
    open_account(page)
    press(page, "Sign out", "Sign out")
    expect(page.locator("#account-note")).to_have_text("Signed out.")


@pytest.mark.parametrize("protocol", ["http"])
def test_a_cookie_that_release_1_5_left_on_plain_http_works_once(context, address, sqlite_api):
    cookie = {
        "name": f"highlow-{hashlib.sha256(address.encode()).hexdigest()[:32]}",
        "value": f"{sqlite_api.sign_up('Sam')['token']}.",
        "domain": "127.0.0.1",
        "path": "/spare-token",
        "httpOnly": True,
        "sameSite": "Strict",
    }
    context.add_cookies([cookie])
    page = visit(context)
    expect(page.locator("#who")).to_have_text("Sam")
    assert context.cookies() == []
    assert_returns_as(page, "a guest")


def block_route(context):
    context.route(SPARE, lambda route: route.fulfill(status=403))


def block_cookies(context):
    context.add_init_script("Object.defineProperty(navigator, 'cookieEnabled', {value: false})")


@pytest.mark.parametrize("block", [block_route, block_cookies])
def test_without_the_cookie_the_page_works_and_warns_of_nothing(context, expected, block):
    expected += ["403", "ERR_FAILED"]
    block(context)
    page = visit(context)
    choose_name(page, "Sam")
    open_account(page)
    press(page, "Replace token", "Replace token", "Close")
    page.route(SPARE, drop_request)  # Even with the server out of reach, no copy is left behind.
    press(page, "Sign out", "Sign out")
    expect(page.locator("#account-note")).to_have_text("Signed out.")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert context.cookies() == []
