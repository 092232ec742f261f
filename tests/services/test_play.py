"""Requests that share a batch. Those that are sent in one turn of the event loop always do."""

import asyncio
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from secrets import token_hex

import pytest
from sqlalchemy import event

from highlow.errors import (
    GameNotFound,
    GameOver,
    InvalidToken,
    NotYourGame,
    RateLimited,
    StorageUnavailable,
)
from highlow.rules.setup import RANKED
from highlow.services import games, play, players, scores
from highlow.services.context import Context, utc_now
from highlow.services.rate_limit import RateLimit
from highlow.settings import Rate
from highlow.storage.admin.schema import migrate
from highlow.storage.engine import Database, Lock, take_lock
from highlow.storage.engine.connections import REQUEST_TIMEOUTS
from highlow.storage.engine.urls import parse_url
from tests.support.backstage import WAITING_FOR_A_LOCK, execute, transaction
from tests.support.processes import wait_for


def run(database_url, scenario, **timeouts):
    migrate(url := parse_url(database_url))
    no_limit = RateLimit(None, "", utc_now)
    with closing(Database(url, REQUEST_TIMEOUTS._replace(**timeouts))) as database:
        asyncio.run(scenario(Context(database, utc_now, lambda _: 70, no_limit, no_limit)))


def together(*calls):
    return asyncio.gather(*calls, return_exceptions=True)


async def start(context, token=None):
    return (await play.start(context, token, "address", RANKED["easy"])).game


def start_daily(context, token=None):
    return play.start_daily(replace(context, pick_secret=min), token, "address", None)


def transactions_of(context):
    """A list that grows with each write transaction from now on."""
    begun = []
    event.listen(context.database._writing, "begin", begun.append)
    return begun


async def sign_up(context):
    return (await players.sign_up(context, "address", None))[1]


def test_each_answer_shows_the_game_as_its_own_move_left_it(database_url):
    async def scenario(context):
        game = await start(context)
        first, repeat, second, win, late, win_again, give_up = await together(
            *(play.guess(context, game.id, None, number) for number in (1, 1, 2, 70, 3, 70)),
            play.give_up(context, game.id, None),
        )
        assert [each.game.moves for each in (first, repeat, second)] == [(1,), (1,), (1, 2)]
        assert [each.is_new for each in (first, repeat, win, win_again)] == [
            True,
            False,
            True,
            False,
        ]
        assert isinstance(late, GameOver)
        assert win.game == win_again.game == give_up.game == await games.get(context, game.id)
        assert win.honours == win_again.honours == (False, True)

    run(database_url, scenario)


def test_of_two_equal_wins_the_earlier_has_the_record_and_the_best(database_url):
    async def scenario(context):
        token = await sign_up(context)
        one, other = await start(context, token), await start(context, token)
        moves = ((one, 1), (other, 1), (other, 70), (one, 70))
        *_, earlier, later = await together(
            *(play.guess(context, game.id, token, number) for game, number in moves)
        )
        assert (earlier.honours, later.honours) == ((True, True), (False, False))
        assert earlier.game.finished_at < later.game.finished_at
        assert (await scores.list_records(context))["easy"].game == earlier.game

    run(database_url, scenario)


def test_a_refusal_is_only_its_own_requests(database_url):
    async def scenario(context):
        sam, kim = await sign_up(context), await sign_up(context)
        game = await start(context, sam)
        *refusals, outcome = await together(
            play.guess(context, token_hex(16), "wrong", 1),
            play.guess(context, game.id, "wrong", 2),
            play.guess(context, game.id, kim, 3),
            start(context, "wrong"),
            play.guess(context, game.id, sam, 4),
        )
        assert [*map(type, refusals)] == [GameNotFound, InvalidToken, NotYourGame, InvalidToken]
        assert outcome.game.moves == (await games.get(context, game.id)).moves == (4,)

    run(database_url, scenario)


def test_a_crowd_that_is_refused_takes_one_transaction(database_url):
    async def scenario(context):
        game, begun = await start(context), transactions_of(context)
        refusals = await together(
            *(play.guess(context, token_hex(16), None, 1) for _ in range(50)),
            *(play.guess(context, game.id, f"stale {each}", 1) for each in range(50)),
        )
        assert [*map(type, refusals)] == [GameNotFound] * 50 + [InvalidToken] * 50
        assert len(begun) == 1

    run(database_url, scenario)


