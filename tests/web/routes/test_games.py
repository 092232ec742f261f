import hashlib
import re

import pytest

from highlow import Settings, create_app
from highlow.server.serve import serve_privately
from tests.support.api import Api, bearer, ok, pick, refused


def test_the_difficulties_are_listed_with_their_odds(shared_api):
    items = ok(shared_api.get("/difficulties"))["items"]
    assert [pick(item, "difficulty min max max_attempts win_chance") for item in items] == [
        ("easy", 1, 100, 10, 1),
        ("medium", 1, 100, 5, 0.31),
        ("hard", 1, 100, 3, 0.07),
        ("classic", 1, 100, 4, 0.15),
        ("unlimited", 1, 100, None, 1),
    ]


def test_a_new_game_has_every_field_and_no_secret(shared_api):
    response = shared_api.post("/games", json={"difficulty": "medium"})
    game = ok(response, 201)
    assert ok(shared_api.get(response.headers["location"])) == game
    assert re.fullmatch("[0-9a-f]{32} [0-9a-f]{64}", f"{game.pop('id')} {game.pop('commitment')}")
    assert game == {
        "difficulty": "medium",
        "min": 1,
        "max": 100,
        "max_attempts": 5,
        "status": "in_progress",
        "attempts_used": 0,
        "attempts_left": 5,
        "guesses": [],
        "hints": [],
        "hints_left": 3,
        "remaining": {"min": 1, "max": 100, "step": 1, "count": 100},
        "win_chance": 0.31,
        "score": None,
        "secret": None,
        "nonce": None,
        "player": None,
        "created_at": "2026-03-04T12:00:00.000000Z",
        "finished_at": None,
        "day": None,
        "elapsed_seconds": 0,
    }


@pytest.mark.parametrize(
    ("settings", "guesses", "answers", "ending"),
    [
        (
            {"secret": 70, "max_attempts": 4},
            [50, "abc", 75, 60, 70],
            ["too_low", "invalid_request", "too_high", "too_low", "correct"],
            ("won", 4, 4),
        ),
        (
            {"secret": 30, "max_attempts": 5},
            [50, 25, 35, 30],
            ["too_high", "too_low", "too_high", "correct"],
            ("won", 4, 4),
        ),
        (
            {"secret": 100, "max_attempts": 3},
            [1, 1, 101, 2, 3, 3, 100, 101],
            ["too_low", "free", "guess_out_of_range", *["too_low"] * 2, "free", *["game_over"] * 2],
            ("lost", 3, None),
        ),
        ({"secret": 100}, range(1, 101), ["too_low"] * 99 + ["correct"], ("won", 100, 100)),
        ({"min": -5, "max": 5, "secret": 0}, [0, 0], ["correct", "free"], ("won", 1, 1)),
    ],
)
def test_a_game_is_answered_and_proves_its_number(shared_api, settings, guesses, answers, ending):
    game = shared_api.start(**settings)
    heard = [shared_api.guess(game, number).json() for number in guesses]
    assert [a.get("code") or (a["result"] if a["counted"] else "free") for a in heard] == answers
    end = shared_api.read(game)
    assert pick(end, "status attempts_used score") == ending
    assert pick(end, "secret win_chance hints_left") == (settings["secret"], None, 0)
    proof = hashlib.sha256(f"{end['secret']}:{end['nonce']}".encode()).hexdigest()
    assert proof == game["commitment"]


def test_each_answer_is_a_sentence(api, world):
    won, lost = api.start(secret=30), api.start(secret=30, max_attempts=1)
    world.wait(seconds=3.456)
    guesses = [(won, 50), (won, 50), (won, 30), (lost, 7)]
    assert [ok(api.guess(game, number))["message"] for game, number in guesses] == [
        "Too high: the number is less than 50. You have used 1 attempt.",
        "You already guessed 50, so this one is free. "
        "Too high: the number is less than 50. You have used 1 attempt.",
        "Correct! The number is 30. You found it in 2 attempts.",
        "Too low: the number is greater than 7. You have used 1 of 1 attempt. "
        "You lost: the number was 30.",
    ]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(3.456, "3.46 seconds"), (61.9, "1 minute 1 second"), (18151.05, "5 hours 2 minutes")],
)
def test_a_ranked_win_is_timed_in_seconds_minutes_or_hours(sqlite_api, world, seconds, words):
    game = sqlite_api.start()
    world.wait(seconds=seconds)
    assert sqlite_api.play(game, [70])["message"].endswith(f"1 attempt and {words}.")


def test_a_guess_outside_what_remains_counts(shared_api):
    game = shared_api.play(shared_api.start(difficulty="medium"), [51, 20])["game"]
    assert pick(game, "attempts_left win_chance") == (3, 0.1429)
    assert game["remaining"] == {"min": 52, "max": 100, "step": 1, "count": 49}


