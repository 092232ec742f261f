"""Two workers under their supervisor."""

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

SLOW_START = """
import sys, time
if "--multiprocessing-fork" in sys.argv:
    time.sleep(7)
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


def test_workers_that_are_slow_to_start_serve(postgres_url, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SLOW_START)
    with Server(postgres_url, "--workers", "2", env={"PYTHONPATH": str(tmp_path)}) as server:
        server.api.start()
    assert "died" not in server.log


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


def test_workers_end_with_a_supervisor_that_is_killed(postgres_url):
    with Server(postgres_url, "--workers", "2") as server:
        port = server.api.base_url.port
        server.process.kill()
        wait_for(lambda: not is_listening(port))


@pytest.mark.parametrize("count", ["1", "2"])
def test_a_hangup_stops_the_server_except_under_nohup(postgres_url, count):
    def started(how):
        return Server(postgres_url, "--workers", count, command=["env", f"--{how}=HUP", *HIGHLOW])

    with started("ignore-signal") as kept, started("default-signal") as stopped:
        game, _ = kept.api.start(), stopped.api
        before = workers(kept)
        for pid in (kept.process.pid, *before, stopped.process.pid):
            os.kill(pid, signal.SIGHUP)
        assert stopped.process.wait(60) == 0
        assert re.findall("INFO Received (.*)", stopped.log) == ["SIGHUP, exiting."]
        kept.api.halve(game)
        assert (kept.process.poll(), workers(kept)) == (None, before)
        assert "SIGHUP" not in kept.log
