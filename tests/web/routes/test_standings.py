"""The daily game's boards."""

import json
import random
from base64 import urlsafe_b64encode
from datetime import UTC, date, datetime, timedelta

import pytest
from alembic import command

from highlow.rules.daily import daily_setup
from highlow.services import upkeep
from highlow.storage.admin.schema import alembic_config
from highlow.storage.engine.urls import parse_url
from tests.support.api import bearer, middle, ok, pick, refused
from tests.support.backstage import execute, transaction
from tests.support.recount import assert_daily_board_adds_up

MONDAY = date(2026, 12, 28)  # Its range is 650 to 680, in five attempts.
ZONES = (-10, -8, -5, -3, 0, 1, 2, 5.5, 8, 9, 12, 13)


@pytest.fixture(autouse=True)
def a_monday(world):
    world.now, world.secret = datetime(2026, 12, 28, 12, tzinfo=UTC), 655


def start(api, player, day=MONDAY):
    return ok(api.post("/daily", json={"day": str(day)}, headers=bearer(player)), 201)


def board(api, player=None, **query):
    return api.board(player, "daily", **query)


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
    api.halve(start(api, None))
    ok(api.move(start(api, quitter := api.sign_up()), "give-up", quitter))
    start(api, api.sign_up())
    found = board(api, player, limit=4)
    assert [(it["player"]["name"], *pick(it, "rank points streak")) for it in found["items"]] == [
        ("Quick", 1, 100, 1),
        ("Slow", 1, 100, 1),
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


def play_a_fortnight(api, world):
    """Twelve players, each at nine in their own morning. Some slip, lose, miss or finish late."""
    dice, players, left = random.Random(31), [api.sign_up() for _ in ZONES], []
    days = [MONDAY + timedelta(each) for each in range(14)]
    for day in days:
        for zone, player in zip(ZONES[::-1], players, strict=True):
            world.now = datetime.fromisoformat(f"{day}T09:00Z") - timedelta(hours=zone)
            mood = dice.choice(["halves", "halves", "slips", "guesses", "leaves", "quits", "away"])
            if mood == "away":
                continue
            world.secret = dice.choice(daily_setup(day).numbers)
            game = start(api, player, day)
            world.wait(seconds=dice.uniform(1, 90))
            if mood == "quits":
                ok(api.move(game, "give-up", player))
            elif mood == "leaves":
                left.append((game, world.secret, player))
            else:
                wild = {"halves": 0, "slips": 1, "guesses": game["max_attempts"]}[mood]
                numbers = dice.sample(daily_setup(day).numbers, wild)
                for turn in range(game["max_attempts"]):
                    number = numbers[turn] if turn < wild else middle(game)
                    number = world.secret if mood == "halves" and turn == 2 else number
                    if (game := api.play(game, [number], player)["game"])["finished_at"]:
                        break
            if left and dice.random() < 0.1:
                game, secret, owner = left.pop(dice.randrange(len(left)))
                api.play(game, [secret], owner)
    return players, days


def test_every_board_of_a_fortnight_equals_a_recount_and_what_the_migration_makes(
    api, world, database_url
):
    def stored():
        return [
            sorted(execute(database_url, f"SELECT {' || '.join(columns)} FROM {table}"))
            for table, columns in (
                (
                    "standings",
                    ["board", "player_id", "shortfall", "seconds_per_guess", "played", "won"],
                ),
                ("tallies WHERE players > 0", ["board", "score", "players"]),
            )
        ]

    url, (players, days) = parse_url(database_url), play_a_fortnight(api, world)
    ok(api.delete("/players/me", headers=bearer(players[0])), 204)
    upkeep.remove_player(url, players[1]["name"], with_games=True)
    for day in days[2::4]:
        upkeep.remove_game(url, board(api, day=day)["items"][0]["game_id"])
    upkeep.prune(url, timedelta(), lambda: world.now)
    rows = [row for day in days for row in assert_daily_board_adds_up(api, "day", day)]
    assert (len(rows) > 60, {row["won"] for row in rows}) == (True, {0, 1})
    for day in days[3::7]:
        assert len(assert_daily_board_adds_up(api, "week", day)) == 10
    for player in players[2:]:
        if me := board(api, player, day=days[-1])["me"]:
            own = ok(api.get("/daily", params={"day": days[-1]}, headers=bearer(player)))
            assert pick(me, "streak game_id") == (own["streak"], own["game"]["id"])

    kept_up = stored()
    for statement in ("DROP TABLE standings", "DELETE FROM tallies"):
        execute(database_url, statement)
    with transaction(database_url) as connection:
        command.stamp(alembic_config(connection), "0005")
        command.upgrade(alembic_config(connection), "0006")
    assert stored() == kept_up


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
