from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlow.errors import GameOver, GuessOutOfRange, NoHintLeft, RequestError
from highlow.rules.game import Game
from highlow.rules.setup import RANKED, Difficulty, Setup, choose_setup

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def new_game(setup, secret):
    return Game("id", setup, secret, "nonce", None, NOW)


class NaiveGame:
    """The rules once more, with a list of every number that still fits."""

    def __init__(self, setup, secret):
        self.setup, self.secret = setup, secret
        self.fitting = list(range(setup.min, setup.max + 1))
        self.status, self.guesses, self.hints = "in_progress", [], 0

    def guess(self, number):
        if number in self.guesses:
            return None
        if self.status != "in_progress":
            return GameOver
        if not self.setup.min <= number <= self.setup.max:
            return GuessOutOfRange
        self.guesses.append(number)
        self._keep_those_like_the_secret(lambda each: (each < number, each > number))
        if number == self.secret:
            self.status = "won"
        elif len(self.guesses) == self.setup.max_attempts:
            self.status = "lost"
        return None

    def hint(self):
        if self.status != "in_progress":
            return GameOver
        if self.hints == 3 or len(self.fitting) == 1:
            return NoHintLeft
        self.hints += 1
        lower = self.fitting[: len(self.fitting) // 2]
        self._keep_those_like_the_secret(lambda n: n % 2 if self.hints == 1 else n in lower)
        return None

    def give_up(self):
        if self.status == "in_progress":
            self.status = "gave_up"

    def _keep_those_like_the_secret(self, question):
        self.fitting = [each for each in self.fitting if question(each) == question(self.secret)]


@st.composite
def games_and_moves(draw):
    low = draw(st.integers(-30, 30))
    high = low + draw(st.integers(1, 60))
    setup = Setup(Difficulty.CUSTOM, low, high, draw(st.none() | st.integers(1, 8)))
    guesses = st.integers(low - 2, high + 2)
    moves = st.lists(guesses | st.sampled_from(["hint"] * 9 + ["give_up"]), min_size=3, max_size=14)
    return setup, draw(st.integers(low, high)), draw(moves)


def make(game, move):
    """The next game, and the kind of refusal if there was one."""
    try:
        if move == "hint":
            return game.take_hint(None, NOW), None
        return (game.give_up(NOW) if move == "give_up" else game.guess(move, NOW)), None
    except RequestError as refusal:
        return game, type(refusal)


@settings(max_examples=500)
@given(games_and_moves())
def test_any_moves_give_what_a_naive_model_gives(case):
    setup, secret, moves = case
    game, model = new_game(setup, secret), NaiveGame(setup, secret)
    for move in moves:
        game, refusal = make(game, move)
        assert refusal == (getattr(model, move)() if isinstance(move, str) else model.guess(move))
        assert game.progress.status == model.status
        assert list(game.progress.remaining) == model.fitting
        assert game.progress.remaining.step == (2 if model.hints else 1)
        assert [guess.number for guess in game.progress.guesses] == model.guesses
        assert game.score == (len(model.guesses) + model.hints if model.status == "won" else None)
        playing = model.status == "in_progress"
        assert game.hints_left == (3 - model.hints if playing and len(model.fitting) > 1 else 0)
    for guess in game.progress.guesses:
        assert (guess.result == "too_high") == (guess.number > secret)
        assert (guess.result == "too_low") == (guess.number < secret)


@settings(max_examples=300)
@given(games_and_moves())
def test_every_hint_is_true_and_narrows(case):
    setup, secret, moves = case
    game = new_game(setup, secret)
    for move in moves:
        before = game.progress.remaining
        game, refusal = make(game, move)
        if move == "hint" and not refusal:
            after = game.progress.hints[-1].after
            assert secret in after
            assert set(after) < set(before)


def halve(game):
    while not game.is_over:
        remaining = game.progress.remaining
        game = game.guess(remaining[len(remaining) // 2], NOW)
    return game


@pytest.mark.parametrize(
    ("difficulty", "wins"),
    [("easy", 100), ("medium", 31), ("classic", 15), ("hard", 7), ("unlimited", 100)],
)
def test_halving_wins_as_often_as_the_odds_say(difficulty, wins):
    games = [new_game(RANKED[difficulty], secret) for secret in range(1, 101)]
    assert sum(halve(game).progress.status == "won" for game in games) == wins
    assert games[0].win_chance == wins / 100


def test_halving_finds_all_hundred_secrets_in_580_guesses():
    assert sum(halve(new_game(RANKED["easy"], secret)).score for secret in range(1, 101)) == 580


def test_a_clock_set_back_gives_no_negative_time():
    earlier = NOW - timedelta(hours=1)
    game = new_game(RANKED["easy"], 7)
    assert game.elapsed_seconds(earlier) == 0
    assert game.guess(7, earlier).finished_at == NOW


def test_a_printed_game_does_not_show_its_secret():
    assert "987654" not in repr(new_game(Setup(Difficulty.CUSTOM, 1, 10**6), 987654))


@pytest.mark.parametrize(("highest", "limit"), [(1000, None), (1001, 1000)])
def test_more_than_a_thousand_numbers_get_a_thousand_attempts(highest, limit):
    assert choose_setup(max=highest).max_attempts == limit
