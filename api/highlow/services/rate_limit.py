"""Counting requests for each caller, in this process's memory.

The `limits` package is not used: it takes no clock, and its memory store scans every key from a
new thread each 10 ms.
"""

import math
from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime
from threading import Lock

from highlow.errors import RateLimited
from highlow.settings import Rate


@dataclass(slots=True)
class _Window:
    ends_at: datetime
    used: int = 0


class RateLimit:
    """A caller's window opens with their first request, and allows a fixed number."""

    def __init__(self, rate: Rate | None, what: str) -> None:
        self._rate = rate
        self._what = what
        self._windows: OrderedDict[str, _Window] = OrderedDict()
        self._lock = Lock()

    def spend(self, caller: str, now: datetime) -> None:
        if self._rate is None:
            return
        with self._lock:
            # All windows are equally long, so the ones that have ended come first.
            while self._windows and next(iter(self._windows.values())).ends_at <= now:
                self._windows.popitem(last=False)
            window = self._windows.setdefault(caller, _Window(now + self._rate.window))
            window.used += 1
            if window.used > self._rate.count_allowed:
                wait = max(math.ceil((window.ends_at - now).total_seconds()), 1)
                raise RateLimited(
                    f"Too many {self._what}. Try again in {wait} s.",
                    headers={"Retry-After": str(wait)},
                )
