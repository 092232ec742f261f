"""The daily game, in time zones whose date is not that of UTC."""

import re
from datetime import date, datetime, timedelta
from secrets import token_hex
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from highlow.rules.daily import daily_setup
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.storage import games
from tests.page.playing import button, choose_name, come_back, guess, press, settle, start, visit
from tests.support.api import bearer, ok
from tests.support.backstage import transaction

PLAY = "Play today's game"
THE_MIDDLE = "Start at the exact middle: no other first guess keeps the win sure"
PHONE = {"width": 360, "height": 700}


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
    sam, context, sqlite_api, world, set_time, hour, left
):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    set_time(28, hour)
    page, link = visit(context, "/#daily"), f"{sqlite_api.url}/#daily"
    page.set_viewport_size(PHONE)
    card = page.get_by_role("region", name="Daily game, Dec 28")
    expect(card).to_contain_text(f"650 to 680, in 5 attempts. Next game in {left} 0 min.")
    expect(card.locator("dd")).to_have_text(["0"] * 4)
    press(page, PLAY)
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 28")
    expect(button(page, "Hint")).to_be_hidden()
    expect(page.get_by_text(THE_MIDDLE)).to_be_in_viewport()
    for number, message in ((665, "high"), (657, "high"), (654, "low"), (655, "Correct")):
        world.wait(seconds=4.25)
        guess(page, number, message)
    expect(card.locator("dd")).to_have_text(["1"] * 4)
    expect(page.get_by_text("❌ is any other, even one that wins")).to_be_visible()
    expect(page.locator("#game-points")).to_have_text(
        "Today's game earned 87 points, at 4.25 s a guess. Your rank is 1 of 1. "
        "Your streak is 1 day."
    )
    for part in (page.locator("#game-points"), button(page, "Copy to share")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator("#standings tr.me td")).to_have_text(["1", "Sam", "87", "4.25 s"])
    expect(page.locator("#stats:visible, #boards:visible")).to_have_count(0)
    press(page, "Copy to share")
    expect(page.locator("#share-note")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"Highlow 2026-12-28 4/5\n🟩🟩❌🟩\n{link}"
    page.reload()
    page.evaluate("localStorage.removeItem('highlow:/:games')")  # As on another device.
    by_the_link = visit(context, link)
    expect(by_the_link.locator("#daily-points")).to_contain_text("87 points")
    assert by_the_link.url == link
    press(by_the_link, "Review today's game")
    for tab in (page, by_the_link):
        expect(tab.locator("#headline")).to_have_text("Found it: 655")
        expect(tab.get_by_role("button", name=re.compile("Play"))).to_have_count(0)
        assert "#game=" in tab.url
    press(page, "Menu")
    expect(page.locator("#game-list")).to_contain_text("Daily, Dec 28, won")
    press(page, "Review today's game")
    expect(page.locator("#share-copy")).to_contain_text("4/5")


def test_the_plain_game_comes_first_until_the_daily_one_has_been_played(context):
    def assert_first(card):
        expect(page.locator("main section:visible").first).to_have_id(card)

    page = visit(context)
    assert_first("menu")
    expect(page.locator("button.primary:visible")).to_have_count(0)
    page.goto("/#daily")
    assert_first("daily")
    page.goto("/")
    assert_first("menu")
    press(page, PLAY, "Menu")
    page.reload()
    assert_first("daily")


def test_the_next_morning_todays_game_is_in_view_in_the_same_tab(sam, page, set_time):
    page.set_viewport_size(PHONE)
    press(page, PLAY)
    guess(page, 655, "Correct")
    page.locator("#standings tr.me").scroll_into_view_if_needed()
    set_time(29, 8)
    come_back(page)
    expect(button(page, PLAY)).to_be_in_viewport(ratio=1)
    press(page, PLAY)
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 29")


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
    expect(button(page, PLAY)).to_be_hidden()
    guess(page, 655, "Correct")
    expect(page.locator("#share-copy")).to_contain_text("2026-12-28 2/5")
    expect(page.locator("#streak")).to_have_text("1")
    page.reload()
    for tab in (page, visit(context, page.url)):
        settle(tab)
        expect(tab.locator("#share-copy")).to_contain_text("2026-12-28 2/5")
        expect(tab.locator("#game-points")).to_contain_text("Your game of Dec 28 earned 75")
    press(page, PLAY)
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 29")


def december(day):
    return date(2026, 12, 1) + timedelta(days=day - 1)


def assert_all_agree(page, api, player, today, outcomes):
    """With a recount of `outcomes`, which has a word for each day of December that was played."""
    words = [outcomes.get(day, "missed" if day > 0 else "") for day in range(today - 27, today)]
    words.append(outcomes.get(today, "unplayed"))
    days = map(december, range(today - 27, today + 1))
    expect(page.locator("#calendar .visually-hidden")).to_have_text(
        [f"{day:%b} {day.day}: {word}".strip(": ") for day, word in zip(days, words, strict=True)]
    )
    marks = "".join("+" if word == "won" else " " for word in words if word != "unplayed")
    runs = [len(run) for run in marks.split(" ")]
    recount = [len(outcomes), sum(runs), runs[-1], max(runs)]
    expect(page.locator("#daily dd")).to_have_text([str(figure) for figure in recount])
    assert list(ok(api.get(f"/players/{player['id']}/stats"))["daily"].values()) == recount


@pytest.mark.parametrize("zone", ["Pacific/Honolulu"])
def test_a_fortnight_in_one_tab_on_a_phone(sam, context, sqlite_api, world, set_time):
    """The page plays the first, last and unusual days. Another device wins the others."""
    missed, lost, late = 5, 8, 11
    set_time(1, 8)
    page, outcomes = visit(context, "/#daily"), {}
    page.set_viewport_size({"width": 360, "height": 640})
    for day in range(1, 15):
        # Yesterday closes at 2 a.m. here. A request for it may still be on its way, so the clocks
        # stop at 1 a.m. until the page has moved on.
        set_time(day, 1)
        page.goto("/#daily")
        page.reload() if day in (2, missed + 1, late + 1) else come_back(page)
        expect(page.locator("#daily-title")).to_have_text(f"Daily game, Dec {day}")
        set_time(day, 8)
        expect(page.locator("#game")).to_be_hidden()
        expect(page.locator("#play-daily")).to_have_text(PLAY)
        expect(page.locator("#play-daily")).to_be_in_viewport()
        assert_all_agree(page, sqlite_api, sam, day, outcomes)
        if day == missed:
            continue
        outcomes[day] = "lost" if day == lost else "won"
        setup = daily_setup(december(day))
        world.secret = setup.min
        if day not in (1, lost, late, 14):
            started = sqlite_api.post("/daily", json={"day": str(setup.day)}, headers=bearer(sam))
            sqlite_api.play(ok(started, 201), [setup.min], sam)
            continue
        press(page, PLAY)
        for number in setup.numbers[::-1][: setup.max_attempts if day == lost else 1]:
            guess(page, number, "Too high")
        if day == late:
            set_time(day + 1, 0, 5)
            expect(page.locator("#daily-streak")).to_contain_text("and your streak is 3 days")
        if day != lost:
            guess(page, setup.min, "Correct")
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


def test_a_streak_that_can_be_saved_leads_to_its_games(sam, context, sqlite_api, world, set_time):
    play_days(sqlite_api, world, set_time, sam, "+x++?+?")
    page, secret = visit(context), world.secret
    sentence, streak = page.locator("#daily-streak"), page.locator("#streak")
    expect(sentence).to_contain_text(
        "Your games of 25 and 27 December are unfinished. Win both, and your streak is 5 days."
    )
    expect(streak).to_have_text("0")
    page.get_by_role("link", name="Resume Dec 27", exact=True).press("Enter")
    expect(page.locator("#attempts")).to_have_text("1 of 11")
    press(page, "Give up")
    expect(page.get_by_role("dialog")).to_contain_text("ends your chance of a streak of 5 days")
    page.reload()
    guess(page, secret, "Correct")
    expect(streak).to_have_text("2")
    expect(sentence).to_contain_text(
        "Your game of 25 December is unfinished. Win it, and your streak is 5 days."
    )
    world.secret = 655
    press(page, PLAY, "Give up")
    expect(page.get_by_role("dialog")).to_contain_text(
        "Giving up ends your streak of 2 days, and your chance of a streak of 5 days."
    )
    press(page, "Keep playing")
    page.get_by_role("link", name="Resume Dec 25", exact=True).press("Enter")
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 25")
    guess(page, daily_setup(december(25)).min, "Correct")
    expect(page.locator("#game-points")).to_have_text(
        "Your game of Dec 25 was won after its board closed, so it has no points. "
        "Your streak is 5 days."
    )
    press(page, "Resume today's game", "Give up", "Give up")
    expect(page.locator("#game-points")).to_have_text(
        "Today's game was given up, so it has no points."
    )


def test_a_first_load_does_not_grow_with_a_players_history(sam, context, sqlite_url, world):
    player, history = Player(sam["id"], "Sam", world.now), []
    for ago in range(1, 1001):
        setup, at = daily_setup(december(28 - ago)), world.now - timedelta(days=ago)
        game = Game(token_hex(16), setup, setup.min, token_hex(16), player, at)
        while not game.is_over and (ago, game.attempts_used) != (1, 1):
            game = game.guess(game.progress.remaining[len(game.progress.remaining) // 2], at)
        history.append(game)
    with transaction(sqlite_url) as connection:
        games.add(connection, history)
    responses = []
    context.on("response", lambda response: responses.append(response))
    page = visit(context)
    expect(page.locator("#daily-streak")).to_contain_text("your streak is 1000 days")
    expect(page.locator("#standings-note")).to_contain_text("Dec 28")
    expect(page.locator("#game-list")).to_be_visible()
    fetched = [response for response in responses if response.request.resource_type == "fetch"]
    sizes = [int(response.headers.get("content-length", 0)) for response in fetched]
    assert 20_000 < sum(sizes) < 60_000


def test_the_standings_go_by_the_devices_date_and_a_row_opens_its_game(
    sam, context, sqlite_api, world, set_time
):
    play_days(sqlite_api, world, set_time, sqlite_api.sign_up("Kim"), "++")
    play_days(sqlite_api, world, set_time, sam, "+")
    page = visit(context)
    note, cells = page.locator("#standings-note"), page.locator("#standings td")
    expect(note).to_have_text("Dec 28. No results yet. It closes Dec 30, 1:00 AM.")
    press(page, "Last week")
    expect(cells).to_have_text(["1", "Kim", "100", "0 s", "2", "Sam", "50", "0 s"])
    expect(page.locator("#standings-rule")).to_contain_text("best five days")
    expect(page.locator("#standings-rule")).to_contain_text("the median of those days")
    expect(note).to_contain_text("Week of Dec 21. Your rank is 2 of 2 players. It closes Dec 29")
    press(page, "This week")
    expect(note).to_contain_text("Week of Dec 28. No results yet.")
    press(page, "Yesterday")
    expect(page.locator("#standings tr.me td")).to_have_text(["1", "Sam", "50", "0 s"])
    page.locator("#standings tr.me").click()
    expect(page.locator("#difficulty")).to_have_text("Daily, Dec 27")
    set_time(29, 1, 1)
    press(page, "Last week")
    expect(note).to_contain_text("This board is final.")


def test_an_unfinished_game_behind_a_loss_saves_no_streak(
    sam, context, sqlite_api, world, set_time
):
    play_days(sqlite_api, world, set_time, sam, "+?x")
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
    press(page, "Review today's game")
    expect(page.locator("#share-copy")).to_contain_text("2026-12-28 2/5")
    expect(page.locator("#ownership")).to_contain_text("does not count for a streak")
    expect(page.locator("#game-points")).to_have_text("Today's game earned 75 points.")
    choose_name(page, "Sam")
    expect(page.get_by_role("link", name="Daily, Dec 28, won")).to_contain_text("as a guest")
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
    press(page, "Review today's game")
    expect(page.locator("#share-copy")).to_contain_text("2026-12-28 1/5")
    expect(page.locator("#standings-note")).to_contain_text("Dec 28. No results yet. It closes")
    set_time(30, 20)
    context.clock.set_fixed_time("2019-05-01T12:00:00Z")
    press(page, "Last week")
    expect(page.locator("#standings-note")).to_contain_text("No results. This board is final.")
