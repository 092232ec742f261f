"""An operator's lists: every player's results, and the newest games."""

import unicodedata
from typing import NamedTuple

from sqlalchemy import URL, Connection, func, select

from highlow.rules.game import Game
from highlow.rules.players import Player, name_key
from highlow.rules.skill import PERFECT
from highlow.storage.engine.connections import transaction
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import PLAYED_RANKED, games, players, skills


class Result(NamedTuple):
    """One player at one ranked difficulty, or at none if they have played none."""

    id: str
    name: str
    difficulty: str | None
    played: int
    won: int
    win_rate: float | None
    average_score: float | None
    best_score: int | None
    skill: int | None
    unfinished: int


def find_results(url: URL) -> list[Result]:
    sums = (
        select(
            *games.c["player_id", "difficulty"],
            func.count().label("played"),
            (func.count() - func.count(games.c.finished_at)).label("unfinished"),
            func.count(games.c.score).label("won"),
            func.sum(games.c.score).label("total_score"),
            func.min(games.c.score).label("best_score"),
        )
        .where(PLAYED_RANKED)
        .group_by(*games.c["player_id", "difficulty"])
        .subquery()
    )
    its_skill = (skills.c.player_id == players.c.id) & (skills.c.difficulty == sums.c.difficulty)
    query = (
        select(*players.c["id", "name"], sums, (PERFECT - skills.c.shortfall).label("skill"))
        .select_from(players.outerjoin(sums).outerjoin(skills, its_skill))
        .order_by(players.c.name_key, sums.c.difficulty)
    )
    with transaction(url, writes=False) as connection:
        rows = sorted(connection.execute(query), key=lambda row: _without_accents(row.name))
    return [
        Result(
            *(row.id, row.name, row.difficulty, row.played or 0, row.won or 0),
            win_rate=_ratio(row.won, row.played),
            average_score=_ratio(row.total_score, row.won),
            best_score=row.best_score,
            skill=row.skill,
            unfinished=row.unfinished or 0,
        )
        for row in rows
    ]


def find_newest_games(connection: Connection, player: Player | None, limit: int) -> list[Game]:
    query = GAMES.where(games.c.player_id == player.id) if player else GAMES
    query = query.order_by(games.c.created_at.desc(), games.c.id.desc())
    return [game_from(row) for row in connection.execute(query.limit(limit))]


def _without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFD", name_key(name))
    return "".join(each for each in letters if not unicodedata.combining(each))


def _ratio(part: int, whole: int | None) -> float | None:
    """It has four digits, as in the API."""
    return float(f"{part / whole:.4g}") if whole else None
