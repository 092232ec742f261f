"""No input is altered, and no click does what was not meant."""

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    button,
    click_twice,
    guess,
    hold,
    idle,
    lose_response,
    press,
    start,
)
from tests.support.backstage import execute

# A mouse counts its clicks. A touch screen may call each tap the first.
CLICK_COUNTS = pytest.mark.parametrize("counts", [(1, 2), (1, 1)], ids=["mouse", "touch"])


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)
    idle(page)


def test_a_game_is_won_by_keyboard_alone(page):
    keys(page, "Tab", "Tab", "Tab", "Enter")  # Past the docs and Easy.
    expect(page.locator("#difficulty")).to_have_text("Medium")
    keys(page, "5", "0", "Enter")
    expect(page.locator("#headline")).to_have_text("51 to 100")
    expect(page.locator("#line .band")).to_have_attribute("style", "--from: 0.5; --width: 0.5;")
    keys(page, "Tab", "Tab", "Enter")
    expect(page.locator("#headline")).to_have_text("52 to 100, even")
    keys(page, "7", "0", "Enter")
    expect(page.locator("#message")).to_contain_text("That is the server's record!")
    expect(page.locator("#outlook")).to_have_text("Score 3, after 2 attempts and 1 hint.")
    expect(page.locator("#moves .grade")).to_have_text(["Best", "Best"])
    expect(page.locator("#proof")).to_contain_text("the number never changed")
    keys(page, "Tab", "Enter")
    expect(page.locator("#attempts")).to_have_text("0 of 5")


def test_the_server_judges_the_text_as_it_was_typed(page, expected):
    expected.append("422")
    start(page, "Hard")
    box = page.get_by_label("Your guess")
    for typed, message in (
        ("5o", "Must be a whole number"),
        ("\N{MINUS SIGN}31", "Must be from 1 to 100"),
        ("1,000,000", "without commas"),
        ("101", "Must be from 1 to 100"),
        ("5.5", "cost nothing"),
    ):
        page.keyboard.type(f"{typed}\n")  # Over the last, which is given back selected.
        idle(page)
        expect(page.locator("#message")).to_contain_text(message)
        expect(box).to_have_value(typed)
    expect(page.locator("#attempts")).to_have_text("0 of 3")
    guess(page, "\u06f9\u06f0", "less than 90")  # Persian digits.
    for number, message in ((10, "Too low"), (10, "free"), (20, "You lost")):
        guess(page, number, message)
    expect(page.locator("#headline")).to_have_text("The number was 70")


@CLICK_COUNTS
def test_a_double_click_does_nothing_to_what_appears_under_it(page, counts):
    def put_under_the_pointer(name):
        script = """(node, {x, y}) => Object.assign(node.style,
            {position: "fixed", zIndex: 9, left: `${x - 20}px`, top: `${y - 20}px`})"""
        return lambda spot: button(page, name).evaluate(script, spot)

    click_twice(page, button(page, "Classic"), put_under_the_pointer("Give up"), counts)
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_label("Your guess")).to_be_focused()
    page.reload()
    click_twice(page, button(page, "Hint"), lambda _: None, counts)
    expect(page.locator("#hint")).to_have_text("Hint (2 left)")
    page.get_by_label("Your guess").fill("70")
    click_twice(page, button(page, "Guess"), put_under_the_pointer("Play again"), counts)
    expect(page.locator("#headline")).to_have_text("Found it: 70")


def test_two_clicks_that_are_meant_both_count(page):
    start(page, "Easy")
    click_twice(page, button(page, "Hint"), lambda _: None, counts=(1, 1), gap=0.6)
    expect(page.locator("#hint")).to_have_text("Hint (1 left)")


def test_a_second_enter_and_a_held_one_change_nothing(page):
    start(page, "Easy")
    guess(page, 50, "Too low")
    keys(page, "Enter")
    expect(page.locator("#message")).to_contain_text("Too low")
    button(page, "Give up").focus()
    for _ in range(2):  # Without `up`, the second is a repeat.
        page.keyboard.down("Enter")
    expect(button(page, "Keep playing")).to_be_focused()


def test_giving_up_asks_first_and_never_takes_the_place_of_hint(page):
    start(page, "Easy")
    for _ in range(4):
        page.get_by_label("Your guess").focus()
        keys(page, "Tab", "Tab")
        expect(page.locator("#hint")).to_be_focused()
        keys(page, "Enter")
    expect(page.locator("#hint")).to_have_text("Hint (0 left)")
    for way_out in ("Enter", "Escape"):
        press(page, "Give up")
        expect(page.get_by_role("dialog")).to_contain_text("the number is shown")
        keys(page, way_out)
        expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_label("Your guess")).to_be_visible()
    press(page, "Give up", "Give up")
    expect(page.locator("#accuracy")).to_have_text("There was no guess to review.")


def test_with_one_number_left_no_hint_is_said_to_be_used(page):
    start(page, "Easy")
    guess(page, 69, "Too low")
    guess(page, 71, "Too high")
    expect(page.locator("#hint")).to_have_text("No hint needed")


def test_a_wrongly_chosen_difficulty_is_left_at_no_cost(sam, page, sqlite_api):
    for leave in (lambda: press(page, "Menu"), page.go_back):
        start(page, "Hard")
        leave()
        expect(page.locator("#menu")).to_be_visible()
    page.reload()
    expect(page.locator("#menu")).to_be_visible()
    assert sqlite_api.stats(sam)["hard"]["played"] == 0


def test_a_slow_response_shows_and_the_next_guess_starts_afresh(page):
    start(page, "Easy")
    release = hold(page, "**/guesses")
    page.keyboard.type("50\n")
    expect(page.locator("#busy")).to_have_css("opacity", "1")
    page.keyboard.type("60\n75")
    expect(page.get_by_label("Your guess")).to_have_value("75")
    release()
    idle(page)
    keys(page, "Enter")
    expect(page.locator("#history li")).to_have_text(["50 too low", "75 too high"])


def test_a_lost_response_keeps_the_game_and_costs_nothing_twice(page, expected):
    expected.append("ERR_FAILED")
    start(page, "Hard")
    page.route("**/guesses", lose_response, times=1)
    page.keyboard.type("50\n")
    expect(page.get_by_role("alert")).to_contain_text("No response came")
    press(page, "Try again")
    expect(page.locator("#attempts")).to_have_text("1 of 3")
    expect(page.get_by_label("Your guess")).to_have_value("")
    guess(page, 50, "free")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("#attempts")).to_have_text("1 of 3")


def test_a_long_game_is_timed_in_hours_and_minutes(page, world):
    start(page, "Easy")
    world.wait(seconds=18151.05)
    guess(page, 70, "Correct")
    expect(page.locator("#timer")).to_have_text("5 h 2 min")
    expect(page.locator("#game")).not_to_contain_text("seconds")


def test_a_number_that_changed_is_caught(page, sqlite_url):
    start(page, "Easy")
    execute(sqlite_url, "UPDATE games SET secret = 5")
    guess(page, 5, "Correct")
    expect(page.locator("#proof")).to_contain_text("does not match")
