"""The median time of every route, on one database and on another ten times its size."""

import argparse
import random
import secrets
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from sqlalchemy import delete, select

from benchmarks import crowds
from benchmarks import standings as daily_standings
from benchmarks.fill import VETERAN, add_daily_games, fill, player_id, token
from benchmarks.servers import peak_megabytes, running
from highlow.rules.standings import PERIODS, DailyBoard
from highlow.storage.boards import BoardPosition, DailyPosition
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.urls import parse_url
from highlow.storage.games import GamePosition
from highlow.storage.tables import bests, games, skills, standings
from highlow.web.schemas.cursors import Cursors
from tests.support.postgres import new_database, running_cluster


class Visitor:
    """Calls every route of one server, and keeps the times."""

    def __init__(self, client: httpx.Client, database_url: str, players: int) -> None:
        self._client, self._players, self._url = client, players, parse_url(database_url)
        self._dice = random.Random(1)
        self.times: dict[str, list[float]] = defaultdict(list)
        with transaction(self._url, writes=False) as connection:
            finished = select(games.c.finished_at, games.c.id).where(games.c.status == "won")
            ids = connection.execute(finished.order_by(games.c.finished_at)).all()
            ranking = bests.c["score", "finished_at", "game_id"]
            board = select(*ranking, bests.c.player_id).where(bests.c.board == "easy/all")
            worst = connection.execute(
                board.order_by(bests.c.score.desc(), bests.c.finished_at.desc()).limit(30)
            ).all()
            places = skills.c["shortfall", "since", "player_id"]
            least_skilled = connection.execute(
                select(*places)
                .where(skills.c.difficulty == "easy")
                .order_by(*(column.desc() for column in places))
                .limit(30)
            ).all()
            self._day, self._deep_daily = datetime.now(UTC).date() - timedelta(days=10), {}
            for period in PERIODS:
                order = standings.c["shortfall", "seconds_per_guess", "player_id"]
                query = select(*order).filter_by(board=DailyBoard.containing(self._day, period).key)
                last = connection.execute(
                    query.order_by(*(column.desc() for column in order)).limit(22)
                )
                cursors = Cursors(DailyPosition, "daily", period, self._day)
                self._deep_daily[period] = cursors.write((self._day, *last.all()[-1]))
        self._deep_skills = Cursors(BoardPosition, "skill", "easy").write(least_skilled[-1][:])
        self._old_games = [row.id for row in self._dice.sample(ids, 1000)]
        self._deep_games = Cursors(GamePosition, "games", None, None, None).write(ids[100][:])
        self._deep_board = Cursors(BoardPosition, "best", "easy", "all").write(worst[-1][:3])
        self._last = next(n for n in range(players) if player_id(n) == worst[0].player_id)

    def call(
        self, request: str, case: str = "", key: str = "", body: Any = None, **ids: Any
    ) -> Any:
        method, template = request.split()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        started = time.perf_counter()
        response = self._client.request(method, template.format(**ids), json=body, headers=headers)
        label = f"`{method} {template.partition('?')[0]}` {case}".strip()
        self.times[label].append(time.perf_counter() - started)
        return response.raise_for_status().content and response.json()

    def read_everything(self) -> None:
        call, someone = self.call, self._dice.randrange(1, self._players)
        key, who = token(someone), player_id(someone)
        for path in ("/health", "/health/ready", "/difficulties", "/best-scores", "/games"):
            call(f"GET {path}")
        call("GET /games?cursor={at}", "deep page", at=self._deep_games)
        call("GET /games?difficulty=custom", "rare difficulty")
        call("GET /games?player_id={id}", "one player", id=who)
        call("GET /games?player_id={id}&difficulty=easy", "one player and difficulty", id=who)
        today = datetime.now(UTC).date()
        for days, case in ((1, "yesterday"), (29, "an old day"), (300, "an old day with one game")):
            call("GET /games?day={day}", case, day=today - timedelta(days=days))
        of_the_veteran = {"id": player_id(VETERAN), "day": today - timedelta(days=29)}
        call("GET /games?day={day}&player_id={id}", "the veteran's old day", **of_the_veteran)
        call("GET /games/{id}", id=self._dice.choice(self._old_games))
        call("GET /games/{id}/review", id=self._dice.choice(self._old_games))
        call("GET /leaderboards/easy")
        call("GET /leaderboards/easy?period=week", "this week")
        call("GET /leaderboards/easy?cursor={at}", "deep page", at=self._deep_board)
        call("GET /leaderboards/easy", "the last player's rank", token(self._last))
        call("GET /leaderboards/easy/skill", key=key)
        call("GET /leaderboards/easy/skill?cursor={at}", "deep page", at=self._deep_skills)
        for period, cursor in self._deep_daily.items():
            board = f"GET /leaderboards/daily?period={period}&day={self._day}"
            call(board, f"a {period}")
            call(board, f"a {period}, with `me`", token(VETERAN + 1))
            call(f"{board}&cursor={cursor}", f"a {period}, deep page")
        call("GET /players/me", key=key)
        call("GET /players/me/games", key=key)
        call("GET /players/me/games?status=gave_up&difficulty=hard", "rare filter", key)
        call("GET /players/me/games?daily=true", "daily", token(VETERAN + 1))
        call("GET /players/me/games?daily=true", "daily, for the veteran", token(VETERAN))
        call("GET /players/me/games?daily=false", "not daily, for the veteran", token(VETERAN))
        call("GET /players/{id}/stats", id=who)
        call("GET /players/{id}/stats", "for the veteran", id=player_id(VETERAN))
        call("GET /daily", key=key)
        call("GET /daily", "for the veteran", token(VETERAN))

    def write_everything(self) -> None:
        call = self.call
        key = call("POST /players")["token"]
        call("PATCH /players/me", key=key, body={"name": secrets.token_hex(8)})
        call("POST /games/{id}/give-up", key=key, id=call("POST /games", key=key)["id"])
        self.win(key, "that wins")
        self.win(token(VETERAN), "that wins, for the veteran")
        call("POST /daily", key=key)
        daily = call("POST /daily", "for the veteran", token(VETERAN))
        with transaction(self._url, writes=True) as connection:  # The next round starts it anew.
            connection.execute(delete(games).filter_by(id=daily["id"]))
        key = call(
            "POST /players/me/token", key=key, body={"idempotency_key": secrets.token_hex()}
        )["token"]
        call("DELETE /players/me", key=key)

    def crowd_the_veteran(self) -> bool:
        """Send each read that grows with a player's history forty times at once."""
        veteran = player_id(VETERAN)
        paths = [
            f"/players/{veteran}/stats",
            "/players/me/games?status=in_progress&difficulty=easy",
            "/players/me/games?status=gave_up",
            "/players/me/games?difficulty=medium",
            "/players/me/games?daily=true&status=lost",
            "/players/me/games?daily=false&difficulty=custom",
            f"/games?player_id={veteran}&difficulty=medium",
            "/daily",
        ]
        print(crowds.HEADING)
        results = [
            crowds.crowd(self._client, f"`{path.replace(veteran, '…')}`", path, token(VETERAN))
            for path in paths
        ]
        print()
        return all(results)

    def win(self, key: str, case: str) -> None:
        call = self.call
        game_id = call("POST /games", key=key)["id"]
        game = call("POST /games/{id}/hints", key=key, id=game_id)["game"]
        while game["status"] == "in_progress":
            left = game["remaining"]
            body = {"guess": left["min"] + left["count"] // 2 * left["step"]}
            game = call("POST /games/{id}/guesses", key=key, body=body, id=game_id)["game"]
        label = "`POST /games/{id}/guesses`"
        self.times[f"{label} {case}"].append(self.times[label].pop())


def time_command(label: str, *arguments: str) -> None:
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "highlow", *arguments], stdout=subprocess.DEVNULL
    ) as process:
        # Polled, since the system's own figure counts this process's memory too.
        peak = 0.0
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{label} failed.")
    print(f"{label}: {time.perf_counter() - started:.0f} s, {peak:.0f} MB\n", flush=True)


