import asyncio
from datetime import UTC, datetime
from threading import Event

import pytest
from sqlalchemy import insert, select, text

from highlow.errors import NameTaken, StorageUnavailable
from highlow.rules.players import Player
from highlow.storage import players, tables
from highlow.storage.database import MOST_WAITING, Database
from highlow.storage.schema import migrate
from highlow.storage.urls import parse_url


def run(database_url, scenario):
    url = parse_url(database_url)
    migrate(url)

    async def main():
        with Database(url, serving=True) as database:
            return await scenario(database)

    return asyncio.run(main())


def add(name, then_raise=None):
    def work(connection):
        players.add(connection, Player(name, name, datetime.now(UTC)), name)
        if then_raise:
            raise then_raise
        return name

    return work


def names(connection):
    return sorted(connection.scalars(select(tables.players.c.name)))


async def in_one_batch(database, works, meanwhile=lambda _tasks: None):
    """Hold SQLite's writer until all these are queued, and return what each gave."""
    loop, holding, release = asyncio.get_running_loop(), asyncio.Event(), Event()

    def hold(_connection):
        loop.call_soon_threadsafe(holding.set)
        release.wait()

    holder = asyncio.create_task(database.write(hold))
    await holding.wait()
    tasks = [asyncio.create_task(database.write(work)) for work in works]
    await asyncio.sleep(0)
    meanwhile(tasks)
    release.set()
    await holder
    return await asyncio.gather(*tasks, return_exceptions=True)


def test_a_job_that_raises_leaves_no_trace_and_spares_the_others(database_url):
    async def scenario(database):
        refusal, bug = NameTaken(), ZeroDivisionError()
        works = [add("a"), add("b", refusal), add("c"), add("d", bug), add("e")]
        assert await in_one_batch(database, works) == ["a", refusal, "c", bug, "e"]
        with pytest.raises(NameTaken):
            await database.write(add("alone", NameTaken))
        assert await database.read(names) == ["a", "c", "e"]

    run(database_url, scenario)


def test_a_storage_error_fails_its_whole_batch_and_no_later_one(sqlite_url):
    def fill_the_disk(connection):
        connection.execute(text("PRAGMA max_page_count = 1"))
        add("x" * 100_000)(connection)

    async def scenario(database):
        answers = await in_one_batch(database, [add("a"), fill_the_disk, add("b")])
        assert [answer.cause for answer in answers] == ["database or disk is full"] * 3
        await database.write(add("c"))
        assert await database.read(names) == ["c"]

    run(sqlite_url, scenario)


def test_a_job_that_nobody_waits_for_is_dropped(sqlite_url):
    async def scenario(database):
        await in_one_batch(database, map(add, "abc"), meanwhile=lambda tasks: tasks[1].cancel())
        assert await database.read(names) == ["a", "c"]

    run(sqlite_url, scenario)


def test_a_job_that_outlasts_its_caller_is_rolled_back(sqlite_url):
    async def scenario(database):
        loop = asyncio.get_running_loop()

        async def stop_waiting():
            task.cancel()

        def work(connection):
            add("late")(connection)
            asyncio.run_coroutine_threadsafe(stop_waiting(), loop).result()

        task = asyncio.create_task(database.write(work))
        await asyncio.wait([task])
        assert await database.write(names) == []

    run(sqlite_url, scenario)


def test_work_beyond_the_queues_bound_is_refused(sqlite_url):
    async def scenario(database):
        answers = await in_one_batch(database, [lambda _: "done"] * (MOST_WAITING + 5))
        assert answers[:-5] == ["done"] * MOST_WAITING
        assert [type(answer) for answer in answers[-5:]] == [StorageUnavailable] * 5

    run(sqlite_url, scenario)


def test_a_read_sees_one_snapshot(database_url):
    async def scenario(database):
        loop = asyncio.get_running_loop()

        def read_around_a_write(connection):
            before = names(connection)
            asyncio.run_coroutine_threadsafe(database.write(add("a")), loop).result()
            return before, names(connection)

        assert await database.read(read_around_a_write) == ([], [])
        assert await database.read(names) == ["a"]

    run(database_url, scenario)


def test_foreign_keys_hold_and_an_error_quotes_no_value(database_url):
    orphan = insert(tables.records).values(difficulty="easy", score=1, game_id="hush-hush")

    async def scenario(database):
        with pytest.raises(StorageUnavailable) as failure:
            await database.write(lambda connection: connection.execute(orphan))
        assert "foreign key" in failure.value.cause.lower()
        assert "hush-hush" not in failure.value.cause

    run(database_url, scenario)


@pytest.mark.parametrize(("serving", "checkpoint_pages"), [(True, 1000), (False, 0)])
def test_sqlite_is_durable_and_only_a_server_checkpoints(sqlite_url, serving, checkpoint_pages):
    def pragmas(connection):
        wanted = ("journal_mode", "synchronous", "wal_autocheckpoint")
        return [connection.scalar(text(f"PRAGMA {name}")) for name in wanted]

    async def scenario(_):
        with Database(parse_url(sqlite_url), serving=serving) as database:
            assert await database.write(pragmas) == ["wal", 2, checkpoint_pages]  # 2 is FULL.

    run(sqlite_url, scenario)
