"""The daily game, in time zones whose date is not that of UTC."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.page.playing import button, choose_name, guess, press, start, visit
from tests.support.api import bearer, ok

PLAY = "Play today's game"


@pytest.fixture
def zone():
    return "Pacific/Auckland"


@pytest.fixture
def set_time(context, world, zone):
    """Sets both clocks to a local time in December 2026."""

    def set_time(day, hour, minute=0):
        world.now = datetime(2026, 12, day, hour, minute, tzinfo=ZoneInfo(zone))
        world.now = world.now.astimezone(ZoneInfo("UTC"))
        context.clock.set_fixed_time(world.now)

    world.secret = 655  # The range of 28 December is 650 to 680.
    set_time(28, 9)
    return set_time


pytestmark = pytest.mark.usefixtures("set_time")


@pytest.mark.parametrize(
    ("zone", "hour", "left"), [("Pacific/Auckland", 9, "15 h"), ("Pacific/Honolulu", 21, "3 h")]
)
def test_a_player_wins_shares_and_finds_the_same_game_again(
    sam, context, sqlite_api, set_time, hour, left
):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    set_time(28, hour)
    page, link = visit(context, "/#daily"), f"{sqlite_api.url}/#daily"
    card = page.get_by_role("region", name="Daily game, Dec 28")
    expect(card.locator("p")).to_have_text(
        ["650 to 680, in 5 attempts.", "Streak: 0 days. Longest: 0.", f"Next game in {left} 0 min."]
    )
    press(page, PLAY)
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 28")
    expect(button(page, "Hint")).to_be_hidden()
    for number, answer in ((665, "high"), (657, "high"), (654, "low"), (655, "Correct")):
        guess(page, number, answer)
    expect(card).to_contain_text("Streak: 1 day. Longest: 1.")
    press(page, "Copy to share")
    expect(page.locator("#share-note")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"Highlow 2026-12-28 4/5\n🟩🟩❌🟩\n{link}"
    page.reload()
    page.evaluate("localStorage.removeItem('highlow:/:games')")  # As on another device.
    for tab in (page, visit(context, link)):
        expect(tab.locator("#headline")).to_have_text("Found it: 655")
        expect(tab.get_by_role("button", name=re.compile("Play"))).to_have_count(0)
        assert tab.url == link
    press(page, "Menu")
    expect(page.locator("#game-list")).to_contain_text("Daily, Dec 28, won")
    press(page, "Review today's game")
    expect(page.locator("#share-copy")).to_contain_text("4/5")


def test_a_menu_left_open_past_midnight_offers_the_new_day(context, set_time):
    set_time(27, 23, 59)
    page = visit(context)
    expect(page.locator("#daily")).to_contain_text("4,681 to 6,727")
    expect(page.locator("#daily-next")).to_have_text("Next game in 0 h 1 min.")
    set_time(28, 0)
    expect(page.locator("#daily")).to_contain_text("650 to 680")


def test_midnight_takes_no_open_game_away(sam, context, set_time):
    page = visit(context)
    press(page, PLAY)
    guess(page, 665, "high")
    set_time(29, 0)
    expect(page.locator("#daily-title")).to_have_text("Daily game, Dec 29")
    guess(page, 655, "Correct")
    expect(page.locator("#share-copy")).to_contain_text("2026-12-28 2/5")
    expect(page.locator("#daily-streak")).to_contain_text("Streak: 1 day.")
    press(page, PLAY)
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 29")


def test_a_guest_returns_to_todays_game_and_needs_a_name_for_a_streak(context):
    page = visit(context)
    expect(page.locator("#daily-streak")).to_contain_text("A streak needs a name")
    press(page, PLAY)
    guess(page, 665, "high")
    page = visit(context)
    expect(page.locator("#history li")).to_have_text(["665 too high"])
    press(page, "Menu")
    start(page, "Easy")
    press(page, "Menu", "Resume today's game")
    guess(page, 655, "Correct")
    page = visit(context, "/#daily")
    expect(page.locator("#share-copy")).to_contain_text("2026-12-28 2/5")
    expect(page.locator("#ownership")).to_contain_text("does not count for a streak")
    choose_name(page, "Sam")
    press(page, PLAY)
    expect(page.locator("#attempts")).to_have_text("0 of 5")


def test_anothers_daily_game_is_not_offered_as_ones_own(context, sqlite_api):
    kim = sqlite_api.sign_up("Kim")
    game = ok(sqlite_api.post("/daily", json={"day": "2026-12-28"}, headers=bearer(kim)), 201)
    sqlite_api.halve(game, kim)
    page = visit(context, f"/#game={game['id']}")
    expect(page.locator("#review")).to_be_visible()
    expect(page.locator("#share")).to_be_hidden()
    expect(button(page, PLAY)).to_be_visible()
    assert page.url.endswith(game["id"])


def test_a_device_with_a_wrong_date_plays_the_servers_day(context, set_time, expected):
    expected.append("422")
    set_time(28, 20)
    context.clock.set_fixed_time("2019-05-01T12:00:00Z")
    page = visit(context, "/#daily")
    expect(page.locator("#daily")).to_contain_text("This device's date is wrong")
    press(page, PLAY)
    guess(page, 655, "Correct")
    page = visit(context, "/#daily")
    expect(page.locator("#share-copy")).to_contain_text("2026-12-28 1/5")
