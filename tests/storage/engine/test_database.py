import asyncio
import gc
import time
import types
import weakref
from collections import Counter
from contextlib import closing, suppress
from datetime import UTC, datetime
from threading import Event

import psycopg
import pytest
from sqlalchemy import Connection, insert, make_url, select, text
from sqlalchemy.exc import CompileError, DBAPIError, IntegrityError

from highlow.errors import NameTaken, StorageUnavailable
from highlow.rules.players import Player
from highlow.storage import players, tables
from highlow.storage.admin.schema import migrate
from highlow.storage.engine import connections, threads
from highlow.storage.engine.connections import REQUEST_TIMEOUTS, open_engine
from highlow.storage.engine.database import MAX_WAITING, Database
from highlow.storage.engine.group_commit import MAX_BATCH
from highlow.storage.engine.urls import parse_url
from tests.support.backstage import execute, transaction
from tests.support.processes import wait_for
from tests.support.relay import relayed


def run(database_url, scenario, run_loop=asyncio.run, **timeouts):
    migrate(url := parse_url(database_url))
    with closing(Database(url, REQUEST_TIMEOUTS._replace(**timeouts))) as database:
        run_loop(scenario(database))


def run_each(connection, works, _skip_locked):
    return [work(connection) for work in works]


def batched(database, work):
    return asyncio.create_task(database.write_in_batch(run_each, work))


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
    """Hold the writer until all these are queued, and return what each gave."""
    loop, holding, release = asyncio.get_running_loop(), asyncio.Event(), Event()

    def hold(_connection):
        loop.call_soon_threadsafe(holding.set)
        release.wait()

    holder = batched(database, hold)
    await holding.wait()
    tasks = [batched(database, work) for work in works]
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
        await database.write(lambda each: each.scalar(text("PRAGMA max_page_count = 1000")))
        await database.write(add("c"))
        assert await database.read(names) == ["c"]

    run(sqlite_url, scenario)


def test_jobs_that_wait_together_share_a_transaction_up_to_a_bound(database_url):
    async def scenario(database):
        jobs = [batched(database, lambda each: each.get_transaction()) for _ in range(200)]
        sizes = Counter(await asyncio.gather(*jobs)).values()
        assert list(sizes) == [MAX_BATCH, 200 - MAX_BATCH]

    run(database_url, scenario)


def test_a_job_that_follows_an_answer_joins_those_that_waited_meanwhile(sqlite_url):
    async def scenario(database):
        def transaction_of(connection):
            return connection.get_transaction()

        first = batched(database, lambda _: release.wait())
        for _ in range(2):  # In one turn it is queued, and in the next its batch begins.
            await asyncio.sleep(0)
        waiting = batched(database, transaction_of)
        await asyncio.sleep(0)
        release.set()
        await first
        assert await database.write_in_batch(run_each, transaction_of) is await waiting

    release = Event()
    run(sqlite_url, scenario)


@pytest.mark.parametrize("is_late_from_the_start", [True, False])
def test_a_late_job_takes_no_fresh_one_down_with_it(database_url, is_late_from_the_start):
    def sleep_past(seconds):
        time.sleep(max(began + seconds - time.monotonic(), 0))

    def hold(_connection):
        holding.set()
        release.wait()

    def slowly(connection):
        sleep_past(2.3)
        return add("fresh")(connection)

    async def scenario(database):
        nonlocal began
        holder = batched(database, hold)
        await asyncio.to_thread(holding.wait)
        late, began = batched(database, add("late")), time.monotonic()
        await asyncio.sleep(2.1 if is_late_from_the_start else 1.6)
        fresh = batched(database, slowly)
        await asyncio.sleep(0)
        release.set()
        await asyncio.gather(holder, late, return_exceptions=True)
        assert (late.exception().status, await fresh) == (503, "fresh")
        assert await database.read(names) == ["fresh"]

    began, holding, release = None, Event(), Event()
    run(database_url, scenario, transaction=2)


def test_a_late_job_does_not_break_up_the_batch_of_those_behind_it(sqlite_url):
    async def scenario(database):
        def submit(deadline):
            return database._batcher.submit(run_each, Connection.get_transaction, deadline)

        late, *fresh = map(submit, (0, *[time.monotonic() + 60] * 2))
        assert len(set(await asyncio.gather(*fresh))) == 1
        assert late.exception().status == 503

    run(sqlite_url, scenario)


