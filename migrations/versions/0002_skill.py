"""Skill: each game's points, each player's skill, and the indexes that they and removals need."""

from collections.abc import Iterator
from datetime import datetime
from fractions import Fraction
from itertools import groupby, islice
from typing import Any

import sqlalchemy as sa
from alembic import op

from highlow.progress import progress
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.setup import RANKED
from highlow.rules.skill import GAMES_COUNTED, PERFECT, points, skill

revision = "0002"
down_revision = "0001"

Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Time = sa.DateTime(timezone=True)
ROWS_AT_ONCE = 2000

games = sa.table(
    "games",
    *map(sa.column, ("id", "player_id", "difficulty", "secret", "points")),
    *(sa.column(name, Time) for name in ("created_at", "moved_at", "finished_at")),
    sa.column("moves", sa.JSON),
)


def upgrade() -> None:
    connection = op.get_bind()
    op.add_column("games", sa.Column("points", sa.Text))
    fill_points(connection)
    for name, columns, where in (
        ("games_played_by", ["player_id", "difficulty", "created_at", "id"], "points IS NOT NULL"),
        ("games_won", ["difficulty", "score", "finished_at"], "score IS NOT NULL"),
    ):
        op.create_index(
            name, "games", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where)
        )
    skills = op.create_table(
        "skills",
        sa.Column("player_id", Key, sa.ForeignKey("players.id"), primary_key=True),
        sa.Column("difficulty", Key, primary_key=True),
        sa.Column("shortfall", sa.Integer, nullable=False),
        sa.Column("since", Time, nullable=False),
    )
    rows = skill_rows(connection)
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        connection.execute(sa.insert(skills), chunk)
    op.create_index("skills_ranked", "skills", ["difficulty", "shortfall", "since", "player_id"])
    op.execute(
        "INSERT INTO tallies (board, score, players)"
        " SELECT difficulty || '/skill', shortfall, count(*) FROM skills"
        " GROUP BY difficulty, shortfall"
    )
    if connection.dialect.name == "postgresql":
        op.execute("ANALYZE games, skills")  # Or the first plans know nothing of the new column.


def fill_points(connection: sa.Connection) -> None:
    played = (
        games.c.player_id.is_not(None)
        & games.c.moved_at.is_not(None)
        & (games.c.difficulty != "custom")
    )
    total = connection.execute(sa.select(sa.func.count()).where(played)).scalar_one()
    query = sa.select(games).where(played).execution_options(yield_per=ROWS_AT_ONCE)
    save = sa.update(games).where(games.c.id == sa.bindparam("game"))
    with progress("Reviewing games", total) as advance:
        for rows in connection.execute(query).partitions():
            connection.execute(save, [{"game": row.id, "points": points_of(row)} for row in rows])
            advance(len(rows))


def points_of(row: Any) -> str:
    player, setup = Player(row.player_id, "", row.created_at), RANKED[row.difficulty]
    return str(
        points(Game(row.id, setup, row.secret, "", player, row.created_at, tuple(row.moves)))
    )


def skill_rows(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    """A skill dates from the last ending of its games."""
    query = (
        sa.select(*games.c["player_id", "difficulty", "points", "finished_at"])
        .where(games.c.points.is_not(None))
        .order_by(*(each.desc() for each in games.c["player_id", "difficulty", "created_at", "id"]))
        .execution_options(yield_per=ROWS_AT_ONCE)
    )
    for (player_id, difficulty), rows in groupby(connection.execute(query), lambda row: row[:2]):
        last_games: list[Fraction] = []
        since: datetime | None = None
        for row in rows:
            if len(last_games) < GAMES_COUNTED:
                last_games.append(Fraction(row.points))
            since = max(filter(None, (since, row.finished_at)), default=None)
        if since:
            key = {"player_id": player_id, "difficulty": difficulty}
            yield key | {"shortfall": PERFECT - skill(last_games), "since": since}
