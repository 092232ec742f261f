"""An operator's lists: every player's results, and the newest games."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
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
        .order_by(games.c.difficulty)
    )
    results = defaultdict(list)
    # These are joined here, because SQLite would read all the sums again for each player.
    with transaction(url, writes=False) as connection:
        names = dict(connection.execute(select(players.c.id, players.c.name)).all())
        shortfalls = connection.execute(select(*skills.c["player_id", "difficulty", "shortfall"]))
        skill = {(row.player_id, row.difficulty): PERFECT - row.shortfall for row in shortfalls}
        for row in connection.execute(sums):
            results[row.player_id].append(
                Result(
                    *(row.player_id, names[row.player_id], row.difficulty, row.played, row.won),
                    win_rate=_ratio(row.won, row.played),
                    average_score=_ratio(row.total_score, row.won),
                    best_score=row.best_score,
                    skill=skill.get((row.player_id, row.difficulty)),
                    unfinished=row.unfinished,
                )
            )
    return [
        result
        for id, name in sorted(names.items(), key=lambda each: (_without_accents(each[1]), each[1]))
        for result in results[id] or [Result(id, name, None, 0, 0, None, None, None, None, 0)]
    ]


def find_newest_games(connection: Connection, player: Player | None, limit: int) -> Iterator[Game]:
    """They come a few at a time, because a game can have a thousand moves."""
    query = GAMES.where(games.c.player_id == player.id) if player else GAMES
    query = query.order_by(games.c.created_at.desc(), games.c.id.desc())
    return map(game_from, connection.execute(query.limit(limit).execution_options(yield_per=50)))


def _without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFD", name_key(name))
    return "".join(each for each in letters if not unicodedata.combining(each))


def _ratio(part: int, whole: int | None) -> float | None:
    """It has four digits, as in the API."""
    return float(f"{part / whole:.4g}") if whole else None
