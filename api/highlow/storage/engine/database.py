"""The bridge from the event loop to the threads that run transactions."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Self
from weakref import WeakValueDictionary

from sqlalchemy import URL, Connection

from highlow.errors import StorageUnavailable
from highlow.storage.engine.connections import ConnectionLost, Patience, open_engine
from highlow.storage.engine.jobs import Job, T
from highlow.storage.engine.sqlite_file import SqliteFile
from highlow.storage.engine.sqlite_writer import SqliteWriter
from highlow.storage.engine.urls import sqlite_file

MOST_WAITING = 1024
COMMIT_SECONDS = 4


class Database:
    """Runs a function of a connection as one transaction. Use it in a `with` block."""

    def __init__(
        self, url: URL, patience: Patience, *, owns_file: bool = False, connections: int = 8
    ) -> None:
        self._seconds = patience.transaction
        self._waiting: Counter[object] = Counter()
        file = sqlite_file(url)
        self._file = file and SqliteFile(file, is_owner=owns_file)
        self._reader = _Threads(url, patience, writes=False, count=connections // 2)
        self._writer = (
            SqliteWriter(open_engine(url, patience, writes=True), self._file)
            if self._file
            else _Threads(url, patience, writes=True, count=connections - connections // 2)
        )

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work` on one snapshot."""
        if self._file:
            self._file.require_no_fault()
        return await self._run(self._reader, work, ())

    async def write(
        self, work: Callable[[Connection], T], *, token: str | None = None, game_id: str = ""
    ) -> T:
        """Run `work`, and return only once it is on disk. If it raises, nothing has changed.

        `work` may run twice. Name the player and the game that it locks, if it does.
        """
        rows = tuple(f"{kind} {key}" for kind, key in (("token", token), ("game", game_id)) if key)
        return await self._run(self._writer, work, rows)

    async def _run(
        self,
        runner: "SqliteWriter | _Threads",
        work: Callable[[Connection], T],
        rows: tuple[str, ...],
    ) -> T:
        if self._waiting[runner] >= MOST_WAITING:
            raise StorageUnavailable(f"{MOST_WAITING} requests are waiting already")
        self._waiting[runner] += 1
        job = Job(work, time.monotonic() + self._seconds, rows)
        loop = asyncio.get_running_loop()
        try:
            # The database's own timeouts are no help when the database itself is frozen.
            async with asyncio.timeout(None) as timeout:
                # A moment more, for an answer that came in time while this process stood still.
                timer = loop.call_later(
                    self._seconds + COMMIT_SECONDS, lambda: timeout.reschedule(loop.time() + 0.1)
                )
                return await runner.submit(job)
        except TimeoutError:
            raise StorageUnavailable("the database did not answer in time") from None
        finally:
            timer.cancel()
            self._waiting[runner] -= 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()
        self._writer.close()


class _Threads:
    """Runs each job as a transaction of its own, with a thread for each connection."""

    def __init__(self, url: URL, patience: Patience, *, writes: bool, count: int) -> None:
        self._engine = open_engine(url, patience, writes=writes, connections=count)
        self._executor = ThreadPoolExecutor(count)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def submit(self, job: Job[T]) -> T:
        async with AsyncExitStack() as stack:
            # Jobs for one row wait here, so that a locked row holds up one thread and not all.
            for row in job.rows:
                await stack.enter_async_context(self._turns.setdefault(row, asyncio.Lock()))
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._executor, self._transact, job)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        self._engine.dispose()

    def _transact(self, job: Job[T], *, may_retry: bool = True) -> T:
        job.require_in_time()
        try:
            with self._engine.begin() as connection:
                may_retry = False
                result = job.work(connection)
                job.require_in_time()
                return result
        except ConnectionLost:
            if not may_retry:
                raise
        # The connection died while idle, so nothing has run, and the pool has dropped its like.
        return self._transact(job, may_retry=False)
