"""`highlow restore`, over whatever a crash or a mishap has left."""

import shutil
import signal
import sqlite3
import stat
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from highlow.errors import CommandError
from highlow.storage.admin.restore import restore
from highlow.storage.engine.urls import parse_url
from tests.promises.test_formats import FORMATS, TOKEN, WON, store_format
from tests.support.api import bearer, ok
from tests.support.backstage import execute
from tests.support.killing import restore_until_step
from tests.support.processes import on, one_line_failure, run

OLD, NEW = ["Old"], ["Straße"]


def url_of(file):
    return f"sqlite:///{file}"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def names_in(file):
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [name for (name,) in database.execute("SELECT name FROM players")]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A backup, and its database as crashes and a mishap leave it after a rename to Old."""
    folder = tmp_path_factory.mktemp("samples")
    (running := folder / "running").mkdir()
    store_format(url_of(folder / "backup.db"), max(FORMATS))
    shutil.copy(folder / "backup.db", running / "highlow.db")
    with closing(sqlite3.connect(running / "highlow.db", isolation_level=None)) as database:
        # With a cache of one page, a transaction writes to the file before it commits.
        database.executescript(
            """UPDATE players SET name = 'Old'; PRAGMA cache_size = 1;
            BEGIN; UPDATE players SET name = 'Uncommitted';
            CREATE TABLE filler AS SELECT zeroblob(100000)"""
        )
        shutil.copytree(running, folder / "journal")
        database.rollback()
        database.executescript(
            """UPDATE players SET name = 'Stale';
            PRAGMA journal_mode = WAL; UPDATE players SET name = 'Old'"""
        )
        shutil.copytree(running, folder / "wal")
        database.executescript("DROP TABLE games; DROP TABLE records; DROP TABLE bests")
        shutil.copytree(running, folder / "dropped")
    return folder


@pytest.fixture
def backup(samples, tmp_path):
    return Path(shutil.copy(samples / "backup.db", tmp_path))


@pytest.fixture
def file(samples, tmp_path):
    """A crashed server's database, whose last commit is only in its WAL."""
    return shutil.copytree(samples / "wal", tmp_path / "data") / "highlow.db"


@pytest.mark.parametrize("revision", FORMATS)
def test_a_backup_of_every_format_is_restored_and_served(file, tmp_path, serve, revision):
    store_format(url_of(backup := tmp_path / "backup.db"), revision)
    restore(parse_url(url_of(file)), backup)
    api = serve(url_of(file))
    assert ok(api.get("/players/me", headers=bearer({"token": TOKEN})))["name"] == "Straße"
    assert api.records()["easy"]["game_id"] == WON


@pytest.mark.parametrize("journal", ["wal", "journal"])
def test_a_crashed_database_is_kept_and_can_itself_be_restored(samples, backup, tmp_path, journal):
    file = shutil.copytree(samples / journal, tmp_path / "data") / "highlow.db"
    kept = Path(f"{file}.before-restore-1/highlow.db")
    file.chmod(0o640)
    assert on(url_of(file), "restore", backup).stdout == (
        f"Restored 4 games and 1 player from {backup} to {file}.\n"
        f"The old database is kept in:\n  {kept}\n  {kept}-{journal}\n"
    )
    assert backup.read_bytes() == (samples / "backup.db").read_bytes()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (file, *kept.parent.iterdir())]
    assert modes == [0o640, 0o600, 0o600]
    assert names_in(file) == NEW

    before = contents(kept.parent)
    (kept_next,) = restore(parse_url(url_of(file)), kept).kept_files
    assert (names_in(file), names_in(kept_next)) == (OLD, NEW)
    assert contents(kept.parent) == before


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[:5000],
    "overwritten": lambda data: b"Milk, eggs. " * 1000,
    "bad header": lambda data: data[:18] + b"\xff" * 82 + data[100:],
    "bad schema": lambda data: data.replace(b"CREATE TABLE", b"CREATE \xff\xffBLE"),
}


