from datetime import UTC, datetime
from fractions import Fraction

import pytest

from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.setup import RANKED, Setup
from highlow.rules.skill import points, skill

NOW = datetime(2026, 3, 4, tzinfo=UTC)
SAM, EASY = Player("id", "Sam", NOW), RANKED["easy"]


@pytest.mark.parametrize(
    ("setup", "player", "moves", "worth"),
    [
        (EASY, SAM, (50, 1, 70), Fraction(20, 3)),
        (EASY, SAM, (50, "hint", 76, 64, 70), 10),
        (EASY, SAM, (50,), 0),
        (EASY, SAM, (50, "give_up"), 0),
        (EASY, SAM, (), None),
        (EASY, None, (70,), None),
        (Setup("custom"), SAM, (70,), None),
    ],
)
def test_a_game_is_worth_ten_times_its_accuracy_if_it_is_played_out(setup, player, moves, worth):
    assert points(Game("id", setup, 70, "nonce", player, NOW, moves)) == worth


def test_the_sum_is_exact_and_rounded_down_once():
    assert skill([Fraction(10, 3)] * 3) == 10
    assert skill([Fraction(10, 7)] * 7) == 10  # As floats, these add up to just under 10.
    assert skill([Fraction(20, 3)]) == 6
