"""Drop the columns that let an old token retry its replacement. A client's key does that now."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.drop_index("players_old_token", "players")
    with op.batch_alter_table("players") as players:
        for column in ("old_token_hash", "token_salt", "resend_until"):
            players.drop_column(column)
