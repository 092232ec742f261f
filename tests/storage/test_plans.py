"""A new index can lure a query into a scan, above all on SQLite, which has no statistics."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from sqlalchemy import Engine, event

from highlow.rules.daily import daily_setup
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.setup import RANKED
from highlow.services import batch, upkeep
from highlow.services.players import remove_step
from highlow.storage import bests, games, players, rankings, skills, standings, streaks
from highlow.storage.admin.schema import migrate
from highlow.storage.boards import BoardPosition
from highlow.storage.engine.urls import parse_url
from highlow.storage.games import GamePosition
from tests.support.backstage import transaction


@pytest.mark.parametrize(
    ("by", "filters", "index"),
    [
        ("finished_at", [], "games_finished"),
        ("finished_at", ["difficulty"], "games_finished_at_level"),
        ("finished_at", ["player_id"], "games_finished_by"),
        ("finished_at", ["player_id", "difficulty"], "games_finished_by"),
        ("created_at", ["player_id", "difficulty", "status"], "games_started_by"),
        ("finished_at", ["day"], "games_daily_finished"),
        ("finished_at", ["day", "difficulty"], "games_daily_finished"),
        ("finished_at", ["day", "player_id", "difficulty"], "games_daily"),
        ("created_at", ["player_id", "daily"], "games_daily_started_by"),
        ("created_at", ["player_id", "daily", "difficulty", "status"], "games_daily_started_by"),
    ],
)
@pytest.mark.parametrize("after", [None, GamePosition(datetime(2026, 1, 1, tzinfo=UTC), "id")])
def test_a_page_of_games_is_read_in_order_from_its_index(sqlite_url, by, filters, index, after):
    migrate(parse_url(sqlite_url))
    with transaction(sqlite_url) as connection:
        driver, statements = connection.connection.driver_connection, []
        driver.set_trace_callback(statements.append)
        values = {name: date(2026, 1, 1) if name == "day" else "x" for name in filters}
        games.newest_first(connection, by, games.Filters(**values), after, 20)
        plan = " ".join(row[3] for row in driver.execute(f"EXPLAIN QUERY PLAN {statements[0]}"))
    assert f"games USING INDEX {index} " in plan
    assert "TEMP B-TREE" not in plan


def test_postgresql_finds_a_busy_players_daily_game_without_reading_the_whole_day(postgres_url):
    migrate(parse_url(postgres_url))
    with transaction(postgres_url) as connection:
        run, statements = connection.exec_driver_sql, []
        run("INSERT INTO players SELECT n, n, n, n, now() FROM generate_series(0, 1000) n")
        # Player 0 has a third of all games, so the planner expects many of theirs on each day.
        run("""
            INSERT INTO games (id, player_id, day, finished_at, created_at,
                               difficulty, min, max, secret, nonce, moves, status)
            SELECT gen_random_uuid(), CASE WHEN d < 2 THEN n ELSE 0 END,
                   CASE WHEN d < 2 THEN date '2026-01-01' + d END, now(), now(),
                   'custom', 1, 100, 70, '', '[]', 'lost'
            FROM generate_series(0, 2) d, generate_series(0, 1000) n
        """)
        run("ANALYZE")
        event.listen(connection, "before_cursor_execute", lambda *it: statements.append(it[2:4]))
        filters = games.Filters(player_id="0", day=date(2026, 1, 1))
        assert len(games.newest_first(connection, "finished_at", filters, None, 20).items) == 1
        query, values = statements[0]
        plan = " ".join(run(f"EXPLAIN {query}", values).scalars())
    assert " games_daily " in plan


@pytest.mark.parametrize(
    ("query", "index"),
    [
        (games.ranked_statistics, "games_results"),
        (games.daily_results, "games_daily"),
        (games.count_played_daily, "games_daily"),
        (
            lambda connection, sam: games.find_daily(connection, [sam], [date(2026, 1, 1)]),
            "games_daily",
        ),
    ],
)
def test_statistics_and_daily_games_read_no_other_game(sqlite_url, query, index):
    migrate(parse_url(sqlite_url))
    with transaction(sqlite_url) as connection:
        driver, statements = connection.connection.driver_connection, []
        driver.set_trace_callback(statements.append)
        query(connection, Player("id", "Sam", None))
        plan = " ".join(row[3] for row in driver.execute(f"EXPLAIN QUERY PLAN {statements[0]}"))
        program = driver.execute(f"EXPLAIN {statements[0]}").fetchall()
        (table,) = driver.execute("SELECT rootpage FROM sqlite_master WHERE name = 'games'")
    assert f"INDEX {index} (player_id=?" in plan
    assert "TEMP B-TREE" not in plan
    if query is games.ranked_statistics:  # No column is read through a cursor on the table itself.
        cursors = [step[2] for step in program if step[1] == "OpenRead" and step[3] == table[0]]
        assert [step for step in program if step[1] == "Column" and step[2] in cursors] == []


def test_an_ending_and_a_removal_scan_no_table_and_sort_only_one_players_wins(sqlite_url):
    migrate(parse_url(sqlite_url))
    now = datetime(2026, 1, 1, tzinfo=UTC)
    sam = Player("a" * 32, "Sam", now)
    game = Game("b" * 32, RANKED["easy"], 70, "nonce", sam, now)
    position, statements = BoardPosition(1, now, "id"), []

    def trace(connection):
        connection.connection.driver_connection.set_trace_callback(statements.append)

    event.listen(Engine, "begin", trace)
    try:
        with transaction(sqlite_url) as connection:
            players.add(connection, sam, "hash")
            games.add(connection, [game])
            win = batch._Request(
                lambda _, it: it.guess(70, now), lambda: now, "hash", game.id, None
            )
            assert batch._run(connection, [win], True)[0].honours == (True, True)
            skills.table.view(connection, "easy", sam, position, 20)
            bests.table.view(connection, "easy/all", sam, position, 20)
            daily = replace(game, id="c" * 32, setup=daily_setup(now.date()))
            daily = replace(daily, secret=daily.setup.min).guess(daily.setup.min, now)
            games.add(connection, [daily])
            rankings.after_ending(connection, [(daily, now)])
            standings.table.view(connection, "daily/day/2026-01-01", sam, (1, 1.0, "id"), 20)
            streaks.lengths_on(connection, [sam], now.date())
        upkeep.remove_game(parse_url(sqlite_url), game.id)
        with transaction(sqlite_url) as connection:
            remove_step(connection, sam, with_games=True)
    finally:
        event.remove(Engine, "begin", trace)
    with transaction(sqlite_url) as connection:
        driver = connection.connection.driver_connection
        plans = [
            " ".join(row[3] for row in driver.execute(f"EXPLAIN QUERY PLAN {each}"))
            for each in statements
        ]
    assert [
        plan
        for plan in plans
        if re.search("SCAN (games|players|bests|skills|standings|streaks|tallies)", plan)
    ] == []
    sorting = [plan for plan in plans if "TEMP B-TREE" in plan]
    assert [plan for plan in sorting if not re.search(r"player_id=\?|token_hash=\?", plan)] == []
    assert any("games_played_by (player_id=? AND difficulty=?)" in plan for plan in plans)
    assert any("games_won (difficulty=?" in plan for plan in plans)
