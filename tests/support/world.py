"""A clock and a source of secrets that a test controls."""

from datetime import UTC, datetime, timedelta


class World:
    def __init__(self):
        self.now = datetime(2026, 3, 4, 12, tzinfo=UTC)  # A Wednesday.
        self.secret = 70

    def wait(self, **duration):
        self.now += timedelta(**duration)

    def win(self, api, player, score, difficulty="easy"):
        """Win a ranked game with this score, a second from now, and return the last result."""
        game = api.start(player, difficulty=difficulty)
        self.wait(seconds=1)
        return api.play(game, [*range(1, score), self.secret], player)
