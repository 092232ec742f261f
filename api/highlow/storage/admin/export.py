"""An operator's lists: every player's results, and the newest games."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import URL, Connection, select

from highlow.rules.game import Game
from highlow.rules.players import Player, name_key
from highlow.rules.setup import RANKED
from highlow.storage import skills
from highlow.storage.engine.connections import transaction
from highlow.storage.games import GAMES, game_from, ranked_statistics
from highlow.storage.tables import games, players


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


def find_results(url: URL) -> list[Result]:
    with transaction(url, writes=False) as connection:
        everyone = [
            Player(*row)
            for row in connection.execute(select(*players.c["id", "name", "created_at"]))
        ]
        everyone.sort(key=lambda player: (_without_accents(player.name), player.name))
        return [result for player in everyone for result in _results_of(connection, player)]


def _results_of(connection: Connection, player: Player) -> list[Result]:
    skill = {each.difficulty: each.skill for each in skills.table.find(connection, player, RANKED)}
    return [
        Result(
            *(
                player.id,
                player.name,
                difficulty.value,
                it.played,
                it.won,
                it.win_rate,
                it.average_score,
            ),
            best_score=min(it.wins_by_score, default=None),
            skill=skill.get(difficulty),
            unfinished=it.unfinished,
        )
        for difficulty, it in sorted(ranked_statistics(connection, player).items())
        if it.played
    ] or [Result(player.id, player.name)]


def find_newest_games(connection: Connection, player: Player | None, limit: int) -> Iterator[Game]:
    """They come a few at a time, because a game can have a thousand moves."""
    query = GAMES.where(games.c.player_id == player.id) if player else GAMES
    query = query.order_by(games.c.created_at.desc(), games.c.id.desc())
    return map(game_from, connection.execute(query.limit(limit).execution_options(yield_per=50)))


def _without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFD", name_key(name))
    return "".join(each for each in letters if not unicodedata.combining(each))
