"""An operator's lists: every player's results, and the newest games."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, select

from highlow.rules.game import Game
from highlow.rules.players import Player, name_key
from highlow.rules.scores import Statistics
from highlow.rules.skill import GAMES_COUNTED, PERFECT, skill_if_rated
from highlow.storage.engine.connections import transaction
from highlow.storage.games import GAMES, game_from
from highlow.storage.tables import PLAYED_RANKED, games, players, skills


class Result(NamedTuple):
    """One player's results at one ranked difficulty. With no games, `difficulty` is `None`."""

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
    results: dict[str, list[Result]] = defaultdict(list)
    with transaction(url, writes=False) as connection:
        names = dict(connection.execute(select(players.c.id, players.c.name)).all())
        board_skills = _find_board_skills(connection)
        rows = _find_played_games(connection, since)
        for (player_id, difficulty), group in groupby(rows, attrgetter("player_id", "difficulty")):
            result = _add_up(names[player_id], list(group))
            if since is None:
                # The board's skill changes only when a game ends, so it can differ from a recount.
                result = result._replace(skill=board_skills.get((player_id, difficulty)))
            results[player_id].insert(0, result)  # The rows come in descending order.

    listed = []
    for player_id, name in sorted(names.items(), key=lambda item: _alphabetical_key(item[1])):
        listed += results[player_id] or [Result(id=player_id, name=name)]
    return listed


def _find_board_skills(connection: Connection) -> dict[tuple[str, str], int]:
    rows = connection.execute(select(skills.c.player_id, skills.c.difficulty, skills.c.shortfall))
    return {(row.player_id, row.difficulty): PERFECT - row.shortfall for row in rows}


def _find_played_games(connection: Connection, since: datetime | None) -> Iterable[Any]:
    """Ranked games, grouped by player and difficulty, and newest first within each group."""
    columns = games.c["player_id", "difficulty", "status", "score", "points", "created_at"]
    order = games.c["player_id", "difficulty", "created_at", "id"]
    query = select(*columns).where(PLAYED_RANKED).order_by(*(column.desc() for column in order))
    if since:
        query = query.where(games.c.created_at >= since)
    return connection.execute(query.execution_options(yield_per=2000))


def _add_up(name: str, newest_first: list[Any]) -> Result:
    newest = newest_first[0]
    statistics = Statistics(Counter((game.status, game.score) for game in newest_first))
    last_games = (Fraction(game.points) for game in newest_first[:GAMES_COUNTED])
    return Result(
        id=newest.player_id,
        name=name,
        difficulty=newest.difficulty,
        played=statistics.played,
        won=statistics.won,
        win_rate=statistics.win_rate,
        average_score=statistics.average_score,
        best_score=min(statistics.wins_by_score, default=None),
        skill=skill_if_rated(last_games, any_game_ended=statistics.played > statistics.unfinished),
        unfinished=statistics.unfinished,
        last_played=newest.created_at.astimezone().date(),  # In the machine's zone, like --since.
    )


def find_newest_games(connection: Connection, player: Player | None, limit: int) -> Iterator[Game]:
    """The games are fetched a few at a time, because each can have a thousand moves."""
    query = GAMES.where(games.c.player_id == player.id) if player else GAMES
    query = query.order_by(games.c.created_at.desc(), games.c.id.desc())
    return map(game_from, connection.execute(query.limit(limit).execution_options(yield_per=50)))


def _alphabetical_key(name: str) -> tuple[str, str]:
    """Letter case and accents only break a tie."""
    letters = unicodedata.normalize("NFD", name_key(name))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), name
