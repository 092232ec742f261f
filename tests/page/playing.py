"""Using the play page as a person does."""

import time

from playwright.sync_api import expect

from tests.support.api import bearer

NOT_DONE = "Your last action was not done."
PERHAPS_DONE = "Your last action may or may not have been done."


def visit(context, address="/"):
    page = context.new_page()
    page.goto(address)
    expect(page.locator("#menu:visible, #game:visible")).to_be_visible()
    wait_for_panels(page)
    return page


def idle(page):
    """Waits until the player's last action has ended. `expect` would notice that only later."""
    page.wait_for_function("() => document.getElementById('busy').hidden", polling=5)


def settle(page):
    """Waits until the page has finished all that it is loading."""
    page.evaluate("import('./static/actions/sync.js').then((sync) => sync.refresh())")
    wait_for_panels(page)


def wait_for_panels(page):
    page.evaluate("import('./static/actions/panels.js').then((panels) => panels.panelsLoaded)")


def button(page, name):
    dialog = page.get_by_role("dialog")
    return (dialog if dialog.is_visible() else page).get_by_role("button", name=name)


def press(page, *names):
    """By keyboard, since a robot's clicks come fast enough to pass for double clicks."""
    for name in names:
        idle(page)
        button(page, name).press("Enter")
    idle(page)


def start(page, difficulty):
    press(page, difficulty)
    expect(page.get_by_label("Your guess")).to_be_focused()


def guess(page, text, message):
    page.get_by_label("Your guess").fill(str(text))
    page.keyboard.press("Enter")
    idle(page)
    expect(page.locator("#message")).to_contain_text(message)


def choose_name(page, name):
    page.get_by_label("Name for the leaderboard").fill(name)
    press(page, "Save")


def open_account(page):
    page.get_by_text("Account", exact=True).press("Enter")


def sign_in(page, token):
    press(page, "Sign in with a token")
    page.get_by_label("Token to sign in with").fill(token)
    press(page, "Sign in")


def set_for_friend(page, secret):
    """Fills in the open form, and returns the link."""
    page.locator("#chosen").fill(str(secret))
    press(page, "Make the link")
    expect(page.locator("#share")).to_be_visible()
    return page.locator("#share-copy").inner_text()


def stored(page, key):
    return page.evaluate("key => localStorage.getItem(`highlow:${location.pathname}:${key}`)", key)


def erase_storage(page):
    """As Safari does after a week without a visit. The player then comes back."""
    page.evaluate("localStorage.clear()")
    page.reload()
    settle(page)


def profile(api, token):
    return api.get("/players/me", headers=bearer({"token": token}))


def come_back(page):
    """What a browser tells a tab that is shown again. A headless one never hides any."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def click_twice(page, target, between, counts=(1, 2), gap=0.2):
    """Two clicks on one spot, stamped `gap` seconds apart however long `between` waits."""
    target.scroll_into_view_if_needed()
    box, mouse = target.bounding_box(), page.context.new_cdp_session(page)
    spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
    began = time.time()

    def click(count, timestamp):
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "clickCount": count, "timestamp": timestamp}
            mouse.send("Input.dispatchMouseEvent", spot | event)
        idle(page)

    click(counts[0], began)
    between(spot)
    click(counts[1], began + gap)


def drop_request(route):
    route.abort()


def lose_response(route):
    route.fetch()
    route.abort()


def hold(page, pattern):
    """Keeps the next such request waiting. Call what this returns to let it go."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def release():
        while not held:
            page.wait_for_timeout(20)
        held[0].continue_()

    return release


def hold_response(page, pattern):
    """Returns two functions: one sends the next such request, and one delivers its response."""
    held, responses = [], []
    page.route(pattern, lambda route: held.append(route), times=1)

    def send():
        while not held:
            page.wait_for_timeout(20)
        responses.append(held[0].fetch())

    return send, lambda: held[0].fulfill(response=responses[0])


def begin_slow_load(page):
    """Starts a refresh whose daily card waits until what this returns is called."""
    release = hold(page, "**/daily?*")
    with page.expect_request("**/daily?*"):
        come_back(page)
    return release


def fill_every_panel(api, world):
    """Players with the widest names hold every record, and have played the daily game."""
    world.now = world.now.replace(hour=12)  # Nearly every zone then has the date of UTC.
    names = ("\u200d".join("👩" * 16), "W" * 32, "Sam")
    players = [api.sign_up(name) for name in names]
    for number, difficulty in enumerate(("medium", "hard", "classic", "unlimited", "easy")):
        world.win(api, players[number % 2], 1, difficulty)
    for player in players:
        world.secret = api.get("/daily").json()["min"]
        game = api.post("/daily", headers=bearer(player)).json()
        world.wait(seconds=1234.5)  # This gives a pace with four digits and a decimal point.
        api.halve(game, player)
        world.secret = 70
        world.win(api, player, 2)
    return players
