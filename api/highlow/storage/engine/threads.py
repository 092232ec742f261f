"""Running a transaction on a thread, so that the event loop never waits for the database."""

import asyncio
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection

from highlow.errors import StorageUnavailable
from highlow.storage.engine.connections import ConnectionLost, TimedOut

T = TypeVar("T")

COMMIT_SECONDS = 4


class Threads:
    """A pool of threads, each of which runs one transaction at a time.

    `ThreadPoolExecutor` would keep the process from exiting while a thread waits for the database.
    """

    def __init__(self, connect: Callable[[], Connection], count: int) -> None:
        self._connect, self._count = connect, count
        self._queue: SimpleQueue[tuple[_Transaction[Any], asyncio.Future[Any]] | None] = (
            SimpleQueue()
        )
        for _ in range(count):
            Thread(target=self._work, daemon=True).start()

    async def run(self, work: Callable[[Connection], T], deadline: float) -> T:
        """Run `work` and commit. After the deadline, on `time.monotonic`, no commit begins."""
        loop, transaction = asyncio.get_running_loop(), _Transaction(self._connect, work, deadline)
        future: asyncio.Future[T] = loop.create_future()
        # The database's own timeouts are no help when it, or the way to it, has frozen.
        # The extra 0.1 s lets a result arrive that was ready while this process was suspended.
        seconds = deadline + COMMIT_SECONDS - time.monotonic()
        timer = loop.call_later(seconds, lambda: loop.call_later(0.1, future.cancel))
        self._queue.put((transaction, future))
        try:
            return await future
        except asyncio.CancelledError:
            transaction.abort()
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            error = StorageUnavailable if transaction.may_have_committed else TimedOut
            raise error("the database did not respond in time") from None
        finally:
            timer.cancel()

    def close(self) -> None:
        for _ in range(self._count):
            self._queue.put(None)

    def _work(self) -> None:
        while job := self._queue.get():
            _run_and_resolve(*job)
            del job  # An idle thread must not keep an exception alive, and with it the whole app.


def _run_and_resolve(transaction: "_Transaction[Any]", future: asyncio.Future[Any]) -> None:
    try:
        result = transaction.run()
    except BaseException as error:
        result = error
        if isinstance(error, StopIteration) or not isinstance(error, Exception):
            result = RuntimeError(f"a transaction raised {error!r}")  # No future can carry that.
            result.__cause__ = error
    with suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
        future.get_loop().call_soon_threadsafe(resolve, future, result)


def resolve(future: asyncio.Future[Any], result: object) -> None:
    """Give a future its result or its exception, unless it has been cancelled."""
    if future.done():
        return
    if isinstance(result, Exception):
        future.set_exception(result)
    else:
        future.set_result(result)


class _Transaction(Generic[T]):
    def __init__(
        self, connect: Callable[[], Connection], work: Callable[[Connection], T], deadline: float
    ) -> None:
        self._connect, self._work, self._deadline = connect, work, deadline
        self._driver: Any = None
        self.may_have_committed = False

    def run(self) -> T:
        try:
            return self._attempt()
        except ConnectionLost:
            if self.may_have_committed:
                raise
        # Nothing was stored, and the pool has discarded all its old connections.
        return self._attempt()

    def abort(self) -> None:
        """Free the thread, if it waits for PostgreSQL, by shutting the socket under it."""
        self._deadline = 0
        # The socket may be closed already, and a SQLite connection has none.
        with (
            suppress(Exception),
            socket.fromfd(self._driver.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate,
        ):
            duplicate.shutdown(socket.SHUT_RDWR)

    def _attempt(self) -> T:
        self._require_in_time()
        with self._connect() as connection:
            self._driver = connection.connection.driver_connection
            try:
                with connection.begin():
                    result = self._work(connection)
                    self.may_have_committed = True
                    self._require_in_time()
            finally:
                self._driver = None  # The connection is about to serve another transaction.
        return result

    def _require_in_time(self) -> None:
        """Late work is never committed, because its caller may be told 503 at any moment."""
        if time.monotonic() > self._deadline:
            raise TimedOut("the transaction ran out of time")
