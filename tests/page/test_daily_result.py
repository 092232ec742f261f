"""What a small phone shows around the daily game's start, its guesses and its end."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.page.playing import button, choose_name, guess, hold, open_account, press, settle, visit
from tests.support.api import bearer, ok

TODAY = datetime(2026, 12, 28, 9, tzinfo=UTC)  # Its range is 650 to 680.
PLAY = "Play today's game"
CLOCK = "This button starts the clock."

# This gives the place of each thing on the screen that a finger could press.
TARGETS = """() => [...document.querySelectorAll("a, button, input, summary")]
    .filter((node) => node.checkVisibility({ visibilityProperty: true }))
    .map((node) => [node.outerHTML, node.getBoundingClientRect().top])
    .filter(([, top]) => top < innerHeight)"""

# This gives all the text that a browser's translator may change.
TRANSLATABLE = """() => [...document.body.querySelectorAll("*")]
    .filter((node) => node.translate)
    .flatMap((node) => [...node.childNodes].filter((child) => child instanceof Text))
    .map((text) => text.data)
    .join(" ")"""


@pytest.fixture
def zone():
    return "UTC"


@pytest.fixture
def phone(context, sqlite_api, world):
    """Plays a player's earlier days, as W won, U unfinished or - missed, and opens the page."""

    def open_page(player=None, days=""):
        for ago, mark in zip(range(len(days), 0, -1), days, strict=True):
            if mark == "-":
                continue
            world.now = TODAY - timedelta(days=ago)
            world.secret = ok(sqlite_api.get("/daily"))["min"]
            game = ok(sqlite_api.post("/daily", headers=bearer(player)), 201)
            sqlite_api.play(game, [game["min" if mark == "W" else "max"]], player)
        world.now, world.secret = TODAY, 657
        context.clock.set_fixed_time(TODAY)
        page = visit(context, "/#daily")
        page.set_viewport_size({"width": 360, "height": 640})
        return page

    return open_page


def assert_in_view(*parts):
    for part in parts:
        expect(part).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("slow", ["**/daily?day=*", "**/review"])
def test_the_result_and_the_way_to_save_a_streak_come_into_view_and_move_nothing(sam, phone, slow):
    page = phone(sam, "WWWWWWWWU")
    assert_in_view(page.locator("#daily-streak"), button(page, PLAY), page.locator("#daily-clock"))
    expect(page.locator("#daily-clock")).to_have_text(CLOCK)
    press(page, PLAY)
    guess(page, 665, "high")
    expect(page.locator("#guess-label")).to_have_text("Your guess, from 650 to 664")
    settle(page)
    release = hold(page, slow)
    guess(page, 657, "Correct")
    expect(page.locator("#outlook")).to_have_text("Won, after 2 attempts.")
    before = page.evaluate(TARGETS)
    release()
    result = page.locator("#result")
    expect(result).to_contain_text("earned 100 points, at 0 s a guess. Your rank is 1 of 1.")
    expect(result).to_contain_text("27 December is unfinished. Win it, and your streak is 10 days.")
    settle(page)
    assert [target for target in before if target not in page.evaluate(TARGETS)] == []
    assert page.evaluate("scrollY") == 0
    assert_in_view(result)
    expect(page.locator("#game-list")).to_contain_text("Daily, Dec 28, won in 2 attempts")
    result.get_by_role("link", name="Resume Dec 27").click()
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 27")


def test_an_earlier_game_leads_the_screen_and_todays_is_offered_when_it_ends(
    sam, phone, sqlite_api
):
    page = phone(sam, "WUWUWU")
    yesterday = sqlite_api.walk("/players/me/games", sam)[0]
    page.goto(f"/#game={yesterday['id']}")
    expect(page.locator("#daily-streak")).to_contain_text(
        "Win them all, and your streak is 6 days."
    )
    settle(page)
    assert page.evaluate("scrollY") == 0
    assert_in_view(page.locator("#headline"), page.locator("#controls"))
    expect(button(page, PLAY)).to_be_hidden()
    expect(page.get_by_text(CLOCK).filter(visible=True)).to_have_count(0)
    guess(page, yesterday["min"], "Correct")
    expect(page.locator("#result a")).to_have_count(2)
    offer = page.locator("#new-day-offer")
    expect(offer).to_contain_text(CLOCK)
    assert_in_view(offer, page.locator("#result"))


def test_a_late_win_before_a_missed_day_promises_no_streak(sam, phone, sqlite_api):
    page = phone(sam, "U-")
    (game,) = sqlite_api.walk("/players/me/games", sam)
    page.goto(f"/#game={game['id']}")
    guess(page, game["min"], "Correct")
    expect(page.locator("#result")).to_have_text(
        "Your game of Dec 26 was won after its board closed, so it has no points."
    )
    expect(page.locator("#streak")).to_have_text("0")


def test_a_pace_has_no_digit_that_the_server_did_not_give(sam, phone, world):
    page = phone(sam)
    press(page, PLAY)
    world.wait(seconds=100)
    for number, message in ((665, "high"), (656, "low"), (657, "Correct")):
        guess(page, number, message)
    expect(page.locator("#game-points")).to_contain_text("at 33.33 s a guess")
    expect(page.locator("#standings tr.me td").last).to_have_text("33.33 s")


def test_a_translator_is_kept_from_names_and_from_text_to_copy(sam, phone):
    page = phone(sam)
    press(page, PLAY)
    guess(page, 657, "Correct")
    expect(page.locator("#share")).to_be_visible()
    expect(page.locator("#standings tr.me")).to_contain_text("Sam")
    open_account(page)
    press(page, "Show token")
    translatable = page.evaluate(TRANSLATABLE)
    assert "Copy to share" in translatable
    assert re.findall(r"Sam|#daily|[0-9a-f]{32}", translatable) == []


@pytest.mark.parametrize("leave", [[], ["Menu"]], ids=["from the result", "from the menu"])
def test_a_guest_who_wins_and_saves_a_name_is_offered_todays_game_under_it(phone, leave):
    page = phone()
    press(page, PLAY)
    guess(page, 657, "Correct")
    press(page, *leave)
    settle(page)
    page.get_by_role("link", name="save one first").first.click()
    choose_name(page, "Kim")
    offer = page.locator("#named-offer")
    expect(offer).to_contain_text("counts for no streak")
    assert_in_view(page.locator("#account-note"), offer)
    press(page, "Play under your name")
    guess(page, 657, "Correct")
    expect(page.locator("#game-points")).to_contain_text("Your streak is 1 day.")
    open_account(page)
    press(page, "Rename")
    expect(page.locator("#account-note")).to_have_text("Saved.")
    expect(offer).to_be_hidden()


def test_a_rivals_game_shows_its_points_and_no_score(sam, phone, sqlite_api):
    page, kim = phone(), sqlite_api.sign_up("Kim")
    sqlite_api.play(ok(sqlite_api.post("/daily", headers=bearer(kim)), 201), [665, 657], kim)
    settle(page)
    page.locator("#standings-rows a").click()
    expect(page.locator("#game-points")).to_have_text("This game earned 100 points.")
    expect(page.locator("#game")).not_to_contain_text("score", ignore_case=True)


@pytest.mark.parametrize("link", ["save one first", "save a name first"])
def test_a_guest_is_led_to_the_form(phone, link):
    page = phone()
    page.get_by_role("link", name=link).click()
    box = page.get_by_label("Name for the leaderboard")
    expect(box).to_be_focused()
    assert_in_view(box)
    assert page.url.endswith("/#daily")
