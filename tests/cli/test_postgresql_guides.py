"""The PostgreSQL examples, pasted into a shell, against a server that asks for a password."""

import os
import shlex
import stat
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from tests.support import postgres
from tests.support.docs import code_blocks
from tests.support.processes import HIGHLOW, Server

pytestmark = pytest.mark.postgres

PASSWORD = "your-password"


@pytest.fixture
def cluster(postgres_programs):
    with postgres.running_cluster("-c fsync=off") as cluster:
        cluster.stop()
        rules = cluster.folder / "data/pg_hba.conf"
        rules.write_text(f"host all highlow 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
        cluster.start()
        with psycopg.connect(cluster.url, autocommit=True) as admin:
            admin.execute(f"CREATE USER highlow PASSWORD '{PASSWORD}'")
            for name in ("highlow", "restored"):
                admin.execute(f"CREATE DATABASE {name} OWNER highlow")
        yield cluster


@pytest.fixture
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def env(cluster, postgres_programs, home):
    """The host `db` is the cluster, and each program first notes its arguments in a file."""
    programs = {name: [str(postgres_programs / name)] for name in ("pg_dump", "pg_restore")}
    for name, command in (programs | {"highlow": HIGHLOW}).items():
        script = f'#!/bin/sh\necho {name} "$@" >> ~/arguments\nexec {shlex.join(command)} "$@"'
        (home / name).write_text(script)
        (home / name).chmod(0o755)
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(home), os.environ["PATH"]]),
        "PGHOSTADDR": "127.0.0.1",
        "PGPORT": str(cluster.port),
        "HIGHLOW_PORT": "0",
    }


def test_games_are_moved_served_backed_up_and_restored(
    cluster, env, home, sqlite_api, world, tmp_path, capfd
):
    def works(block, **changes):
        options = {"env": env | changes, "cwd": tmp_path, "umask": 0o022}
        # In a session of its own, no program can ask the terminal for the password.
        pasted = subprocess.run(["sh", "-c", block], start_new_session=True, **options)
        return pasted.returncode == 0

    @contextmanager
    def serving_the_games(block):
        # With `exec`, the signal that stops the server reaches it.
        with Server("", command=["sh", "-c", f"exec env {block.strip()}"], env=env) as server:
            assert server.api.board(sam) == sqlite_api.board(sam)
            assert server.api.read(unfinished)["commitment"] == unfinished["commitment"]
            yield server.api

    sam, unfinished = sqlite_api.sign_up(), sqlite_api.start()
    world.win(sqlite_api, sam, 2)
    serve, make_password_file, copy = code_blocks("docs/postgresql.md", "sh")
    dump, restore = code_blocks("docs/backups.md", "sh")
    (password_line,) = code_blocks("docs/postgresql.md", "text")
    files_before = set(tmp_path.iterdir())

    assert works(make_password_file)
    assert [works(copy), works(dump)] == [False, False]  # The password is not saved yet.
    assert set(tmp_path.iterdir()) == files_before
    (home / ".pgpass").write_text(password_line.replace("5432", str(cluster.port)))
    assert works(make_password_file)
    assert [works(copy), works(copy)] == [True, False]
    assert "Copied 2 games and 1 player" in capfd.readouterr().out
    with serving_the_games(serve) as moved:
        moved.halve(moved.start())

    # An operator may keep the password in the server's own variable.
    assert works(dump, HIGHLOW_DATABASE_URL=f"postgresql://highlow:{PASSWORD}@db/highlow")
    file = tmp_path / "monday.dump"
    content = file.read_bytes()
    assert [works(dump), works(dump, PGPORT=str(postgres.free_port()))] == [False, False]
    assert (set(tmp_path.iterdir()) - files_before, file.read_bytes()) == ({file}, content)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert [works(restore), works(restore)] == [True, False]
    with serving_the_games(serve.replace("db/highlow", "db/restored")) as restored:
        restored.halve(restored.start(sam), sam)

    arguments = (home / "arguments").read_text()
    programs = {line.split()[0] for line in arguments.splitlines()}
    assert (programs, PASSWORD in arguments) == ({"highlow", "pg_dump", "pg_restore"}, False)
