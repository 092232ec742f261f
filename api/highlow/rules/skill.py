"""Skill: how well a player has guessed lately, whatever their luck."""

import math
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from highlow.rules.game import Game, Status
from highlow.rules.players import Player
from highlow.rules.review import accuracy, review
from highlow.rules.setup import Difficulty

GAMES_COUNTED = 10
POINTS_PER_GAME = 10
PERFECT = GAMES_COUNTED * POINTS_PER_GAME


class Skill(NamedTuple):
    """A player's skill at one difficulty, and the time at which it last changed."""

    player: Player
    difficulty: Difficulty
    skill: int
    since: datetime


def points(game: Game) -> Fraction | None:
    """What a game adds to its player's skill, or `None` if it does not count. This is stored."""
    if not (game.player and game.setup.is_ranked and game.moves):
        return None
    if game.progress.status not in (Status.WON, Status.LOST):
        return Fraction(0)
    return POINTS_PER_GAME * (accuracy(review(game)) or Fraction(0))


def skill(last_games: Iterable[Fraction]) -> int:
    """The skill for these games' points. The caller passes at most the last `GAMES_COUNTED`."""
    return math.floor(sum(last_games))


def skill_if_rated(last_games: Iterable[Fraction], *, any_game_ended: bool) -> int | None:
    """A player has no skill at a difficulty until one of their games at it has ended.

    That game may be older than `last_games`, so the caller says whether there is one.
    """
    return skill(last_games) if any_game_ended else None
