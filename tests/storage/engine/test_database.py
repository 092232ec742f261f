import asyncio
import time
from datetime import UTC, datetime
from threading import Event

import pytest
from sqlalchemy import bindparam, insert, select, text
from sqlalchemy.exc import CompileError, DBAPIError, IntegrityError

from highlow.errors import NameTaken, StorageUnavailable
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.setup import RANKED
from highlow.storage import games, players, tables
from highlow.storage.admin.schema import migrate
from highlow.storage.engine.connections import LONGEST_LOG, SERVER
from highlow.storage.engine.database import COMMIT_SECONDS, MOST_WAITING, Database
from highlow.storage.engine.urls import parse_url


def run(database_url, scenario, patience=SERVER):
    url = parse_url(database_url)
    migrate(url)

    async def main():
        with Database(url, patience) as database:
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
        await database.write(lambda each: each.scalar(text("PRAGMA max_page_count = 1000")))
        await database.write(add("c"))
        assert await database.read(names) == ["c"]

    run(sqlite_url, scenario)


def test_jobs_of_one_turn_of_the_loop_share_a_transaction(sqlite_url):
    async def scenario(database):
        writes = (database.write(lambda each: each.get_transaction()) for _ in range(200))
        assert len(set(await asyncio.gather(*writes))) == 1

    run(sqlite_url, scenario)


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

    run(database_url, scenario, SERVER._replace(transaction=1))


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
        answers = await in_one_batch(database, [lambda _: "done"] * (MOST_WAITING + 4))
        assert answers[:-5] == ["done"] * (MOST_WAITING - 1)  # One holds the writer.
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


@pytest.mark.parametrize("owns_file", [True, False])
def test_only_the_files_owner_moves_the_log_into_it(sqlite_url, tmp_path, owns_file):
    async def scenario(_):
        with Database(parse_url(sqlite_url), SERVER, owns_file=owns_file) as database:
            for name in ("x" * LONGEST_LOG, "y"):
                await database.write(add(name))
            assert ((tmp_path / "highlow.db").stat().st_size > LONGEST_LOG) == owns_file

    run(sqlite_url, scenario)


def test_a_statement_built_once_takes_more_columns_a_limit_and_returning(database_url):
    async def scenario(database):
        game = Game("g", RANKED["easy"], 70, "n", None, datetime.now(UTC))
        await database.write(lambda connection: games.add(connection, game))

        def work(connection):
            games.save(connection, game)
            more = {"game_id": "g", "moves": [5], "nonce": "changed"}
            connection.execute(games._UPDATE, more)
            twice = games._FIND.where(tables.games.c.nonce != bindparam("game_id")).limit(1)
            return (
                connection.execute(twice, {"game_id": "g"}).one().nonce,
                connection.scalar(games._UPDATE.returning(tables.games.c.secret), more),
            )

        assert await database.write(work) == ("changed", 70)

    run(database_url, scenario)


def test_a_write_stored_while_the_loop_stood_still_is_not_refused(database_url):
    async def scenario(database):
        begun = Event()

        def work(connection):
            begun.set()
            time.sleep(0.2)
            return add("a")(connection)

        write = asyncio.create_task(database.write(work))
        while not begun.is_set():
            await asyncio.sleep(0)
        time.sleep(2.1 + COMMIT_SECONDS)
        assert await write == "a"

    run(database_url, scenario, SERVER._replace(transaction=2))
