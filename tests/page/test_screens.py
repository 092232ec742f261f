"""What holds on every screen, and wherever the page is served."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    button,
    choose_name,
    drop_request,
    fill_every_panel,
    guess,
    open_account,
    press,
    set_for_friend,
    settle,
    sign_in,
    start,
    visit,
)

# The page's own width misses what leaves on the left, and a label drawn by CSS.
STICKING_OUT = """() => {
    const outside = ({ left, right }) => left < 0 || right > innerWidth;
    const nodes = [...document.querySelectorAll("body *")].filter((node) => node.checkVisibility());
    const label = (pin) => {
        const { width, translate } = getComputedStyle(pin, "::before");
        const shift = (parseFloat(width) * (parseFloat(translate) || 0)) / 100;
        const left = pin.getBoundingClientRect().left + shift;
        return { left, right: left + parseFloat(width) };
    };
    return nodes
        .filter((node) => outside(node.dataset.label ? label(node) : node.getBoundingClientRect()))
        .map((node) => node.outerHTML);
}"""


CLIPPED = """(cells) => cells
    .filter((cell) => cell.scrollWidth > cell.clientWidth)
    .map((cell) => cell.textContent)"""

# Every rule runs. `resultTypes` only spares axe from describing each element that passed.
AXE_VIOLATIONS = """axe.run({preload: false, resultTypes: ["violations"]})
    .then((result) => result.violations)"""


def tour(page, api, world):
    """Brings up each screen in turn, with the widest names and numbers, and yields its name."""
    yield "first visit"
    choose_name(page, "W" * 32)
    start(page, "Easy")
    for number, message in ((100, "Too high"), (1, "Too low"), (50, "than 50"), (2, "than 2")):
        guess(page, number, message)
    press(page, "Hint")
    yield "game"
    press(page, "Give up")
    yield "give up"
    press(page, "Keep playing")
    guess(page, 70, "Correct")
    page.locator("#proof").press("Enter")
    press(page, "Best scores")
    page.get_by_label("Leaderboard period").select_option("week")
    expect(page.locator("#board tr")).to_have_count(1)
    open_account(page)
    yield "review"
    press(page, "Menu", "Custom game")
    yield "custom"
    press(page, "Menu", "Set a number for a friend")
    for box, text in (("chosen", "1e9"), ("min", "-1000000000"), ("max", "1000000000")):
        page.locator(f"#{box}").fill(text)
    press(page, "Make the link")
    yield "friend"
    set_for_friend(page, 999_999_998)
    yield "link"
    page.goto(f"/#game={api.start(min=-(10**9), max=10**9)['id']}")
    expect(page.get_by_label("Your guess")).to_be_visible()
    for number, message in ((-1_000_000_000, "Too low"), (1_000_000_000, "Too high")):
        guess(page, number, message)
        yield f"large {message}"
    press(page, "Menu")
    expect(page.locator("#game-list li")).to_have_count(3)
    yield "menu"
    world.secret = int(page.locator("#daily-setup").inner_text().split()[0])
    press(page, "Play today's game")
    yield "daily"
    press(page, "Give up", "Give up")
    expect(page.locator("#share")).to_be_visible()
    expect(page.locator("#calendar .lost")).to_be_visible()
    yield "daily result"
    page.goto(f"/#game={api.start(api.sign_up('M' * 32))['id']}")
    expect(page.locator("#ownership bdi")).to_be_visible()
    yield "another's game"
    press(page, "Replace token")
    yield "replace"
    press(page, "Replace token")
    yield "new token"
    press(page, "Close")
    press(page, "Remove account")
    yield "remove"
    press(page, "Cancel", "Sign out")
    yield "sign out"
    page.evaluate("localStorage.setItem('highlow:/:token', 'hl_unknown')")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("alert")).to_be_visible()
    yield "unknown token"
    press(page, "Sign in with a token", "Sign in")
    yield "sign in"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 320)])
def test_axe_finds_no_fault_and_nothing_overflows(
    page, sqlite_api, world, node_folder, expected, scheme, width
):
    expected += ["401", "422"]
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate((node_folder / "node_modules/axe-core/axe.min.js").read_text())
    for screen in tour(page, sqlite_api, world):
        faults = page.evaluate(AXE_VIOLATIONS)
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == [], screen
        assert page.evaluate("document.documentElement.scrollWidth") <= width, screen
        assert page.evaluate(STICKING_OUT) == [], screen


def test_the_guess_row_stays_where_it_is(page, sqlite_api, expected):
    expected.append("422")
    box = page.get_by_label("Your guess")
    for width, largest in ((320, 100), (320, 10**9), (500, 100), (850, 100), (1200, 10**9)):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"/#game={sqlite_api.start(min=-largest, max=largest)['id']}")
        expect(page.locator("#attempts")).to_have_text(re.compile(r"^0\b"))
        expect(box).to_be_focused()
        place = box.bounding_box()
        for text, message in ((largest, "high"), (largest, "free"), ("x", "whole"), (69, "low")):
            guess(page, text, message)
            assert box.bounding_box() == place, (width, largest, text)
        guess(page, 71, "high")
        assert box.bounding_box() == place, (width, largest)


def test_a_narrow_screen_shows_the_banner_and_the_whole_token(sam, page, expected):
    expected.append("ERR_FAILED")
    page.set_viewport_size({"width": 320, "height": 400})
    open_account(page)
    page.route("**/players/me", drop_request)
    # Zooming leaves only part of the window in sight, as a phone's keyboard does.
    page.context.new_cdp_session(page).send("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
    button(page, "Rename").evaluate("node => node.scrollIntoView(false)")
    assert page.evaluate("visualViewport.offsetTop") > 50
    press(page, "Rename")
    top = page.locator("#banner").evaluate("node => node.getBoundingClientRect().top")
    assert 0 <= top - page.evaluate("visualViewport.offsetTop") < 50
    press(page, "Show token")
    token = page.locator("#dialog-copy")
    expect(token).to_have_text(sam["token"])
    assert token.evaluate("node => node.scrollWidth <= node.clientWidth")


def test_on_a_phone_the_result_of_a_press_comes_into_view(context, sqlite_api, world):
    sam = sqlite_api.sign_up("Sam")
    for score in range(1, 6):
        world.win(sqlite_api, sam, score)
    page = visit(context)
    page.set_viewport_size({"width": 360, "height": 560})
    page.evaluate("document.body.style.overflowAnchor = 'none'")  # Safari does not anchor.

    def assert_in_view(note):
        expect(page.locator("#account-note")).to_have_text(note)
        settle(page)
        for place in ("#account-note", "#who"):
            expect(page.locator(place)).to_be_in_viewport()

    sign_in(page, sam["token"])
    assert_in_view("Signed in.")
    for _ in ("another game", "the open game"):
        page.get_by_role("link", name="score of 5").press("Enter")
        expect(page.locator("#headline")).to_be_in_viewport()
        settle(page)
    open_account(page)
    press(page, "Sign out", "Sign out")
    assert_in_view("Signed out.")
    sign_in(page, sam["token"])
    open_account(page)
    press(page, "Remove account", "Remove for good")
    assert_in_view("Your account is removed.")


def test_large_text_on_a_phone_overprints_nothing(sam, page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    expect(page.locator("#calendar")).to_be_visible()
    assert page.locator("#weekdays").evaluate(
        "row => [...row.children].every((day) => day.scrollWidth <= day.clientWidth)"
    )
    start(page, "Easy")
    for message in ("Too low", "free"):
        guess(page, 50, message)
    for place in ("#headline", "#outlook", "#feedback"):
        overflow = page.locator(place).evaluate("node => node.scrollHeight - node.clientHeight")
        assert overflow <= 2, place
    assert page.evaluate(STICKING_OUT) == []


def test_large_text_on_a_phone_shows_resume_and_a_dialogs_warning(sam, context, sqlite_api):
    sqlite_api.guess(sqlite_api.start(sam, difficulty="unlimited"), 50, sam)
    page = visit(context)
    page.set_viewport_size({"width": 360, "height": 640})
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    expect(page.locator("#game-list .verb")).to_have_text("Resume")
    assert page.evaluate(STICKING_OUT) == []
    open_account(page)
    press(page, "Sign out")
    expect(page.locator("#dialog-text")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("text_size", ["100%", "200%"])
def test_on_a_phone_every_filled_panel_and_a_banner_fit(
    context, sqlite_api, world, expected, text_size
):
    expected.append("ERR_FAILED")
    players = fill_every_panel(sqlite_api, world)
    context.clock.set_fixed_time(world.now)
    page = visit(context)
    sign_in(page, players[0]["token"])
    page.set_viewport_size({"width": 360, "height": 640})
    page.evaluate("size => document.documentElement.style.fontSize = size", text_size)
    open_account(page)
    page.route("**/players/me", drop_request)
    games = sqlite_api.walk("/games", limit=100)[:2]
    for address in ("/#daily", *(f"/#game={game['id']}" for game in games)):
        page.goto(address)
        settle(page)
        press(page, "Rename")
        expect(page.get_by_role("alert")).to_be_visible()
        assert page.evaluate(STICKING_OUT) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("#standings :is(th, td)").evaluate_all(CLIPPED) == []
    page.evaluate("scrollTo(0, 2000)")
    assert page.locator("#banner").evaluate("node => node.getBoundingClientRect().bottom") < 200


def test_the_focus_outlives_a_button_that_hides_itself(page, expected):
    expected.append("ERR_FAILED")
    page.route("**/difficulties", drop_request, times=2)
    page.reload()
    press(page, "Try again")
    expect(button(page, "Try again")).to_be_focused()
    press(page, "Try again")
    expect(page.locator("#menu")).to_be_focused()
    choose_name(page, "Sam")
    expect(page.get_by_role("region", name="Playing as Sam")).to_be_focused()
    start(page, "Easy")
    page.route("**/hints", drop_request)
    press(page, "Hint", "Try again")
    expect(page.get_by_label("Your guess")).to_be_focused()


def test_it_plays_on_plain_http_under_another_name(browser, sqlite_api, world):
    with browser.new_context(timezone_id="UTC") as context:
        context.clock.set_fixed_time(world.now)
        page = visit(context, sqlite_api.url.replace("127.0.0.1", "highlow.test"))
        assert page.evaluate("isSecureContext") is False
        choose_name(page, "Sam")
        start(page, "Easy")
        guess(page, 70, "Correct")
        expect(page.locator("#proof")).to_contain_text("needs HTTPS")
        expect(page.locator("#nonce")).to_be_visible()
        press(page, "Menu", "Play today's game", "Give up", "Give up", "Copy to share")
        expect(page.locator("#share-note")).to_have_text("Copied.")
        page.evaluate(
            "addEventListener('paste', (e) => { pasted = e.clipboardData.getData('text') })"
        )
        page.keyboard.press("ControlOrMeta+V")
        assert (
            page.evaluate("pasted") == f"Highlow 2026-03-04 X/7\n{page.url.partition('#')[0]}#daily"
        )
        open_account(page)
        press(page, "Replace token", "Replace token")
        expect(page.locator("#dialog-note")).to_contain_text("This is your new token")
        press(page, "Close", "Sign out", "Copy")
        expect(page.locator("#dialog-note")).to_have_text("Copied.")
        press(page, "Sign out", "Sign in with a token")
        page.keyboard.press("ControlOrMeta+V")
        press(page, "Sign in")
        expect(page.locator("#who")).to_have_text("Sam")


def test_the_page_allows_no_inline_script_and_no_other_host(sqlite_api):
    policy = sqlite_api.get("/").headers["content-security-policy"]
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'"}
