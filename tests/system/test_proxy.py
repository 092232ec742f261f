"""Behind a real nginx, configured as the docs say."""

import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.docs import code_blocks
from tests.support.postgres import free_port
from tests.support.processes import Server, is_listening, wait_for

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {folders}
    server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""


@pytest.fixture
def proxied(program, sqlite_url, tmp_path):
    """The server, and its address through the proxy."""
    nginx, port = program("nginx"), free_port()
    settings = {"HIGHLOW_ROOT_PATH": "/highlow", "HIGHLOW_SIGNUP_RATE_LIMIT": "1/hour"}
    with Server(sqlite_url, env=settings) as server:
        (location,) = code_blocks("docs/operating.md", "nginx")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        config = NGINX.format(
            port=port,
            folders=" ".join(f"{kind}_temp_path {tmp_path};" for kind in kinds),
            location=location.replace("http://127.0.0.1:8000", server.api.url),
        )
        (tmp_path / "nginx.conf").write_text(config)
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                wait_for(lambda: is_listening(port))
                yield server, f"http://127.0.0.1:{port}/highlow"
            finally:
                proxy.terminate()


def post_from(address, url, **headers):
    with httpx.Client(transport=httpx.HTTPTransport(local_address=address)) as client:
        return client.post(url, headers=headers)


def test_only_a_trusted_proxy_says_who_the_client_is(proxied):
    server, url = proxied
    forged = {"X-Forwarded-For": "203.0.113.9"}
    assert [
        post_from("127.0.0.2", f"{url}/players").status_code,
        post_from("127.0.0.3", f"{url}/players").status_code,
        post_from("127.0.0.2", f"{url}/players", **forged).status_code,
        post_from("127.0.0.2", f"{server.api.url}/players", **forged).status_code,
    ] == [201, 201, 429, 429]


def test_location_swagger_and_the_page_keep_the_prefix(proxied, browser):
    _, url = proxied
    response = post_from("127.0.0.1", f"{url}/games/")
    assert response.headers["location"] == f"/highlow/games/{response.json()['id']}"
    with browser.new_page() as page:
        page.goto(url)
        page.get_by_role("button", name="Hard").click()
        expect(page.locator("#attempts")).to_have_text("0 of 3")
        page.get_by_role("link", name="API docs").click()
        page.get_by_text("Check the database").click()
        page.get_by_role("button", name="Try it out").click()
        with page.expect_response(f"{url}/health/ready") as answer:
            page.get_by_role("button", name="Execute").click()
        assert answer.value.ok
