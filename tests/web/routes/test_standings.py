"""The daily game's boards."""

import json
import random
from base64 import urlsafe_b64encode
from datetime import UTC, date, datetime, timedelta
from itertools import cycle

import pytest

from highlow.rules.daily import daily_setup
from highlow.services import upkeep
from highlow.storage import tables
from highlow.storage.engine.urls import parse_url
from tests.support.api import bearer, middle, ok, pick, refused
from tests.support.backstage import execute, run_migration, transaction
from tests.support.recount import DailyRecount

MONDAY = date(2026, 12, 28)  # Its range is 650 to 680, in five attempts.
ZONES = (-10, -8, -5, -3, 0, 1, 2, 5.5, 8, 9, 12, 13)


@pytest.fixture(autouse=True)
def a_monday(world):
    world.now, world.secret = datetime(2026, 12, 28, 12, tzinfo=UTC), 655


def start(api, player, day=MONDAY):
    return ok(api.post("/daily", json={"day": str(day)}, headers=bearer(player)), 201)


def board(api, player=None, **query):
    return api.board(player, "daily", **query)


def points_of(api, game):
    return ok(api.get(f"/games/{game['id']}/review"))["points"]


def test_play_ranks_and_neither_luck_nor_the_time_of_day_does(api, world):
    plays = {
        "Slow": (20, [665, 657, 653, 655]),
        "Lucky": (1, [655]),
        "Slipped": (8, [665, 657, 654, 655]),
        "Quick": (10, [665, 657, 653, 655]),
        "Lost": (5, [680, 679, 678, 677, 676]),
    }
    for name, (seconds, guesses) in plays.items():
        game = start(api, player := api.sign_up(name))
        world.wait(seconds=seconds)
        api.play(game, guesses, player)
    guests_game = api.halve(start(api, None))["game"]
    assert points_of(api, guests_game) == 100
    assert points_of(api, api.play(api.start(secret=1), [1])["game"]) is None
    ok(api.move(start(api, quitter := api.sign_up()), "give-up", quitter))
    start(api, api.sign_up())
    found = board(api, player, limit=4)
    assert [(it["player"]["name"], *pick(it, "rank points streak")) for it in found["items"]] == [
        ("Quick", 1, 100, 1),
        ("Slow", 2, 100, 1),
        ("Slipped", 3, 87, 1),
        ("Lucky", 4, 50, 1),
    ]
    assert found["me"] == {
        "rank": 5,
        "points": 10,
        "player": {"id": player["id"], "name": "Lost"},
        "played": 1,
        "won": 0,
        "seconds_per_guess": 1,
        "game_id": game["id"],
        "share": "Highlow 2026-12-28 X/5\n❌❌❌❌🟩",
        "streak": 0,
    }
    heading = "period day ends_at total"
    assert pick(found, heading) == ("day", "2026-12-28", "2026-12-29T12:00:00.000000Z", 5)
    week = board(api, player, period=" Week", day="2027-01-03")
    assert pick(week, heading) == ("week", "2026-12-28", "2027-01-04T12:00:00.000000Z", 5)
    assert week["me"] == found["me"] | dict.fromkeys(["game_id", "share", "streak"])
    assert board(api, quitter)["me"] is None


def test_a_game_that_ends_once_its_day_has_closed_saves_a_streak_and_is_on_no_board(api, world):
    sam, kim = api.sign_up(), api.sign_up()
    in_time, late = start(api, sam), start(api, kim)
    world.now = datetime(2026, 12, 29, 11, 59, 59, 999_999, tzinfo=UTC)
    api.halve(in_time, sam)
    world.wait(microseconds=1)
    hope = {"days": 1, "games": [{"id": late["id"], "day": "2026-12-28"}]}
    assert pick(ok(api.get("/daily", headers=bearer(kim))), "streak open_streak") == (0, hope)
    api.halve(late, kim)
    assert pick(ok(api.get("/daily", headers=bearer(kim))), "streak open_streak") == (1, None)
    for period in ("day", "week"):
        rows = board(api, period=period, day=MONDAY)["items"]
        assert [row["player"]["id"] for row in rows] == [sam["id"]]


