"""The bridge from the event loop to the threads that run transactions."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Self

from sqlalchemy import URL, Connection, Engine

from highlow.errors import StorageUnavailable
from highlow.storage.engines import ConnectionLost, Patience, open_engine
from highlow.storage.jobs import Job, T
from highlow.storage.sqlite_writer import SqliteWriter
from highlow.storage.urls import sqlite_file

MOST_WAITING = 1024
COMMIT_SECONDS = 4


class Database:
    """Runs a function of a connection as one transaction. Use it in a `with` block."""

    def __init__(self, url: URL, patience: Patience) -> None:
        self._seconds = patience.transaction
        self._waiting: Counter[object] = Counter()
        self._reader = _Threads(open_engine(url, patience, writes=False, connections=4), 4)
        self._writer: SqliteWriter | _Threads
        if sqlite_file(url):
            self._writer = SqliteWriter(open_engine(url, patience, writes=True))
        else:
            self._writer = _Threads(open_engine(url, patience, writes=True, connections=4), 4)

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work` on one snapshot."""
        return await self._run(self._reader, work)

    async def write(self, work: Callable[[Connection], T]) -> T:
        """Run `work`, and return only once it is on disk. If it raises, nothing has changed."""
        return await self._run(self._writer, work)

    async def _run(self, runner: "SqliteWriter | _Threads", work: Callable[[Connection], T]) -> T:
        if self._waiting[runner] >= MOST_WAITING:
            raise StorageUnavailable(f"{MOST_WAITING} requests are waiting already")
        self._waiting[runner] += 1
        # The database's own timeouts are no help when the database itself is frozen.
        seconds = self._seconds + COMMIT_SECONDS
        try:
            async with asyncio.timeout(seconds):
                return await runner.submit(Job(work, time.monotonic() + self._seconds))
        except TimeoutError:
            raise StorageUnavailable(f"no answer in {seconds} seconds") from None
        finally:
            self._waiting[runner] -= 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with closing(self._writer):
            self._reader.close()


class _Threads:
    """Runs each job as a transaction of its own, with a thread for each connection."""

    def __init__(self, engine: Engine, count: int) -> None:
        self._engine = engine
        self._executor = ThreadPoolExecutor(count)

    def submit(self, job: Job[T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._executor, self._transact, job)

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
