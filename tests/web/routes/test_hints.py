from tests.support.api import ok, pick, refused


def test_three_hints_narrow_and_count_in_the_score(shared_api):
    game = shared_api.start(secret=70)
    first = ok(shared_api.move(game, "hints"))
    shared_api.play(game, [9])
    hints = [first, *(ok(shared_api.move(game, "hints")) for _ in range(2))]
    assert [pick(hint, "hint_number kind after_attempt counted message") for hint in hints] == [
        (1, "parity", 0, True, "The number is even."),
        (2, "range", 1, True, "You are looking for an even number from 56 to 100."),
        (3, "range", 1, True, "You are looking for an even number from 56 to 76."),
    ]
    assert hints[2]["remaining"] == {"min": 56, "max": 76, "step": 2, "count": 11}
    assert [hint["game"]["hints_left"] for hint in hints] == [2, 1, 0]
    refused(shared_api.move(game, "hints"), 409, "no_hint_left")
    refused(shared_api.move(game, "hints", hint_number=4), 409, "no_hint_left")
    assert pick(shared_api.play(game, [70])["game"], "attempts_used score") == (2, 5)


def test_a_numbered_hint_can_be_resent_even_after_the_end(shared_api):
    game = shared_api.start(secret=70)
    first = ok(shared_api.move(game, "hints", hint_number=1))
    assert ok(shared_api.move(game, "hints", hint_number="1")) == first | {"counted": False}
    won = shared_api.play(game, [70])["game"]
    again = ok(shared_api.move(game, "hints", hint_number=1))
    assert again == first | {"counted": False, "game": won}
    refused(shared_api.move(game, "hints", hint_number=3), 409, "game_over")


def test_hints_come_in_order(shared_api):
    game = shared_api.start()
    for number in (2, 0, -1, True, 10**30):
        response = shared_api.move(game, "hints", hint_number=number)
        refused(response, 422, "invalid_request", "hint_number")
    assert shared_api.read(game) == game


def test_there_is_no_hint_for_a_single_number(shared_api):
    game = shared_api.play(shared_api.start(secret=100), [99])["game"]
    assert game["hints_left"] == 0
    refused(shared_api.move(game, "hints", hint_number=3), 409, "no_hint_left")