def measure(urls: list[str], games: int, rounds: int) -> bool:
    with ExitStack() as stack:
        visitors = []
        for url, size in zip(urls, (games, 10 * games), strict=True):
            fill(url, size, size // 10)
            time_command(f"Migrating {size:,} games", "migrate", "--database-url", url)
            add_daily_games(url, size // 10)
            server = stack.enter_context(running("highlow", url))
            client = stack.enter_context(
                httpx.Client(base_url=server.url, trust_env=False, timeout=30)
            )
            visitors.append(Visitor(client, url, size // 10))
        for number in range(rounds):
            for visitor in visitors[:: -1 if number % 2 else 1]:
                visitor.read_everything()
                visitor.write_everything()
        all_served = visitors[1].crowd_the_veteran()
    print(f"| route | ms at {games:,} games | ms at {10 * games:,} | ratio |\n|---|---|---|---|")
    for label in visitors[0].times:
        small, large = (median(visitor.times[label]) * 1000 for visitor in visitors)
        print(f"| {label} | {small:.1f} | {large:.1f} | {large / small:.2f} |", flush=True)
    return all_served


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["sqlite", "postgres"])
    parser.add_argument("--standings", action="store_true", help="time only the daily standings")
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    all_served = True
    for kind in [options.only] if options.only else ["sqlite", "postgres"]:
        print(f"\n## {kind}\n", flush=True)
        with TemporaryDirectory() as folder, ExitStack() as stack:
            cluster = stack.enter_context(running_cluster())
            files = [f"sqlite:///{folder}/{name}.db" for name in ("small", "large", "daily")]
            databases = [stack.enter_context(new_database(cluster.url)) for _ in files]
            small, large, daily = files if kind == "sqlite" else databases
            all_served &= daily_standings.measure(daily, options.rounds)
            if options.standings:
                continue
            print()
            all_served &= measure([small, large], options.games, options.rounds)
            target = databases[1] if kind == "sqlite" else files[1]
            label = "\nCopying the larger to the other kind"
            time_command(label, "copy", target, "--database-url", large)
    if not all_served:
        sys.exit("Some requests in a crowd failed.")


if __name__ == "__main__":
    main()
