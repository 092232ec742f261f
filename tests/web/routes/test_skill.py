import random

import pytest

from highlow import Settings, create_app
from highlow.server.serve import serve_privately
from tests.support.api import Api, bearer, middle, ok, pick, refused

# A secret, the guesses, how many of those are best, and whether the player then gives up.
PERFECT = (70, [50, 75, 62, 68, 71, 70], 6, False)
LOST_WITH_3 = (70, [50, 75, 62, *range(1, 8)], 3, False)
ONE_OF_3 = (100, [50, 1, 100], 1, False)
BAD = (1, [1], 0, False)
LEFT = (70, [50], None, False)
LUCKY = (50, [50], 1, False)
GIVEN_UP = (70, [50], 1, True)


def play(api, world, player, *games):
    for world.secret, guesses, best, gives_up in games:
        world.wait(seconds=1)
        game = api.play(api.start(player), guesses, player)["game"]
        if gives_up:
            ok(api.move(game, "give-up", player))
        if best is not None:
            moves = ok(api.get(f"/games/{game['id']}/review"))["moves"]
            assert sum(move["grade"] == "best" for move in moves) == best
    return game


@pytest.mark.parametrize(
    ("games", "skill"),
    [
        ([PERFECT], 10),
        ([BAD] * 3 + [PERFECT] * 10, 100),
        ([PERFECT] * 9 + [LOST_WITH_3], 93),
        ([ONE_OF_3] * 3, 10),
        ([LEFT] * 9 + [LUCKY], 10),
        ([PERFECT] * 10 + [GIVEN_UP], 90),
        ([LEFT], None),
        ([GIVEN_UP], 0),
    ],
)
def test_skill_follows_from_the_last_ten_games(sqlite_api, world, games, skill):
    api, player = sqlite_api, sqlite_api.sign_up()
    play(api, world, player, *games)
    assert [item["skill"] for item in api.stats(player).values()] == [skill, *[None] * 4]


def test_the_last_ten_are_those_started_last_and_a_resend_changes_nothing(api, world):
    player = api.sign_up()
    oldest = api.start(player)
    last = play(api, world, player, *[LUCKY] * 10)
    api.start(player)  # With no move, it is not played.
    ok(api.move(oldest, "give-up", player))
    play(api, world, player, LEFT)
    api.play(last, [50], player)
    assert api.stats(player)["easy"]["skill"] == 100


def test_the_board_shares_ranks_and_puts_the_earlier_first(api, world):
    names = ["Low", "Early", "Late", "Top", "Idle"]
    low, early, late, top, idle = map(api.sign_up, names)
    for player, games in ((low, [BAD]), (early, [LUCKY]), (late, [LUCKY]), (top, [LUCKY] * 2)):
        play(api, world, player, *games)
    play(api, world, early, BAD)  # It leaves the skill as it was, and so its time.
    play(api, world, idle, LEFT)
    rows = api.walk("/leaderboards/Easy/skill", limit=1)
    assert [(row["player"]["name"], *pick(row, "rank skill")) for row in rows] == [
        ("Top", 1, 20),
        ("Early", 2, 10),
        ("Late", 2, 10),
        ("Low", 4, 0),
    ]
    assert rows[1]["since"] == "2026-03-04T12:00:02.000000Z"
    board = api.skill_board(low, limit=1)
    assert pick(board, "difficulty total items me") == ("easy", 4, rows[:1], rows[3])
    assert api.skill_board(idle)["me"] is api.skill_board()["me"] is None
    assert pick(api.skill_board(top, "hard"), "total items me") == (0, [], None)
    refused(api.get("/leaderboards/custom/skill"), 422, "invalid_request", "difficulty")
    refused(
        api.get("/leaderboards/easy/skill", headers=bearer({"token": "x"})), 401, "invalid_token"
    )


def test_of_four_bots_only_the_one_that_halves_reaches_100(sqlite_url):
    dice = random.Random(1)

    def quarter(game):
        return game["remaining"]["min"] + game["remaining"]["count"] // 4

    def any_number(game):
        return dice.randint(game["remaining"]["min"], game["remaining"]["max"])

    app = create_app(Settings(database_url=sqlite_url), pick_secret=random.Random(1).choice)
    with serve_privately(app) as url, Api(url) as api:
        for strategy in (middle, quarter, any_number):
            bot = api.sign_up(strategy.__name__)
            for _ in range(12):
                game = api.start(bot)
                while game["status"] == "in_progress":
                    game = api.play(game, [strategy(game)], bot)["game"]
        bot = api.sign_up("restart")
        while api.play(api.start(bot), [50], bot)["result"] != "correct":
            pass
        skills = {row["player"]["name"]: row["skill"] for row in api.skill_board()["items"]}
        assert api.board(bot)["me"]["rank"] == 1
    assert (skills.pop("middle"), skills.pop("restart")) == (100, 10)
    assert [skill < 100 for skill in skills.values()] == [True, True]
