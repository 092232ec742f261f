"""A database with a long past, written straight into the tables of format 0001."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from alembic import command
from sqlalchemy import Connection, Table, insert

from highlow.rules.daily import daily_setup
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.scores import Board, Period, Win
from highlow.rules.setup import RANKED, Difficulty, Setup
from highlow.services.identity import hash_token, random_id
from highlow.storage import rankings, tables
from highlow.storage.admin.schema import alembic_config
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.urls import parse_url, sqlite_path
from highlow.storage.games import add, row_of

Row = dict[str, Any]

PAST = timedelta(days=30)
VETERAN = 0  # This player has a tenth of all games, all on hard.
RARE_GAMES = 25  # The only custom games, and the oldest of all.


def player_id(number: int) -> str:
    return hash_token(f"id {number}")[:32]


def token(number: int) -> str:
    return f"token-{number}"


def fill(database_url: str, games: int, players: int) -> None:
    url, now = parse_url(database_url), datetime.now(UTC)
    bests: dict[tuple[str, str], Row] = {}
    records: dict[str, Row] = {}

    def game_rows() -> Iterator[Row]:
        dice = random.Random(games)
        plays = [_random_game(dice, now, rare=False) for _ in range(10_000)]
        hard_plays = [play for play in plays if play.setup.difficulty is Difficulty.HARD]
        for number in range(games):
            owner = player_id(dice.randrange(1, players)) if dice.random() < 0.8 else None
            play = _random_game(dice, now, rare=True) if number < RARE_GAMES else dice.choice(plays)
            if number >= RARE_GAMES and number % 10 == 0:
                owner, play = player_id(VETERAN), dice.choice(hard_plays)
            at = now - PAST * (1 - number / games)
            game = replace(play, id=dice.randbytes(16).hex(), created_at=at, moved_at=at)
            if game.score and game.setup.is_ranked:
                _enter(Win.of(game), owner, bests, records)
            row = row_of(game) | {"player_id": owner}
            del row["points"], row["day"]
            yield row

    with transaction(url, writes=True, checks_format=False) as connection:
        command.upgrade(alembic_config(connection), "0001")
        _insert(connection, tables.players, (_player_row(n, now) for n in range(players)))
        _insert(connection, tables.games, game_rows())
        _insert(connection, tables.records, iter(records.values()))
        _insert(connection, tables.bests, iter(bests.values()))
        tally = Counter((best["board"], best["score"]) for best in bests.values())
        counts = ({"board": key, "score": score, "players": n} for (key, score), n in tally.items())
        _insert(connection, tables.tallies, counts)
        if not sqlite_path(url):
            connection.exec_driver_sql("ANALYZE")  # As autovacuum would have, long ago.


def add_daily_games(database_url: str, players: int) -> None:
    """Give the veteran a streak of a year, and a fiftieth of all players one of a month.

    The database must have been migrated.
    """
    url, now = parse_url(database_url), datetime.now(UTC)
    dice = random.Random(players)
    with transaction(url, writes=True) as connection:
        for ago in map(timedelta, range(365, 0, -1)):
            at, setup = now - ago, daily_setup((now - ago).date())
            numbers = range(VETERAN, players // 50 if ago <= PAST else VETERAN + 1)
            regulars = (Player(player_id(number), "", now) for number in numbers)
            won = [_daily_win(dice, setup, player, at) for player in regulars]
            add(connection, won)
            rankings.after_ending(connection, [(game, at) for game in won])
        if not sqlite_path(url):
            connection.exec_driver_sql("ANALYZE games")


def add_players(database_url: str, numbers: list[int]) -> None:
    with transaction(parse_url(database_url), writes=True) as connection:
        _insert(connection, tables.players, (_player_row(n, datetime.now(UTC)) for n in numbers))


def _daily_win(dice: random.Random, setup: Setup, player: Player, at: datetime) -> Game:
    """It has some exact halvings, and then a lucky guess."""
    game = Game(random_id(), setup, setup.min, "", player, at)
    for _ in range(dice.randrange(4)):
        left = game.progress.remaining
        game = game.guess(left[len(left) // 2], at)
    return game.guess(setup.min, at + timedelta(seconds=dice.uniform(1, 300)))


def _random_game(dice: random.Random, at: datetime, rare: bool) -> Game:
    setups = [*RANKED.values(), *[RANKED[Difficulty.EASY]] * 5]
    setup = Setup(Difficulty.CUSTOM) if rare else dice.choice(setups)
    game = Game("", setup, dice.randint(1, 100), "0" * 32, None, at)
    abandoned_after = 2 if dice.random() < 0.1 and not rare else None
    while not game.is_over and game.attempts_used != abandoned_after:
        game = game.guess(dice.choice(game.progress.remaining), at)
    return game


def _enter(
    win: Win, owner: str | None, bests: dict[tuple[str, str], Row], records: dict[str, Row]
) -> None:
    level, entry = win.game.setup.difficulty, {"score": win.score, "game_id": win.game.id}
    if level not in records or win.score < records[level]["score"]:
        records[level] = entry | {"difficulty": level.value}
    for period in Period:
        key = Board(level, period, win.finished_at).key
        if owner and ((owner, key) not in bests or win.score < bests[owner, key]["score"]):
            place = {"player_id": owner, "board": key, "finished_at": win.finished_at}
            bests[owner, key] = entry | place


def _player_row(number: int, now: datetime) -> Row:
    return {
        "id": player_id(number),
        "name": f"Player {number}",
        "name_key": f"player {number}",
        "token_hash": hash_token(token(number)),
        "created_at": now - PAST,
    }


def _insert(connection: Connection, table: Table, rows: Iterator[Row]) -> None:
    while chunk := list(islice(rows, 10_000)):
        connection.execute(insert(table), chunk)
