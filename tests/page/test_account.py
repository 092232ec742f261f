"""An account cannot be lost by accident."""

import re
from secrets import token_hex

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    begin_slow_load,
    choose_name,
    come_back,
    drop_request,
    guess,
    hold,
    hold_response,
    idle,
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
from tests.support.api import bearer, ok, refused
from tests.support.backstage import execute


def replace_token(api, player):
    body = {"idempotency_key": token_hex(16)}
    ok(api.post("/players/me/token", json=body, headers=bearer(player)))


def remove_account(api, player):
    ok(api.delete("/players/me", headers=bearer(player)), 204)


def test_tabs_agree_on_who_is_playing(context, page):
    other = visit(context)
    choose_name(page, "Sam")
    expect(other.locator("#who")).to_have_text("Sam")
    expect(other.get_by_label("Name for the leaderboard")).to_be_hidden()
    start(other, "Easy")
    guess(other, 50, "Too low")
    open_account(page)
    page.get_by_label("Your name").fill("Samira")
    press(page, "Rename")
    expect(other.locator("#who")).to_have_text("Samira")
    open_account(other)
    press(other, "Remove account")
    press(page, "Sign out", "Sign out")
    expect(other.locator("#who")).to_have_text("a guest")
    expect(other.get_by_role("dialog")).to_be_hidden()
    expect(other.get_by_label("Your guess")).to_be_hidden()


def test_of_two_tabs_that_sign_up_at_once_neither_overwrites_the_other(context, page, sqlite_url):
    other = visit(context)
    release = hold(other, "**/players")
    other.get_by_label("Name for the leaderboard").fill("Kim")
    other.keyboard.press("Enter")
    choose_name(page, "Sam")
    token = stored(page, "token")
    other.wait_for_function("() => localStorage.getItem('highlow:/:token')")
    release()
    expect(other.get_by_role("alert")).to_contain_text("Another tab has changed who is playing")
    expect(other.locator("#who")).to_have_text("Sam")
    assert stored(other, "token") == token
    assert execute(sqlite_url, "SELECT name FROM players") == ["Sam"]


def test_a_step_asked_of_one_account_is_not_done_to_another(sam, page, sqlite_api):
    kim = sqlite_api.sign_up("Kim")
    open_account(page)
    press(page, "Remove account")
    # A tab hears nothing of its own writes, as if it had been asleep.
    page.evaluate("token => localStorage.setItem('highlow:/:token', token)", kim["token"])
    press(page, "Remove for good")
    expect(page.get_by_role("alert")).to_contain_text("that was not done")
    assert [profile(sqlite_api, player["token"]).status_code for player in (sam, kim)] == [200, 200]


def test_a_server_on_the_wrong_database_costs_no_token(sam, page, serve, tmp_path, expected):
    expected.append("401")
    wrong = serve(f"sqlite:///{tmp_path}/wrong.db")

    def ask_the_wrong_server(route):
        path = route.request.url.split("/", 3)[3]
        route.fulfill(response=route.fetch(url=f"{wrong.url}/{path}"))

    page.route("**/players/**", ask_the_wrong_server)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("You are now a guest")
    expect(page.locator("#token-rejected")).to_contain_text("This browser keeps the token")
    expect(page.get_by_label("Name for the leaderboard")).to_be_hidden()
    start(page, "Easy")
    guess(page, 50, "Too low")
    press(page, "Check again")
    expect(page.locator("#account-note")).to_have_text("The server still rejects the token.")
    assert stored(page, "token") == sam["token"]
    page.unroute_all(behavior="wait")
    come_back(page)
    expect(page.locator("#who")).to_have_text("Sam")


