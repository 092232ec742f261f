"""What the end of a game changes."""

from sqlalchemy import Connection

from highlow.rules.game import Game
from highlow.rules.scores import Win
from highlow.services.context import Clock
from highlow.storage import bests, games, records, skills


def record(connection: Connection, game: Game, clock: Clock) -> Game:
    """Store a game that has just ended, enter it wherever it ranks, and return it as stored."""
    is_record = game.is_ranked_win and records.claim(connection, game)
    now = clock()  # After the claim, so that of two equal wins the earlier has the record.
    game = game.ended_at(now)
    games.save(connection, game)
    if is_record:
        records.enter(connection, game)
    if game.player and game.setup.is_ranked:
        skills.work_out(connection, game.player, game.setup.difficulty, now)
    if game.player and game.is_ranked_win:
        bests.enter(connection, Win.of(game), game.player)
    return game
