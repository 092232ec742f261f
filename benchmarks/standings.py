"""The daily standings at their worst: players with long streaks, and a board of one long tie."""

import random
import time
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from statistics import median

import httpx
from sqlalchemy import select

from benchmarks import crowds
from benchmarks.fill import add_players, player_id, token
from benchmarks.servers import running
from highlow.rules.daily import daily_setup
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.scores import Period
from highlow.rules.standings import DailyBoard
from highlow.services.identity import random_id
from highlow.storage import games, rankings
from highlow.storage.admin.schema import migrate
from highlow.storage.boards import DailyPosition
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.urls import parse_url, sqlite_path
from highlow.storage.tables import standings
from highlow.web.schemas.cursors import Cursors

REGULARS, DAYS_WON = 100, 3 * 365 + 1
TIED_PLAYERS = 20_000
PAGE = 20


def measure(database_url: str, rounds: int) -> bool:
    """Print the figures, and return whether every request succeeded."""
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    day_of_the_tie = yesterday - timedelta(days=DAYS_WON + 1)
    migrate(parse_url(database_url))
    add_players(database_url, list(range(TIED_PLAYERS)))
    _add_wins(database_url, TIED_PLAYERS, [day_of_the_tie])
    _add_wins(database_url, REGULARS, [yesterday - timedelta(ago) for ago in range(DAYS_WON)])
    with (
        running("highlow", database_url) as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=30) as client,
    ):
        _time_the_tie(client, database_url, day_of_the_tie, rounds)
        board = f"/leaderboards/daily?day={yesterday}&limit={REGULARS}"
        assert {row["streak"] for row in client.get(board).json()["items"]} == {DAYS_WON}
        print(crowds.HEADING)
        results = [
            crowds.crowd(client, "A day's 100 rows, each with three years of wins", board),
            crowds.crowd(client, "`/daily`, after three years", "/daily", token(0)),
            crowds.crowd(client, "Statistics, after three years", f"/players/{player_id(0)}/stats"),
        ]
    return all(results)


def _add_wins(database_url: str, players: int, days: list[date]) -> None:
    """Each of the first players earns 100 points on each day, at a random pace."""
    url, dice = parse_url(database_url), random.Random(players)
    with transaction(url, writes=True) as connection:
        for day in days:
            setup, start = daily_setup(day), datetime.fromisoformat(f"{day}T12:00Z")
            middle = setup.numbers[len(setup.numbers) // 2]
            for first in range(0, players, REGULARS):
                won = []
                for number in range(first, first + REGULARS):
                    player = Player(player_id(number), "", start)
                    game = Game(random_id(), setup, middle, "", player, start)
                    won.append(game.guess(middle, start + timedelta(seconds=dice.uniform(1, 60))))
                games.add(connection, won)
                rankings.after_ending(connection, [(game, start) for game in won])
        if not sqlite_path(url):
            connection.exec_driver_sql("ANALYZE")


def _time_the_tie(client: httpx.Client, database_url: str, day: date, rounds: int) -> None:
    order = standings.c["shortfall", "seconds_per_guess", "player_id"]
    query = select(*order).filter_by(board=DailyBoard(Period.DAY, day).key).order_by(*order)
    with transaction(parse_url(database_url), writes=False) as connection:
        rows = connection.execute(query).all()
    cursor = Cursors(DailyPosition, "daily", Period.DAY, day).write((day, *rows[-PAGE - 1]))
    last = next(number for number in range(TIED_PLAYERS) if player_id(number) == rows[-1].player_id)
    board = f"/leaderboards/daily?day={day}&limit={PAGE}"
    requests = {
        "The first page": (board, {}),
        "The last page": (f"{board}&cursor={cursor}", {}),
        "The first page, with the last player's `me`": (
            board,
            {"Authorization": f"Bearer {token(last)}"},
        ),
    }
    times = defaultdict(list)
    for _ in range(rounds):
        for label, (path, headers) in requests.items():
            started = time.perf_counter()
            client.get(path, headers=headers).raise_for_status()
            times[label].append(time.perf_counter() - started)
    print(f"| {TIED_PLAYERS:,} players with 100 points | ms | ratio |\n|---|---|---|")
    for label, seconds in times.items():
        ratio = median(seconds) / median(times["The first page"])
        print(f"| {label} | {median(seconds) * 1000:.1f} | {ratio:.2f} |")
    print(flush=True)
