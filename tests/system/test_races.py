"""Requests at once: to one process on SQLite, and split between two on PostgreSQL."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle

import pytest

from highlow.services import upkeep
from highlow.storage.admin.needs import Need, require
from highlow.storage.admin.schema import Change, migrate
from highlow.storage.engine.locks import Lock, take_lock
from highlow.storage.engine.urls import parse_url
from tests.support import forking
from tests.support.api import bearer, ok, pick, refused
from tests.support.backstage import execute, secret_of, transaction, wipe
from tests.support.processes import Server, at_once
from tests.support.recount import DailyRecount, assert_easy_scores_add_up, skill_from

ROUNDS = 15
LEVELS = ("easy", "medium")


@pytest.fixture(scope="module")
def fleet(new_database):
    with new_database() as url, ExitStack() as stack:
        servers = [stack.enter_context(Server(url)) for _ in range(1 if "sqlite" in url else 2)]
        yield url, [server.api for server in servers]


@pytest.fixture
def url(fleet):
    wipe(fleet[0])
    return fleet[0]


@pytest.fixture
def api(fleet, url):
    return fleet[1][0]


@pytest.fixture
def race(fleet):
    """Runs functions of a client at once, on each server in turn."""
    return lambda calls: at_once([partial(each, api) for each, api in zip(calls, cycle(fleet[1]))])


def call(method, path, player, **body):
    return lambda api: api.request(method, path, json=body, headers=bearer(player))


def move(game, route, player=None, **body):
    return call("POST", f"/games/{game['id']}/{route}", player, **body)


def outcomes(responses):
    return Counter("ok" if each.is_success else each.json()["code"] for each in responses)


def test_fifty_different_guesses_spend_three_attempts(api, race):
    game = api.start(secret=100, max_attempts=3)
    responses = race([move(game, "guesses", guess=number) for number in range(1, 51)])
    assert outcomes(responses) == {"ok": 3, "game_over": 47}
    answered = {each.json()["guess"] for each in responses if each.is_success}
    assert {each["guess"] for each in api.read(game)["guesses"]} == answered


def test_the_same_guess_fifty_times_counts_once(api, race):
    game = api.start(secret=100)
    assert sum(ok(each)["counted"] for each in race([move(game, "guesses", guess=7)] * 50)) == 1
    assert api.read(game)["attempts_used"] == 1


def test_a_win_beside_a_give_up_is_one_ending(api, race, url):
    for _ in range(ROUNDS):
        game = api.start()
        win, give_up = race(
            [move(game, "guesses", guess=secret_of(url, game)), move(game, "give-up")]
        )
        assert api.read(game) == ok(give_up)
        assert (win.status_code, ok(give_up)["status"]) in ((200, "won"), (409, "gave_up"))
    assert_easy_scores_add_up(api)


def test_ten_hints_give_three(api, race):
    responses = race([move(api.start(), "hints")] * 10)
    assert outcomes(responses) == {"ok": 3, "no_hint_left": 7}
    assert {each.json().get("hint_number") for each in responses} == {1, 2, 3, None}


def test_of_a_players_wins_at_once_the_best_is_kept_once(api, race, url):
    player, wins = api.sign_up(), []
    for hints in (3, 2, 1, 1, 2, 3):
        game = api.start(player)
        for _ in range(hints):
            ok(api.move(game, "hints", player))
        wins.append(move(game, "guesses", player, guess=secret_of(url, game)))
    results = [ok(each) for each in race(wins)]
    assert sum(each["personal_best"] for each in results if each["game"]["score"] == 2) == 1
    assert pick(api.board(player)["me"], "score rank") == (2, 1)
    assert_easy_scores_add_up(api)


def test_of_equal_first_wins_one_takes_the_record(api, race, url):
    for _ in range(ROUNDS):
        wipe(url)
        players = [None, None, api.sign_up(), api.sign_up()]
        games = [(api.start(player), player) for player in players]
        wins = [move(game, "guesses", who, guess=secret_of(url, game)) for game, who in games]
        assert sum(ok(each)["server_best"] for each in race(wins)) == 1
        assert_easy_scores_add_up(api)


def test_a_players_games_that_end_at_once_leave_the_skill_of_a_recount(api, race, url):
    players = [api.sign_up(), api.sign_up()]
    for _ in range(4):
        endings = []
        for player in players:
            for number in range(6):
                game = api.start(player)
                secret = secret_of(url, game)
                api.play(game, [51 if secret == 50 else 50], player)
                win, give_up = (
                    move(game, "guesses", player, guess=secret),
                    move(game, "give-up", player),
                )
                endings.append(win if number % 3 else give_up)
        assert outcomes(race(endings)) == {"ok": 12}
        for player in players:
            recount = skill_from(api, api.walk("/players/me/games", player), "easy")
            assert api.skill_board(player)["me"]["skill"] == recount
    assert_easy_scores_add_up(api)


def test_a_record_that_is_removed_during_wins_goes_to_the_best_of_them(api, race, url):
    for _ in range(ROUNDS):
        wipe(url)
        record, *games = (api.start() for _ in range(7))
        api.play(record, [secret_of(url, record)])
        wins = [move(game, "guesses", guess=secret_of(url, game)) for game in games]
        _, *answers = race(
            [lambda _, game=record: upkeep.remove_game(parse_url(url), game["id"]), *wins]
        )
        assert outcomes(answers) == {"ok": 6}
        assert_easy_scores_add_up(api)


def test_batches_that_cross_neither_deadlock_nor_disagree_with_a_recount(fleet, api, url):
    # The servers get the same players in opposite orders, for games and levels that also cross.
    players = [api.sign_up() for _ in range(8)]
    for _ in range(5):
        games = [(api.start(who, difficulty=level), who) for who in players for level in LEVELS]
        calls = []
        for server, order in zip(cycle(fleet[1]), (games, games[::-1]), strict=False):
            for game, who in order:
                for number in (50, secret_of(url, game)):
                    calls.append(partial(move(game, "guesses", who, guess=number), server))
        assert set(outcomes(at_once(calls))) <= {"ok", "game_over"}
        assert {api.read(game)["status"] for game, _ in games} == {"won"}
    for player in players:
        games, statistics = api.walk("/players/me/games", player), api.stats(player)
        for level in LEVELS:
            assert statistics[level]["skill"] == skill_from(api, games, level)
    assert_easy_scores_add_up(api)
    if "postgres" in url:
        deadlocks = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
        assert execute(url, deadlocks) == [0]


def test_an_ending_that_changes_no_score_waits_for_no_other(serve, postgres_url, world):
    api = serve(postgres_url)
    sam = api.sign_up()
    world.win(api, sam, 1)
    with transaction(postgres_url) as connection:
        take_lock(connection, Lock.SCORES)
        world.win(api, None, 1)
        world.win(api, sam, 1)  # A first guess of 70 adds no skill.
        ok(api.move(api.start(sam), "give-up", sam))
        game = api.play(api.start(sam), [50], sam)["game"]
        refused(api.guess(game, 70, sam), 503, "storage_unavailable")


def test_two_requests_at_once_give_a_player_one_daily_game(api, race):
    day = ok(api.get("/daily"))["day"]
    for _ in range(ROUNDS):
        responses = race([call("POST", "/daily", api.sign_up(), day=day)] * 2)
        assert sorted(each.status_code for each in responses) == [200, 201]
        assert len({each.json()["id"] for each in responses}) == 1


def test_daily_games_that_end_at_once_leave_the_boards_of_a_recount(api, race, url):
    # These two dates are open at any time, and are often in one week.
    days = {(datetime.now(UTC) + timedelta(hours=hours)).date() for hours in (-11, 13)}
    for _ in range(3):
        wins = []
        players = [api.sign_up() for _ in range(5)]
        for player in players:
            for day in days:
                game = ok(call("POST", "/daily", player, day=str(day))(api), 201)
                wins.append(move(game, "guesses", player, guess=secret_of(url, game)))
        assert outcomes(race(wins * 2)) == {"ok": 20}
    recount = DailyRecount(api, days)
    for day in days:
        for period in ("day", "week"):
            assert len(recount.assert_board_adds_up(period, day, players)) == 15


def test_one_name_goes_to_one_player(api, race):
    for number in range(ROUNDS):
        claims = [
            call("POST", "/players", None, name=f"Sam {number}"),
            call("POST", "/players", None, name=f"SAM {number}"),
            call("PATCH", "/players/me", api.sign_up(), name=f"sam {number}"),
        ]
        assert outcomes(race(claims)) == {"ok": 1, "name_taken": 2}


def test_a_removal_beside_a_win_and_a_new_game_leaves_no_orphan(api, race, url):
    for _ in range(ROUNDS):
        player, rival = api.sign_up(), api.sign_up()
        api.halve(api.start(player), player)
        game, rivals_game = api.start(player), api.start(rival)
        removal, rivals_win, *others = race(
            [
                call("DELETE", "/players/me", player),
                move(rivals_game, "guesses", rival, guess=secret_of(url, rivals_game)),
                call("POST", "/games", player),
                move(game, "guesses", player, guess=secret_of(url, game)),
            ]
        )
        assert (removal.status_code, rivals_win.status_code) == (204, 200)
        assert set(outcomes(others)) <= {"ok", "invalid_token", "game_not_found"}
    assert execute(url, "SELECT id FROM games WHERE finished_at IS NULL") == []
    assert api.board()["total"] == ROUNDS
    assert_easy_scores_add_up(api)


def test_servers_that_start_together_on_an_empty_database_all_come_up(postgres_url):
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(postgres_url)) for _ in range(4)]
        game = servers[0].api.start()
        assert [server.api.read(game)["id"] for server in servers] == [game["id"]] * 4


def migrate_on_cue(barrier, url):
    barrier.wait()  # Start-up times would spread the processes out.
    return migrate(parse_url(url))


def test_migrations_at_the_very_same_moment_all_succeed(new_database):
    with forking.context.Manager() as manager, ProcessPoolExecutor(4, forking.context) as pool:
        barrier = manager.Barrier(4, timeout=60)
        for _ in range(5):
            with new_database() as url:
                changes = list(pool.map(migrate_on_cue, [barrier] * 4, [url] * 4))
                assert (changes.count(Change.CREATED), changes.count(Change.NOTHING)) == (1, 3)
                require(parse_url(url), Need.CURRENT_DATA)