@pytest.mark.parametrize("damage", [*DAMAGE, "deleted"])
def test_a_damaged_database_is_replaced_and_kept_byte_for_byte(file, backup, damage):
    if damage == "deleted":
        file.unlink()
    else:
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    old = {path.name: data for path, data in contents(file.parent).items()}
    del old["highlow.db-shm"]  # It is only an index of the WAL.
    kept = restore(parse_url(url_of(file)), backup).kept_files
    assert {path.name: path.read_bytes() for path in kept} == old
    assert names_in(file) == NEW


def test_with_no_database_nothing_is_kept(backup, tmp_path):
    file = tmp_path / "highlow.db"
    assert on(url_of(file), "restore", backup).stdout.startswith(
        f"Restored 4 games and 1 player from {backup} to {file}.\nThere was no database there."
    )
    assert {path.name for path in tmp_path.glob("highlow*")} == {
        file.name,
        f"{file.name}.apps.lock",
    }
    assert names_in(file) == NEW


def test_a_symbolic_link_stays_and_its_file_is_replaced(file, backup, tmp_path):
    (link := tmp_path / "link.db").symlink_to(file)
    kept, _wal = restore(parse_url(url_of(link)), backup).kept_files
    assert (link.readlink(), names_in(file), names_in(kept)) == (file, NEW, OLD)


def test_a_bad_backup_is_named_and_changes_nothing(file, backup, tmp_path):
    def written(name, data):
        (path := tmp_path / name).write_bytes(data)
        return path

    def changed(name, data, sql):
        with closing(sqlite3.connect(path := written(name, data))) as database:
            database.executescript(sql)
        return path

    good = backup.read_bytes()
    # The last page of this file holds only a blob, of which the integrity check reads nothing.
    blob = changed("blob", good, "VACUUM; CREATE TABLE filler AS SELECT randomblob(20000)")
    (link := tmp_path / "link").symlink_to(file)
    causes = {
        tmp_path / "missing": "does not exist",
        tmp_path: "is a folder",
        link: "is the database itself",
        written("empty", b""): "not a Highlow database",
        written("text", b"Milk, eggs. " * 100): "file is not a database",
        written("half", good[: len(good) // 2]): "incomplete",
        written("all but a byte", blob.read_bytes()[:-1]): "its end is missing",
        written("bad page", good[:-4096] + b"\xff" * 4096): "is damaged",
        written("bad schema", DAMAGE["bad schema"](good)): "is damaged",
        changed("shop", b"", "CREATE TABLE orders (id int)"): "not a Highlow database",
        changed("newer", good, "UPDATE alembic_version SET version_num = '9999'"): "newer release",
    }
    before = contents(tmp_path)
    for bad, cause in causes.items():
        with pytest.raises(CommandError, match=cause) as error:
            restore(parse_url(url_of(file)), bad)
        assert str(error.value).startswith(f"{bad} ")
        assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE orders (id int)",
        "PRAGMA journal_mode = WAL; CREATE TABLE players (id int); CREATE TABLE games (id int)",
        "CREATE TABLE alembic_version AS SELECT 'ae1027a6acf1' AS version_num",
        """CREATE TABLE alembic_version AS SELECT '0003' AS version_num;
        CREATE TABLE players (id, name, created_at); CREATE TABLE games (id, player_id, score)""",
        """CREATE TABLE players (id); CREATE TABLE games (id); CREATE TABLE bests (id);
        CREATE TABLE records (id, difficulty, score, game_id); CREATE TABLE tallies (id)""",
    ],
    ids=["plain", "all in its WAL", "only Alembic", "with Alembic", "with Highlow's names"],
)
def test_another_programs_database_is_not_replaced(backup, tmp_path, sql):
    (running := tmp_path / "running").mkdir()
    with closing(sqlite3.connect(running / "shop.db")) as database:
        database.executescript(sql)
        url = url_of(shutil.copytree(running, tmp_path / "crashed") / "shop.db")
    before = contents(tmp_path)
    for variable in ("DATABASE_URL", "HIGHLOW_DATABASE_URL"):
        line = one_line_failure(run("restore", backup, env={variable: url}))
        assert "shop.db has another program's tables, such as '" in line
        assert line.endswith("Check the URL, or move that file away.\n")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE orders (id int)",
        "DROP TABLE games",
        "CREATE TABLE orders (id int); DROP TABLE games; DROP TABLE players; DROP TABLE bests",
        "DROP TABLE alembic_version",
        "UPDATE alembic_version SET version_num = '9999'",
    ],
)
def test_highlows_database_is_replaced_though_shared_broken_or_newer(file, backup, sql):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(sql)
    assert run("restore", backup, env={"DATABASE_URL": url_of(file)}).returncode == 0
    assert names_in(file) == NEW


