"""Every player's results, for an operator's list."""

from typing import NamedTuple

from sqlalchemy import URL, func, select

from highlow.rules.skill import PERFECT
from highlow.storage.engine.connections import transaction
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
            func.count().filter(games.c.status == "in_progress").label("unfinished"),
            func.count(games.c.score).label("won"),
            func.sum(games.c.score).label("total_score"),
            func.min(games.c.score).label("best_score"),
        )
        .where(PLAYED_RANKED)
        .group_by(*games.c["player_id", "difficulty"])
        .subquery()
    )
    same_level = (skills.c.player_id == players.c.id) & (skills.c.difficulty == sums.c.difficulty)
    query = (
        select(*players.c["id", "name"], sums, (PERFECT - skills.c.shortfall).label("skill"))
        .select_from(players.outerjoin(sums).outerjoin(skills, same_level))
        .order_by(players.c.name_key, sums.c.difficulty)
    )
    with transaction(url, writes=False) as connection:
        rows = connection.execute(query).all()
    return [
        Result(
            *(row.id, row.name, row.difficulty, row.played or 0, row.won or 0),
            win_rate=row.won / row.played if row.played else None,
            average_score=row.total_score / row.won if row.won else None,
            best_score=row.best_score,
            skill=row.skill,
            unfinished=row.unfinished or 0,
        )
        for row in rows
    ]
