"""An operator's lists: every player's results, and the newest games."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, select, true

from highlow.rules.game import Game
from highlow.rules.players import Player, name_key
from highlow.rules.scores import Statistics
from highlow.rules.skill import GAMES_COUNTED, PERFECT, skill
from highlow.storage.engine.connections import transaction
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import PLAYED_RANKED, games, players, skills


class Result(NamedTuple):
    """One player at one ranked difficulty, or at none if they have played none."""

    id: str
    name: str
    difficulty: str | None = None
    played: int = 0
    won: int = 0
    win_rate: float | None = None
    average_score: float | None = None
    best_score: int | None = None
    skill: int | None = None
    unfinished: int = 0
    last_played: date | None = None


def find_results(url: URL, since: datetime | None = None) -> list[Result]:
    """With `since`, every figure comes from the games that were started since then."""
    played = select(*games.c["player_id", "difficulty", "status", "score", "points", "created_at"])
    played = played.where(PLAYED_RANKED, games.c.created_at >= since if since else true())
    newest_first = (each.desc() for each in games.c["player_id", "difficulty", "created_at", "id"])
    results: dict[str, list[Result]] = defaultdict(list)
    with transaction(url, writes=False) as connection:
        names = dict(connection.execute(select(players.c.id, players.c.name)).all())
        places = connection.execute(select(*skills.c["player_id", "difficulty", "shortfall"]))
        on_the_board = {row[:2]: PERFECT - row.shortfall for row in places}
        rows = connection.execute(played.order_by(*newest_first).execution_options(yield_per=2000))
        for key, group in groupby(rows, lambda row: row[:2]):
            result = _add_up(names[key[0]], list(group))
            results[key[0]].insert(
                0, result if since else result._replace(skill=on_the_board.get(key))
            )
    ids = sorted(names, key=lambda id: (_without_accents(names[id]), names[id]))
    return [result for id in ids for result in results[id] or [Result(id, names[id])]]


def _add_up(name: str, newest_first: list[Any]) -> Result:
    it, newest = (
        Statistics(Counter((row.status, row.score) for row in newest_first)),
        newest_first[0],
    )
    last_games = (Fraction(row.points) for row in newest_first[:GAMES_COUNTED])
    return Result(
        *(
            newest.player_id,
            name,
            newest.difficulty,
            it.played,
            it.won,
            it.win_rate,
            it.average_score,
        ),
        best_score=min(it.wins_by_score, default=None),
        skill=skill(last_games) if it.played > it.unfinished else None,
        unfinished=it.unfinished,
        last_played=newest.created_at.date(),
    )


def find_newest_games(connection: Connection, player: Player | None, limit: int) -> Iterator[Game]:
    """They come a few at a time, because a game can have a thousand moves."""
    query = GAMES.where(games.c.player_id == player.id) if player else GAMES
    query = query.order_by(games.c.created_at.desc(), games.c.id.desc())
    return map(game_from, connection.execute(query.limit(limit).execution_options(yield_per=50)))


def _without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFD", name_key(name))
    return "".join(each for each in letters if not unicodedata.combining(each))
