"""The app inside another program, which sends it no lifespan events."""

import asyncio
import gc
import re
import subprocess
import sys
import threading
from datetime import datetime
from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock
from urllib.parse import quote

import httpx
import pytest
from fastapi import FastAPI, HTTPException, Request
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from highlow import Settings, create_app
from highlow.errors import CommandError
from highlow.server.serve import serve_privately
from highlow.storage.engine.sqlite_file import Claim, claim
from tests.page.playing import stored
from tests.support.api import Api, bearer, ok, refused
from tests.support.backstage import execute
from tests.support.docs import code_blocks
from tests.support.processes import at_once, wait_for
from tests.support.swagger import take_first_steps

AT_ONCE = 12


@pytest.fixture
def app(database_url):
    return create_app(Settings(database_url=database_url), pick_secret=lambda _: 70)


def win(client, prefix=""):
    location = client.post(f"{prefix}/games").headers["location"]
    return ok(client.post(f"{location}/guesses", json={"guess": 70}))


def assert_all_won_and_one_has_the_record(results):
    assert [each["result"] for each in results] == ["correct"] * AT_ONCE
    assert sum(each["server_best"] for each in results) == 1


def test_a_mounted_app_plays_and_leaves_its_parent_alone(app):
    parent = FastAPI()
    parent.get("/games")(lambda: "the parent's")
    parent.mount("/play", app)
    with serve_privately(parent) as url, httpx.Client(base_url=url, trust_env=False) as client:
        assert_all_won_and_one_has_the_record(at_once([partial(win, client, "/play")] * AT_ONCE))
        own = client.get("/games?anything=goes")
        assert (own.json(), own.headers.get("x-request-id")) == ("the parent's", None)
        assert client.get("/nowhere").json() == {"detail": "Not Found"}
        refused(client.get("/play/nowhere"), 404, "not_found")


def test_a_test_client_plays_with_or_without_its_with_block(app):
    # Outside the block, each request has a thread and an event loop of its own.
    assert_all_won_and_one_has_the_record(at_once([partial(win, TestClient(app))] * AT_ONCE))
    for _ in range(2):
        with TestClient(app) as client:
            assert win(client)["result"] == "correct"
    assert len(ok(TestClient(app).get("/games"))["items"]) == AT_ONCE + 2


def test_an_asgi_transport_plays(app):
    async def win(client):
        location = (await client.post("/games")).headers["location"]
        return ok(await client.post(f"{location}/guesses", json={"guess": 70}))

    async def main():
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://test") as client:
            return await asyncio.gather(*(win(client) for _ in range(AT_ONCE)))

    assert_all_won_and_one_has_the_record(asyncio.run(main()))


def test_swagger_and_the_page_keep_the_prefix_of_a_mount(sqlite_url, browser):
    parent = FastAPI()
    parent.mount("/play", create_app(Settings(database_url=sqlite_url), pick_secret=lambda _: 50))
    with serve_privately(parent) as url, browser.new_page() as page, Api(f"{url}/play") as api:
        page.goto(f"{url}/play")
        page.get_by_role("button", name="Easy").click()
        page.wait_for_url(f"{url}/play/#game=*")
        page.get_by_role("link", name="API docs").click()
        assert api.read(take_first_steps(page))["status"] == "won"


def test_apps_that_nobody_closes_share_a_file_and_open_at_once(sqlite_url, tmp_path):
    urls = [sqlite_url, sqlite_url, f"sqlite:///{tmp_path}/other.db"]
    apps = [create_app(Settings(database_url=url), pick_secret=lambda _: 70) for url in urls]
    # FastAPI builds an app's routes at its first request, and mutes a warning meanwhile in a way
    # that is not thread-safe. An unknown path has them built in turn, and opens no database.
    for app in apps:
        refused(TestClient(app).get("/nowhere"), 404, "not_found")
    assert list(tmp_path.iterdir()) == []
    results = at_once([partial(win, TestClient(app)) for app in apps])
    assert sum(each["server_best"] for each in results) == 2


def test_both_forms_of_the_test_client_share_a_file_in_either_order(sqlite_url):
    def new_client():
        return TestClient(create_app(Settings(database_url=sqlite_url), pick_secret=lambda _: 70))

    win(kept := new_client())
    with new_client() as first, new_client() as second:
        for client in (first, second, new_client(), kept):
            assert not win(client)["server_best"]