def test_a_rejected_name_leaves_a_guest_and_no_account(page, sqlite_api, sqlite_url, expected):
    expected += ["409", "422"]
    sqlite_api.sign_up("Sam")
    taken = "an earlier account of yours, you can return to it with its token"
    for name, message in (("SAM", taken), ("x" * 33, "at most 32")):
        choose_name(page, name)
        expect(page.locator("#account-note")).to_contain_text(message)
        expect(page.locator("#who")).to_have_text("a guest")
        assert execute(sqlite_url, "SELECT name FROM players") == ["Sam"]
    choose_name(page, "Kim")
    expect(page.locator("#who")).to_have_text("Kim")


def test_an_account_that_could_not_be_discarded_takes_the_next_name(
    page, sqlite_api, sqlite_url, expected
):
    expected += ["409", "ERR_FAILED"]
    sqlite_api.sign_up("Sam")
    page.route(
        "**/players/me",
        lambda route: route.abort() if route.request.method == "DELETE" else route.continue_(),
    )
    for name in ("Sam", "Kim"):
        choose_name(page, name)
    assert sorted(execute(sqlite_url, "SELECT name FROM players")) == ["Kim", "Sam"]


def test_a_rejected_name_does_not_discard_the_account_that_another_tab_has_named(
    context, page, sqlite_api, sqlite_url, expected
):
    expected.append("409")
    sqlite_api.sign_up("Sam")
    other = visit(context)
    send, respond = hold_response(page, "**/players/me")
    page.get_by_label("Name for the leaderboard").fill("Sam")
    page.keyboard.press("Enter")
    send()
    settle(other)
    choose_name(other, "Kim")
    page.wait_for_function("() => localStorage.getItem('highlow:/:token')")
    respond()
    idle(page)
    assert sorted(execute(sqlite_url, "SELECT name FROM players")) == ["Kim", "Sam"]


def test_a_sign_out_is_not_undone_by_an_earlier_sign_up(page, sqlite_api, expected):
    expected.append("ERR_FAILED")
    page.route("**/players/me", lose_response, times=1)
    choose_name(page, "Kim")
    sign_in(page, sqlite_api.sign_up("Sam")["token"])
    expect(page.locator("#who")).to_have_text("Sam")
    open_account(page)
    press(page, "Sign out", "Sign out")
    settle(page)
    assert stored(page, "token") is None


