"""Recount the weeks that are still open: the best five days, at their median pace.

Weeks that are final keep their figures. A day's row has not changed, so a week is added up from
the rows of its days.
"""

from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from statistics import median
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

MOST_POINTS = 700  # A row stores its shortfall from this figure.

standings = sa.table(
    "standings", *map(sa.column, ("player_id", "board", "shortfall", "seconds_per_guess"))
)
tallies = sa.table("tallies", *map(sa.column, ("board", "score", "players")))


def upgrade() -> None:
    connection = op.get_bind()
    # A week is final a minute after its Sunday has ended at UTC-12.
    earliest_day = (datetime.now(UTC) - timedelta(hours=12, minutes=1)).date()
    first_open_monday = earliest_day - timedelta(days=earliest_day.weekday())
    # The keys of weeks sort after those of days, and among themselves by their dates.
    open_weeks = sa.select(standings.c.board).where(
        standings.c.board >= f"daily/week/{first_open_monday}"
    )
    for board in connection.scalars(open_weeks.distinct()).all():
        recount(connection, board)


def recount(connection: sa.Connection, board: str) -> None:
    monday = date.fromisoformat(board.removeprefix("daily/week/"))
    day_boards = [f"daily/day/{monday + timedelta(days=offset)}" for offset in range(7)]
    best_first = standings.c["player_id", "shortfall", "seconds_per_guess"]
    query = sa.select(standings).where(standings.c.board.in_(day_boards)).order_by(*best_first)
    weeks = [
        add_up(player_id, list(days)[:5])
        for player_id, days in groupby(connection.execute(query), lambda day: day.player_id)
    ]
    save = sa.update(standings).filter_by(board=board, player_id=sa.bindparam("player"))
    connection.execute(save, weeks)

    connection.execute(sa.delete(tallies).filter_by(board=board))
    score = standings.c["board", "shortfall"]
    counts = sa.select(*score, sa.func.count()).where(standings.c.board == board).group_by(*score)
    connection.execute(sa.insert(tallies).from_select(["board", "score", "players"], counts))


def add_up(player_id: str, best_days: list[Any]) -> dict[str, Any]:
    points = sum(MOST_POINTS - day.shortfall for day in best_days)
    pace = median(day.seconds_per_guess for day in best_days)
    return {
        "player": player_id,
        "shortfall": MOST_POINTS - points,
        "seconds_per_guess": float(f"{pace:.4g}"),
    }
