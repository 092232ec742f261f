"""What an operator does. Long work goes in short steps, so that a running server is not held up."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import URL, Connection

from highlow.errors import CommandError
from highlow.progress import progress
from highlow.rules.game import Game
from highlow.rules.players import Player, clean_name
from highlow.services.context import Clock, utc_now
from highlow.services.identity import could_be_id, hash_token, random_token
from highlow.services.players import GAMES_PER_STEP, change_name, remove_step
from highlow.storage import games, players, rankings, records
from highlow.storage.admin import export, pruning
from highlow.storage.engine.connections import transaction

_GIVE_UPS_PER_STEP = 50


def list_games(url: URL, name: str | None, limit: int) -> Iterator[Game]:
    """The newest games: a player's, or with no name everyone's."""
    with transaction(url, writes=False) as connection:
        player = None if name is None else _find_player(connection, name)
        yield from export.find_newest_games(connection, player, limit)


def rename_player(url: URL, name: str, new_name: str) -> tuple[Player, Player]:
    """The player, before and after."""
    with transaction(url, writes=True) as connection:
        player = _lock_player(connection, _find_player(connection, name))
        return player, change_name(connection, player, new_name)


def replace_token(url: URL, name: str) -> str:
    token = random_token()
    with transaction(url, writes=True) as connection:
        player = _lock_player(connection, _find_player(connection, name))
        players.save_token(connection, player, hash_token(token))
    return token


def remove_player(url: URL, name: str, *, with_games: bool) -> Player:
    with transaction(url, writes=False) as connection:
        player = _find_player(connection, name)
        total = games.count_owned(connection, player)
    with progress("Removing", total) as advance:
        while True:
            with _step(url) as connection:
                if remove_step(connection, _lock_player(connection, player), with_games=with_games):
                    return player
            advance(GAMES_PER_STEP)


def remove_game(url: URL, game_id: str, clock: Clock = utc_now) -> None:
    """Delete a game, and make records, boards and skill what they would be without it."""
    with transaction(url, writes=True) as connection:
        found = pruning.lock_with_players(connection, [game_id]) if could_be_id(game_id) else []
        if not found:
            raise CommandError(f"No game has the id {game_id!r}.")
        (game,) = found
        records.delete_games(connection, [game.id])
        if game.moves:
            rankings.after_deleting(connection, [(game, clock())])


def prune(url: URL, idle_time: timedelta, clock: Clock = utc_now) -> tuple[int, int]:
    """End the games with no move for so long, and return how many were deleted and given up."""
    since = clock() - idle_time
    with transaction(url, writes=False) as connection:
        played, others = pruning.find_idle(connection, since)
    deleted = given_up = 0
    with progress("Pruning", len(played) + len(others)) as advance:
        for ids in _chunks(others, GAMES_PER_STEP):
            with _step(url) as connection:
                deleted += pruning.delete_idle(connection, ids, since)
            advance(len(ids))
        # A game that counts as played stays, or its player's win rate would rise.
        for ids in _chunks(played, _GIVE_UPS_PER_STEP):
            with _step(url) as connection:
                idle = pruning.lock_with_players(connection, ids, pruning.is_idle(since))
                ended = [game.give_up(game.moved_at or game.created_at) for game in idle]
                games.save(connection, ended)
                rankings.after_ending(connection, [(game, clock()) for game in ended])
            given_up += len(ended)
            advance(len(ids))
    return deleted, given_up


def _chunks(ids: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))


@contextmanager
def _step(url: URL) -> Iterator[Connection]:
    """A transaction, followed by a pause in which a server gets its turn."""
    started = time.monotonic()
    with transaction(url, writes=True) as connection:
        yield connection
    # SQLite keeps no queue for its lock. A waiting server retries at growing intervals of up to
    # 0.1 s, so the pause must outlast one of those.
    time.sleep(min(time.monotonic() - started, 0.1) + 0.02)


def _find_player(connection: Connection, name: str) -> Player:
    def find(spelling: str) -> Player | None:
        # The exact name wins, because a newer Unicode may give it the key of another's name.
        exact = players.find_by_exact_name(connection, spelling)
        return exact or players.find_by_name(connection, spelling)

    # The name is tried as typed first, because today's rule may reject or change an old one.
    # A byte that is not UTF-8 is spelled out, since no database would take it.
    typed = name.encode(errors="backslashreplace").decode()
    if player := find(typed) or find(clean_name(name)):
        return player
    raise CommandError(f"No player is called {name!r}.")


def _lock_player(connection: Connection, player: Player) -> Player:
    if players.find(connection, player.id, lock=True) is None:
        raise CommandError(f"{player.name} has been removed meanwhile.")
    return player
