from datetime import UTC, datetime

import pytest

from tests.support.api import bearer, ok, pick, refused

FLAGS = "personal_best server_best"


def test_the_record_is_the_lowest_win_and_a_tie_does_not_take_it(api, world):
    assert api.records() == dict.fromkeys(["easy", "medium", "hard", "classic", "unlimited"])
    sam = api.sign_up("Sam")
    plays = [(None, 4), (sam, 5), (sam, 5), (sam, 4), (sam, 2), (None, 2)]
    results = [world.win(api, player, score) for player, score in plays]
    assert [pick(result, FLAGS) for result in results] == [
        (False, True),
        (True, False),
        (False, False),
        (True, False),
        (True, True),
        (False, False),
    ]
    assert api.records()["easy"] == {
        "score": 2,
        "attempts_used": 2,
        "hints_used": 0,
        "elapsed_seconds": 1,
        "finished_at": "2026-03-04T12:00:05.000000Z",
        "game_id": results[4]["game"]["id"],
        "player": {"id": sam["id"], "name": "Sam"},
    }


def test_a_tie_takes_nothing_even_on_a_clock_set_back(api, world):
    player = api.sign_up()
    first = world.win(api, player, 2)["game"]
    world.wait(minutes=-5)
    assert pick(world.win(api, player, 2), FLAGS) == (False, False)
    assert api.records()["easy"]["game_id"] == first["id"]


def test_a_resent_win_says_whether_it_still_is_the_best(api, world):
    player = api.sign_up()
    game = world.win(api, player, 2)["game"]
    assert pick(api.play(game, [70], player), f"counted {FLAGS}") == (False, True, True)
    assert pick(api.play(game, [1], player), FLAGS) == (False, False)
    world.win(api, player, 1)
    assert pick(api.play(game, [70], player), FLAGS) == (False, False)
    assert api.board()["total"] == 1


def test_custom_games_and_late_guesses_are_not_ranked(api):
    player = api.sign_up()
    assert pick(api.play(api.start(player, secret=1), [1], player), FLAGS) == (False, False)
    lost = api.play(api.start(player, difficulty="hard"), [1, 2, 3], player)["game"]
    refused(api.guess(lost, 70, player), 409, "game_over")
    assert not any(api.records().values())
    for difficulty in ("custom", "extreme"):
        refused(api.get(f"/leaderboards/{difficulty}"), 422, "invalid_request", "difficulty")


def test_a_win_today_is_on_the_day_board_though_last_weeks_was_better(api, world):
    player = api.sign_up()
    for score, days_later in ((1, 6), (3, 1), (5, 0)):
        world.win(api, player, score)
        world.wait(days=days_later)
    boards = [api.board(player, "Easy", period=period) for period in ("", "WEEK", "day")]
    assert [(board["period"], board["me"]["score"], board["ends_at"]) for board in boards] == [
        ("all", 1, None),
        ("week", 3, "2026-03-16T00:00:00.000000Z"),
        ("day", 5, "2026-03-12T00:00:00.000000Z"),
    ]


@pytest.mark.parametrize(
    ("won", "same_week", "next_week"),
    [((2026, 12, 28), (2027, 1, 3), (2027, 1, 4)), ((2024, 12, 30), (2025, 1, 5), (2025, 1, 6))],
)
def test_an_iso_week_runs_across_the_new_year(api, world, won, same_week, next_week):
    world.now = datetime(*won, tzinfo=UTC)
    world.win(api, api.sign_up(), 1)
    world.now = datetime(*same_week, 23, 59, 59, 999_999, tzinfo=UTC)
    board = api.board(period="week")
    world.now = datetime(*next_week, tzinfo=UTC)
    assert (board["total"], datetime.fromisoformat(board["ends_at"])) == (1, world.now)
    assert api.board(period="week")["total"] == 0


def test_a_cursor_keeps_the_period_of_its_first_page(api, world):
    for score in (1, 2):
        world.win(api, api.sign_up(), score)
    first = api.board(period="day", limit=1)
    world.wait(days=1)
    second = api.board(cursor=first["next_cursor"], period="day")
    assert pick(second, "period ends_at total") == pick(first, "period ends_at total")
    assert [row["rank"] for row in second["items"]] == [2]


def test_tied_players_page_with_no_repeat_or_skip(api, world):
    leader, last = api.sign_up(), api.sign_up()
    tied = [api.sign_up() for _ in range(45)]
    world.win(api, leader, 1)
    world.win(api, last, 3)
    for number, player in enumerate(tied):
        world.wait(seconds=number % 15 == 0)  # Fifteen at a time even finish in the same instant.
        api.play(api.start(player), [1, 70], player)
    rows = api.walk("/leaderboards/easy", limit=7)
    assert [row["rank"] for row in rows] == [1, *[2] * 45, 47]
    by_player = {row["player"]["id"]: row for row in rows}
    for player in (leader, last, *tied):
        assert pick(api.board(player, limit=1), "me total") == (by_player[player["id"]], 47)


def test_walking_away_from_a_game_lowers_the_win_rate(api, world):
    player = api.sign_up()
    world.win(api, player, 2)
    api.play(api.start(player), [1], player)
    api.start(player)
    stats = api.stats(player)
    figures = "played won win_rate average_score distribution"
    assert pick(stats["easy"], figures) == (2, 1, 0.5, 2, [{"score": 2, "games": 1}])
    assert pick(stats["hard"], f"{figures} best") == (0, 0, None, None, [], None)
    assert ok(api.get("/players/me/stats", headers=bearer(player)))["items"] == [*stats.values()]
