from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy.exc import IntegrityError

from highlow.rules.daily import daily_setup
from highlow.services import upkeep
from highlow.storage.engine.urls import parse_url
from tests.support.api import bearer, ok, pick, refused
from tests.support.backstage import clone_game

NO_HOPE = {"open_streak": None}


def start(api, world, player, day=None):
    """A new daily game, whose secret is its lowest number."""
    world.secret = daily_setup(date.fromisoformat(day) if day else world.now.date()).min
    return ok(api.post("/daily", json={"day": day}, headers=bearer(player)), 201)


def win(api, world, player, day=None):
    game = start(api, world, player, day)
    return api.play(game, [game["min"]], player)["game"]


def read(api, player, day=""):
    return ok(api.get("/daily", params={"day": day}, headers=bearer(player)))


def streaks(api, player, day=""):
    return pick(read(api, player, day), "streak longest_streak")


def figures(api, player):
    """As anyone reads them."""
    daily = ok(api.get(f"/players/{player['id']}/stats"))["daily"]
    assert list(daily) == ["played", "won", "streak", "longest_streak"]
    return tuple(daily.values())


def ids(games):
    return [game["id"] for game in games]


def test_a_player_has_one_game_a_day_which_is_played_like_any_other(api, world):
    world.now, world.secret, sam = datetime(2026, 12, 28, tzinfo=UTC), 655, api.sign_up()
    setup = {"day": "2026-12-28", "min": 650, "max": 680, "max_attempts": 5}
    assert read(api, sam) == setup | {"game": None, "streak": 0, "longest_streak": 0} | NO_HOPE
    first, again = (api.post("/daily", headers=bearer(sam)) for _ in range(2))
    game = ok(first, 201)
    assert first.headers["location"] == f"/games/{game['id']}"
    assert game == game | setup | {"difficulty": "custom", "hints_left": 0}
    assert ok(again) == read(api, sam)["game"] == game
    problem = refused(api.move(game, "hints", sam), 409, "no_hint_left")
    assert problem["detail"] == "The daily game has no hints."
    result = api.play(game, [665, 657, 654, 655], sam)
    assert pick(result, "result personal_best server_best") == ("correct", False, False)
    won = result["game"]
    assert ok(api.get(f"/games/{game['id']}/review"))["share"] == "Highlow 2026-12-28 4/5\n🟩🟩❌🟩"
    assert read(api, sam) == setup | {"game": won, "streak": 1, "longest_streak": 1} | NO_HOPE
    assert [ok(api.post("/daily", headers=bearer(sam)))] == api.walk("/games") == [won]
    assert set(api.records().values()) == {None}
    assert {pick(each, "played skill") for each in api.stats(sam).values()} == {(0, None)}


def test_a_guest_gets_a_new_game_each_time_and_no_streak(api, world):
    assert win(api, world, None)["id"] != win(api, world, None)["id"]
    assert pick(read(api, None), "game streak longest_streak") == (None, None, None)
    for method in ("GET", "POST"):
        wrong = api.request(method, "/daily", headers=bearer({"token": "wrong"}))
        refused(wrong, 401, "invalid_token")


def test_any_other_game_has_no_day_and_nothing_to_share(shared_api):
    game = shared_api.halve(shared_api.start())["game"]
    review = ok(shared_api.get(f"/games/{game['id']}/review"))
    assert (game["day"], next(iter(review.items()))) == (None, ("share", None))


