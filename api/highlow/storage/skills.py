"""Each player's skill at each ranked difficulty."""

from collections import defaultdict
from datetime import datetime
from fractions import Fraction

from sqlalchemy import Connection, bindparam, func, select

from highlow.rules.players import Player
from highlow.rules.setup import Difficulty
from highlow.rules.skill import GAMES_COUNTED, PERFECT, Skill, skill_if_rated
from highlow.storage.boards import BoardTable, Changes, Place
from highlow.storage.tables import PLAYED_RANKED, games, players, skills

table = BoardTable(
    skills,
    board="difficulty",
    order=("shortfall", "since", "player_id"),
    query=select(skills, players.c.name, players.c.created_at).join(players),
    read=lambda row: Skill(
        Player(row.player_id, row.name, row.created_at),
        Difficulty(row.difficulty),
        PERFECT - row.shortfall,
        row.since,
    ),
    tally_suffix="/skill",
)

_DIFFICULTY = bindparam("difficulty", type_=games.c.difficulty.type)
_NEWEST_FIRST = (
    select(games.c.points)
    .where(games.c.player_id == players.c.id, games.c.difficulty == _DIFFICULTY, PLAYED_RANKED)
    .order_by(games.c.created_at.desc(), games.c.id.desc())
    .correlate(players)
)
_LAST_GAMES = _NEWEST_FIRST.limit(GAMES_COUNTED).subquery()
# For each player: their stored skill, their last games' points, and whether any game has ended.
_INPUTS = select(
    players.c.id,
    select(skills.c.shortfall)
    .where(skills.c.player_id == players.c.id, skills.c.difficulty == _DIFFICULTY)
    .scalar_subquery(),
    select(func.aggregate_strings(_LAST_GAMES.c.points, " ")).scalar_subquery(),
    _NEWEST_FIRST.where(games.c.status != "in_progress").limit(1).scalar_subquery().is_not(None),
).where(players.c.id.in_(bindparam("players")))


def recompute(connection: Connection, changes: Changes) -> None:
    """Update the skills of players whose games have ended or been deleted."""
    times: dict[str, dict[str, datetime]] = defaultdict(dict)
    for game, time in changes:
        if game.player and game.setup.is_ranked:
            times[game.setup.difficulty.value][game.player.id] = time
    old, new = [], []
    for difficulty, since in times.items():
        inputs = connection.execute(_INPUTS, {"difficulty": difficulty, "players": list(since)})
        for player_id, stored_shortfall, points, any_game_ended in inputs:
            last_games = map(Fraction, (points or "").split())
            skill = skill_if_rated(last_games, any_game_ended=any_game_ended)
            shortfall = None if skill is None else PERFECT - skill
            if shortfall == stored_shortfall:
                continue
            if stored_shortfall is not None:
                old.append(Place(player_id, difficulty, stored_shortfall))
            if shortfall is not None:
                key = {"player_id": player_id, "difficulty": difficulty}
                new.append(key | {"shortfall": shortfall, "since": since[player_id]})
    table.replace(connection, old, new)
