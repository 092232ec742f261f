"""Each player's streaks of daily wins, worked out from the games that are stored already."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby, islice
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
ROWS_AT_ONCE = 2000

games = sa.table("games", sa.column("player_id"), sa.column("status"), sa.column("day", sa.Date))


def upgrade() -> None:
    connection = op.get_bind()
    streaks = op.create_table(
        "streaks",
        sa.Column("player_id", Key, sa.ForeignKey("players.id"), primary_key=True),
        sa.Column("last_day", sa.Date, primary_key=True),
        sa.Column("first_day", sa.Date, nullable=False),
    )
    rows = streak_rows(connection)
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        connection.execute(sa.insert(streaks), chunk)
    if connection.dialect.name == "postgresql":
        op.execute("ANALYZE streaks")


def streak_rows(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    query = (
        sa.select(games.c.player_id, games.c.day)
        .where(games.c.player_id.is_not(None), games.c.day.is_not(None), games.c.status == "won")
        .order_by(games.c.player_id, games.c.day)
        .execution_options(yield_per=ROWS_AT_ONCE)
    )
    for player_id, wins in groupby(connection.execute(query), lambda win: win.player_id):
        days = [win.day for win in wins]
        first_day = last_day = days[0]
        for day in days:
            if day - last_day > timedelta(days=1):
                yield {"player_id": player_id, "first_day": first_day, "last_day": last_day}
                first_day = day
            last_day = day
        yield {"player_id": player_id, "first_day": first_day, "last_day": last_day}
