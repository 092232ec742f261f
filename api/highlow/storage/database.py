"""The bridge from the event loop to the threads that run transactions."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, Self, TypeVar

from sqlalchemy import URL, Connection

from highlow.errors import StorageUnavailable
from highlow.storage.sessions import COMMAND_LOCK_SECONDS, Session
from highlow.storage.urls import sqlite_file

T = TypeVar("T")

MOST_WAITING = 1024
DEADLINE_SECONDS = 8
READERS, POSTGRES_WRITERS = 4, 4


class Database:
    """Runs a function of a connection as one transaction. Use it in a `with` block."""

    def __init__(self, url: URL, *, serving: bool) -> None:
        # SQLite has one writer at a time, so waiting writes share a commit. On PostgreSQL a
        # shared transaction would take its locks in no fixed order, and deadlock.
        batched = sqlite_file(url) is not None
        writers = 1 if batched else POSTGRES_WRITERS
        self._writes = _Lane(url, writes=True, threads=writers, batched=batched, serving=serving)
        self._reads = _Lane(url, writes=False, threads=READERS, batched=False, serving=serving)

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work` on one snapshot."""
        return await self._reads.run(work)

    async def write(self, work: Callable[[Connection], T]) -> T:
        """Run `work`, and return only once it is on disk. If it raises, nothing has changed."""
        return await self._writes.run(work)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reads.close()
        self._writes.close()


@dataclass(slots=True)
class _Job(Generic[T]):
    work: Callable[[Connection], T]
    answer: asyncio.Future[T]
    result: Any = None
    error: Exception | None = None


class _Lane:
    """A bounded queue of jobs, and the threads that work it off."""

    def __init__(
        self, url: URL, *, writes: bool, threads: int, batched: bool, serving: bool
    ) -> None:
        self._batched = batched
        self._deadline = DEADLINE_SECONDS if serving else 10 * COMMAND_LOCK_SECONDS
        self._queue: SimpleQueue[_Job[Any] | None] = SimpleQueue()
        sessions = [Session(url, writes=writes, serving=serving) for _ in range(threads)]
        self._threads = [Thread(target=self._work, args=[each], daemon=True) for each in sessions]
        for thread in self._threads:
            thread.start()

    async def run(self, work: Callable[[Connection], T]) -> T:
        if self._queue.qsize() >= MOST_WAITING:
            raise StorageUnavailable(f"{MOST_WAITING} requests are waiting already")
        loop = asyncio.get_running_loop()
        job: _Job[T] = _Job(work, loop.create_future())
        # The database's own timeouts are no help when the database itself is frozen.
        timer = loop.call_later(self._deadline, self._expire, job)
        self._queue.put(job)
        try:
            return await job.answer
        finally:
            timer.cancel()

    def close(self) -> None:
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join(timeout=1)  # One that is stuck has nobody waiting for it any more.

    def _expire(self, job: _Job[Any]) -> None:
        if not job.answer.done():
            job.answer.set_exception(StorageUnavailable(f"no answer in {self._deadline} seconds"))

    def _work(self, session: Session) -> None:
        while first := self._queue.get():
            jobs = [first]
            while self._batched and not self._queue.empty():
                if (job := self._queue.get()) is None:
                    self._queue.put(None)
                    break
                jobs.append(job)
            # Work that nobody waits for is dropped, so that a backlog clears at once.
            if jobs := [job for job in jobs if not job.answer.done()]:
                _transact(session, jobs)
                jobs[0].answer.get_loop().call_soon_threadsafe(_deliver, jobs)
        session.close()


def _transact(session: Session, jobs: list[_Job[Any]]) -> None:
    try:
        with session.transaction() as connection:
            if len(jobs) == 1:
                jobs[0].result = jobs[0].work(connection)
                if jobs[0].answer.done():  # Its caller was told 503 meanwhile: keep that true.
                    raise StorageUnavailable("too late")
            else:
                for job in jobs:
                    _run_apart(session, job, connection)
    except StorageUnavailable as error:
        # Refusals go too: they may rest on writes of this batch that are now undone.
        for job in jobs:
            job.error = StorageUnavailable(error.cause)
    except Exception as error:
        for job in jobs:
            job.error = error


def _run_apart(session: Session, job: _Job[Any], connection: Connection) -> None:
    """Run one job of a batch so that, if it raises, the others are not disturbed."""
    # On the driver, because `begin_nested` costs as much as the job itself.
    driver: Any = connection.connection.driver_connection
    driver.execute("SAVEPOINT job")
    try:
        job.result = job.work(connection)
    except session.errors:
        # SQLite may have rolled everything back, and a later commit would not say so.
        raise
    except Exception as error:
        job.error = error
        driver.execute("ROLLBACK TO job")
    driver.execute("RELEASE job")


def _deliver(jobs: list[_Job[Any]]) -> None:
    for job in jobs:
        if job.answer.done():
            continue
        if job.error is None:
            job.answer.set_result(job.result)
        else:
            job.answer.set_exception(job.error)
