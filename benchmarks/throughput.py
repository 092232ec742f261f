"""Whole games under load: Highlow against its rivals, in short interleaved rounds."""

import argparse
import json
import resource
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from benchmarks.fill import add_players, player_id, token
from benchmarks.servers import Server, running
from tests.support.postgres import find_binaries, new_database, running_cluster

PLAYERS = 500
MEMORY_REQUESTS = 200_000

_newcomers = count()


@dataclass
class Load:
    """One kind of traffic on one server, and what each round of it measured."""

    name: str
    server: Server
    players: Path | None = None
    connections: int = 64
    only: tuple[str, ...] = ()  # The path that starts a game, and a status to send only that.
    rounds: list[dict[str, float]] = field(default_factory=list)

    def alone(self) -> "Load":
        return Load(f"{self.name}, one connection", self.server, self.players, connections=1)

    def daily(self) -> "Load":
        players = Path(f"{self.players}.daily")
        return DailyLoad(f"{self.name}, daily", self.server, players, only=("/daily",))

    def measure(self, seconds: int) -> dict[str, float]:
        command = ["wrk", "-t1", f"-c{self.connections}", f"-d{seconds}s", "--timeout=30s"]
        command += ["-s", str(Path(__file__).with_name("play.lua")), self.server.url]
        command += ["--", str(self.players or ""), *self.only]
        server_before, wrk_before = self.server.cpu_seconds(), _wrk_cpu_seconds()
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.server.wait_until_idle()  # Or its backlog would slow the next server down.
        figures: dict[str, float] = json.loads(output.splitlines()[-1])
        return figures | {
            "rate": figures["requests"] / figures["seconds"],
            "cpu_us": (self.server.cpu_seconds() - server_before) / figures["requests"] * 1e6,
            "wrk_share": (_wrk_cpu_seconds() - wrk_before) / figures["seconds"],
        }


class DailyLoad(Load):
    """Whole daily games. A player has only one a day, so each round brings new players."""

    def measure(self, seconds: int) -> dict[str, float]:
        assert self.players
        numbers = [next(_newcomers) for _ in range(PLAYERS * seconds)]
        add_players(self.server.database_url, numbers)
        self.players.write_text("".join(f"{player_id(n)} {token(n)}\n" for n in numbers))
        return super().measure(seconds)


def _wrk_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def sign_up(server: Server, file: Path) -> Path:
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        players = [client.post("/players").raise_for_status().json() for _ in range(PLAYERS)]
    file.write_text("".join(f"{player['id']} {player['token']}\n" for player in players))
    return file


def compare(pairs: list[tuple[Load, Load]], rounds: int, seconds: int) -> bool:
    """Print each load's figures and each pair's ratio, and say whether all went without error."""
    loads = list({load.name: load for pair in pairs for load in pair}.values())
    for load in loads:
        load.measure(2)  # Warm up.
    for number in range(rounds):
        for load in loads[:: -1 if number % 2 else 1]:
            load.rounds.append(load.measure(seconds))

    print("| load | requests/s | median ms | p99 ms | CPU µs/request | wrk CPU | wins | errors |")
    print("|---" * 8 + "|")
    for load in loads:
        middle = {key: median(figures[key] for figures in load.rounds) for key in load.rounds[0]}
        wins = sum(figures["wins"] for figures in load.rounds)
        errors = sum(figures["errors"] for figures in load.rounds)
        print(
            f"| {load.name} | {middle['rate']:,.0f} | {middle['p50_ms']:.0f} "
            f"| {middle['p99_ms']:.0f} | {middle['cpu_us']:,.0f} | {middle['wrk_share']:.0%} "
            f"| {wins:,} | {errors} |"
        )
    print("\n| throughput of | against | median ratio | lowest | highest |\n" + "|---" * 5 + "|")
    for ours, theirs in pairs:
        ratios = [a["rate"] / b["rate"] for a, b in zip(ours.rounds, theirs.rounds, strict=True)]
        spread = f"{median(ratios):.2f} | {min(ratios):.2f} | {max(ratios):.2f}"
        print(f"| {ours.name} | {theirs.name} | {spread} |")
    print(flush=True)
    return not any(figures["errors"] for load in loads for figures in load.rounds)