@pytest.mark.parametrize(
    ("now", "first", "last"),
    [
        ("2026-12-31T09:59:59", "2026-12-30", "2026-12-31"),
        ("2026-12-31T10:00:00", "2026-12-30", "2027-01-01"),  # It is midnight at UTC+14.
        ("2026-12-31T11:59:59", "2026-12-30", "2027-01-01"),
        ("2026-12-31T12:00:00", "2026-12-31", "2027-01-01"),  # It is midnight at UTC-12.
    ],
)
def test_a_day_is_open_while_it_is_that_date_anywhere(sqlite_api, world, now, first, last):
    api, world.now = sqlite_api, datetime.fromisoformat(f"{now}Z")
    assert read(api, None)["day"] == "2026-12-31"
    for day, beyond in ((first, -1), (last, 1)):
        assert read(api, None, day)["day"] == start(api, world, None, day)["day"] == day
        closed = {"day": str(date.fromisoformat(day) + timedelta(days=beyond))}
        for response in (api.get("/daily", params=closed), api.post("/daily", json=closed)):
            problem = refused(response, 422, "invalid_request", "day")
            assert f"from {first} to {last}" in problem["detail"]


def test_a_day_is_read_kindly_but_never_guessed_at(shared_api):
    assert read(shared_api, None, ' "2026-03-04\u200b"')["day"] == "2026-03-04"
    for day in ("3/4/2026", "2026-02-30", "2026-03-04T12:00:00Z", "today", 1772582400, True, []):
        response = shared_api.post("/daily", json={"day": day})
        assert "YYYY-MM-DD" in refused(response, 422, "invalid_request", "day")["detail"]
    for day in ("0001-01-01", "9999-12-31"):
        refused(shared_api.get("/daily", params={"day": day}), 422, "invalid_request", "day")


def test_a_streak_runs_over_midnight_and_new_year_until_a_day_is_missed_or_lost(api, world):
    world.now, sam = datetime(2026, 12, 30, 12, tzinfo=UTC), api.sign_up()
    win(api, world, sam)
    world.now = datetime(2026, 12, 31, 23, 59, tzinfo=UTC)
    assert streaks(api, sam) == (1, 1)
    late = start(api, world, sam)
    assert streaks(api, sam) == (1, 1)
    world.wait(minutes=2)
    assert streaks(api, sam) == (0, 1)
    assert api.play(late, [late["min"]], sam)["game"]["day"] == "2026-12-31"
    assert streaks(api, sam) == (2, 2)
    win(api, world, sam)
    assert streaks(api, sam) == (3, 3)
    world.wait(days=2)
    assert streaks(api, sam) == (0, 3)
    for lose in (
        lambda game: ok(api.move(game, "give-up", sam)),
        lambda game: api.play(game, range(game["max"], 0, -1)[: game["max_attempts"]], sam),
    ):
        win(api, world, sam)
        world.wait(days=1)
        assert streaks(api, sam) == (1, 3)
        lose(start(api, world, sam))
        assert streaks(api, sam) == (0, 3)
        world.wait(days=1)


@pytest.mark.parametrize(("zone", "time"), [(14, "00:00:00"), (-12, "23:59:59")])
def test_the_first_and_the_last_time_zone_keep_a_streak(sqlite_api, world, zone, time):
    sam = sqlite_api.sign_up()
    for streak, day in enumerate(("2026-12-30", "2026-12-31", "2027-01-01")):
        world.now = datetime.fromisoformat(f"{day}T{time}{zone:+03}:00")
        assert streaks(sqlite_api, sam, day) == (streak, streak)
        assert figures(sqlite_api, sam) == (streak,) * 4
        win(sqlite_api, world, sam, day)
        assert streaks(sqlite_api, sam, day) == (streak + 1, streak + 1)
        assert figures(sqlite_api, sam) == (streak + 1,) * 4
    world.now = datetime.fromisoformat(f"2027-01-02T{time}{zone:+03}:00")
    ok(sqlite_api.move(start(sqlite_api, world, sam, "2027-01-02"), "give-up", sam))
    assert figures(sqlite_api, sam) == (4, 3, 0, 3)


