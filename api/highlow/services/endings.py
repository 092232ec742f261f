"""What the end of a game changes."""

from sqlalchemy import Connection

from highlow.rules.game import Game
from highlow.rules.scores import Win
from highlow.services.context import Clock
from highlow.storage import games, scores
from highlow.storage.locks import Lock, take_lock


def record(connection: Connection, game: Game, now: Clock) -> Game:
    """Store a game that has just ended, enter it wherever it ranks, and return it as stored."""
    if game.is_ranked_win:
        take_lock(connection, Lock.SCORES)
        game = game.ended_at(now())  # After the lock, so that of equal wins the earlier is first.
        scores.enter_for_record(connection, Win.of(game))
        if game.player:
            scores.enter_on_boards(connection, Win.of(game), game.player)
    games.save(connection, game)
    return game