def win_at_pace(api, world, player, day, pace):
    """Earn 100 points with one guess, which takes this many seconds."""
    numbers = daily_setup(day).numbers
    world.now = datetime.fromisoformat(f"{day}T12:00Z")
    world.secret = numbers[len(numbers) // 2]
    game = start(api, player, day)
    world.wait(seconds=pace)
    return api.play(game, [world.secret], player)["game"]


def test_a_week_counts_the_best_five_days_at_their_median_pace(api, world):
    weeks = {"Working days": [4, 4, 300, 4, 4], "Every day": [6] * 7, "Missed one": [2, 50, 4, 3]}
    for name, paces in weeks.items():
        player = api.sign_up(name)
        for offset, pace in enumerate(paces):
            win_at_pace(api, world, player, MONDAY + timedelta(offset), pace)
    rows = board(api, period="week", day=MONDAY)["items"]
    assert [
        (row["player"]["name"], *pick(row, "rank points seconds_per_guess won")) for row in rows
    ] == [
        ("Working days", 1, 500, 4, 5),
        ("Every day", 2, 500, 6, 7),
        ("Missed one", 3, 400, 3.5, 4),
    ]


def test_only_equal_points_at_an_equal_pace_share_a_rank_wherever_a_page_begins(api, world):
    players = [api.sign_up() for _ in range(7)]
    for player, pace in zip(players, [1, 2, 2, 2, 3, 3, 4], strict=True):
        win_at_pace(api, world, player, MONDAY, pace)
    ranks = [1, 2, 2, 2, 5, 5, 7]
    for limit in (1, 2, 3, 7):
        assert [row["rank"] for row in api.walk("/leaderboards/daily", limit=limit)] == ranks
    assert [board(api, player, limit=1)["me"]["rank"] for player in players] == ranks


@pytest.mark.parametrize(("period", "closes"), [("day", "2026-12-29"), ("week", "2027-01-04")])
def test_a_board_is_final_a_minute_after_it_closes(sqlite_api, world, period, closes):
    world.now = datetime.fromisoformat(f"{closes}T12:00:59.999999Z")
    assert board(sqlite_api, period=period, day=MONDAY)["final"] is False
    world.wait(microseconds=1)
    assert board(sqlite_api, period=period, day=MONDAY)["final"] is True


def test_an_old_board_shows_the_streak_of_its_own_day(sqlite_api, world):
    sam, days = sqlite_api.sign_up(), [MONDAY + timedelta(offset) for offset in range(3)]
    for day in days:
        win_at_pace(sqlite_api, world, sam, day, 1)
    assert [board(sqlite_api, sam, day=day)["me"]["streak"] for day in days] == [1, 2, 3]


def play_three_weeks(api, world):
    """Twelve players, each at nine in their own morning. Some slip, lose, miss or finish late."""
    dice, players, unfinished = random.Random(31), [api.sign_up() for _ in ZONES], []
    days = [MONDAY + timedelta(offset) for offset in range(21)]
    moods = ["halves"] * 5 + ["slips", "guesses", "leaves", "quits", "away"]
    for day in days:
        for zone, player in zip(ZONES[::-1], players, strict=True):
            world.now = datetime.fromisoformat(f"{day}T09:00Z") - timedelta(hours=zone)
            mood, has_weekends_off = dice.choice(moods), player in players[::2]
            if mood == "away" or (has_weekends_off and day.weekday() >= 5):
                continue
            numbers = daily_setup(day).numbers
            # Halving finds these in one or two guesses, which keeps the test short.
            world.secret = numbers[len(numbers) // dice.choice([2, 4])]
            game = start(api, player, day)
            world.wait(seconds=dice.choice([4, 8, dice.uniform(1, 90)]))  # Some paces are equal.
            if mood == "quits":
                ok(api.move(game, "give-up", player))
            elif mood == "leaves":
                unfinished.append((game, world.secret, player))
            elif mood == "guesses":
                api.play(game, numbers[: game["max_attempts"]], player)
            elif mood == "slips":
                api.play(game, [middle(game) + 1, world.secret], player)
            else:
                api.halve(game, player)
            if unfinished and dice.random() < 0.1:
                game, secret, owner = unfinished.pop(dice.randrange(len(unfinished)))
                api.play(game, [secret], owner)
    return players, days


def test_every_board_of_three_weeks_equals_a_recount_and_what_the_migrations_make(
    api, world, database_url
):
    def stored():
        with transaction(database_url) as connection:
            counted = tables.tallies.select().where(tables.tallies.c.players > 0)
            queries = (tables.standings.select(), tables.streaks.select(), counted)
            return [sorted(connection.execute(query).all()) for query in queries]

    url, (players, days) = parse_url(database_url), play_three_weeks(api, world)
    ok(api.delete("/players/me", headers=bearer(players[0])), 204)
    upkeep.remove_player(url, players[1]["name"], with_games=True)
    for day in days[2::4]:
        upkeep.remove_game(url, board(api, day=day)["items"][0]["game_id"])
    upkeep.prune(url, timedelta(), lambda: world.now)

    recount, players, rows = DailyRecount(api, days), players[2:], []
    for day, caller in zip(days, cycle(players)):
        rows += recount.assert_board_adds_up("day", day, [caller])
    assert (len(rows) > 100, {row["won"] for row in rows}) == (True, {0, 1})
    for day in days[3::7]:
        assert len(recount.assert_board_adds_up("week", day, players)) == 10
    for player in players:
        if me := board(api, player, day=days[-1])["me"]:
            own = ok(api.get("/daily", params={"day": days[-1]}, headers=bearer(player)))
            assert pick(me, "streak game_id") == (own["streak"], own["game"]["id"])

    kept_up = stored()
    for statement in ("DROP TABLE standings", "DROP TABLE streaks", "DELETE FROM tallies"):
        execute(database_url, statement)
    with transaction(database_url) as connection:
        run_migration(connection, "0006")
        run_migration(connection, "0008")
        run_migration(connection, "0009", now=datetime(2026, 12, 28, 13, tzinfo=UTC))
    assert stored() == kept_up


def test_an_upgrade_recounts_only_the_open_weeks(api, world, database_url):
    def week(monday):
        return pick(board(api, sam, period="week", day=monday)["me"], "points seconds_per_guess")

    sam, next_monday = api.sign_up(), MONDAY + timedelta(7)
    left_unfinished, secret = start(api, sam), world.secret
    for offset, pace in enumerate([1, 2, 3, 4, 5, 9, 1, 2, 3, 4, 5, 9, 11], 1):
        win_at_pace(api, world, sam, MONDAY + timedelta(offset), pace)
    for statement in ("DROP TABLE standings", "DELETE FROM tallies"):
        execute(database_url, statement)
    with transaction(database_url) as connection:
        run_migration(connection, "0006")  # This is how release 1.4 added a week up.
    assert [week(MONDAY), week(next_monday)] == [(600, 4), (700, 5)]

    with transaction(database_url) as connection:
        run_migration(connection, "0009", now=datetime(2027, 1, 4, 12, 1, tzinfo=UTC))
    assert [week(MONDAY), week(next_monday)] == [(600, 4), (500, 3)]
    api.play(left_unfinished, [secret], sam)
    assert week(MONDAY) == (600, 4)

    with transaction(database_url) as connection:
        run_migration(connection, "0009", now=datetime(2027, 1, 4, 12, 0, 59, tzinfo=UTC))
    assert week(MONDAY) == (500, 3)
    assert board(api, period="week", day=MONDAY)["total"] == 1


def test_a_cursor_keeps_the_day_of_its_first_page(api, world):
    for player in (api.sign_up(), api.sign_up()):
        api.halve(start(api, player), player)
    cursor = board(api, limit=1)["next_cursor"]
    world.wait(days=1)
    second = board(api, cursor=cursor)
    assert (second["day"], len(second["items"])) == ("2026-12-28", 1)
    forged = ["daily/day/None", "2026-12-28", 0, float("nan"), "f" * 32]
    for query in (
        {"cursor": cursor, "period": "week"},
        {"cursor": cursor, "day": "2026-12-27"},
        {"cursor": urlsafe_b64encode(json.dumps(forged).encode()).decode()},
    ):
        refused(api.get("/leaderboards/daily", params=query), 422, "invalid_request", "cursor")


@pytest.mark.parametrize("period", ["day", "week"])
def test_any_date_has_a_board(api, period):
    for day in ("0001-01-01", "2031-06-04", "9999-12-31"):
        assert pick(board(api, api.sign_up(), period=period, day=day), "total items me") == (
            0,
            [],
            None,
        )


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [("period", "all", "one of day, week"), ("day", "yesterday", "YYYY-MM-DD")],
)
def test_a_bad_day_or_period_is_named(shared_api, name, value, advice):
    response = shared_api.get("/leaderboards/daily", params={name: value})
    assert advice in refused(response, 422, "invalid_request", name)["detail"]
