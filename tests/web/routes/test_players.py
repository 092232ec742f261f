import re

import pytest

from highlow.services.players import GAMES_PER_STEP
from tests.support.api import bearer, ok, pick, refused
from tests.support.backstage import clone_game, execute


def test_a_player_signs_up_with_a_name_or_none(api):
    sam = api.sign_up("  Sam   Lee ")
    profile = {"id": sam["id"], "name": "Sam Lee", "created_at": "2026-03-04T12:00:00.000000Z"}
    assert sam == profile | {"token": sam["token"]}
    assert (
        ok(api.get("/players/me", headers={"authorization": f"bearer  {sam['token']}"})) == profile
    )
    assert len({ok(api.post("/players"), 201)["name"] for _ in range(20)}) == 20


def test_a_double_click_selects_a_whole_token(shared_api):
    assert all(re.fullmatch(r"hl_\w+", shared_api.sign_up()["token"]) for _ in range(20))


def test_a_name_is_taken_until_its_player_changes_it(api):
    sam, kim = api.sign_up("Sam"), api.sign_up("Kim")
    game = api.start(sam)

    def rename(player, name):
        return api.patch("/players/me", json={"name": name}, headers=bearer(player))

    refused(api.post("/players", json={"name": "S\u200bAM"}), 409, "name_taken", "name")
    refused(rename(kim, "sam"), 409, "name_taken")
    for bad in ("", None, 7, "x" * 33):
        refused(rename(kim, bad), 422, "invalid_request", "name")
    assert ok(rename(sam, "SAM"))["name"] == "SAM"
    ok(rename(sam, "<b>\ufdfa 李</b>"))
    assert api.read(game)["player"] == {"id": sam["id"], "name": "<b>\ufdfa 李</b>"}
    assert ok(rename(kim, "Sam"))["name"] == "Sam"


@pytest.mark.parametrize(
    ("route", "body"), [("guesses", {"guess": 5}), ("hints", {}), ("give-up", {})]
)
def test_only_its_player_moves_in_a_game(shared_api, route, body):
    owner, other = shared_api.sign_up(), shared_api.sign_up()
    game = shared_api.start(owner)
    refused(shared_api.move(game, route, None, **body), 401, "token_required")
    refused(shared_api.move(game, route, other, **body), 403, "not_your_game")
    assert shared_api.read(game) == game
    ok(shared_api.move(game, route, owner, **body))
    assert shared_api.read(game) != game


def test_a_token_on_a_guests_game_changes_nothing(shared_api):
    player = shared_api.sign_up()
    result = shared_api.play(shared_api.start(), [70], player)
    assert (result["game"]["player"], result["personal_best"]) == (None, False)
    assert shared_api.board(player)["me"] is None


@pytest.mark.parametrize(
    "header", ["{}", "Bearer undefined", "Bearer", "", "Basic {}", "Bearer {} x", "Bearer \xe9"]
)
def test_a_wrong_token_is_never_taken_for_a_guest(shared_api, header):
    headers = {"Authorization": header.format(shared_api.sign_up()["token"]).encode("latin-1")}
    game = shared_api.start()
    for method, path in [
        ("POST", "/games"),
        *[("POST", f"/games/{game['id']}/{move}") for move in ("guesses", "hints", "give-up")],
        *[(method, "/players/me") for method in ("GET", "DELETE")],
        *[
            ("GET", path)
            for path in ("/players/me/games", "/players/me/stats", "/leaderboards/easy")
        ],
    ]:
        refused(shared_api.request(method, path, headers=headers), 401, "invalid_token")
    assert ok(shared_api.get(f"/games/{game['id']}", headers=headers)) == game


def test_ones_own_routes_need_a_token(shared_api):
    for path in ("/players/me", "/players/me/games", "/players/me/stats"):
        refused(shared_api.get(path), 401, "token_required")


def test_a_player_lists_their_games_last_started_first(api, world):
    player, ids = api.sign_up(), []
    for difficulty in ("easy", "hard", "easy"):
        world.wait(seconds=1)
        ids.insert(0, api.start(player, difficulty=difficulty)["id"])
    api.start(api.sign_up())
    api.play({"id": ids[2]}, [70], player)

    def listed(**query):
        return [game["id"] for game in api.walk("/players/me/games", player, limit=1, **query)]

    assert listed() == ids
    assert listed(status="In_Progress") == ids[:2]
    assert listed(status="in_progress", difficulty="easy") == ids[:1]


def test_a_removed_player_leaves_only_finished_games_as_a_guests(api, world):
    sam, kim = api.sign_up("Sam"), api.sign_up("Kim")
    won, unfinished = world.win(api, sam, score=1)["game"], api.start(sam)
    world.win(api, kim, score=2)
    assert ok(api.delete("/players/me", headers=bearer(sam)), 204) is None
    refused(api.get("/players/me", headers=bearer(sam)), 401, "invalid_token")
    refused(api.get(f"/players/{sam['id']}/stats"), 404, "player_not_found")
    refused(api.get(f"/games/{unfinished['id']}"), 404, "game_not_found")
    assert api.read(won) == won | {"player": None}
    assert pick(api.records()["easy"], "game_id player") == (won["id"], None)
    for period in ("all", "week", "day"):
        board = api.board(kim, period=period)
        assert (board["total"], board["me"]["rank"], board["items"]) == (1, 1, [board["me"]])
    api.sign_up("Sam")


def test_a_player_with_more_games_than_one_step_takes_can_leave(api, world, database_url):
    sam = api.sign_up()
    clone_game(database_url, world.win(api, sam, 1)["game"], GAMES_PER_STEP)
    ok(api.delete("/players/me", headers=bearer(sam)), 204)
    assert execute(database_url, "SELECT player_id FROM games") == [None] * (GAMES_PER_STEP + 1)