def start_eagerly(loop, coroutine, **options):
    """As `asyncio.eager_task_factory` does from Python 3.12, this takes the first step at once."""

    @types.coroutine
    def from_the_second_step(awaited):
        yield awaited
        return (yield from coroutine)

    async def go_on(awaited):
        return await from_the_second_step(awaited)

    return asyncio.Task(go_on(coroutine.send(None)), loop=loop, **options)


def test_a_host_may_start_its_tasks_eagerly(sqlite_url):
    async def scenario(database):
        loop = asyncio.get_running_loop()
        loop.set_task_factory(getattr(asyncio, "eager_task_factory", start_eagerly))
        jobs = [batched(database, add(name)) for name in "abc"]
        loop.set_task_factory(None)
        assert await asyncio.wait_for(asyncio.gather(*jobs), 30) == [*"abc"]

    run(sqlite_url, scenario)


def test_an_idle_thread_keeps_nothing_of_a_refused_request(sqlite_url):
    async def scenario(database):
        with pytest.raises(NameTaken) as refused:
            await database.write(add("a", NameTaken))
        refusal = weakref.ref(refused.value)
        del refused
        await asyncio.sleep(0)  # The step in hand still holds its future.
        await asyncio.to_thread(wait_for, lambda: (gc.collect(), refusal())[1] is None, 10)

    run(sqlite_url, scenario)


def test_a_write_waits_for_sqlites_lock_and_then_sees_what_was_stored(sqlite_url):
    async def scenario(database):
        with transaction(sqlite_url) as connection:
            add("a")(connection)
            write = asyncio.create_task(database.write(names))
            await asyncio.wait([write], timeout=0.5)
        assert await write == ["a"]

    run(sqlite_url, scenario, lock=60)


def test_late_work_is_not_begun(sqlite_url):
    async def scenario(database):
        begun = []
        works = (lambda _: time.sleep(1.1), begun.append)
        await asyncio.gather(*map(database.write, works), return_exceptions=True)
        assert begun == []

    run(sqlite_url, scenario, transaction=1)


def test_a_write_that_is_cancelled_under_way_is_not_stored(sqlite_url):
    async def scenario(database):
        begun, cancelled = Event(), Event()
        write = asyncio.create_task(
            database.write(lambda each: (add("a")(each), begun.set(), cancelled.wait()))
        )
        await asyncio.to_thread(begun.wait)
        write.cancel()
        await asyncio.wait([write])
        cancelled.set()
        assert await database.write(names) == []

    run(sqlite_url, scenario)


def test_a_connection_that_is_lost_at_the_commit_is_not_tried_again(postgres_url):
    def work(connection):
        pids.append(connection.scalar(text("SELECT pg_backend_pid()")))
        execute(postgres_url, "SELECT pg_terminate_backend(:pid, 5000)", pid=pids[-1])

    async def scenario(database):
        with pytest.raises(StorageUnavailable):
            await database.write(work)
        assert len(pids) == 1

    pids = []
    run(postgres_url, scenario)


def test_a_slow_statement_and_a_slow_connection_each_have_a_limit(postgres_url):
    async def scenario(database):
        with pytest.raises(StorageUnavailable) as slow:
            await database.read(lambda each: each.scalar(text("SELECT pg_sleep(3)")))
        assert "statement timeout" in slow.value.cause
        relay.awake.clear()
        with pytest.raises(StorageUnavailable) as asleep:
            await database.write(names)
        assert "connection timeout" in asleep.value.cause

    with relayed(postgres_url) as relay:
        run(relay.url, scenario, statement=1, connect=2)


def give_the_database_a_transaction_timeout(postgres_url, limit):
    """Only PostgreSQL 17 and later have one."""
    if execute(postgres_url, "SELECT current_setting('transaction_timeout', true)") != [None]:
        name = make_url(postgres_url).database
        execute(postgres_url, f"ALTER DATABASE {name} SET transaction_timeout = '{limit}'")


@pytest.mark.parametrize("writes", [False, True])
def test_a_command_outlasts_the_databases_own_transaction_timeout(postgres_url, writes):
    migrate(parse_url(postgres_url))
    give_the_database_a_transaction_timeout(postgres_url, "300ms")
    with connections.transaction(parse_url(postgres_url), writes=writes) as connection:
        assert connection.scalar(text("SELECT 1 FROM pg_sleep(0.4)")) == 1