@pytest.mark.parametrize("revision", FORMATS)
def test_a_database_is_replaced_whichever_of_its_tables_is_left(backup, tmp_path, revision):
    store_format(url_of(whole := tmp_path / "whole.db"), revision)
    tables = set(execute(url_of(whole), "SELECT name FROM sqlite_master WHERE type = 'table'"))
    for number, left in enumerate([set(), *({table, "alembic_version"} for table in tables)]):
        file = shutil.copy(whole, tmp_path / f"{number}.db")
        with closing(sqlite3.connect(file)) as database:
            database.executescript("".join(f"DROP TABLE {table};" for table in tables - left))
        restore(parse_url(url_of(file)), backup)
        assert names_in(file) == NEW, left


def test_the_latest_kept_folder_has_the_highest_number(file, backup):
    def kept_folder():
        return restore(parse_url(url_of(file)), backup).kept_files[0].parent

    first, _second = kept_folder(), kept_folder()
    first.rename(f"{first}-keep")
    assert kept_folder().name == "highlow.db.before-restore-3"


@pytest.mark.parametrize("code", [sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE])
@pytest.mark.parametrize(
    "failing",
    ["data/highlow.db", "*.restoring-*/*/highlow.db", "draft.db"],
    ids=["the database", "its copy", "the backup's copy"],
)
def test_a_disk_error_is_not_taken_for_damage(file, backup, monkeypatch, code, failing):
    """That would lose a WAL's commits, replace a file unseen, or call a good backup damaged."""

    def connect(path, *arguments, **options):
        if Path(path).match(failing):
            error = sqlite3.OperationalError("the disk failed")
            error.sqlite_errorcode = code
            raise error
        return real_connect(path, *arguments, **options)

    real_connect = sqlite3.connect
    with monkeypatch.context() as patch:
        for module in (sqlite3, sqlite3.dbapi2):  # SQLAlchemy uses the second.
            patch.setattr(module, "connect", connect)
        with pytest.raises(CommandError, match=r"^Cannot restore .* the disk failed"):
            restore(parse_url(url_of(file)), backup)
    assert names_in(file) == OLD


def test_it_does_not_run_beside_a_server_or_another_program(file, backup, serve):
    with closing(sqlite3.connect(file)) as other_program:
        other_program.execute("SELECT * FROM players").fetchall()
        assert "Another program has" in one_line_failure(on(url_of(file), "restore", backup))
    api = serve(url_of(file))
    assert "is running" in one_line_failure(on(url_of(file), "restore", backup))
    assert ok(api.get("/players/me", headers=bearer({"token": TOKEN})))["name"] == "Old"
    assert [path for path in file.parent.iterdir() if path.is_dir()] == []


def test_postgresql_is_sent_to_pg_restore(backup, tmp_path):
    assert "pg_restore" in one_line_failure(on(f"host={tmp_path}", "restore", backup))


@pytest.mark.parametrize("sample", ["wal", "dropped"])
def test_a_kill_at_any_step_leaves_the_old_data_or_the_new(samples, backup, tmp_path, sample):
    found = []
    for step in count():
        file = shutil.copytree(samples / sample, tmp_path / f"data-{step}") / "highlow.db"
        status = restore_until_step(step, file, backup)
        found.append(names_in(file))
        kept = [names_in(path) for path in file.parent.glob("*.before-restore-*/highlow.db")]
        assert kept == [OLD] or (kept, found[-1]) == ([], OLD)
        if status != -signal.SIGKILL:
            break
    assert status == 0
    before_rename, after_rename = found.count(OLD), found.count(NEW)
    assert found == [OLD] * before_rename + [NEW] * after_rename
    assert min(before_rename, after_rename) > 1
