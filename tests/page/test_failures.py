"""After a request has failed, the page only reads. The player repeats an action, or does not."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    NOT_DONE,
    PERHAPS_DONE,
    begin_slow_load,
    button,
    come_back,
    drop_request,
    guess,
    lose_response,
    open_account,
    press,
    settle,
    start,
    wait_for_panels,
)


@pytest.fixture
def expected():
    return ["ERR_FAILED", "503", "429", "401"]


def test_try_again_repeats_no_action_and_keeps_what_was_typed(sam, page):
    start(page, "Easy")
    open_account(page)
    page.get_by_label("Your name").fill("Kim")
    page.get_by_label("Your guess").fill("50")
    problem = {"code": "storage_unavailable", "detail": "Not now.", "errors": []}
    methods = set()
    page.on("request", lambda request: methods.add(request.method))
    for path, buttons in (
        ("guesses", ["Guess"]),
        ("hints", ["Hint"]),
        ("give-up", ["Give up", "Give up"]),
        ("me", ["Rename"]),
        ("me", ["Remove account", "Remove for good"]),
    ):
        page.route(f"**/{path}", lambda route: route.fulfill(status=503, json=problem), times=1)
        press(page, *buttons)
        expect(page.get_by_role("alert")).to_have_text(f"Not now. {PERHAPS_DONE}")
        methods.clear()
        press(page, "Try again")
        assert methods == {"GET"}, buttons
        expect(page.get_by_role("alert")).to_have_text(f"Not now. {NOT_DONE}")
        expect(button(page, "Try again")).to_be_hidden()
        expect(page.get_by_label("Your name")).to_have_value("Kim")
        expect(page.get_by_label("Your guess")).to_have_value("50")


@pytest.mark.parametrize("load", [come_back, lambda page: press(page, "Try again")])
def test_once_the_page_can_tell_it_no_longer_says_may_or_may_not(page, load):
    start(page, "Easy")
    page.route("**/give-up", drop_request, times=1)
    press(page, "Give up", "Give up")
    expect(page.get_by_role("alert")).to_contain_text(PERHAPS_DONE)
    load(page)
    expect(page.get_by_role("alert")).to_contain_text(NOT_DONE)
    page.route("**/give-up", lose_response)
    press(page, "Give up", "Give up")
    expect(page.get_by_role("alert")).to_contain_text(PERHAPS_DONE)
    load(page)
    expect(page.locator("#outlook")).to_contain_text("Given up")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_no_refresh_overwrites_what_came_of_an_action(sam, page):
    open_account(page)
    page.route("**/stats", drop_request)
    come_back(page)
    expect(page.get_by_role("alert")).to_have_text("No response came from the server.")
    problem = {"code": "rate_limited", "detail": "Not now.", "errors": []}
    page.route("**/me", lambda route: route.fulfill(status=429, json=problem), times=1)
    press(page, "Rename")
    for _ in ("while loading fails", "once it works"):
        settle(page)
        expect(page.get_by_role("alert")).to_have_text(f"Not now. {NOT_DONE}")
        page.unroute("**/stats")
    press(page, "Rename")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_slow_load_does_not_hide_that_a_later_one_failed(sam, page):
    release = begin_slow_load(page)
    page.route("**/stats", drop_request)
    come_back(page)
    expect(page.get_by_role("alert")).to_be_visible()
    release()
    wait_for_panels(page)
    expect(page.get_by_role("alert")).to_have_text("No response came from the server.")
    for panel in ("#board-note", "#standings-note"):
        expect(page.locator(panel)).to_have_text("Not loaded.")


def test_an_action_that_worked_says_so_and_no_old_figure_stays(sam, page, sqlite_api, world):
    world.secret = 50
    sqlite_api.halve(sqlite_api.start(sam), sam)
    start(page, "Easy")
    expect(page.locator("#board tr.me td").last).to_have_text("10")
    settle(page)
    page.route(re.compile("stats|leaderboards"), drop_request)
    guess(page, 50, "Correct")
    expect(page.get_by_role("alert")).to_have_text("No response came from the server.")
    for figure in ("#skill-after", "#stats", "#board tr.me"):
        expect(page.locator(figure)).to_be_hidden()
    open_account(page)
    page.get_by_label("Your name").fill("Kim")
    press(page, "Rename")
    expect(page.locator("#account-note")).to_have_text("Saved.")
    expect(page.locator("#who")).to_have_text("Kim")


def test_a_browser_that_is_too_old_is_told_so(context, expected):
    expected.append("too old")
    context.add_init_script("delete AbortSignal.timeout")
    (page := context.new_page()).goto("/")
    expect(page.get_by_role("alert")).to_contain_text("This browser is too old")


def test_a_board_that_failed_is_loaded_after_the_next_move(page):
    start(page, "Easy")
    page.route("**/leaderboards/hard/**", drop_request)
    page.get_by_label("Leaderboard difficulty").select_option("hard")
    expect(page.locator("#board-note")).to_have_text("Not loaded.")
    page.unroute("**/leaderboards/hard/**")
    guess(page, 50, "Too low")
    expect(page.locator("#board-note")).to_contain_text("No named player")
