"""Replacing a token never loses the account, shows a dead token, or happens unasked."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    NOT_DONE,
    button,
    come_back,
    drop_request,
    erase_storage,
    guess,
    hold_response,
    lose_response,
    open_account,
    press,
    profile,
    settle,
    sign_in,
    start,
    stored,
    visit,
)
from tests.support.api import ok, refused

REPLACE = "**/players/me/token"


@pytest.fixture
def expected():
    return ["ERR_FAILED", "401"]


def fail_to_replace(page, failure):
    settle(page)  # A panel that was still loading would notice the replacement by itself.
    page.route(REPLACE, failure, times=1)
    open_account(page)
    press(page, "Replace token", "Replace token")
    expect(page.get_by_role("alert")).to_contain_text("may or may not have been done")


def assert_shows_new_token(page, api, player):
    expect(page.locator("#dialog-note")).to_contain_text("This is your new token")
    token = stored(page, "token")
    expect(page.locator("#dialog-copy")).to_have_text(token)
    expect(page.locator("#who")).to_have_text(player["name"])
    assert ok(profile(api, token))["id"] == player["id"]
    refused(profile(api, player["token"]), 401, "invalid_token")
    assert stored(page, "replacement") is None


def test_a_token_is_replaced_after_a_warning(sam, page, sqlite_api):
    open_account(page)
    press(page, "Replace token")
    expect(page.get_by_role("dialog")).to_contain_text("stops working at once")
    press(page, "Replace token")
    assert_shows_new_token(page, sqlite_api, sam)


@pytest.mark.parametrize("protocol", ["https"])
def test_a_request_that_never_arrived_is_never_sent_later(sam, context, page, sqlite_api, world):
    start(page, "Easy")
    fail_to_replace(page, drop_request)
    urls = []
    context.on("request", lambda request: urls.append(request.url))
    press(page, "Try again")
    expect(page.get_by_role("alert")).to_contain_text(NOT_DONE)
    guess(page, 50, "Too low")
    page.reload()
    expect(visit(context).locator("#who")).to_have_text("Sam")
    settle(page)  # A request for today must not arrive after the clocks have jumped.
    world.wait(days=8)
    context.clock.set_fixed_time(world.now)
    erase_storage(page)
    expect(page.locator("#who")).to_have_text("Sam")
    open_account(page)
    press(page, "Sign out")
    expect(page.locator("#dialog-copy")).to_have_text(sam["token"])
    press(page, "Sign out")
    expect(page.locator("#account-note")).to_have_text("Signed out.")
    assert [url for url in urls if url.endswith("/me/token")] == []
    assert sam["token"] not in page.evaluate("JSON.stringify(localStorage)")
    ok(profile(sqlite_api, sam["token"]))


@pytest.mark.parametrize("name", ["Try again", "Show token", "Sign out"])
def test_after_a_lost_response_a_button_brings_the_new_token(sam, page, sqlite_api, name):
    fail_to_replace(page, lose_response)
    press(page, name)
    assert_shows_new_token(page, sqlite_api, sam)
    expect(page.locator("#banner")).to_be_hidden()


def test_after_a_lost_response_a_guess_brings_the_new_token(sam, page, sqlite_api):
    start(page, "Easy")
    fail_to_replace(page, lose_response)
    page.get_by_label("Your guess").fill("50")
    press(page, "Guess")
    assert_shows_new_token(page, sqlite_api, sam)
    expect(page.locator("#banner-text")).to_have_text(NOT_DONE)
    press(page, "Close", "Guess")
    expect(page.locator("#history li")).to_have_text(["50 too low"])


@pytest.mark.parametrize(
    ("protocol", "return_by"), [("http", lambda page: page.reload()), ("https", erase_storage)]
)
def test_after_a_lost_response_a_visit_a_week_later_brings_the_new_token(
    sam, page, sqlite_api, world, return_by
):
    fail_to_replace(page, lose_response)
    world.wait(days=8)
    page.clock.set_fixed_time(world.now)
    return_by(page)
    expect(page.locator("#menu")).to_be_visible()  # The note must outlast the first screen.
    assert_shows_new_token(page, sqlite_api, sam)


def test_after_a_lost_response_a_second_tab_brings_the_new_token_for_both(
    sam, context, page, sqlite_api
):
    fail_to_replace(page, lose_response)
    assert_shows_new_token(visit(context), sqlite_api, sam)
    expect(page.locator("#banner")).to_be_hidden()
    start(page, "Easy")
    expect(page.locator("#who")).to_have_text("Sam")


def test_a_tab_that_slept_while_a_second_tab_got_the_new_token_calls_it_done(sam, context):
    # This listener comes before the page's own, so no tab hears of another's writes.
    context.add_init_script("addEventListener('storage', (e) => e.stopImmediatePropagation())")
    fail_to_replace(page := visit(context), lose_response)
    expect(visit(context).locator("#dialog-note")).to_contain_text("This is your new token")
    page.wait_for_function("t => localStorage.getItem('highlow:/:token') !== t", arg=sam["token"])
    settle(page)
    expect(page.locator("#banner")).to_be_hidden()


def test_a_new_token_that_comes_after_a_rejection_ends_that_banner(sam, page, sqlite_api):
    fail_to_replace(page, lose_response)
    rejection = {"code": "invalid_token", "detail": "This is the wrong database.", "errors": []}
    page.route(REPLACE, lambda route: route.fulfill(status=401, json=rejection))
    settle(page)
    expect(page.get_by_role("alert")).to_contain_text("You are now a guest")
    page.unroute(REPLACE)
    settle(page)
    assert_shows_new_token(page, sqlite_api, sam)
    expect(page.locator("#banner")).to_be_hidden()


@pytest.mark.parametrize("failure", [drop_request, lose_response])
def test_a_second_replacement_uses_the_stored_key(sam, page, sqlite_api, failure):
    fail_to_replace(page, failure)
    press(page, "Replace token", "Replace token")
    assert_shows_new_token(page, sqlite_api, sam)


def test_a_request_that_arrives_under_the_sign_out_dialog_stops_the_sign_out(sam, page, sqlite_api):
    with page.expect_request(REPLACE) as sent:
        fail_to_replace(page, drop_request)
    press(page, "Sign out")
    request = sent.value
    headers = {"Authorization": request.headers["authorization"]}
    ok(sqlite_api.post(request.url, content=request.post_data, headers=headers))
    press(page, "Sign out")
    assert_shows_new_token(page, sqlite_api, sam)


def test_a_token_that_cannot_be_checked_is_not_shown_or_forgotten(sam, page, sqlite_api):
    fail_to_replace(page, lose_response)
    page.route(REPLACE, drop_request)
    for name in ("Show token", "Sign out", "Try again"):
        press(page, name)
        expect(page.get_by_role("alert")).to_contain_text("No response came")
        expect(page.get_by_role("dialog")).to_be_hidden()
    page.unroute(REPLACE)
    come_back(page)
    assert_shows_new_token(page, sqlite_api, sam)


def test_a_late_response_does_not_overwrite_another_tabs_account(sam, context, page, sqlite_api):
    kim, other = sqlite_api.sign_up("Kim"), visit(context)
    open_account(other)
    press(other, "Sign out")
    send, respond = hold_response(page, REPLACE)
    open_account(page)
    press(page, "Replace token")
    button(page, "Replace token").press("Enter")
    press(other, "Sign out")
    sign_in(other, kim["token"])
    send()
    page.wait_for_function("t => localStorage.getItem('highlow:/:token') === t", arg=kim["token"])
    respond()
    expect(page.get_by_role("alert")).to_contain_text("has not kept your new token")
    expect(page.locator("#who")).to_have_text("Kim")
    assert stored(page, "token") == kim["token"]
    new_token = re.search(r"hl_\w+", page.get_by_role("alert").inner_text())[0]
    assert ok(profile(sqlite_api, new_token))["id"] == sam["id"]
    expect(page.locator("#banner [translate=no]")).to_have_text(new_token)


def test_what_version_1_4_stored_replaces_nothing_and_goes_at_sign_out(sam, page, world):
    left_over = json.dumps({"token": sam["token"], "at": world.now.timestamp() * 1000})
    page.evaluate("value => localStorage.setItem('highlow:/:replacing', value)", left_over)
    page.reload()
    settle(page)
    expect(page.locator("#who")).to_have_text("Sam")
    assert stored(page, "token") == sam["token"]
    open_account(page)
    press(page, "Sign out", "Sign out")
    assert stored(page, "replacing") is None
