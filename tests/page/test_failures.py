"""After a request has failed, the page only reads. The player repeats an action, or does not."""

import pytest
from playwright.sync_api import expect

from tests.page.playing import come_back, guess, lose_answer, open_account, press, start

PERHAPS_DONE = "Your last action may or may not have been done."


@pytest.fixture
def expected():
    return ["ERR_FAILED", "503", "429", "401"]


@pytest.mark.parametrize(
    ("path", "buttons"),
    [
        ("guesses", ["Guess"]),
        ("hints", ["Hint"]),
        ("give-up", ["Give up", "Give up"]),
        ("me", ["Rename"]),
        ("token", ["Replace token", "Replace token"]),
        ("me", ["Remove account", "Remove for good"]),
    ],
)
def test_try_again_repeats_no_action_and_keeps_what_was_typed(sam, page, path, buttons):
    start(page, "Easy")
    open_account(page)
    page.get_by_label("Your name").fill("Kim")
    page.get_by_label("Your guess").fill("50")
    problem = {"code": "storage_unavailable", "detail": "Not now.", "errors": []}
    page.route(f"**/{path}", lambda route: route.fulfill(status=503, json=problem), times=1)
    press(page, *buttons)
    expect(page.get_by_role("alert")).to_have_text(f"Not now. {PERHAPS_DONE}")
    methods = set()
    page.on("request", lambda request: methods.add(request.method))
    press(page, "Try again")
    assert methods == {"GET"}
    expect(page.get_by_role("alert")).to_have_text(PERHAPS_DONE)
    expect(page.get_by_label("Your name")).to_have_value("Kim")
    expect(page.get_by_label("Your guess")).to_have_value("50")


@pytest.mark.parametrize(
    "succeed",
    [come_back, lambda page: press(page, "Best scores")],
    ids=["returning", "choosing a board"],
)
def test_a_failure_goes_with_the_next_success_and_its_fate_with_the_next_action(page, succeed):
    start(page, "Easy")
    page.route("**/hints", lambda route: route.abort())
    press(page, "Hint")
    expect(page.get_by_role("alert")).to_be_visible()
    succeed(page)
    expect(page.get_by_role("alert")).to_have_text(PERHAPS_DONE)
    guess(page, 50, "Too low")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_refused_action_is_still_said_to_be_undone_after_try_again(sam, page):
    open_account(page)
    problem = {"code": "rate_limited", "detail": "Not now.", "errors": []}
    page.route("**/me", lambda route: route.fulfill(status=429, json=problem), times=1)
    press(page, "Rename", "Try again")
    expect(page.get_by_role("alert")).to_have_text("Your last action was not done.")


def test_a_removal_whose_answer_is_lost_promises_nothing(sam, page):
    open_account(page)
    page.route("**/players/me", lose_answer, times=1)
    press(page, "Remove account", "Remove for good")
    expect(page.get_by_role("alert")).to_have_text(f"The server cannot be reached. {PERHAPS_DONE}")
    press(page, "Try again")
    expect(page.get_by_role("alert")).to_contain_text("Your account was removed")


def test_a_board_that_failed_is_loaded_after_the_next_move(page):
    start(page, "Easy")
    page.route("**/leaderboards/hard/**", lambda route: route.abort())
    page.get_by_label("Leaderboard difficulty").select_option("hard")
    expect(page.locator("#board-note")).to_have_text("Not loaded.")
    page.unroute("**/leaderboards/hard/**")
    guess(page, 50, "Too low")
    expect(page.locator("#board-note")).to_contain_text("No named player")
