"""Swagger's example answers are ones that a server sends."""

import json
import re

import jsonschema_rs
import pytest

from tests.support.api import OPENAPI, bearer, middle, ok

OPERATIONS = {
    operation["operationId"]: (method, path, operation)
    for path, operations in OPENAPI["paths"].items()
    for method, operation in operations.items()
}


def examples(name):
    """The values of all an operation's example answers, by their names."""
    responses = OPERATIONS[name][2]["responses"].values()
    contents = [content for each in responses for content in each.get("content", {}).values()]
    return {key: each["value"] for content in contents for key, each in content["examples"].items()}


def masked(value):
    """With what is random by design replaced by its length."""
    random = r"[0-9a-f]{32,64}|hl_[\w-]+"
    return json.loads(re.sub(random, lambda found: str(len(found[0])), json.dumps(value)))


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_example_fits_its_schema_and_is_no_placeholder(name):
    operation = OPERATIONS[name][2]
    parts = [*operation["responses"].values(), operation.get("requestBody", {})]
    for content in (content for part in parts for content in part.get("content", {}).values()):
        schema = content["schema"] | {"components": OPENAPI["components"]}
        assert content["examples"]
        for example in content["examples"].values():
            is_valid = jsonschema_rs.is_valid(schema, example["value"], validate_formats=True)
            # A published key must not work, so that one example is left for its reader to fill in.
            assert is_valid == (example["value"] != {"idempotency_key": ""})
            assert not re.search(r'"string"|"count": 0|additionalProp', json.dumps(example))
    problems = [each for each in examples(name).values() if each.get("status") == 422]
    assert all(problem["errors"] for problem in problems)
    assert all(parameter["description"] for parameter in operation.get("parameters", ()))


def test_the_examples_tell_one_game_as_a_server_does(sqlite_api, world):
    api, told, player, ids = sqlite_api, set(), None, {"player_id": "me", "difficulty": "easy"}

    def tell(name, example, body=None, after=0, **query):
        world.wait(seconds=after)
        method, path, _ = OPERATIONS[name]
        options = {"json": body, "params": query, "headers": bearer(player)}
        answer = api.request(method, path.format(**ids), **options).json()
        assert masked(answer) == masked(examples(name)[example])
        told.add(name)
        return answer

    player = tell("create_player", "signed_up", {"name": "Sam"})
    ids["game_id"] = tell("create_game", "new_game", after=5)["id"]
    tell("make_guess", "first_guess", {"guess": 50}, after=5)
    tell("make_guess", "guess_out_of_range", {"guess": 101})
    tell("take_hint", "first_hint", after=5)
    tell("get_game", "in_progress")
    tell("review_game", "game_in_progress")
    world.wait(seconds=5)
    ok(api.guess({"id": ids["game_id"]}, 90, player))
    tell("make_guess", "winning_guess", {"guess": 70}, after=5)
    tell("make_guess", "game_over", {"guess": 1})
    for name in OPERATIONS:
        for example in {"after_the_win", "won", "all", "profile", "alive", "ready"} & set(
            examples(name)
        ):
            tell(name, example)
    tell("get_daily", "not_started")
    assert ok(api.get("/daily")) == examples("get_daily")["as_a_guest"]
    world.secret = examples("get_daily")["as_a_guest"]["min"] + 20
    for _ in ("new", "sent again"):
        tell("start_daily_game", "todays_game")
    daily = tell("get_daily", "started")["game"]
    for number in (middle(daily), world.secret):
        world.wait(seconds=5)
        ok(api.guess(daily, number, player))
    tell("list_games", "one_days_results", day=daily["day"])
    tell("get_daily_leaderboard", "the_day")
    tell("get_daily_leaderboard", "the_week", period="week")
    tell("list_my_games", "only_daily_games", daily=True)
    tell("get_player_stats", "after_a_daily_win")
    player = tell("replace_token", "new_token", {"idempotency_key": "k" * 16})
    tell("create_player", "name_taken", {"name": "Sam"})
    tell("rename_me", "renamed", {"name": "Robin"})
    assert set(OPERATIONS) - told == {"give_up", "delete_me"}
    ids_shown = set(
        re.findall(r'"(?:game_)?id": "(\w+)"', json.dumps([*map(examples, OPERATIONS)]))
    )
    assert len(ids_shown) == 3  # One player, their ranked game and their daily game.


def test_the_example_of_a_streak_that_can_be_saved_is_a_real_one(sqlite_api, world):
    headers, world.secret = bearer(sqlite_api.sign_up()), ok(sqlite_api.get("/daily"))["min"]
    ok(sqlite_api.post("/daily", headers=headers), 201)
    world.wait(days=1)
    real = ok(sqlite_api.get("/daily", headers=headers))
    assert masked(real) == masked(examples("get_daily")["if_left_overnight"])


def test_the_example_of_an_invalid_request_is_a_real_one(shared_api):
    real = shared_api.get("/best-scores?colour=red").json()
    assert real == examples("list_best_scores")["invalid_request"]


def test_a_board_offers_only_ranked_difficulties():
    for name in ("get_leaderboard", "get_skill_leaderboard"):
        offered = OPERATIONS[name][2]["parameters"][0]["schema"]["enum"]
        assert offered == [
            item["difficulty"] for item in examples("list_difficulties")["all"]["items"]
        ]
