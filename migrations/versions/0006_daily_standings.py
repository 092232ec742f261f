"""The daily game's standings, with a place for every game that is stored already.

The rules are written out as they were in this release, so that no later change reaches them.
"""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import groupby, islice
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Key = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
ROWS_AT_ONCE = 2000

games = sa.table(
    "games",
    *map(sa.column, ("player_id", "min", "max", "max_attempts", "secret", "status")),
    *(sa.column(name, sa.DateTime(timezone=True)) for name in ("created_at", "finished_at")),
    sa.column("moves", sa.JSON),
    sa.column("day", sa.Date),
)


def upgrade() -> None:
    connection = op.get_bind()
    standings = op.create_table(
        "standings",
        sa.Column("player_id", Key, sa.ForeignKey("players.id"), primary_key=True),
        sa.Column("board", Key, primary_key=True),
        sa.Column("shortfall", sa.Integer, nullable=False),
        sa.Column("seconds_per_guess", sa.Double, nullable=False),
        sa.Column("played", sa.Integer, nullable=False),
        sa.Column("won", sa.Integer, nullable=False),
    )
    rows = standing_rows(connection)
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        connection.execute(sa.insert(standings), chunk)
    op.create_index(
        "standings_ranked", "standings", ["board", "shortfall", "seconds_per_guess", "player_id"]
    )
    op.execute(
        "INSERT INTO tallies (board, score, players)"
        " SELECT board, shortfall, count(*) FROM standings GROUP BY board, shortfall"
    )
    if connection.dialect.name == "postgresql":
        op.execute("ANALYZE standings")


def standing_rows(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    query = (
        sa.select(games)
        .where(games.c.player_id.is_not(None), games.c.day.is_not(None))
        .where(games.c.status.in_(["won", "lost"]))
        .order_by(games.c.player_id, games.c.day)
        .execution_options(yield_per=ROWS_AT_ONCE)
    )
    weeks = groupby(
        filter(ended_in_time, connection.execute(query)),
        lambda game: (game.player_id, game.day - timedelta(days=game.day.weekday())),
    )
    for (_, monday), group in weeks:
        week = list(group)
        yield standing(f"daily/week/{monday}", week)
        yield from (standing(f"daily/day/{game.day}", [game]) for game in week)


def ended_in_time(game: Any) -> bool:
    end: datetime = game.finished_at
    end = end if end.tzinfo else end.replace(tzinfo=UTC)  # SQLite gives UTC with no zone.
    return end < datetime.combine(game.day + timedelta(days=1), time(12), UTC)


def standing(board: str, played: list[Any]) -> dict[str, Any]:
    won = sum(game.status == "won" for game in played)
    points = 50 * won + sum(50 * count_best_guesses(game) // len(game.moves) for game in played)
    seconds = math.fsum(round(seconds_of(game), 2) for game in played)
    return {
        "player_id": played[0].player_id,
        "board": board,
        "shortfall": 700 - points,
        "seconds_per_guess": float(f"{seconds / sum(len(game.moves) for game in played):.4g}"),
        "played": len(played),
        "won": won,
    }


def seconds_of(game: Any) -> float:
    # Two times in one zone are subtracted as on a wall clock, which summer time would put out.
    start, end = (
        it.astimezone(UTC) if it.tzinfo else it for it in (game.created_at, game.finished_at)
    )
    return max(float((end - start).total_seconds()), 0.0)


def count_best_guesses(game: Any) -> int:
    """A daily game has no hints, so each move of one that was won or lost is a guess."""
    low, high, best = game.min, game.max, 0
    for used, guess in enumerate(game.moves):
        wins = min(high - low + 1, 2 ** (game.max_attempts - used) - 1)
        power = 1 << (wins.bit_length() - 1)
        margin = max(power // 2 - 1, wins - power)
        best += low + margin <= guess <= high - margin
        if guess < game.secret:
            low = max(low, guess + 1)
        else:
            high = min(high, guess - 1)
    return best
