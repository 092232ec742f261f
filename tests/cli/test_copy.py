from tests.promises.test_formats import OPEN, SAM, TOKEN, store_format
from tests.support.api import OPENAPI, bearer, ok
from tests.support.backstage import execute
from tests.support.processes import Crowd, Server, on, one_line_failure
from tests.support.recount import assert_easy_scores_add_up

PLAYER = {"token": TOKEN}


def every_response(api):
    """What each route that reads says, of every game and difficulty."""
    games = [*api.walk("/games", limit=2), *api.walk("/players/me/games", PLAYER, limit=2)]
    paths = {
        path.format(game_id=game["id"], difficulty=level, player_id=SAM)
        for path, operations in OPENAPI["paths"].items()
        if "get" in operations
        for game in games
        for level in ("easy", "hard")
    }
    paths |= {f"/leaderboards/easy?period={period}" for period in ("day", "week")}
    return {path: api.get(path, headers=bearer(PLAYER)).json() for path in paths}


def test_an_upgraded_database_goes_to_postgresql_and_back_unchanged(
    sqlite_url, postgres_url, tmp_path, serve, world
):
    store_format(sqlite_url, "0001")
    back = f"sqlite:///{tmp_path}/back.db"
    assert "highlow migrate" in one_line_failure(on(sqlite_url, "copy", postgres_url))
    original = serve(sqlite_url)
    for player in (PLAYER, None, original.sign_up("李雷")):
        world.win(original, player, 5)
    world.secret = ok(original.get("/daily"))["min"]
    daily = ok(original.post("/daily", headers=bearer(PLAYER)), 201)
    original.play(daily, [world.secret], PLAYER)
    for source, target in ((sqlite_url, postgres_url), (postgres_url, back)):
        assert " and 2 players from " in on(source, "copy", target).stdout
    responses = every_response(original)
    assert responses["/daily"]["streak"] == 1
    for api in map(serve, (postgres_url, back)):
        assert every_response(api) == responses
        assert ok(api.guess({"id": OPEN}, 0, PLAYER))["result"] == "correct"


def test_a_target_that_holds_data_is_refused(api, database_url, sqlite_api, sqlite_url):
    sqlite_api.start()
    api.sign_up()
    for source in (sqlite_url, database_url):
        assert "data in its table players" in one_line_failure(on(source, "copy", database_url))
    assert execute(database_url, "SELECT id FROM games") == []


def test_a_copy_that_fails_leaves_nothing(sqlite_api, sqlite_url, postgres_url, world):
    world.win(sqlite_api, sqlite_api.sign_up(), 1)
    execute(sqlite_url, "UPDATE tallies SET players = 1e12")  # Too much for PostgreSQL's integer.
    assert "out of range" in one_line_failure(on(sqlite_url, "copy", postgres_url))
    assert (
        execute(postgres_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []
    )


def test_a_copy_taken_under_load_is_one_snapshot(database_url, sqlite_url, serve):
    with Server(database_url) as server:
        with Crowd(server.api, [server.api.sign_up() for _ in range(4)]) as crowd:
            crowd.wait_for_answers(100)
            assert on(database_url, "copy", sqlite_url).returncode == 0
        assert crowd.failures == []
    copied = serve(sqlite_url)
    assert copied.board()["total"] > 0
    assert_easy_scores_add_up(copied)
