"""One tour in WebKit, the engine of every iPhone. Playwright cannot drive Debian's build."""

import os
import subprocess
from datetime import UTC, datetime

import pytest
from selenium.webdriver import ActionChains, Keys, WebKitGTK, WebKitGTKOptions, WebKitGTKService
from selenium.webdriver.common.by import By

from tests.support.api import ok
from tests.support.processes import wait_for

# Selenium's own WebKit driver calls Selenium in a way that it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")

AFTER_PANELS = """const done = arguments[0];
    import(`${location.origin}/static/actions/panels.js`)
        .then((panels) => panels.panelsLoaded)
        .then(() => done())"""


@pytest.fixture
def webkit(program, tmp_path):
    driver, command = program("WebKitWebDriver"), [program("Xvfb"), "-displayfd", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = f":{screen.stdout.readline().strip()}"
            env = os.environ | {"DISPLAY": display, "HOME": str(tmp_path), "TZ": "UTC"}
            options = WebKitGTKOptions()
            options.accept_insecure_certs = True
            with WebKitGTK(options, WebKitGTKService(driver, env=env)) as browser:
                yield browser
        finally:
            screen.terminate()


@pytest.mark.parametrize("protocol", ["https"])
def test_the_daily_game_sharing_dialogs_and_erased_storage(webkit, address, sqlite_api, world):
    def find(selector, text=""):
        """Waits until the page is idle, and this is shown with this text."""
        script = """const node = document.querySelector(arguments[0]);
            return document.getElementById("busy").hidden && node?.offsetHeight
                && node.textContent.includes(arguments[1]) && node"""
        wait_for(lambda: webkit.execute_script(script, selector, text))
        return webkit.find_element(By.CSS_SELECTOR, selector)

    def click(selector, text=""):
        """A panel that arrives late would move the target from under the pointer."""
        target = find(selector, text)
        webkit.execute_async_script(AFTER_PANELS)
        target.click()

    def erase_storage_and_return():
        webkit.execute_script("localStorage.clear()")
        webkit.get(address)
        find("#menu")

    def agree_to(action):
        find("#account summary").send_keys(Keys.ENTER)
        find(f"[value={action}]").send_keys(Keys.ENTER)
        find("#agree").send_keys(Keys.ENTER)

    world.now = datetime.now(UTC)
    daily = ok(sqlite_api.get("/daily"))
    world.secret = daily["min"]
    webkit.get(address)
    find("#name").send_keys("Zoë", Keys.ENTER)
    find("#who", "Zoë")
    find("#daily-setup", f"{daily['min']} to {daily['max']},")
    click("#play-daily")
    for number, message in (
        ((daily["min"] + daily["max"]) // 2, "Too high"),
        (daily["min"], "Correct"),
    ):
        find("#guess").send_keys(str(number), Keys.ENTER)
        find("#message", message)
    click("#share button")
    find("#share-note", "Copied.")

    webkit.refresh()
    find("#headline", f"Found it: {daily['min']}")
    find("#calendar .won", "won")
    click("#account summary")
    find("#new-name").send_keys(Keys.END)
    ActionChains(webkit).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    wait_for(lambda: f"Highlow {daily['day']} 2/" in find("#new-name").get_property("value"))
    find("[value=token]").send_keys(Keys.ENTER)
    find("#dialog-copy", "hl_")
    click("#dismiss", "Close")
    wait_for(lambda: not webkit.find_element(By.ID, "dialog").is_displayed())

    erase_storage_and_return()
    find("#who", "Zoë")
    agree_to("replace")
    find("#dialog-note", "This is your new token")
    erase_storage_and_return()
    find("#who", "Zoë")
    agree_to("signOut")
    find("#account-note", "Signed out.")
    erase_storage_and_return()
    find("#who", "a guest")
