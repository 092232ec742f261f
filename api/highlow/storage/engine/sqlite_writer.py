"""SQLite's one writer. Jobs that wait together share a transaction, and so one trip to the disk."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from sqlalchemy import Connection, Engine

from highlow.errors import StorageUnavailable
from highlow.storage.engine.jobs import Job, T
from highlow.storage.engine.sqlite_file import SqliteFile


@dataclass(slots=True)
class _Ticket:
    """A job in the queue, and its outcome, which is held back until the commit."""

    job: Job[Any]
    answer: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class SqliteWriter:
    def __init__(self, engine: Engine, file: SqliteFile) -> None:
        self._engine, self._file = engine, file
        self._gathered: list[_Ticket] = []
        self._queue: SimpleQueue[list[_Ticket] | None] = SimpleQueue()
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Job[T]) -> asyncio.Future[T]:
        loop = asyncio.get_running_loop()
        # Once a turn of the loop, or the two threads would fight for the GIL all the time.
        if not self._gathered:
            loop.call_soon(self._hand_over)
        self._gathered.append(ticket := _Ticket(job, loop.create_future()))
        return ticket.answer

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join(timeout=10)  # If it is stuck, nobody waits for its jobs any more.

    def _hand_over(self) -> None:
        self._queue.put(self._gathered)
        self._gathered = []

    def _work(self) -> None:
        taken: list[list[_Ticket] | None] = []
        while None not in taken:
            taken = self._take_all()
            # Work that nobody waits for is dropped, so that a backlog clears at once.
            if batch := [each for some in taken for each in some or () if not each.answer.done()]:
                self._commit(batch)
                batch[0].answer.get_loop().call_soon_threadsafe(_deliver, batch)
            else:
                with suppress(StorageUnavailable):  # So that readers, too, learn of a fault.
                    self._file.check()
            self._file.trim_log()
        self._engine.dispose()
        self._file.close()

    def _take_all(self) -> list[list[_Ticket] | None]:
        """All that is waiting, or nothing after an idle second."""
        try:
            first = self._queue.get(timeout=1)
        except Empty:
            return []
        return [first, *(self._queue.get() for _ in range(self._queue.qsize()))]

    def _commit(self, batch: list[_Ticket]) -> None:
        try:
            self._file.check()
            with self._engine.begin() as connection:
                for ticket in batch:
                    _run(connection, ticket)
                batch[0].job.require_in_time()  # The first has waited longest.
        except _HalfDone:
            if others := [each for each in batch if each is not ticket]:
                self._commit(others)
        except Exception as error:
            # Refusals go too: they may rest on writes of this batch that are now undone.
            for each in batch:
                each.error = error


class _HalfDone(Exception):
    """A job raised after it had written, so its batch must run again without it.

    That takes a bug, since a refusal comes before any write. A savepoint would cost every job.
    """


def _run(connection: Connection, ticket: _Ticket) -> None:
    driver: Any = connection.connection.driver_connection
    changes = driver.total_changes
    try:
        ticket.result, ticket.error = ticket.job.work(connection), None
    except StorageUnavailable:
        raise  # SQLite may have rolled everything back, and a later commit would not say so.
    except Exception as error:
        ticket.error = error
        if driver.total_changes != changes:
            raise _HalfDone from None


def _deliver(batch: list[_Ticket]) -> None:
    for ticket in batch:
        if ticket.answer.done():
            continue
        if ticket.error is None:
            ticket.answer.set_result(ticket.result)
        else:
            ticket.answer.set_exception(ticket.error)
