"""Group commit: requests that wait together share one transaction, and its statements."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection

from highlow.errors import StorageUnavailable
from highlow.storage.engine.connections import TimedOut
from highlow.storage.engine.threads import T, Threads, resolve

Request = TypeVar("Request")
# It takes requests and `skip_locked`, and returns a result or an exception for each request.
BatchFunction = Callable[[Connection, Sequence[Request], bool], Sequence[T | Exception]]

MAX_BATCH = 128
_TURNS_BETWEEN_BATCHES = 4


class RunAlone(Exception):
    """Its batch stored nothing for this request, which needs a transaction of its own."""


class _Job(NamedTuple):
    request: Any
    deadline: float
    future: asyncio.Future[Any]


class Batcher:
    """While one batch is in the database, the next gathers. A lone request waits for nothing."""

    def __init__(self, thread: Threads) -> None:
        self._thread = thread
        # Each event loop has a queue of its own. A test client may start a loop for each request.
        self._queues: dict[object, deque[_Job]] = {}
        self._tasks: set[asyncio.Task[None]] = set()  # A loop holds its tasks only weakly.

    def submit(
        self, function: BatchFunction[Request, T], request: Request, deadline: float
    ) -> asyncio.Future[T]:
        loop = asyncio.get_running_loop()
        key, job = (loop, function), _Job(request, deadline, loop.create_future())
        if key in self._queues:
            self._queues[key].append(job)
        else:
            # The queue comes first, because an eager task factory may start the task at once.
            self._queues[key] = deque([job])
            self._tasks.add(task := loop.create_task(self._drain(key, function)))
            task.add_done_callback(self._tasks.discard)
        return job.future

    async def _drain(self, key: object, function: BatchFunction[Any, Any]) -> None:
        queue = self._queues[key]
        try:
            while queue:
                if jobs := _take_batch(queue):
                    for job, result in zip(jobs, await self._run(function, jobs), strict=True):
                        resolve(job.future, result)
                # Under load, the loop first sends these responses and reads new requests. If the
                # next batch began now, the loop and its thread would pass the GIL at every row.
                for _ in range(_TURNS_BETWEEN_BATCHES if queue else 0):
                    await asyncio.sleep(0)
        finally:
            del self._queues[key]

    async def _run(self, function: BatchFunction[Any, Any], jobs: list[_Job]) -> Sequence[object]:
        requests = [job.request for job in jobs]
        try:
            return await self._thread.run(
                lambda connection: function(connection, requests, True), jobs[0].deadline
            )
        except Exception as error:
            # An outage fails them all. A bug, a lock or a late request must fail only its own.
            is_outage = isinstance(error, StorageUnavailable) and not isinstance(error, TimedOut)
            return [error if is_outage else RunAlone() for _ in jobs]


def _take_batch(queue: deque[_Job]) -> list[_Job]:
    """The oldest jobs, without those that are late or that nobody waits for any more."""
    jobs, now = [queue.popleft() for _ in range(min(len(queue), MAX_BATCH))], time.monotonic()
    for job in jobs:
        if now > job.deadline:
            resolve(job.future, TimedOut("the request waited too long for its batch"))
    return [job for job in jobs if not job.future.done()]