@pytest.mark.parametrize("prefix", ["/игра", "/a b"])
def test_a_prefix_is_quoted_in_location(sqlite_url, prefix):
    parent = FastAPI()
    parent.mount(prefix, create_app(Settings(database_url=sqlite_url)))
    client = TestClient(parent)
    for path in ("/games", "/daily"):
        response = client.post(prefix + path)
        location = response.headers["location"]
        assert location == f"{quote(prefix)}/games/{ok(response, 201)['id']}"
        ok(client.get(location))


@pytest.mark.parametrize(
    ("prefix", "changes"),
    [("/play", {"path": "/"}), ("/игра", {"raw_path": None})],
    ids=["like Litestar", "like Werkzeug"],
)
def test_the_page_works_where_a_host_passes_it_on_with_no_slash(
    sqlite_url, browser, prefix, changes
):
    app = create_app(Settings(database_url=sqlite_url))

    async def host(scope, receive, send):
        is_page = scope.get("path") == prefix
        await app(scope | {"root_path": prefix} | (changes if is_page else {}), receive, send)

    with serve_privately(host) as url, browser.new_page() as page:
        page.goto(f"{url}{prefix}?from=chat#custom")
        page.get_by_role("button", name="Start").click()
        page.wait_for_url(f"{url}{quote(prefix)}/#game=*")


@pytest.mark.parametrize("error", [StopIteration, SystemExit])
def test_any_error_of_a_hosts_own_function_is_a_500_and_stops_nothing(sqlite_url, error):
    pick = Mock(side_effect=[70, error, error, 70])
    client = TestClient(create_app(Settings(database_url=sqlite_url), pick_secret=pick))
    assert [client.post("/games").status_code for _ in range(3)] == [201, 500, 201]


FORK = """
import os, sys
from fastapi.testclient import TestClient
from highlow import Settings, create_app
client = TestClient(create_app(Settings(database_url=sys.argv[1])))
for turn in ("before", "after"):
    if not os.fork():
        print("child", client.post("/games").status_code, flush=True)
        sys.exit()
    os.wait()
    print("parent", client.post("/games").status_code, flush=True)
"""


def test_a_fork_works_before_the_first_request_and_is_named_after_it(database_url):
    command = [sys.executable, "-c", FORK, database_url]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.stdout.splitlines() == ["child 201", "parent 201", "child 503", "parent 201"]
    assert "was forked after the app's first request" in result.stderr


MAIN_THREAD_RETURNS = """
import sys, threading, httpx, uvicorn
from fastapi import FastAPI
from highlow import Settings, create_app
host = FastAPI()
host.mount("/", create_app(Settings(database_url=sys.argv[1])))
server = uvicorn.Server(uvicorn.Config(host, uds="host.sock", log_level="error"))
def visit():
    threading.main_thread().join()
    client = httpx.Client(transport=httpx.HTTPTransport(uds="host.sock", retries=9))
    print(client.post("http://host/games"), client.get("http://host/static/main.js"))
    server.should_exit = True
for each in (server.run, visit):
    threading.Thread(target=each).start()
"""


def test_a_host_serves_from_a_thread_after_its_main_thread_has_returned(sqlite_url, tmp_path):
    command = [sys.executable, "-c", MAIN_THREAD_RETURNS, sqlite_url]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert result.stdout == "<Response [201 Created]> <Response [200 OK]>\n", result.stderr


def test_a_mount_leaves_its_hosts_database_alone(sqlite_url, monkeypatch, caplog):
    execute(sqlite_url, "CREATE TABLE orders (id int)")
    monkeypatch.setenv("DATABASE_URL", sqlite_url)
    refused(TestClient(create_app()).post("/games"), 503, "storage_unavailable")
    assert "another program's tables" in caplog.text
    ok(TestClient(create_app(Settings(database_url=sqlite_url))).post("/games"), 201)


