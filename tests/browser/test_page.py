import pytest
from playwright.sync_api import expect

from tests.support.backstage import execute

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def errors():
    """What the browser complained of. A test that expects a complaint takes it out."""
    return []


@pytest.fixture
def page(browser, sqlite_api, errors):
    with browser.new_context(base_url=sqlite_api.url) as context:
        requests = []
        context.on("request", lambda request: requests.append(request.url))
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        context.on("weberror", lambda error: errors.append(error.error.message))
        page = context.new_page()
        page.goto("/")
        yield page
    assert errors == []
    assert [url for url in requests if not url.startswith(sqlite_api.url)] == []


def start(page, difficulty):
    page.get_by_role("button", name=difficulty).click()
    expect(page.get_by_label("Your guess")).to_be_focused()


def guess(page, number, answer):
    page.get_by_label("Your guess").fill(str(number))
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text(answer)


def choose_name(page, name):
    expect(page.get_by_role("button", name="Easy")).to_be_visible()
    page.get_by_label("Name for the leaderboard").fill(name)
    page.get_by_role("button", name="Save").click()


def test_a_game_is_won_by_keyboard_alone(page):
    expect(page.get_by_role("button", name="Easy")).to_be_visible()
    for key in ("Tab", "Tab", "Tab", "Enter"):  # Past the link to the docs, and Easy.
        page.keyboard.press(key)
    expect(page.locator("#level")).to_have_text("Medium")
    page.keyboard.type("50\n")
    expect(page.locator("#headline")).to_have_text("51 to 100")
    expect(page.locator("#line .band")).to_have_attribute("style", "--from: 0.5; --width: 0.5;")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#headline")).to_have_text("52 to 100, even")
    page.keyboard.type("70\n")
    expect(page.locator("#message")).to_contain_text("That is the server's record!")
    expect(page.locator("#outlook")).to_have_text("Score 3, after 2 attempts and 1 hint.")
    expect(page.locator("#moves .grade")).to_have_text(["Best", "Best"])
    expect(page.locator("#proof")).to_contain_text("the number never changed")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#attempts")).to_have_text("0 of 5")


def test_a_game_is_lost_and_another_given_up(page):
    start(page, "Hard")
    for bad in ("", "5.5", "101"):
        guess(page, bad, "Enter a whole number from 1 to 100")
    for number, answer in ((90, "Too high"), (10, "Too low"), (10, "free"), (20, "You lost")):
        guess(page, number, answer)
    expect(page.locator("#headline")).to_have_text("The number was 70")
    page.get_by_role("button", name="Change difficulty").click()
    start(page, "Unlimited")
    page.get_by_role("button", name="Give up").click()
    expect(page.locator("#accuracy")).to_have_text("There was no guess to review.")


def test_a_reload_and_a_new_visit_resume_the_game(page):
    start(page, "Easy")
    guess(page, 50, "Too low")
    for come_back in (page.reload, lambda: page.goto("/")):
        come_back()
        expect(page.locator("#history li")).to_have_text(["50 too low"])
    guess(page, 70, "Correct")


def test_a_link_opens_a_game(page, sqlite_api, errors):
    page.goto(f"/#game={sqlite_api.start(min=-5, max=5, secret=-2)['id']}")
    guess(page, -2, "Correct")
    page.goto(f"/#game={sqlite_api.start(sqlite_api.sign_up('Sam'))['id']}")
    expect(page.locator("#message")).to_have_text("This is Sam's game.")
    expect(page.get_by_label("Your guess")).to_be_hidden()
    page.goto("/#game=gone")
    expect(page.get_by_role("alert")).to_contain_text("not on this server")
    start(page, "Easy")
    assert "404" in errors.pop()


def test_a_name_full_of_markup_is_text_on_every_board(page):
    choose_name(page, MARKUP)
    expect(page.locator("#who")).to_have_text(MARKUP)
    start(page, "Easy")
    guess(page, 70, "Correct")
    expect(page.locator("#board tr.me td")).to_have_text(["1", MARKUP, "1"])
    expect(page.locator("#records tr").first).to_contain_text(MARKUP)
    expect(page.locator("#chart li")).to_have_text(["Score 11 win"])
    expect(page.locator("main img")).to_have_count(0)


def test_a_taken_name_and_a_forgotten_player_are_explained(page, sqlite_api, errors):
    sqlite_api.sign_up("Sam")
    choose_name(page, "SAM")
    expect(page.locator("#name-note")).to_contain_text("Another player has this name")
    page.evaluate("localStorage.setItem('highlow:/:token', 'stale')")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("you are a guest")
    start(page, "Easy")
    assert ["401" in errors.pop(), "409" in errors.pop()] == [True, True]


def test_a_lost_answer_keeps_the_game_and_costs_nothing_twice(page, errors):
    def deliver_but_lose_the_answer(route):
        route.fetch()
        route.abort()

    start(page, "Hard")
    page.route("**/guesses", deliver_but_lose_the_answer, times=1)
    page.keyboard.type("50\n")
    expect(page.get_by_role("alert")).to_contain_text("The connection was lost")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#attempts")).to_have_text("1 of 3")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert "ERR_FAILED" in errors.pop()


def test_a_number_that_changed_is_caught(page, sqlite_url):
    start(page, "Easy")
    execute(sqlite_url, "UPDATE games SET secret = 5")
    guess(page, 5, "Correct")
    expect(page.locator("#proof")).to_contain_text("does not match")


def test_without_https_the_page_shows_what_to_check(page):
    page.add_init_script("delete Crypto.prototype.subtle")
    page.reload()
    start(page, "Easy")
    guess(page, 70, "Correct")
    expect(page.locator("#proof")).to_contain_text("needs HTTPS")
    expect(page.locator("#nonce")).to_be_visible()


def test_the_page_allows_no_inline_script_and_no_other_host(sqlite_api):
    policy = sqlite_api.get("/").headers["content-security-policy"]
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'"}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360), ("light", 360)])
def test_axe_finds_no_fault_and_nothing_overflows(page, node_folder, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate((node_folder / "node_modules/axe-core/axe.min.js").read_text())

    def audit():
        violations = page.evaluate("axe.run({preload: false})")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    choose_name(page, "W" * 32)
    expect(page.locator("#stats")).to_be_visible()
    audit()
    start(page, "Easy")
    for number, answer in (
        (100, "Too high"),
        (1, "Too low"),
        (50, "greater than 50"),
        (2, "than 2"),
    ):
        guess(page, number, answer)
    audit()
    guess(page, 70, "Correct")
    page.locator("#proof").click()
    expect(page.locator("#chart li")).to_have_count(1)
    audit()
