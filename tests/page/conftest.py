from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

from tests.page.playing import visit
from tests.support import chromium
from tests.support.nginx import proxying


@pytest.fixture(scope="package")
def browser(program):
    """One browser for all of the page's tests, each of which gets a new context in it."""
    with chromium.launched(program(*chromium.NAMES)) as browser:
        yield browser


@pytest.fixture
def expected():
    """What the browser may complain of, such as a status. Any other complaint fails the test."""
    return []


@pytest.fixture
def zone():
    return "Asia/Kolkata"


@pytest.fixture
def behind_https(program, tmp_path_factory):
    """Puts a proxy that ends TLS in front of a server, and gives its address."""

    def start(api):
        location = f"location / {{ proxy_pass {api.url}; }}"
        folder = tmp_path_factory.mktemp("nginx")
        return stack.enter_context(proxying(program, folder, location, https=True))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def protocol():
    return "http"


@pytest.fixture
def address(sqlite_api, behind_https, protocol):
    return behind_https(sqlite_api) if protocol == "https" else sqlite_api.url


@pytest.fixture
def context(browser, address, world, zone, expected):
    world.now = datetime.now(UTC)  # The server refuses a daily game for a date that is far off.
    errors = []
    with browser.new_context(
        base_url=address,
        ignore_https_errors=True,
        timezone_id=zone,
        reduced_motion="reduce",  # A browser with no GPU works hard for each animated frame.
    ) as context:
        # The page's policy allows no other host, so a request to one is among these errors too.
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        context.on("weberror", lambda error: errors.append(error.error.message))
        # Chromium turns interception on and off in the background, so a key press could overtake
        # a test's first `route`. This one matches nothing, and keeps it on from the start.
        context.route("**/no-such-path", lambda route: route.abort())
        yield context
    assert [error for error in errors if not any(text in error for text in expected)] == []


@pytest.fixture
def page(context):
    """A first visit."""
    return visit(context)


@pytest.fixture
def sam(context, sqlite_api):
    """A player whose token the browser holds from its first visit on, as after release 1.4."""
    player = sqlite_api.sign_up("Sam")
    context.add_init_script(f"""
        if (location.host && !document.cookie) {{
            document.cookie = "visited=yes";
            localStorage.setItem("highlow:/:token", "{player["token"]}");
        }}
    """)
    return player
