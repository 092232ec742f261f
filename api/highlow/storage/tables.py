"""The tables. A change here needs a migration, and a test fails until it has one."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    and_,
    text,
)


class UtcTime(TypeDecorator[datetime]):
    """SQLite returns a time with no zone, and PostgreSQL one in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


# Keys are compared byte by byte, as in SQLite, whatever the locale of the PostgreSQL server.
Key = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "uq": "%(table_name)s_%(column_0_name)s_key",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
    }
)


def _partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    condition = text(where)
    return Index(name, *columns, unique=unique, sqlite_where=condition, postgresql_where=condition)


players = Table(
    "players",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("name_key", Key, nullable=False, unique=True),
    Column("token_hash", Key, nullable=False, unique=True),
    Column("created_at", UtcTime, nullable=False),
)

_FINISHED, _OWNED = "finished_at IS NOT NULL", "player_id IS NOT NULL"
_PLAYED, _DAILY = "points IS NOT NULL", "day IS NOT NULL"

games = Table(
    "games",
    metadata,
    Column("id", Key, primary_key=True),
    Column("player_id", Key, ForeignKey("players.id")),
    Column("difficulty", Key, nullable=False),
    Column("min", Integer, nullable=False),
    Column("max", Integer, nullable=False),
    Column("max_attempts", Integer),
    Column("secret", Integer, nullable=False),
    Column("nonce", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("moves", JSON, nullable=False),
    Column("moved_at", UtcTime),
    # These four follow from the moves, and are here only for queries to filter and sort on.
    Column("status", Key, nullable=False),
    Column("score", Integer),
    Column("finished_at", UtcTime),
    # This is an exact fraction, such as "10/3". Only a player's ranked game with a move has one.
    Column("points", Text),
    Column("day", Date),  # Only a daily game has one.
    # The indexes are partial, so that a guest's game costs no index entry until it ends.
    _partial_index("games_finished", "finished_at", "id", where=_FINISHED),
    _partial_index("games_finished_at_level", "difficulty", "finished_at", "id", where=_FINISHED),
    _partial_index("games_started_by", "player_id", "created_at", "id", where=_OWNED),
    _partial_index(
        "games_finished_by", "player_id", "finished_at", "id", where=f"{_OWNED} AND {_FINISHED}"
    ),
    _partial_index("games_played_by", "player_id", "difficulty", "created_at", "id", where=_PLAYED),
    _partial_index("games_results", "player_id", "difficulty", "status", "score", where=_PLAYED),
    _partial_index("games_daily", "player_id", "day", where=_DAILY, unique=True),
    _partial_index("games_daily_started_by", "player_id", "created_at", "id", where=_DAILY),
    _partial_index(
        "games_daily_finished", "day", "finished_at", "id", where=f"{_DAILY} AND {_FINISHED}"
    ),
    _partial_index("games_won", "difficulty", "score", "finished_at", where="score IS NOT NULL"),
)

# A player's game counts as played from its first move or its ending, if it is ranked or daily.
PLAYED_RANKED = games.c.points.is_not(None)
PLAYED_DAILY = and_(*(column.is_not(None) for column in games.c["player_id", "day", "moved_at"]))

# The server's best win at each difficulty, a guest's or a player's.
records = Table(
    "records",
    metadata,
    Column("difficulty", Key, primary_key=True),
    Column("score", Integer, nullable=False),
    Column("game_id", Key, ForeignKey("games.id"), nullable=False),
)

# Each player's best win on each board.
bests = Table(
    "bests",
    metadata,
    Column("player_id", Key, ForeignKey("players.id"), primary_key=True),
    Column("board", Key, primary_key=True),
    Column("score", Integer, nullable=False),
    Column("finished_at", UtcTime, nullable=False),
    # This is not a foreign key, because deleting any game would then scan this table.
    Column("game_id", Key, nullable=False),
    Index("bests_ranked", "board", "score", "finished_at", "game_id"),
)

skills = Table(
    "skills",
    metadata,
    Column("player_id", Key, ForeignKey("players.id"), primary_key=True),
    Column("difficulty", Key, primary_key=True),
    # This is 100 minus the skill, because keyset pagination needs all keys to sort one way.
    Column("shortfall", Integer, nullable=False),
    Column("since", UtcTime, nullable=False),
    Index("skills_ranked", "difficulty", "shortfall", "since", "player_id"),
)

# Each player's totals on the daily game's board of a day or a week.
standings = Table(
    "standings",
    metadata,
    Column("player_id", Key, ForeignKey("players.id"), primary_key=True),
    Column("board", Key, primary_key=True),
    Column("shortfall", Integer, nullable=False),  # This is 700 minus the points.
    Column("seconds_per_guess", Double, nullable=False),
    Column("played", Integer, nullable=False),
    Column("won", Integer, nullable=False),
    Index("standings_ranked", "board", "shortfall", "seconds_per_guess", "player_id"),
)

# Each run of days on which a player has won the daily game.
streaks = Table(
    "streaks",
    metadata,
    Column("player_id", Key, ForeignKey("players.id"), primary_key=True),
    Column("last_day", Date, primary_key=True),
    Column("first_day", Date, nullable=False),
)

# How many players on each board have each score or shortfall.
tallies = Table(
    "tallies",
    metadata,
    Column("board", Key, primary_key=True),
    Column("score", Integer, primary_key=True, autoincrement=False),
    Column("players", Integer, nullable=False),
)
