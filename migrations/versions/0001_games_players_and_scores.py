"""Games, players and scores."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Time = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "players",
        sa.Column("id", Key, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("name_key", Key, nullable=False, unique=True),
        sa.Column("token_hash", Key, nullable=False, unique=True),
        sa.Column("created_at", Time, nullable=False),
    )
    op.create_table(
        "games",
        sa.Column("id", Key, primary_key=True),
        sa.Column("player_id", Key, sa.ForeignKey("players.id")),
        sa.Column("difficulty", Key, nullable=False),
        sa.Column("min", sa.Integer, nullable=False),
        sa.Column("max", sa.Integer, nullable=False),
        sa.Column("max_attempts", sa.Integer),
        sa.Column("secret", sa.Integer, nullable=False),
        sa.Column("nonce", sa.Text, nullable=False),
        sa.Column("created_at", Time, nullable=False),
        sa.Column("moves", sa.JSON, nullable=False),
        sa.Column("moved_at", Time),
        sa.Column("status", Key, nullable=False),
        sa.Column("score", sa.Integer),
        sa.Column("finished_at", Time),
    )
    finished, owned = "finished_at IS NOT NULL", "player_id IS NOT NULL"
    for name, columns, where in (
        ("games_finished", ["finished_at", "id"], finished),
        ("games_finished_at_level", ["difficulty", "finished_at", "id"], finished),
        ("games_started_by", ["player_id", "created_at", "id"], owned),
        ("games_finished_by", ["player_id", "finished_at", "id"], f"{owned} AND {finished}"),
    ):
        op.create_index(
            name, "games", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where)
        )
    op.create_table(
        "records",
        sa.Column("difficulty", Key, primary_key=True),
        sa.Column("score", sa.Integer, nullable=False),
        sa.Column("game_id", Key, sa.ForeignKey("games.id"), nullable=False),
    )
    op.create_table(
        "bests",
        sa.Column("player_id", Key, sa.ForeignKey("players.id"), primary_key=True),
        sa.Column("board", Key, primary_key=True),
        sa.Column("score", sa.Integer, nullable=False),
        sa.Column("finished_at", Time, nullable=False),
        sa.Column("game_id", Key, nullable=False),
    )
    op.create_index("bests_ranked", "bests", ["board", "score", "finished_at", "game_id"])
    op.create_table(
        "tallies",
        sa.Column("board", Key, primary_key=True),
        sa.Column("score", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("players", sa.Integer, nullable=False),
    )
