"""SQLite has no statistics to go by, so a new index can lure a query into a scan."""

from datetime import UTC, datetime

import pytest

from highlow.storage import games
from highlow.storage.pages import GamePosition
from highlow.storage.schema import migrate
from highlow.storage.urls import parse_url
from tests.support.backstage import transaction


@pytest.mark.parametrize(
    ("by", "filters", "index"),
    [
        ("finished_at", [], "games_finished"),
        ("finished_at", ["difficulty"], "games_finished_at_level"),
        ("finished_at", ["player_id"], "games_finished_by"),
        ("finished_at", ["player_id", "difficulty"], "games_finished_by"),
        ("created_at", ["player_id", "difficulty", "status"], "games_started_by"),
    ],
)
@pytest.mark.parametrize("after", [None, GamePosition(datetime(2026, 1, 1, tzinfo=UTC), "id")])
def test_a_page_of_games_is_read_in_order_from_its_index(sqlite_url, by, filters, index, after):
    migrate(parse_url(sqlite_url))
    with transaction(sqlite_url) as connection:
        driver, statements = connection.connection.driver_connection, []
        driver.set_trace_callback(statements.append)
        games.newest_first(connection, by, after, 20, **dict.fromkeys(filters, "x"))
        plan = " ".join(row[3] for row in driver.execute(f"EXPLAIN QUERY PLAN {statements[0]}"))
    assert f"games USING INDEX {index} " in plan
    assert "TEMP B-TREE" not in plan
