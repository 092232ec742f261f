"""What every service is given, and what a start or a move gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from highlow.rules.game import Game
from highlow.rules.scores import Honours
from highlow.services.rate_limit import RateLimit
from highlow.storage.engine import Database

Clock = Callable[[], datetime]
SecretPicker = Callable[[Sequence[int]], int]


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, slots=True)
class Context:
    database: Database
    now: Clock
    pick_secret: SecretPicker
    game_limit: RateLimit
    signup_limit: RateLimit


class Outcome(NamedTuple):
    """A game as a request left it. `is_new` is false for a retry, which changes nothing."""

    game: Game
    is_new: bool
    honours: Honours = Honours()