@pytest.mark.parametrize("in_executemany", [False, True])
def test_postgresql_takes_a_frozen_servers_locks_back(postgres_url, in_executemany):
    def freeze():
        yield ()
        with psycopg.connect(postgres_url, options="-c lock_timeout=3s") as other:
            other.execute("LOCK TABLE players")
        freed.append(True)

    migrate(url := parse_url(postgres_url))
    give_the_database_a_transaction_timeout(postgres_url, "30s")
    engine, freed = open_engine(url, REQUEST_TIMEOUTS._replace(transaction=1), writes=True), []
    with suppress(psycopg.Error, StorageUnavailable), engine.begin() as connection:
        add("a")(connection)
        if in_executemany:
            connection.connection.cursor().executemany("DELETE FROM players", freeze())
        else:
            list(freeze())
    engine.dispose()
    # The docs name this limit of older versions.
    assert bool(freed) == (not in_executemany or engine.dialect.server_version_info >= (17,))


def test_a_job_that_nobody_waits_for_is_dropped(sqlite_url):
    async def scenario(database):
        await in_one_batch(database, map(add, "abc"), meanwhile=lambda tasks: tasks[1].cancel())
        assert await database.read(names) == ["a", "c"]

    run(sqlite_url, scenario)


def test_writes_that_outlast_their_time_are_not_stored(database_url):
    def slowly(name):
        return lambda connection: (add(name)(connection), time.sleep(1.1))

    async def scenario(database):
        answers = await in_one_batch(database, [slowly("a"), slowly("b")])
        assert [answer.status for answer in answers] == [503, 503]
        assert await database.write(names) == []

    run(database_url, scenario, transaction=1)


def test_a_mistake_in_a_statement_is_a_bug_of_its_job_alone(database_url):
    def running(statement, *values):
        return lambda connection: connection.execute(statement, *values)

    row = {"id": "x", "name": "x", "name_key": "x", "token_hash": "x", "colour": "red"}
    works = [add("a"), running(text("SELECT nmae FROM players")), add("b"), add("c", KeyError)]
    works += [
        running(insert(tables.players).values(row)),
        running(insert(tables.players), {"id": "y"}),
    ]

    async def scenario(database):
        a, typo, b, _, extra_column, broken_constraint = await in_one_batch(database, works)
        assert isinstance(typo, DBAPIError)
        assert isinstance(extra_column, CompileError)
        assert isinstance(broken_constraint, IntegrityError)
        assert await database.read(names) == [a, b] == ["a", "b"]

    run(database_url, scenario)


def test_work_beyond_the_queues_bound_is_refused(sqlite_url):
    async def scenario(database):
        answers = await in_one_batch(database, [lambda _: "done"] * (MAX_WAITING + 4))
        assert answers[:-5] == ["done"] * (MAX_WAITING - 1)  # One holds the writer.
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
        with pytest.raises(IntegrityError, match=r"(?i)foreign key") as failure:
            await database.write(lambda connection: connection.execute(orphan))
        assert "hush" not in f"{failure.value} {failure.value.orig}"

    run(database_url, scenario)


def test_sqlite_is_durable_and_no_connection_checkpoints_unasked(sqlite_url):
    def pragmas(connection):
        wanted = ("journal_mode", "synchronous", "fullfsync", "wal_autocheckpoint")
        return [connection.scalar(text(f"PRAGMA {name}")) for name in wanted]

    async def scenario(database):
        assert await database.write(pragmas) == ["wal", 2, 1, 0]  # 2 is FULL.

    run(sqlite_url, scenario)


def test_a_write_stored_while_the_loop_stood_still_is_not_refused(database_url, monkeypatch):
    monkeypatch.setattr(threads, "COMMIT_SECONDS", 0.5)

    async def scenario(database):
        begun = Event()

        def work(connection):
            begun.set()
            time.sleep(0.05)
            return add("a")(connection)

        write = asyncio.create_task(database.write(work))
        while not begun.is_set():
            await asyncio.sleep(0)
        time.sleep(2.7)
        assert await write == "a"

    # Uvloop, which a server runs on, looks at its timers before its other threads' answers.
    run(database_url, scenario, pytest.importorskip("uvloop").run, transaction=2)
