"""Each player's skill, and its board. Whoever writes a skill holds that player's row."""

from datetime import datetime
from fractions import Fraction
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, tuple_, update

from highlow.rules.players import Player
from highlow.rules.setup import Difficulty
from highlow.rules.skill import GAMES_COUNTED, PERFECT, Skill, skill
from highlow.storage import tallies
from highlow.storage.pages import BoardPosition, Page, cut_page
from highlow.storage.tables import games, players, skills

_COUNTED = select(games.c.points, games.c.status).where(
    games.c.player_id == bindparam("player"),
    games.c.difficulty == bindparam("level"),
    games.c.points.is_not(None),
)
_LAST_GAMES = _COUNTED.order_by(games.c.created_at.desc(), games.c.id.desc()).limit(GAMES_COUNTED)
_THEIRS = (skills.c.player_id == bindparam("player")) & (skills.c.difficulty == bindparam("level"))
_HELD = select(skills.c.shortfall).where(_THEIRS)
_INSERT, _UPDATE = insert(skills), update(skills).where(_THEIRS)
_SKILLS = select(skills, players.c.name, players.c.created_at).join(players)
_RANKING = skills.c["shortfall", "since", "player_id"]


def work_out(connection: Connection, player: Player, difficulty: Difficulty, now: datetime) -> None:
    """Make a player's skill what their games, as they stand, give."""
    whose = {"player": player.id, "level": difficulty.value}
    old, new = connection.scalar(_HELD, whose), _shortfall(connection, whose)
    if new == old:
        return
    if new is None:
        connection.execute(delete(skills).where(_THEIRS), whose)
    elif old is None:
        key = {"player_id": player.id, "difficulty": difficulty.value}
        connection.execute(_INSERT, key | {"shortfall": new, "since": now})
    else:
        connection.execute(_UPDATE, whose | {"shortfall": new, "since": now})
    left, taken = ([] if each is None else [(_key(difficulty), each)] for each in (old, new))
    tallies.move(connection, left, taken)


def _shortfall(connection: Connection, whose: dict[str, str]) -> int | None:
    last_games = connection.execute(_LAST_GAMES, whose).all()
    if all(game.status == "in_progress" for game in last_games):
        ended = _COUNTED.where(games.c.status != "in_progress").limit(1)
        if not connection.execute(ended, whose).first():
            return None
    return PERFECT - skill(Fraction(game.points) for game in last_games)


def remove_all(connection: Connection, player: Player) -> None:
    held = find_all(connection, player)
    connection.execute(delete(skills).where(skills.c.player_id == player.id))
    tallies.move(connection, [(_key(level), each.shortfall) for level, each in held.items()], [])


def find_all(connection: Connection, player: Player) -> dict[Difficulty, Skill]:
    rows = connection.execute(_SKILLS.where(skills.c.player_id == player.id))
    return {Difficulty(row.difficulty): _skill_from(row) for row in rows}


def players_by_shortfall(connection: Connection, difficulty: Difficulty) -> dict[int, int]:
    return tallies.players_by_score(connection, _key(difficulty))


def best_first(
    connection: Connection, difficulty: Difficulty, after: BoardPosition | None, limit: int
) -> Page[Skill, BoardPosition]:
    query = _SKILLS.where(skills.c.difficulty == difficulty.value).order_by(*_RANKING)
    if after:
        query = query.where(tuple_(*_RANKING) > tuple(after))
    found = [_skill_from(row) for row in connection.execute(query.limit(limit + 1))]
    return cut_page(found, limit, lambda it: BoardPosition(it.shortfall, it.since, it.player.id))


def _key(difficulty: Difficulty) -> str:
    return f"{difficulty}/skill"


def _skill_from(row: Row[*tuple[Any, ...]]) -> Skill:
    player = Player(row.player_id, row.name, row.created_at)
    return Skill(player, PERFECT - row.shortfall, row.since)
