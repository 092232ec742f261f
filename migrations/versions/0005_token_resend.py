"""What lets a player's old token repeat its own replacement for a while."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("players", sa.Column("old_token_hash", Key))
    op.add_column("players", sa.Column("token_salt", sa.Text))
    op.add_column("players", sa.Column("resend_until", sa.DateTime(timezone=True)))
    where = sa.text("old_token_hash IS NOT NULL")
    op.create_index(
        "players_old_token",
        "players",
        ["old_token_hash"],
        sqlite_where=where,
        postgresql_where=where,
    )
