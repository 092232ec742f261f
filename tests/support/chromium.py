"""A real Chromium, set up for pages that live a few seconds."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The headless shell draws no windows, and so opens a page in a third of the time.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
FLAGS = [
    # Under this name a loopback server is plain HTTP, which localhost never counts as.
    "--host-resolver-rules=MAP highlow.test 127.0.0.1",
    "--no-proxy-server",
    # A page closes before optimized code has paid for its compilation, or garbage has piled up.
    "--js-flags=--no-opt --no-maglev --single-threaded-gc --min-semi-space-size=32",
    # With no separate network process, each of a page's many requests takes fewer messages.
    "--enable-features=NetworkServiceInProcess2",
]


@contextmanager
def launched(path):
    """Playwright's event loop occupies this thread meanwhile, so `asyncio.run` cannot be used."""
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield chromium
        chromium.close()
