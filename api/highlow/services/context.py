"""The services' dependencies: the database, the clock, randomness and the rate limits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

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
