"""Starting a server on loopback, and reading its costs from Linux's /proc."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import httpx

from tests.support.postgres import free_port


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    database_url: str

    def cpu_seconds(self) -> float:
        """Of the process and its workers."""
        workers = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        stats = [Path(f"/proc/{pid}/stat").read_text().split() for pid in (self.pid, *workers)]
        return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    def wait_until_idle(self) -> None:
        before = 0.0
        while (now := self.cpu_seconds()) - before > 0.015:
            before = now
            time.sleep(0.2)

    def resident_megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def running(
    design: str, database_url: str, workers: int = 1, python: str = sys.executable
) -> Iterator[Server]:
    """`design` is `highlow`, or the name of a rival."""
    port = free_port()
    module = ["highlow", "serve"] if design == "highlow" else ["benchmarks.rivals", design]
    environment = os.environ | {
        "HIGHLOW_DATABASE_URL": database_url,
        "HIGHLOW_HOST": "127.0.0.1",
        "HIGHLOW_PORT": str(port),
        "HIGHLOW_WORKERS": str(workers),
        "HIGHLOW_GAME_RATE_LIMIT": "100000000/minute",
        "HIGHLOW_SIGNUP_RATE_LIMIT": "100000000/minute",
    }
    command = [python, "-m", *module]
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            server = Server(f"http://127.0.0.1:{port}", process.pid, database_url)
            while not _answers(server):
                if process.poll() is not None:
                    log.seek(0)
                    sys.exit(log.read())
                time.sleep(0.2)
            yield server
        finally:
            process.terminate()


def _answers(server: Server) -> bool:
    try:
        return httpx.get(f"{server.url}/docs", trust_env=False).is_success
    except httpx.TransportError:
        return False


def peak_megabytes(pid: int) -> float:
    """The most that a process has held, or 0 once it has ended."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) * 1024 / 1e6 if peak else 0