class Lineup:
    """Starts servers, each on a new database of one kind, until `stack` closes."""

    def __init__(self, stack: ExitStack, folder: Path, kind: str) -> None:
        self._stack, self._folder, self._numbers = stack, folder, count()
        if kind == "postgres" and not find_binaries():
            sys.exit("This part needs PostgreSQL's server programs (Debian: postgresql).")
        self._cluster = stack.enter_context(running_cluster()) if kind == "postgres" else None

    def start(self, design: str, **options: Any) -> Server:
        url = f"sqlite:///{self._folder}/{next(self._numbers)}.db"
        if self._cluster:
            url = self._stack.enter_context(new_database(self._cluster.url))
        return self._stack.enter_context(running(design, url, **options))

    def loads(self, name: str, design: str, **options: Any) -> tuple[Load, Load]:
        """Guests and players on one server."""
        server = self.start(design, **options)
        players = sign_up(server, self._folder / f"{next(self._numbers)}.txt")
        return Load(f"{name}, guests", server), Load(f"{name}, players", server, players)


def choose_pairs(lineup: Lineup, kind: str, other_python: str | None) -> list[tuple[Load, Load]]:
    guests, players = ours = lineup.loads("Highlow", "highlow")
    if other_python:
        other_guests, other_players = lineup.loads("other", "highlow", python=other_python)
        return [
            (guests, other_guests),
            (players, other_players),
            (players.daily(), other_players.daily()),
            (guests.alone(), other_guests.alone()),
        ]
    pairs = [(players, guests)]
    if kind == "sqlite":
        pairs += [(Load("Highlow, guests, 512 connections", guests.server, None, 512), guests)]
        pairs += [(guests, Load("in memory, guests", lineup.start("memory")))]
    else:
        pairs += [
            (Load("Highlow, guests, two workers", lineup.start("highlow", workers=2)), guests)
        ]
    for name, design in (("async", "careful"), ("ORM", "orm")):
        pairs += zip(ours, lineup.loads(name, design), strict=True)
    return pairs


def pair_crowds(lineup: Lineup) -> list[tuple[Load, Load]]:
    """Crowds that all send one kind of request, each against one that starts ranked games."""

    def only(load: Load, name: str, *path_and_status: str) -> Load:
        return Load(f"{load.name}, {name}", load.server, load.players, only=path_and_status)

    both = lineup.loads("Highlow", "highlow")
    pairs = [
        (only(load, "daily starts", "/daily", "201"), only(load, "starts", "/games", "201"))
        for load in both
    ]
    unknown = only(both[0], "moves in unknown games", f"/games/{'0' * 32}/guesses", "404")
    return [*pairs, (unknown, pairs[0][1])]


def watch_memory(folder: Path) -> bool:
    with running("highlow", f"sqlite:///{folder}/highlow.db") as server:
        load, requests, errors = Load("Highlow", server), 0.0, 0.0
        print("| requests | resident MB |\n|---|---|")
        while requests < MEMORY_REQUESTS:
            figures = load.measure(10)
            requests, errors = requests + figures["requests"], errors + figures["errors"]
            print(f"| {requests:,.0f} | {server.resident_megabytes():.1f} |", flush=True)
    return not errors


def main() -> None:
    parts = ["sqlite", "postgres", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--seconds", type=int, default=2)
    parser.add_argument(
        "--against", metavar="PYTHON", help="compare with the Highlow that this Python has"
    )
    parser.add_argument("--crowds", action="store_true", help="time daily starts and 404s")
    options = parser.parse_args()
    if not shutil.which("wrk"):
        sys.exit("The benchmark needs wrk (Debian: wrk).")
    for part in [options.only] if options.only else parts:
        print(f"## {part}\n", flush=True)
        with TemporaryDirectory() as folder, ExitStack() as stack:
            if part == "memory":
                clean = watch_memory(Path(folder))
            else:
                lineup = Lineup(stack, Path(folder), part)
                if options.crowds:
                    pairs = pair_crowds(lineup)
                else:
                    pairs = choose_pairs(lineup, part, options.against)
                clean = compare(pairs, options.rounds, options.seconds)
        if not clean:
            sys.exit("Some requests failed, so these figures mean little.")


if __name__ == "__main__":
    main()
