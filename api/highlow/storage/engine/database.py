"""The three ways in which a request uses the database: a read, a write, or a place in a batch."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from threading import Semaphore
from weakref import WeakValueDictionary

from sqlalchemy import URL, Connection, Engine

from highlow.errors import StorageUnavailable
from highlow.storage.engine.connections import Timeouts, open_engine
from highlow.storage.engine.group_commit import Batcher, BatchFunction, Request, RunAlone
from highlow.storage.engine.sqlite_file import SqliteFile
from highlow.storage.engine.threads import T, Threads
from highlow.storage.engine.urls import sqlite_path

MAX_WAITING = 1024

# A fork copies no thread, and SQLite cannot safely be opened again after one.
_FORKED = "this process was forked after the app's first request. Use the app only after the fork"


class Database:
    """A write returns only after its commit. Its function may run more than once.

    `rows` holds a key for each row that a write locks, such as a token's hash or a game's id.
    """

    def __init__(self, url: URL, timeouts: Timeouts, connections: int = 8) -> None:
        file, readers = sqlite_path(url), connections // 2
        writers = 1 if file else connections - readers
        self._reading = open_engine(url, timeouts, writes=False, connections=readers)
        self._writing = open_engine(url, timeouts, writes=True, connections=writers)
        self.file = SqliteFile(file, self._writing) if file else None
        self._seconds, self._pid = timeouts.transaction, os.getpid()
        self._readers = Threads(partial(self._connect, self._reading), readers)
        # Batches have one thread, and other writes the rest. With one connection they share it.
        connect = partial(self._connect, self._writing)
        self._batch_writer = Threads(connect, 1)
        self._writers = Threads(connect, writers - 1) if writers > 1 else self._batch_writer
        self._batcher = Batcher(self._batch_writer)
        self._read_slots, self._write_slots = Semaphore(MAX_WAITING), Semaphore(MAX_WAITING)
        self._row_locks: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work` on one snapshot."""
        with self._admit(self._read_slots) as deadline:
            return await self._readers.run(work, deadline)

    async def write(self, work: Callable[[Connection], T], rows: Iterable[str | None] = ()) -> T:
        """Run `work` in a transaction of its own. If it raises, nothing has changed."""
        with self._admit(self._write_slots) as deadline:
            return await self._write_alone(work, rows, deadline)

    async def write_in_batch(
        self, function: BatchFunction[Request, T], request: Request, rows: Iterable[str | None] = ()
    ) -> T:
        """Run `function` on this request, together with the others that wait for it."""

        def alone(connection: Connection) -> T:
            (result,) = function(connection, [request], False)
            if isinstance(result, Exception):
                raise result
            return result

        with self._admit(self._write_slots) as deadline:
            with suppress(RunAlone):
                return await self._batcher.submit(function, request, deadline)
            return await self._write_alone(alone, rows, deadline)

    def close(self) -> None:
        if os.getpid() != self._pid:  # The connections are the parent's, which still needs them.
            return
        for threads in (self._readers, self._batch_writer, self._writers):
            threads.close()
        if self.file:
            self.file.close()
        self._reading.dispose()
        self._writing.dispose()

    def _connect(self, engine: Engine) -> Connection:
        if self.file:
            self.file.require_in_place()
        return engine.connect()

    async def _write_alone(
        self, work: Callable[[Connection], T], rows: Iterable[str | None], deadline: float
    ) -> T:
        loop = asyncio.get_running_loop()
        async with AsyncExitStack() as stack:
            # Writes to one row queue here, so that a locked row holds up one thread and not all.
            for row in filter(None, rows):
                lock = self._row_locks.setdefault((loop, row), asyncio.Lock())
                await stack.enter_async_context(lock)
            return await self._writers.run(work, deadline)

    @contextmanager
    def _admit(self, slots: Semaphore) -> Iterator[float]:
        """Give a request its deadline, or a 503 if too many are waiting."""
        if os.getpid() != self._pid:
            raise StorageUnavailable(_FORKED)
        if not slots.acquire(blocking=False):
            raise StorageUnavailable(f"{MAX_WAITING} requests are waiting already")
        try:
            yield time.monotonic() + self._seconds
        finally:
            slots.release()
