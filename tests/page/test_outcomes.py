"""For every action, the request is dropped or its response is lost, and Try again is pressed."""

from collections.abc import Callable
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    NOT_DONE,
    PERHAPS_DONE,
    button,
    choose_name,
    come_back,
    drop_request,
    guess,
    hold_response,
    lose_response,
    open_account,
    press,
    settle,
    sign_in,
    start,
    stored,
    visit,
)
from tests.support.api import bearer, ok
from tests.support.backstage import execute

GAMES = "SELECT count(*) FROM games"
MOVES = "SELECT sum(json_array_length(moves)) FROM games"
KIMS = "SELECT count(*) FROM players WHERE name = 'Kim'"


class Action(NamedTuple):
    """`count` is SQL whose result changes by one when the action is done.

    `done` is the element and the text that then show it, or `None` if the page cannot know.
    """

    path: str
    buttons: list[str]
    count: str
    done: tuple[str, str] | None
    prepare: Callable = lambda page: None
    as_guest: bool = False


def start_and_type(page):
    start(page, "Easy")
    page.get_by_label("Your guess").fill("50")


def win(page):
    start(page, "Easy")
    guess(page, 70, "Correct")


def type_new_name(page):
    open_account(page)
    page.get_by_label("Your name").fill("Kim")


def type_name(page):
    page.get_by_label("Name for the leaderboard").fill("Kim")


def open_friend_form(page):
    press(page, "Set a number for a friend")
    page.locator("#chosen").fill("42")


ACTIONS = {
    "start": Action("games", ["Easy"], GAMES, None),
    "start as a guest": Action("games", ["Easy"], GAMES, None, as_guest=True),
    "play again": Action("games", ["Play again"], GAMES, None, win),
    "custom": Action("games", ["Start"], GAMES, None, lambda page: press(page, "Custom game")),
    "friend": Action("games", ["Make the link"], GAMES, None, open_friend_form),
    "daily": Action("daily", ["Play today's game"], GAMES, ("#difficulty", "Daily")),
    "daily as a guest": Action("daily", ["Play today's game"], GAMES, None, as_guest=True),
    "guess": Action("guesses", ["Guess"], MOVES, ("#history", "50 too low"), start_and_type),
    "hint": Action("hints", ["Hint"], MOVES, ("#hint", "2 left"), start_and_type),
    "give up": Action("give-up", ["Give up"] * 2, MOVES, ("#outlook", "Given up"), start_and_type),
    "sign up": Action("players/me", ["Save"], KIMS, ("#who", "Kim"), type_name, as_guest=True),
    "rename": Action("players/me", ["Rename"], KIMS, ("#account-note", "Saved."), type_new_name),
    "replace": Action(
        "players/me/token",
        ["Replace token"] * 2,
        "SELECT count(*) FROM players WHERE token_hash = :first_hash",
        ("#dialog-note", "This is your new token"),
        open_account,
    ),
    "remove": Action(
        "players/me",
        ["Remove account", "Remove for good"],
        "SELECT count(*) FROM players",
        ("#account-note", "Your account is removed."),
        open_account,
    ),
}

BOXES = {"guess": "Your guess", "rename": "Your name", "sign up": "Name for the leaderboard"}


@pytest.fixture
def expected():
    return ["ERR_FAILED", "401", "404"]


@pytest.mark.parametrize("action", ACTIONS.values(), ids=ACTIONS)
def test_what_the_page_says_agrees_with_what_is_stored(request, context, sqlite_url, action):
    def times_done():
        (count,) = execute(sqlite_url, action.count, first_hash=first_hash)
        return abs(count - count_before)

    if not action.as_guest:
        request.getfixturevalue("sam")
    page = visit(context)
    action.prepare(page)
    (first_hash,) = execute(sqlite_url, "SELECT max(token_hash) FROM players")
    (count_before,) = execute(sqlite_url, action.count, first_hash=first_hash)
    alert = page.get_by_role("alert")

    for failure, times_stored in ((drop_request, 0), (lose_response, 1)):
        settle(page)  # A panel that was still loading could find the outcome by itself.
        page.route(f"**/{action.path}", failure, times=1)
        press(page, *action.buttons)
        expect(alert).to_contain_text(PERHAPS_DONE)
        press(page, "Try again")
        settle(page)
        if action.done is None:
            expect(alert).to_contain_text(f"{PERHAPS_DONE} You can start another game")
        elif times_stored:
            expect(page.locator(action.done[0])).to_contain_text(action.done[1])
            expect(alert).to_be_hidden()
        else:
            expect(alert).to_have_text(f"No response came from the server. {NOT_DONE}")
        expect(button(page, "Try again")).to_be_hidden()
        assert times_done() == times_stored
    assert execute(sqlite_url, "SELECT count(*) FROM players")[0] <= 1


