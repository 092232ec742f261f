"""The app inside another program, which sends it no lifespan events."""

import asyncio
import gc
import subprocess
import sys
import threading
from datetime import datetime
from functools import partial
from unittest.mock import Mock
from urllib.parse import quote

import httpx
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from highlow import Settings, create_app
from highlow.errors import CommandError
from highlow.server.serve import serve_privately
from highlow.storage.engine.sqlite_file import Claim, claim
from tests.support.api import Api, ok, refused
from tests.support.backstage import execute
from tests.support.docs import code_blocks
from tests.support.processes import at_once, wait_for
from tests.support.swagger import execute as execute_in_swagger
from tests.support.swagger import operation, show_only

AT_ONCE = 12


@pytest.fixture
def app(database_url):
    return create_app(Settings(database_url=database_url), pick_secret=lambda _: 70)


def win(client, prefix=""):
    location = client.post(f"{prefix}/games").headers["location"]
    return ok(client.post(f"{location}/guesses", json={"guess": 70}))


def assert_all_won_and_one_has_the_record(results):
    assert [result["result"] for result in results] == ["correct"] * AT_ONCE
    assert sum(result["server_best"] for result in results) == 1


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
        show_only(page, "create_player", "create_game", "make_guess")
        page.get_by_role("link", name="API docs").click()
        _, player = execute_in_swagger(operation(page, "create_player"))
        _, game = execute_in_swagger(operation(page, "create_game"))
        execute_in_swagger(operation(page, "make_guess"))
        game = api.read(game)
        assert (game["status"], game["player"]["id"]) == ("won", player["id"])


def test_apps_that_nobody_closes_share_a_file_and_open_at_once(sqlite_url, tmp_path):
    urls = [sqlite_url, sqlite_url, f"sqlite:///{tmp_path}/other.db"]
    apps = [create_app(Settings(database_url=url), pick_secret=lambda _: 70) for url in urls]
    # FastAPI builds an app's routes at its first request, and mutes a warning meanwhile in a way
    # that is not thread-safe. An unknown path has them built in turn, and opens no database.
    for app in apps:
        refused(TestClient(app).get("/nowhere"), 404, "not_found")
    assert list(tmp_path.iterdir()) == []
    results = at_once([partial(win, TestClient(app)) for app in apps])
    assert sum(result["server_best"] for result in results) == 2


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
def test_the_page_works_where_a_parent_app_passes_it_on_with_no_slash(
    sqlite_url, browser, prefix, changes
):
    app = create_app(Settings(database_url=sqlite_url))

    async def parent(scope, receive, send):
        is_page = scope.get("path") == prefix
        await app(scope | {"root_path": prefix} | (changes if is_page else {}), receive, send)

    with serve_privately(parent) as url, browser.new_page() as page:
        page.goto(f"{url}{prefix}?from=chat#custom")
        page.get_by_role("button", name="Start").click()
        page.wait_for_url(f"{url}{quote(prefix)}/#game=*")


@pytest.mark.parametrize("error", [StopIteration, SystemExit])
def test_any_error_of_a_parent_apps_own_function_is_a_500_and_stops_nothing(sqlite_url, error):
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
parent = FastAPI()
parent.mount("/", create_app(Settings(database_url=sys.argv[1])))
server = uvicorn.Server(uvicorn.Config(parent, uds="app.sock", log_level="error"))
def visit():
    threading.main_thread().join()
    client = httpx.Client(transport=httpx.HTTPTransport(uds="app.sock", retries=9))
    print(client.post("http://app/games"), client.get("http://app/static/main.js"))
    server.should_exit = True
for target in (server.run, visit):
    threading.Thread(target=target).start()
"""


def test_a_parent_app_serves_from_a_thread_after_its_main_thread_has_returned(sqlite_url, tmp_path):
    command = [sys.executable, "-c", MAIN_THREAD_RETURNS, sqlite_url]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert result.stdout == "<Response [201 Created]> <Response [200 OK]>\n", result.stderr


def test_a_mount_leaves_its_parent_apps_database_alone(sqlite_url, monkeypatch, caplog):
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


def guide_example(containing):
    (code,) = [code for code in code_blocks("docs/embedding.md", "python") if containing in code]
    return code


def test_the_guides_mount_plays_and_exits_without_closing_the_app(tmp_path):
    play = "from fastapi.testclient import TestClient\nprint(TestClient(app).post('/play/games'))"
    command = [sys.executable, "-c", guide_example("app.mount") + play]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.stdout, result.returncode) == ("<Response [201 Created]>\n", 0), result.stderr


def test_the_guides_test_passes(tmp_path):
    exec(guide_example("pick_secret"), names := {})
    names["test_the_first_win_is_a_record"](tmp_path)


def test_the_guides_added_route_responds():
    exec(guide_example("/prizes"), names := {})
    client = TestClient(names["game"])
    assert ok(client.get("/prizes/1")) == {"prize": "cake"}
    assert ok(client.get("/prizes/2"), 403) == {"detail": "Only the winner gets a prize."}