def test_a_database_that_cannot_be_used_is_a_503_until_it_can(tmp_path, caplog):
    app = create_app(Settings(database_url=f"sqlite:///{tmp_path}/later/highlow.db"))
    with pytest.raises(CommandError, match="later does not exist"), TestClient(app):
        pass
    refused(TestClient(app).post("/games"), 503, "storage_unavailable")
    assert "later does not exist" in caplog.text
    (tmp_path / "later").mkdir()
    ok(TestClient(app).post("/games"), 201)


def test_an_app_that_is_dropped_gives_up_its_file_and_its_threads(sqlite_url, tmp_path):
    before = set(threading.enumerate())
    client = TestClient(create_app(Settings(database_url=sqlite_url)))
    ok(client.post("/games"), 201)
    refused(client.get(f"/games/{'0' * 32}"), 404, "game_not_found")
    del client
    assert set(threading.enumerate()) - before

    def is_cleared_up():
        gc.collect()
        return not set(threading.enumerate()) - before

    wait_for(is_cleared_up)
    claim(tmp_path / "highlow.db", Claim.UPGRADE).close()


def test_a_clock_may_be_in_any_zone_or_none(sqlite_url):
    noon = datetime.fromisoformat("2026-03-04T13:00+01:00")
    for clock in (lambda: noon, lambda: noon.astimezone().replace(tzinfo=None)):
        app = create_app(Settings(database_url=sqlite_url), clock=clock, pick_secret=lambda _: 70)
        assert win(TestClient(app))["game"]["finished_at"] == "2026-03-04T12:00:00.000000Z"


def test_the_guides_examples_run_and_exit_without_closing_the_app(tmp_path):
    def run(containing, ending):
        (block,) = [
            each for each in code_blocks("docs/embedding.md", "python") if containing in each
        ]
        command = [sys.executable, "-c", block + ending]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    play = "from fastapi.testclient import TestClient\nprint(TestClient(app).post('/play/games'))"
    assert "201" in run('app.mount("/play", game)', play).stdout
    result = run("pick_secret", "import pathlib\ntest_a_ranked_win(pathlib.Path())")
    assert result.returncode == 0, result.stderr


@pytest.fixture
def host_with_login(tmp_path, monkeypatch):
    """The guide's host, its address, and its one user, who is logged in while `is_in` is true."""

    async def current_user(request: Request):
        if not user.is_in:
            raise HTTPException(403)
        return user

    monkeypatch.chdir(tmp_path)
    user = SimpleNamespace(highlow_token=None, save=Mock(), is_in=True)
    exec(code_blocks("docs/embedding.md", "python")[1], host := {"current_user": current_user})
    with serve_privately(host["app"]) as url, Api(f"{url}/play") as api:
        api.event_hooks = {}  # The guide's mount sends no CORS headers.
        yield f"{url}/open-highlow", api, user


def test_a_host_with_its_own_login_hands_out_tokens_and_guards_the_mount(browser, host_with_login):
    link, api, user = host_with_login
    names = set()
    for _ in ("at home", "at work"):
        with browser.new_page() as page:
            page.goto(link)
            expect(page.locator("#who")).to_have_text(re.compile(r"\d$"))
            names.add(page.locator("#who").inner_text())
    assert (len(names), user.save.call_count) == (1, 1)
    user.is_in = False
    assert httpx.post(f"{api.url}/games", trust_env=False).status_code == 403


def test_a_hosts_link_overwrites_no_working_token_in_silence(browser, host_with_login):
    def follow_link(answer=None):
        if answer:
            page.once("dialog", lambda it: (shown.append(it.default_value), getattr(it, answer)()))
        page.goto(link)
        page.wait_for_url("**/play/")
        return stored(page, "token")

    link, api, user = host_with_login
    earlier, shown = api.sign_up()["token"], []
    with browser.new_page() as page:
        page.goto(f"{api.url}/health")
        page.evaluate("token => localStorage.setItem('highlow:/play/:token', token)", earlier)
        assert follow_link("dismiss") == earlier
        assert follow_link("accept") == user.highlow_token
        new = ok(api.post("/players/me/token", headers=bearer({"token": user.highlow_token})))
        page.evaluate("token => localStorage.setItem('highlow:/play/:token', token)", new["token"])
        page.on("dialog", lambda dialog: dialog.accept())
        assert follow_link() == new["token"]
    assert shown == [earlier, earlier]