def fail(page, failure, name, typed=None):
    """Does one of the actions above, with this text in its box, and has its request fail."""
    action = ACTIONS[name]
    if typed:
        page.get_by_label(BOXES[name]).fill(typed)
    page.route(f"**/{action.path}", failure, times=1)
    press(page, *action.buttons)
    expect(page.get_by_role("alert")).to_contain_text(PERHAPS_DONE)


def assert_try_again_says(page, outcome):
    press(page, "Try again")
    for _ in ("at once", "after the next refresh"):
        expect(page.get_by_role("alert")).to_contain_text(outcome)
        settle(page)


@pytest.fixture
def playing(sam, page):
    """Sam's page, on which any move and any change to the account can be made."""
    start(page, "Easy")
    open_account(page)
    settle(page)
    return page


@pytest.mark.parametrize(
    ("lost", "dropped", "outcome"),
    [
        (["guess", "50"], ["guess", "25"], NOT_DONE),
        (["guess", "50"], ["guess", "\u06f2\u06f5"], PERHAPS_DONE),  # These are Persian digits.
        (["guess", "70"], ["give up"], NOT_DONE),
        (["guess", "50"], ["hint"], NOT_DONE),
        (["hint"], ["guess", "25"], NOT_DONE),
        (["give up"], ["guess", "25"], NOT_DONE),
        (["rename", "Kim"], ["rename", "Robin"], PERHAPS_DONE),
        (["rename", "Kim"], ["remove"], NOT_DONE),
        (["rename", "Kim"], ["replace"], NOT_DONE),
        (["replace"], ["guess", "25"], NOT_DONE),
        (["replace"], ["rename", "Robin"], NOT_DONE),
        (["replace"], ["remove"], NOT_DONE),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_an_earlier_actions_trace_is_not_taken_for_this_ones(playing, lost, dropped, outcome):
    fail(playing, lose_response, *lost)
    fail(playing, drop_request, *dropped)
    assert_try_again_says(playing, outcome)
    expect(playing.locator("#account-note")).to_be_empty()
    if dropped[0] == "guess":
        expect(playing.locator("#guess")).to_have_value(dropped[1])


def test_another_devices_change_is_not_taken_for_this_action(sam, playing, sqlite_api):
    ok(sqlite_api.guess({"id": playing.url.split("=")[1]}, 50, sam))
    fail(playing, drop_request, "guess", "25")
    assert_try_again_says(playing, NOT_DONE)
    expect(playing.locator("#guess")).to_have_value("25")
    ok(sqlite_api.patch("/players/me", json={"name": "Kim"}, headers=bearer(sam)))
    fail(playing, drop_request, "rename", "Robin")
    assert_try_again_says(playing, PERHAPS_DONE)
    expect(playing.locator("#account-note")).to_be_empty()


def test_text_with_stray_spaces_still_ends_as_done(playing):
    for name, typed in (("guess", " +050 "), ("rename", " Kim\u00a0 Lee ")):
        fail(playing, lose_response, name, typed)
        press(playing, "Try again")
        expect(playing.get_by_role("alert")).to_be_hidden()
        settle(playing)
    expect(playing.locator("#history li")).to_have_text(["50 too low"])
    expect(playing.locator("#account-note")).to_have_text("Saved.")


def test_a_second_name_at_sign_up_is_not_called_saved_because_the_first_was(page):
    fail(page, lose_response, "sign up", "Kim")
    fail(page, drop_request, "sign up", "Robin")
    assert_try_again_says(page, PERHAPS_DONE)
    expect(page.locator("#who")).to_have_text("Kim")
    expect(page.locator("#account-note")).to_be_empty()


@pytest.mark.parametrize("name", ["Easy", "Play today's game"])
@pytest.mark.parametrize("failed_starts", [0, 2])
def test_a_game_that_follows_a_lost_sign_up_is_the_players(page, sqlite_url, name, failed_starts):
    fail(page, lose_response, "sign up", "Kim")
    for _ in range(failed_starts):
        page.route("**/players/me", drop_request, times=1)
        press(page, name)
        expect(page.get_by_role("alert")).to_contain_text(NOT_DONE)
    press(page, name)
    expect(page.get_by_label("Your guess")).to_be_focused()
    owners = "SELECT name FROM games LEFT JOIN players ON players.id = player_id"
    assert execute(sqlite_url, owners) == ["Kim"]


def test_a_start_that_failed_is_not_called_done_when_the_sign_up_is_found(page):
    fail(page, lose_response, "sign up", "Kim")
    page.route("**/players/me", drop_request, times=1)
    press(page, "Easy")
    assert_try_again_says(page, NOT_DONE)
    expect(page.locator("#who")).to_have_text("Kim")


def test_the_banner_goes_with_its_player_when_another_tab_signs_out(context, playing):
    fail(playing, drop_request, "rename", "Kim")
    open_account(other := visit(context))
    press(other, "Sign out", "Sign out")
    expect(playing.locator("#who")).to_have_text("a guest")
    expect(playing.get_by_role("alert")).to_be_hidden()


def test_a_late_answer_about_an_action_is_not_shown_once_the_player_has_left(playing):
    fail(playing, drop_request, "rename", "Kim")
    send, respond = hold_response(playing, "**/stats")
    come_back(playing)
    send()
    playing.go_back()
    expect(playing.get_by_role("alert")).to_be_hidden()
    respond()
    settle(playing)
    expect(playing.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("failure", [drop_request, lose_response])
def test_a_sign_up_whose_first_request_fails_has_saved_no_name(page, sqlite_url, failure):
    page.route("**/players", failure, times=1)
    choose_name(page, "Kim")
    press(page, "Try again")
    expect(page.get_by_role("alert")).to_contain_text(NOT_DONE)
    assert execute(sqlite_url, KIMS) == [0]
    press(page, "Save")
    expect(page.locator("#who")).to_have_text("Kim")


@pytest.mark.parametrize(("failure", "who"), [(drop_request, "a guest"), (lose_response, "Kim")])
def test_a_later_visit_is_signed_in_only_if_the_name_was_saved(context, page, failure, who):
    page.route("**/players/me", failure, times=1)
    choose_name(page, "Kim")
    page.close()
    expect(visit(context).locator("#who")).to_have_text(who)


def test_a_token_that_was_replaced_elsewhere_is_not_taken_for_a_removal(sam, page, sqlite_api):
    open_account(page)
    page.route("**/players/me", drop_request, times=1)
    press(page, "Remove account", "Remove for good")
    sqlite_api.replace_token(sam)
    press(page, "Try again")
    expect(page.locator("#token-rejected")).to_be_visible()
    expect(page.locator("#account-note")).to_be_empty()


@pytest.mark.parametrize("protocol", ["https"])
@pytest.mark.parametrize("failure", [drop_request, lose_response])
def test_signing_in_and_out_store_nothing_on_the_server_and_say_what_failed(
    context, page, sqlite_api, failure
):
    token = sqlite_api.sign_up("Kim")["token"]
    page.route("**/players/me", failure, times=1)
    sign_in(page, token)
    expect(page.locator("#dialog-note")).to_have_text("No response came from the server.")
    assert stored(page, "token") is None
    press(page, "Sign in")
    expect(page.locator("#who")).to_have_text("Kim")
    page.route("**/spare-token", failure)
    open_account(page)
    press(page, "Sign out", "Sign out")
    expect(page.locator("#account-note")).to_contain_text("Signed out, but the spare copy")
    page.unroute("**/spare-token")
    page.reload()
    settle(page)
    assert (stored(page, "token"), context.cookies()) == (None, [])