def test_the_public_streak_lasts_until_a_missed_day_is_over_in_every_zone(api, world):
    sam = api.sign_up()
    assert figures(api, sam) == (0, 0, 0, 0)
    for day in (30, 31):
        world.now = datetime(2026, 12, day, 12, tzinfo=UTC)
        win(api, world, sam)
    world.now = datetime(2027, 1, 2, 11, 59, 59, tzinfo=UTC)
    assert figures(api, sam) == (2, 2, 2, 2)
    world.wait(seconds=1)
    assert figures(api, sam) == (2, 2, 0, 2)
    game = start(api, world, sam)
    assert figures(api, sam)[0] == 2
    api.play(game, [game["max"]], sam)
    assert figures(api, sam) == (3, 2, 0, 2)


def test_daily_games_are_listed_by_their_player_and_by_their_day(api, world):
    sam, kim, days, others = api.sign_up(), api.sign_up(), [], []
    for _ in range(3):
        world.wait(days=1)
        others.insert(0, api.start(sam, max=99))
        days.insert(0, win(api, world, sam))
        world.wait(seconds=1)
        guests = win(api, world, None)
    start(api, world, kim)
    world.wait(days=1)
    left = start(api, world, sam)
    world.wait(days=400)

    def own(**filters):
        return ids(api.walk("/players/me/games", sam, limit=2, **filters))

    assert own(daily=True) == own(daily=" TRUE ", difficulty="custom") == ids([left, *days])
    assert own(daily=False) == own(daily=0) == ids(others)
    assert own(daily=True, status="in_progress") == ids([left])
    day = days[0]["day"]
    assert api.walk("/games", day=day, limit=1) == [guests, days[0]]
    assert api.walk("/games", sam, day=day, player_id="me") == [days[0]]
    assert own(daily=True, difficulty="easy") == api.walk("/games", day="9999-12-31") == []


@pytest.mark.parametrize(
    ("path", "name", "value", "other"),
    [("/games", "day", "2026-03-04", "2026-03-05"), ("/players/me/games", "daily", "false", "")],
)
def test_a_cursor_keeps_to_its_day_or_kind(sqlite_api, world, path, name, value, other):
    api, sam = sqlite_api, sqlite_api.sign_up()
    for _ in range(2):
        win(api, world, None)
        api.start(sam)
    page = ok(api.get(path, params={name: value, "limit": 1}, headers=bearer(sam)))
    query = {name: other, "cursor": page["next_cursor"]}
    refused(api.get(path, params=query, headers=bearer(sam)), 422, "invalid_request", "cursor")


def test_a_bad_filter_is_named(shared_api):
    headers = bearer(shared_api.sign_up())
    for path, name, advice in (
        ("/games", "day", "YYYY-MM-DD"),
        ("/players/me/games", "daily", "boolean"),
    ):
        for value in ("today", "2026-02-30", "1772582400", "\0"):
            response = shared_api.get(path, params={name: value}, headers=headers)
            assert advice in refused(response, 422, "invalid_request", name)["detail"]


def test_a_removed_game_leaves_a_gap_and_a_removed_player_a_guests_games(api, world, database_url):
    sam, kim, won = api.sign_up(), api.sign_up(), []
    for _ in range(4):
        world.wait(days=1)
        won.append(win(api, world, sam))
    win(api, world, kim)
    upkeep.remove_game(parse_url(database_url), won[2]["id"])
    assert (streaks(api, sam), streaks(api, kim)) == ((1, 2), (1, 1))
    for player in (sam, kim):
        ok(api.delete("/players/me", headers=bearer(player)), 204)
    assert pick(api.read(won[3]), "day player") == (won[3]["day"], None)


def test_only_a_new_game_counts_towards_the_rate_limit(serve, sqlite_url, world):
    api = serve(sqlite_url, game_rate_limit="2/day")
    sam = api.sign_up()
    game = start(api, world, sam)
    assert [ok(api.post("/daily", headers=bearer(sam))) for _ in range(3)] == [game] * 3
    start(api, world, sam, "2026-03-05")
    refused(api.post("/games", headers=bearer(sam)), 429, "rate_limited")


def test_the_database_itself_holds_a_player_to_one_game_a_day(api, world, database_url):
    with pytest.raises(IntegrityError):
        clone_game(database_url, start(api, world, api.sign_up()), 1)
