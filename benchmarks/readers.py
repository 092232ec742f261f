"""Play on SQLite beside readers: other programs that read the file, and clients that read lists."""

import argparse
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread

from benchmarks.servers import running
from benchmarks.throughput import Load, sign_up

READ_SECONDS = (0.3, 1, 10)
LISTS = ("/games", "/leaderboards/easy", "/leaderboards/easy/skill", "/games?difficulty=easy")


@contextmanager
def outside_reads(file: Path, seconds: float, readers: int) -> Iterator[None]:
    """Each reader holds one snapshot after another. Two are half a read apart, and so overlap."""

    def read(first_read_seconds: float) -> None:
        with closing(sqlite3.connect(file, isolation_level=None)) as driver:
            length = first_read_seconds
            while not stop.is_set():
                driver.executescript("BEGIN; SELECT count(*) FROM records")
                stop.wait(length)
                driver.rollback()
                length = seconds

    stop = Event()
    threads = [Thread(target=read, args=[seconds / number]) for number in range(1, readers + 1)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def compare(players: Load, file: Path, rounds: int, seconds: int) -> None:
    """Each round measures play with no reader, and then beside each kind of reader."""
    alone = players.alone()
    cases = [(length, readers) for length in READ_SECONDS for readers in (1, 2)]
    throughputs: dict[tuple[float, int], list[float]] = {case: [] for case in cases}
    latencies: dict[tuple[float, int], list[float]] = {case: [] for case in cases}
    for _ in range(rounds):
        rate, latency = players.measure(seconds)["rate"], alone.measure(3)["p50_ms"]
        for case in cases:
            with outside_reads(file, *case):
                figures = players.measure(seconds), alone.measure(3)
            assert not any(run["errors"] for run in figures), "Some requests failed."
            throughputs[case].append(figures[0]["rate"] / rate)
            latencies[case].append(figures[1]["p50_ms"] / latency)
            time.sleep(1)  # The server empties its WAL.
            # The machine's speed drifts, so each case is compared with a recent baseline.
            if case[1] == 2 and case != cases[-1]:
                rate, latency = players.measure(seconds)["rate"], alone.measure(3)["p50_ms"]
    print("| outside reads | 64 players' throughput | a lone player's median |\n|---|---|---|")
    for length, readers in cases:
        label = f"{length} s, {'overlapping' if readers == 2 else 'one after another'}"
        ratios = (median(figures[length, readers]) for figures in (throughputs, latencies))
        print(f"| {label} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |", flush=True)


def watch_the_wal(players: Load, file: Path, seconds: int) -> None:
    """Sixteen clients read the API's lists without a pause, while the players play."""

    def sample() -> None:
        while not stop.wait(0.02):
            sizes.append(Path(f"{file}-wal").stat().st_size)

    sizes: list[int] = []
    stop, sampler = Event(), Thread(target=sample)
    with ExitStack() as stack:
        for path in LISTS:
            command = ["wrk", "-t1", "-c4", f"-d{seconds}s", players.server.url + path]
            stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        sampler.start()
        figures = players.measure(seconds)
        stop.set()
    sampler.join()
    peak, errors = max(sizes) / 2**20, figures["errors"]
    print(f"\nBeside 16 readers of lists, the WAL peaked at {peak:.1f} MiB. Errors: {errors}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=11)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        file = Path(folder, "highlow.db")
        with running("highlow", f"sqlite:///{file}") as server:
            players = Load("players", server, sign_up(server, Path(folder, "players.txt")))
            players.measure(2)  # Warm up.
            compare(players, file, options.rounds, options.seconds)
            watch_the_wal(players, file, seconds=60)


if __name__ == "__main__":
    main()
