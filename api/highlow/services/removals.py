"""Removing a player or a game."""

from sqlalchemy import Connection

from highlow.rules.players import Player
from highlow.rules.scores import Win
from highlow.rules.skill import points
from highlow.services.context import Clock
from highlow.services.games import load
from highlow.storage import bests, games, players, records, skills

GAMES_A_STEP = 500


def erase_step(connection: Connection, player: Player, *, with_games: bool) -> bool:
    """Remove some of a player whose row is locked, and say whether they are now gone.

    A step is short, so that others need not wait, and leaves all in order, so that it can be
    the last for a while. The player goes with the last of their games.
    """
    game_ids = games.lock_some(connection, player, GAMES_A_STEP)
    if with_games:
        records.delete_games(connection, game_ids)
    else:
        games.disown(connection, game_ids)
    bests.remove_all(connection, player)
    skills.remove_all(connection, player)
    if is_last := len(game_ids) < GAMES_A_STEP:
        players.remove(connection, player)
    return is_last


def erase_game(connection: Connection, game_id: str, clock: Clock) -> None:
    """Delete a game, and make records, boards and skill what they would be without it."""
    if owner := load(connection, game_id, lock=False).player:
        players.find(connection, owner.id, lock=True)
    game = load(connection, game_id, lock=True)
    records.delete_games(connection, [game.id])
    if game.player and points(game) is not None:
        skills.work_out(connection, game.player, game.setup.difficulty, clock())
    if game.player and game.is_ranked_win:
        bests.withdraw(connection, Win.of(game), game.player)