def test_giving_up_ends_a_game_once_and_stops_its_clock(api, world):
    game = api.start()
    world.wait(seconds=2)
    assert api.read(game)["elapsed_seconds"] == 2
    ended = ok(api.move(game, "give-up"))
    assert pick(ended, "status secret finished_at") == (
        "gave_up",
        70,
        "2026-03-04T12:00:02.000000Z",
    )
    world.wait(seconds=2)
    assert ok(api.move(game, "give-up")) == ended


def test_giving_up_after_a_win_changes_nothing(shared_api):
    won = shared_api.play(shared_api.start(secret=7), [7])["game"]
    assert ok(shared_api.move(won, "give-up")) == won


def test_a_random_secret_can_be_either_end(sqlite_url):
    app = create_app(Settings(database_url=sqlite_url))
    with serve_privately(app) as url, Api(url) as api:
        games = [ok(api.move(api.start(min=-1, max=1), "give-up")) for _ in range(80)]
    assert {game["secret"] for game in games} == {-1, 0, 1}  # Fails once in 10^13 runs.


def test_games_with_different_secrets_and_the_same_answers_look_the_same(api, world):
    def everything_shown(secret):
        world.secret = secret
        player = api.sign_up("Sam")
        game = api.start(player)
        responses = [api.guess(game, number, player) for number in (50, 50, 500, "x", 99)]
        responses += [api.move(game, "hints", player) for _ in range(4)]
        for path in ("/games/{}", "/games/{}/review", "/games", "/players/me/games"):
            responses.append(api.get(path.format(game["id"]), headers=bearer(player)))
        responses.append(api.get(f"/players/{player['id']}/stats"))
        ok(api.delete("/players/me", headers=bearer(player)), 204)
        shown = repr([game, *[(each.text, _steady(each.headers)) for each in responses]])
        for own in (game["id"], game["commitment"], player["id"]):
            shown = shown.replace(own, "")
        return shown

    assert everything_shown(64) == everything_shown(72)


def _steady(headers):
    return {name: value for name, value in headers.items() if name not in ("date", "x-request-id")}


def test_finished_games_are_listed_last_finished_first(api, world):
    player = api.sign_up()
    games = [api.start(player), api.start(difficulty="hard"), api.start(), api.start()]
    for game in reversed(games[:3]):
        world.wait(seconds=1)
        ok(api.move(game, "give-up", player))

    def listed(**query):
        return [game["id"] for game in api.walk("/games", limit=1, **query)]

    assert listed() == [game["id"] for game in games[:3]]
    assert listed(difficulty=" HARD ") == [games[1]["id"]]
    assert listed(player_id=player["id"], difficulty="easy") == [games[0]["id"]]
    assert listed(player_id=player["id"], difficulty="hard") == listed(player_id="0" * 32) == []


def test_games_that_end_during_a_walk_shift_nothing(api, world):
    before = {ok(api.move(api.start(), "give-up"))["id"] for _ in range(6)}  # All in one instant.
    first = ok(api.get("/games?limit=3"))
    world.wait(seconds=1)
    ok(api.move(api.start(), "give-up"))
    second = ok(api.get("/games", params={"limit": 3, "cursor": first["next_cursor"]}))
    assert {game["id"] for game in first["items"] + second["items"]} == before
    assert second["next_cursor"] is None


def test_a_review_grades_each_guess_of_a_finished_game(shared_api):
    game = shared_api.start(secret=70, max_attempts=5)
    refused(shared_api.get(f"/games/{game['id']}/review"), 409, "game_in_progress")
    shared_api.play(game, [50, 40, 51])
    ok(shared_api.move(game, "hints"))
    shared_api.play(game, [70])
    review = ok(shared_api.get(f"/games/{game['id']}/review"))
    assert pick(review, "game_id accuracy") == (game["id"], 0.5)
    assert [pick(move, "grade win_chance best_win_chance") for move in review["moves"]] == [
        ("best", 0.31, 0.31),
        ("wasted", 0.14, 0.3),
        ("mistake", 0.08, 0.14),
        ("best", 0.12, 0.12),
    ]
    assert pick(review["moves"][3], "remaining_before remaining_after best_guesses") == (
        {"min": 52, "max": 100, "step": 2, "count": 25},
        {"min": 70, "max": 70, "step": 2, "count": 1},
        {"min": 54, "max": 98, "step": 2, "count": 23},
    )


def test_a_game_with_no_guess_has_no_accuracy(shared_api):
    game = ok(shared_api.move(shared_api.start(), "give-up"))
    assert pick(ok(shared_api.get(f"/games/{game['id']}/review")), "accuracy moves") == (None, [])
