"""Workers, their supervisor, and the signals that stop them."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest

from tests.support import postgres
from tests.support.api import ok, refused
from tests.support.processes import HIGHLOW, Server, is_listening, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these read Linux's /proc")

# By default, uvicorn replaces a worker that has not responded 5.5 seconds after its start.
SLOW_START = """
import sys, time
if "--multiprocessing-fork" in sys.argv:
    time.sleep(5.5)
"""


def workers(server):
    pid = server.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [
        int(child)
        for child in children
        if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text()
    ]


def count_threads(pid):
    return len(list(Path(f"/proc/{pid}/task").iterdir()))


def start(database_url, worker_count, hangup, **options):
    """`hangup` is "default", or "ignore" as under nohup."""
    command = ["env", f"--{hangup}-signal=HUP", *HIGHLOW]
    return Server(database_url, "--workers", worker_count, command=command, **options)


def hang_up(server):
    """A terminal that closes sends SIGHUP to all of the server's processes."""
    for pid in (*workers(server), server.process.pid):
        os.kill(pid, signal.SIGHUP)


def assert_a_hangup_stops(server):
    hang_up(server)
    assert server.process.wait(60) == 0
    assert re.findall("INFO Received (.*)", server.log) == ["SIGHUP, exiting."]


def assert_a_hangup_is_ignored(server):
    game = server.api.start()
    for pid in (*workers(server), server.process.pid):
        ignored = re.search(r"SigIgn:\s+(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
        assert int(ignored, 16) & (1 << signal.SIGHUP - 1)
    hang_up(server)
    server.api.halve(game)


def test_workers_that_are_slow_to_start_serve_until_a_hangup(postgres_url, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SLOW_START)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    with start(postgres_url, "2", "default", env={"PYTHONPATH": path}) as server:
        server.api.start()
        assert "died" not in server.log
        assert_a_hangup_stops(server)


def test_workers_that_die_in_an_outage_are_logged_and_replaced(postgres_programs):
    with postgres.running_cluster() as cluster, Server(cluster.url, "--workers", "2") as server:
        game = server.api.start()
        # The supervisor takes 30 s to notice a worker that dies before its threads have started.
        wait_for(lambda: sum(count_threads(pid) > 1 for pid in workers(server)) == 2)
        cluster.stop()
        killed = workers(server)
        for pid in killed:
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: all(f"[{pid}] died" in server.log for pid in killed), seconds=90)
        refused(server.api.get("/health/ready"), 503, "storage_unavailable")
        cluster.start()
        ok(server.api.guess(game, 5))


def test_workers_under_nohup_outlive_a_hangup_but_not_their_supervisor(postgres_url):
    with start(postgres_url, "2", "ignore") as server:
        assert_a_hangup_is_ignored(server)
        server.process.kill()
        wait_for(lambda: not is_listening(server.api.base_url.port))


def test_a_hangup_stops_a_single_worker_except_under_nohup(postgres_url):
    with start(postgres_url, "1", "ignore") as kept, start(postgres_url, "1", "default") as stopped:
        assert_a_hangup_is_ignored(kept)
        stopped.api.start()
        assert_a_hangup_stops(stopped)