def test_a_token_is_copied_and_signs_in_again(sam, page, context, expected):
    expected.append("401")
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    open_account(page)
    press(page, "Sign out")
    expect(page.get_by_role("dialog")).to_contain_text("the only way back in")
    press(page, "Copy")
    expect(page.locator("#dialog-note")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert stored(page, "token") == copied == sam["token"]
    press(page, "Sign out")
    assert stored(page, "token") is None
    for wrong, message in (("Zoë 名", "not a token"), (copied[:-1], "is incomplete")):
        sign_in(page, wrong)
        expect(page.locator("#dialog-note")).to_contain_text(message)
        press(page, "Cancel")
    sign_in(page, f' "{copied}" ')
    expect(page.locator("#who")).to_have_text("Sam")


def test_a_load_that_outlasts_a_sign_out_asks_for_no_players_games(sam, page):
    release = begin_slow_load(page)
    open_account(page)
    press(page, "Sign out", "Sign out")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with page.expect_request_finished(lambda request: "/daily?" in request.url):
        release()
    settle(page)
    assert [url for url in asked if "/players/me" in url] == []


def test_a_dialog_stays_while_its_game_moves_elsewhere_unless_it_asks_about_it(
    sam, page, sqlite_api
):
    start(page, "Easy")
    settle(page)  # A panel that was still loading would be refused with the old token.
    game, dialog = {"id": page.url.split("=")[1]}, page.get_by_role("dialog")
    open_account(page)
    press(page, "Replace token")
    sqlite_api.guess(game, 50, sam)
    press(page, "Replace token")
    expect(page.locator("#attempts")).to_have_text("1 of 10")
    settle(page)
    expect(dialog).to_contain_text(token := stored(page, "token"))
    press(page, "Close", "Give up")
    for number, is_open in ((60, True), (70, False)):
        ok(sqlite_api.guess(game, number, {"token": token}))
        settle(page)
        assert dialog.is_visible() == is_open


def test_saved_does_not_stay_under_playing_as_a_guest(sam, page, sqlite_api, expected):
    expected.append("401")
    open_account(page)
    press(page, "Rename")
    expect(page.locator("#account-note")).to_have_text("Saved.")
    replace_token(sqlite_api, sam)
    come_back(page)
    expect(page.locator("#who")).to_have_text("a guest")
    expect(page.locator("#account-note")).to_be_empty()


def test_an_account_is_removed_after_a_warning(sam, page, sqlite_api):
    open_account(page)
    press(page, "Remove account")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    page.keyboard.press("Enter")
    ok(profile(sqlite_api, sam["token"]))
    press(page, "Remove account", "Remove for good")
    expect(page.locator("#who")).to_have_text("a guest")
    assert stored(page, "token") is None
    refused(profile(sqlite_api, sam["token"]), 401, "invalid_token")


def test_an_account_that_was_removed_elsewhere_is_reported_so(sam, page, sqlite_api, expected):
    expected.append("401")
    start(page, "Easy")
    guess(page, 70, "Correct")
    remove_account(sqlite_api, sam)
    come_back(page)
    expect(page.locator("#ownership")).to_have_text("Its player has been removed.")
    expect(page.get_by_role("alert")).to_contain_text("Your account was removed, or")
    sign_in(page, sam["token"])
    expect(page.locator("#dialog-note")).to_contain_text("its account was removed")


@pytest.mark.parametrize(
    ("change", "notice"),
    [
        (remove_account, come_back),
        (remove_account, lambda page: page.reload()),
        (replace_token, lambda page: press(page, "Hint")),
        (replace_token, lambda page: press(page, "Best scores")),
    ],
    ids=["returning", "reloading", "moving", "choosing a board"],
)
def test_an_account_lost_in_mid_game_gives_one_banner_and_a_guests_panels(
    sam, context, sqlite_api, world, expected, change, notice
):
    expected += ["401", "404"]
    for player in (sam, sqlite_api.sign_up("Kim")):
        world.win(sqlite_api, player, 1)
    page = visit(context)
    start(page, "Easy")
    expect(page.locator("#board-note")).to_contain_text("Your rank")
    settle(page)
    change(sqlite_api, sam)
    notice(page)
    expect(page.locator("#board-note")).to_have_text(re.compile(r"^\d players?\.$"))
    expect(page.get_by_role("alert")).to_contain_text("Your account was removed, or")
    expect(page.locator("#stats")).to_be_hidden()


def test_a_failed_rename_never_reads_saved(sam, page, sqlite_api, expected):
    expected += ["409", "ERR_FAILED"]
    sqlite_api.sign_up("Kim")
    note, colours = page.locator("#account-note"), set()
    open_account(page)
    for name, message in (("Kim", "it. Choose another name."), ("Samira", "Saved.")):
        page.get_by_label("Your name").fill(name)
        press(page, "Rename")
        expect(note).to_contain_text(message)
        colours.add(note.evaluate("node => getComputedStyle(node).color"))
    assert len(colours) == 2
    page.route("**/players/me", drop_request)
    page.get_by_label("Your name").fill("Robin")
    press(page, "Rename")
    expect(page.get_by_role("alert")).to_contain_text("No response came")
    expect(note).to_be_empty()


def test_a_browser_that_stores_nothing_says_so_and_plays(context):
    context.add_init_script("Storage.prototype.setItem = () => { throw new Error('Full'); }")
    page = visit(context)
    choose_name(page, "Sam")
    expect(page.get_by_role("dialog")).to_contain_text("this browser may not keep it")
    press(page, "Close")
    start(page, "Easy")
    guess(page, 70, "Correct")
    expect(page.locator("#played")).to_have_text("1")
