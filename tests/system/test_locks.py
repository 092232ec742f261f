"""PostgreSQL's locks, with two servers and an operator. Each test forces its order of events."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from threading import Event

import psycopg
import pytest
from sqlalchemy import Engine, event

from highlow.errors import CommandError
from highlow.services import upkeep
from highlow.storage import games
from highlow.storage.admin import pruning
from highlow.storage.engine import Lock, take_lock
from highlow.storage.engine.urls import parse_url
from tests.support.api import bearer, ok, refused
from tests.support.backstage import WAITING_FOR_A_LOCK, execute, transaction
from tests.support.processes import wait_for
from tests.support.recount import assert_easy_scores_add_up

# Every write begins by sharing the migration lock, so that one is left out.
ADVISORY = f"""SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid
    WHERE locktype = 'advisory' AND datname = current_database()
    AND (classid::bigint << 32 | objid::bigint) <> {Lock.SCHEMA:d}"""


@pytest.fixture
def api(serve, postgres_url):
    return serve(postgres_url)


@pytest.fixture
def other(serve, postgres_url):
    return serve(postgres_url)


@pytest.fixture
def url(postgres_url):
    return parse_url(postgres_url)


@pytest.fixture
def begin(postgres_url):
    """Runs a call on a thread until it ends or waits for a lock, and gives its future."""
    with ThreadPoolExecutor() as pool, psycopg.connect(postgres_url, autocommit=True) as watcher:

        def begin(call, *arguments, **options):
            future = pool.submit(call, *arguments, **options)
            wait_for(lambda: future.done() or watcher.execute(WAITING_FOR_A_LOCK).fetchone())
            return future

        yield begin


@pytest.fixture
def overlap(begin):
    """Holds the first call just before its commit until the second has gone as far as it can."""

    def overlap(first, second):
        is_held, may_commit = Event(), Event()

        def hold(connection):
            is_write = connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "off"
            if is_write and not is_held.is_set():
                is_held.set()
                may_commit.wait(60)

        event.listen(Engine, "commit", hold)
        try:
            with ThreadPoolExecutor() as pool:
                held = pool.submit(first)
                assert is_held.wait(60)
                later = begin(second)
                may_commit.set()
                return held.result(), later.result()
        finally:
            event.remove(Engine, "commit", hold)

    return overlap


@contextmanager
def row_locked(database_url, table, row):
    with transaction(database_url) as connection:
        connection.exec_driver_sql(f"SELECT 1 FROM {table} WHERE id = '{row['id']}' FOR UPDATE")
        yield


def test_two_guesses_in_one_game_are_both_kept(api, other, overlap):
    game = api.start()
    overlap(lambda: ok(api.guess(game, 1)), lambda: ok(other.guess(game, 2)))
    assert [each["guess"] for each in api.read(game)["guesses"]] == [1, 2]


def test_two_servers_give_a_player_one_daily_game(api, other, overlap):
    headers = bearer(api.sign_up())
    first, second = overlap(
        *(partial(each.post, "/daily", headers=headers) for each in (api, other))
    )
    assert ok(first, 201) == ok(second, 200)


def test_of_two_first_wins_the_one_that_is_stored_first_has_the_record(api, other, overlap):
    one, two = api.start(), api.start()
    results = overlap(lambda: api.play(one, [70]), lambda: other.play(two, [70]))
    assert [each["server_best"] for each in results] == [True, False]
    assert api.records()["easy"]["game_id"] == one["id"]


def test_a_win_that_waits_for_the_record_is_timed_after_the_wait(api, postgres_url, begin, world):
    game = api.start()
    with transaction(postgres_url) as connection:
        take_lock(connection, Lock.SCORES)
        win = begin(api.play, game, [70])
        world.wait(seconds=1)
    assert win.result()["game"]["elapsed_seconds"] == 1


def test_a_removed_record_goes_to_a_win_that_is_being_stored(api, url, overlap, world):
    record, game = world.win(api, None, 1)["game"], api.play(api.start(), [1])["game"]
    overlap(lambda: api.play(game, [70]), lambda: upkeep.remove_game(url, record["id"]))
    assert api.records()["easy"]["game_id"] == game["id"]


def test_a_record_passes_to_a_game_that_a_batch_has_locked(api, url, postgres_url, begin, world):
    record, next_best = (world.win(api, None, score)["game"] for score in (1, 2))
    with transaction(postgres_url) as connection:
        games.lock(connection, [next_best["id"]], skip_locked=False)
        assert begin(upkeep.remove_game, url, record["id"]).done()
    assert_easy_scores_add_up(api)


@pytest.mark.parametrize("request_line", ["POST /players", "PATCH /players/me"])
def test_a_name_that_is_being_taken_is_taken(api, other, overlap, request_line):
    options = {"json": {"name": "SAM"}, "headers": bearer(api.sign_up())}
    claim = partial(other.request, *request_line.split(), **options)
    refused(overlap(lambda: api.sign_up("Sam"), claim)[1], 409, "name_taken")


@pytest.mark.parametrize(
    "request_line",
    ["POST /games", "PATCH /players/me", "DELETE /players/me"],
)
def test_a_token_that_is_being_replaced_changes_nothing(api, other, overlap, request_line):
    player, body = api.sign_up(), {"name": "Sam"} if "PATCH" in request_line else None
    _, late = overlap(
        lambda: ok(api.replace_token(player)),
        lambda: other.request(*request_line.split(), json=body, headers=bearer(player)),
    )
    refused(late, 401, "invalid_token")


@pytest.mark.parametrize(("second_key", "status"), [("a" * 16, 200), ("b" * 16, 401)])
def test_of_two_replacements_at_once_only_a_retry_gets_the_token(
    api, other, overlap, second_key, status
):
    player = api.sign_up()
    first, second = overlap(
        partial(api.replace_token, player, "a" * 16),
        partial(other.replace_token, player, second_key),
    )
    assert (ok(second, status) == ok(first)) == (status == 200)


def test_an_operator_gets_no_token_for_a_player_who_is_leaving(api, url, overlap):
    leave = partial(api.delete, "/players/me", headers=bearer(api.sign_up("Sam")))
    with pytest.raises(CommandError, match="removed meanwhile"):
        overlap(leave, lambda: upkeep.replace_token(url, "Sam"))


@pytest.mark.parametrize("is_players", [False, True])
def test_prune_spares_a_game_that_is_being_played(api, url, overlap, world, is_players):
    player = api.sign_up() if is_players else None
    game = api.play(api.start(player), [1], player)["game"]
    world.wait(days=2)
    prune = partial(upkeep.prune, url, timedelta(days=1), lambda: world.now)
    assert overlap(lambda: api.play(game, [2], player), prune)[1] == (0, 0)
    assert api.play(game, [70], player)["game"]["score"] == 3


def test_prune_neither_waits_for_a_game_nor_deletes_one_played_since_it_looked(
    api, url, postgres_url, begin, world
):
    game, looked = api.start(), world.now
    with row_locked(postgres_url, "games", game):
        assert begin(upkeep.prune, url, timedelta()).done()
    world.wait(seconds=1)
    api.play(game, [1])
    with transaction(postgres_url) as connection:
        assert pruning.delete_idle(connection, [game["id"]], looked) == 0


WRITES = {
    "a win": lambda api, url, sam, game: api.play(game, [70], sam),
    "prune": lambda api, url, sam, game: upkeep.prune(url, timedelta()),
    "games remove": lambda api, url, sam, game: upkeep.remove_game(url, game["id"]),
    "players remove": lambda api, url, sam, game: upkeep.remove_player(url, "Sam", with_games=True),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("held", ["players", "games"])
def test_locks_are_taken_on_players_then_games_then_scores(
    api, url, postgres_url, begin, write, held
):
    sam = api.sign_up("Sam")
    game = api.play(api.start(sam), [1], sam)["game"]
    with row_locked(postgres_url, held, sam if held == "players" else game):
        waiting = begin(WRITES[write], api, url, sam, game)
        assert not waiting.done()
        assert execute(postgres_url, ADVISORY) == []
        if held == "players":
            execute(postgres_url, "SELECT 1 FROM games FOR UPDATE NOWAIT")
    waiting.result()
    assert_easy_scores_add_up(api)


def test_prune_locks_players_in_the_order_of_their_ids(api, url, postgres_url, begin):
    players = [api.sign_up() for _ in range(20)]
    for player in players:
        api.play(api.start(player), [1], player)
    first = min(players, key=lambda player: player["id"])
    with row_locked(postgres_url, "players", first):
        waiting = begin(upkeep.prune, url, timedelta())
        assert len(execute(postgres_url, "SELECT 1 FROM players FOR UPDATE SKIP LOCKED")) == 19
    assert waiting.result() == (0, 20)
