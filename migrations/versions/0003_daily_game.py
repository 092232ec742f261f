"""The daily game's day, and an index from which a player's statistics are read."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("games", sa.Column("day", sa.Date))
    for name, columns, where, unique in (
        ("games_daily", ["player_id", "day"], "day IS NOT NULL", True),
        (
            "games_results",
            ["player_id", "difficulty", "status", "score"],
            "points IS NOT NULL",
            False,
        ),
    ):
        condition = sa.text(where)
        op.create_index(
            name,
            "games",
            columns,
            unique=unique,
            sqlite_where=condition,
            postgresql_where=condition,
        )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ANALYZE games")  # The planner must learn that few games have a day.