def test_daily_starts_share_a_batch_and_give_each_player_one_game(database_url):
    async def scenario(context):
        early, *tokens = [await sign_up(context) for _ in range(6)]
        had, begun = (await start_daily(context, early)).game, transactions_of(context)
        moved, resent, *outcomes = await together(
            play.guess(context, had.id, early, had.setup.max),
            start_daily(context, early),
            *(start_daily(context, token) for token in [*tokens, None] * 2),
        )
        assert len(begun) == 1
        assert (resent.game, resent.is_new) == (moved.game, False)
        assert [each.is_new for each in outcomes] == [True] * 6 + [False] * 5 + [True]
        assert [each.game for each in outcomes[:5]] == [each.game for each in outcomes[6:11]]
        assert len({each.game.id for each in outcomes}) == 7

    run(database_url, scenario)


def test_a_daily_start_that_is_sent_again_is_not_new_when_its_batch_runs_twice(sqlite_url):
    async def scenario(context):
        token = await sign_up(context)
        game = (await start_daily(context, token)).game
        ended = await play.give_up(context, game.id, token)
        buggy = replace(context, pick_secret=lambda _: 1 / 0)
        resent, _ = await together(start_daily(context, token), start(buggy))
        assert (resent.game, resent.is_new) == (ended.game, False)

    run(sqlite_url, scenario)


def test_a_batch_of_forty_wins_takes_no_more_statements_than_one_of_two(database_url):
    async def scenario(context):
        async def count_statements(wins):
            tokens = [await sign_up(context) for _ in range(wins)]
            started = [(await start(context, token), token) for token in tokens]
            await together(*(play.guess(context, game.id, token, 50) for game, token in started))
            statements.clear()
            await together(*(play.guess(context, game.id, token, 70) for game, token in started))
            return len(statements)

        statements = []
        engine = context.database._writing
        event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call))
        await count_statements(1)  # This one sets the record.
        assert 0 < await count_statements(2) == await count_statements(40)

    run(database_url, scenario)


def test_a_bug_fails_its_own_request_and_the_others_spend_their_limit_once(database_url):
    async def scenario(context):
        limit = RateLimit(Rate(3, timedelta(days=1)), "", utc_now)
        game, limited = await start(context), replace(context, game_limit=limit)
        first, bug, second, move = await together(
            start(limited),
            start(replace(context, pick_secret=lambda _: 1 / 0)),
            start(limited),
            play.guess(context, game.id, None, 1),
        )
        assert isinstance(bug, ZeroDivisionError)
        for each in (first, second, move.game):
            assert await games.get(context, each.id) == each
        await start(limited)
        with pytest.raises(RateLimited):
            await start(limited)

    run(database_url, scenario)


async def assert_others_go_on(context, postgres_url, free_game):
    await asyncio.to_thread(wait_for, lambda: execute(postgres_url, WAITING_FOR_A_LOCK))
    assert (await play.guess(context, free_game.id, None, 70)).is_new
    assert await sign_up(context)


def test_a_locked_game_holds_up_only_the_moves_in_it(postgres_url):
    async def scenario(context):
        held, free = await start(context), await start(context)
        with transaction(postgres_url) as connection:
            connection.exec_driver_sql(f"SELECT 1 FROM games WHERE id = '{held.id}' FOR UPDATE")
            waiting = together(*(play.guess(context, held.id, None, each) for each in range(1, 9)))
            await assert_others_go_on(context, postgres_url, free)
        assert [each.game.attempts_used for each in await waiting] == [*range(1, 9)]

    run(postgres_url, scenario, lock=60)


PLAYERS_WRITES = {
    "move": lambda context, token, game: play.guess(context, game.id, token, 1),
    "start": lambda context, token, _: start(context, token),
    "rename": lambda context, token, _: players.rename(context, token, "Sam"),
    "new token": lambda context, token, _: players.replace_token(context, token, "k" * 16),
    "leave": lambda context, token, _: players.leave(context, token),
}


@pytest.mark.parametrize("write", PLAYERS_WRITES)
def test_a_locked_player_holds_up_only_their_own_writes(postgres_url, write):
    async def scenario(context):
        token, free = await sign_up(context), await start(context)
        theirs = [await start(context, token) for _ in range(8)]
        with transaction(postgres_url) as connection:
            connection.exec_driver_sql("SELECT 1 FROM players FOR UPDATE")
            waiting = together(*(PLAYERS_WRITES[write](context, token, game) for game in theirs))
            await assert_others_go_on(context, postgres_url, free)
        assert not any(isinstance(each, StorageUnavailable) for each in await waiting)

    run(postgres_url, scenario, lock=60)


def test_a_lock_on_the_scores_fails_only_the_request_that_needs_it(postgres_url):
    async def scenario(context):
        one, other = await start(context), await start(context)
        with transaction(postgres_url) as connection:
            take_lock(connection, Lock.SCORES)
            win, miss = await together(
                play.guess(context, one.id, None, 70), play.guess(context, other.id, None, 1)
            )
        assert (win.status, miss.game.moves) == (503, (1,))
        assert (await games.get(context, one.id)).moves == ()

    run(postgres_url, scenario)
