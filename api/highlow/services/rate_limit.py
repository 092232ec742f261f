"""Counting requests for each caller, in this process's memory.

The `limits` package is not used: it takes no clock, and its memory store scans every key from a
new thread each 10 ms.
"""

import math
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Lock

from highlow.errors import RateLimited
from highlow.settings import Rate


@dataclass(slots=True)
class _Window:
    ends_at: timedelta
    used: int = 0


class RateLimit:
    """A fixed-window limit. Each caller's window opens with their first request."""

    def __init__(self, rate: Rate | None, what: str, clock: Callable[[], datetime]) -> None:
        self._rate, self._what, self._clock = rate, what, clock
        self._last_reading, self._uptime = clock(), timedelta()
        self._windows: OrderedDict[str, _Window] = OrderedDict()
        self._lock = Lock()

    def spend(self, caller: str) -> None:
        if self._rate is None:
            return
        with self._lock:
            now = self._monotonic()
            # All windows are equally long, so the ones that have ended come first.
            while self._windows and next(iter(self._windows.values())).ends_at <= now:
                self._windows.popitem(last=False)
            window = self._windows.setdefault(caller, _Window(now + self._rate.window))
            window.used += 1
            if window.used > self._rate.count_allowed:
                wait = max(math.ceil((window.ends_at - now).total_seconds()), 1)
                raise RateLimited(self._what, wait)

    def _monotonic(self) -> timedelta:
        """A monotonic time, made from a clock that may be set back."""
        before, self._last_reading = self._last_reading, self._clock()
        self._uptime += max(self._last_reading - before, timedelta())
        return self._uptime
