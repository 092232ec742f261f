"""The daily game, in time zones whose date is not that of UTC."""

import re
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from highlow.rules.daily import daily_setup
from tests.page.playing import button, choose_name, come_back, guess, press, start, visit
from tests.support.api import bearer, ok

PLAY = "Play today's game"
THE_MIDDLE = "Only the exact middle keeps the win sure and earns a green square."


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
    expect(card).to_contain_text(f"650 to 680, in 5 attempts. Next game in {left} 0 min.")
    expect(card.locator("dd")).to_have_text(["0"] * 4)
    press(page, PLAY)
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 28")
    expect(button(page, "Hint")).to_be_hidden()
    expect(page.get_by_text(THE_MIDDLE)).to_be_in_viewport()
    for number, answer in ((665, "high"), (657, "high"), (654, "low"), (655, "Correct")):
        guess(page, number, answer)
    expect(card.locator("dd")).to_have_text(["1"] * 4)
    expect(page.get_by_text(THE_MIDDLE)).to_be_in_viewport()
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
    expect(page.locator("#daily")).to_contain_text("4681 to 6727")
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
    expect(page.locator("#streak")).to_have_text("1")
    press(page, PLAY)
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 29")


def december(day):
    return date(2026, 12, 1) + timedelta(days=day - 1)


def assert_all_agree(page, api, player, today, outcomes):
    """With a recount of `outcomes`, which has a word for each day of December that was played."""
    words = [outcomes.get(day, "missed") for day in range(today - 27, today)]
    words.append(outcomes.get(today, "unplayed"))
    days = map(december, range(today - 27, today + 1))
    expect(page.locator("#calendar .visually-hidden")).to_have_text(
        [f"{day:%b} {day.day}: {word}" for day, word in zip(days, words, strict=True)]
    )
    marks = "".join("+" if word == "won" else " " for word in words if word != "unplayed")
    runs = [len(run) for run in marks.split(" ")]
    recount = [len(outcomes), sum(runs), runs[-1], max(runs)]
    expect(page.locator("#daily dd")).to_have_text([str(each) for each in recount])
    assert list(ok(api.get(f"/players/{player['id']}/stats"))["daily"].values()) == recount


@pytest.mark.parametrize("zone", ["Pacific/Honolulu"])
def test_a_fortnight_in_one_tab_on_a_phone(sam, context, sqlite_api, world, set_time):
    missed, lost, late = 5, 8, 11
    set_time(1, 8)
    page, outcomes = visit(context, "/#daily"), {}
    page.set_viewport_size({"width": 360, "height": 640})
    for day in range(1, 15):
        set_time(day, 8)
        page.reload() if day % 2 else come_back(page)
        expect(page.locator("#daily-title")).to_have_text(f"Daily game, Dec {day}")
        expect(page.locator("#game")).to_be_hidden()
        expect(button(page, PLAY)).to_be_in_viewport()
        assert_all_agree(page, sqlite_api, sam, day, outcomes)
        if day == missed:
            continue
        setup = daily_setup(december(day))
        world.secret = setup.min
        press(page, PLAY)
        for number in setup.numbers[::-1][: setup.max_attempts if day == lost else 1]:
            guess(page, number, "Too high")
        if day == late:
            set_time(day + 1, 0, 5)
            expect(page.locator("#daily-streak")).to_contain_text("keeps your streak of 2 days")
        if day != lost:
            guess(page, setup.min, "Correct")
        outcomes[day] = "lost" if day == lost else "won"
        assert_all_agree(page, sqlite_api, sam, day + (day == late), outcomes)
        expect(page.locator("#share-copy")).to_contain_text(str(december(day)))
    page.get_by_role("link", name=f"Dec {lost - 1}: won").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#outlook")).to_contain_text("Out of attempts")
    expect(page.locator("#headline")).to_be_in_viewport()
    page.reload()
    expect(page.locator("#difficulty")).to_have_text(f"Daily, Dec {lost}")


def play_days(api, world, set_time, player, marks):
    """Up to 27 December, win on each +, give up on each x, and leave each ? after one guess."""
    for ago, mark in zip(range(len(marks), 0, -1), marks, strict=True):
        set_time(28, 9)
        world.wait(days=-ago)
        day = december(28 - ago)
        world.secret = daily_setup(day).min
        game = ok(api.post("/daily", json={"day": str(day)}, headers=bearer(player)), 201)
        api.play(game, [game["min" if mark == "+" else "max"]], player)
        if mark == "x":
            ok(api.move(game, "give-up", player))
    set_time(28, 9)


@pytest.mark.parametrize("won", [3, 40])
def test_a_streak_that_can_still_be_kept_leads_to_its_game(
    sam, context, sqlite_api, world, set_time, won
):
    play_days(sqlite_api, world, set_time, sam, "+x" + "+" * won + "?")
    page = visit(context)
    expect(page.locator("#daily-streak")).to_contain_text(
        f"Your game of Dec 27 is unfinished. Winning it keeps your streak of {won} days."
    )
    expect(page.locator("#streak")).to_have_text(str(won))
    expect(page.get_by_role("link", name="Dec 27: unfinished")).to_be_visible()
    page.get_by_role("link", name="Resume Dec 27", exact=True).press("Enter")
    expect(page.locator("#attempts")).to_have_text("1 of 11")
    page.reload()
    guess(page, world.secret, "Correct")
    expect(page.locator("#streak")).to_have_text(str(won + 1))
    expect(page.locator("#daily-streak")).to_be_hidden()


@pytest.mark.parametrize("marks", ["+x?", "+?x"])
def test_an_unfinished_game_that_keeps_no_streak_is_not_said_to(
    sam, context, sqlite_api, world, set_time, marks
):
    play_days(sqlite_api, world, set_time, sam, marks)
    page = visit(context)
    expect(page.locator("#daily dd")).to_have_text(["3", "1", "0", "1"])
    expect(page.locator("#daily-streak")).to_be_hidden()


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
