"""Indexes for a player's daily games, and for everyone's games of a day."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name, columns, where in (
        ("games_daily_started_by", ["player_id", "created_at", "id"], "day IS NOT NULL"),
        (
            "games_daily_finished",
            ["day", "finished_at", "id"],
            "day IS NOT NULL AND finished_at IS NOT NULL",
        ),
    ):
        op.create_index(
            name, "games", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where)
        )
