"""Commands that root, or a stranger, runs on the database of a service's own user."""

import os
import pwd
import shutil
import stat
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from highlow.storage.engine.ownership import Ownership, hand_over
from tests.promises.test_formats import FORMATS, TOKEN, WON, store_format
from tests.support.api import bearer, ok
from tests.support.processes import HIGHLOW, Server, on, one_line_failure, run

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can act as other users")

# The backup and the copy are the operator's own, so they go to another folder.
COMMANDS = [
    ["migrate"],
    ["play"],
    ["backup", "new-backup.db"],
    ["restore", "backup.db"],
    ["copy", "sqlite:///copy.db"],
    ["prune", "--idle-days", "1"],
    ["players", "list"],
    ["players", "rename", "Straße", "Sam"],
    ["players", "new-token", "Sam"],
    ["games", "list"],
    ["games", "remove", WON],
    ["players", "remove", "Sam"],
]


@pytest.fixture
def service():
    return pwd.getpwnam("nobody")


@pytest.fixture
def file(service, tmp_path):
    """The database's path, in an empty folder of the service's. `tmp_path` has a backup."""
    store_format(f"sqlite:///{tmp_path}/backup.db", max(FORMATS))
    with TemporaryDirectory() as folder:  # Another user could not reach one in `tmp_path`.
        os.chown(folder, service.pw_uid, service.pw_gid)
        yield Path(folder, "highlow.db")


@pytest.fixture
def url(file):
    return f"sqlite:///{file}"


@pytest.fixture
def as_user(program):
    """A command line for another user, who may read anything because Python may be root's."""

    def command(user, group):
        rights = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        identity = [f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        return [program("setpriv"), *identity, *rights, *HIGHLOW]

    return command


def give(file, user, group, mode):
    os.chown(file, user, group)
    file.chmod(mode)


def ownership(path):
    found = path.stat()
    return found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)


def run_line(command, url, cwd):
    env = os.environ | {"HIGHLOW_DATABASE_URL": url, "PORT": "0"}
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(command, env=env, cwd=cwd, **options)


def test_after_any_command_of_roots_the_service_has_its_files(
    file, url, service, as_user, tmp_path
):
    store_format(url, "0003")
    give(file, *(before := (service.pw_uid, 4242, 0o640)))
    lock = Path(f"{file}.apps.lock")
    for command in COMMANDS:
        lock.unlink(missing_ok=True)
        result = on(url, *command, cwd=tmp_path)
        assert result.returncode == 0, result
        assert {ownership(path) for path in (file, lock) if path.exists()} == {before}, command
        assert {ownership(path)[0] for path in file.parent.rglob("*")} == {service.pw_uid}, command
    lock.unlink(missing_ok=True)
    for command in (None, as_user(service.pw_uid, service.pw_gid)):
        with Server(url, command=command) as server:
            server.api.halve(server.api.start())
    assert ownership(lock) == before


@pytest.mark.parametrize("how", ["migrate", "restore", "copy"])
def test_a_database_that_root_makes_is_its_folders_owners(file, url, service, tmp_path, how):
    arguments = {"migrate": [], "restore": ["backup.db"], "copy": [url]}[how]
    source = "sqlite:///backup.db" if how == "copy" else url
    assert on(source, how, *arguments, cwd=tmp_path).returncode == 0
    wanted = (service.pw_uid, service.pw_gid, 0o600)
    assert {ownership(path) for path in (file, *file.parent.iterdir())} == {wanted}


def test_the_service_can_undo_roots_restore(file, url, service, as_user, tmp_path):
    shutil.copy(tmp_path / "backup.db", file)
    give(file, service.pw_uid, 0, 0o660)  # `chown highlow` leaves a file in root's group.
    assert on(url, "players", "rename", "Straße", "Sam").returncode == 0
    assert on(url, "restore", tmp_path / "backup.db").returncode == 0
    command = as_user(service.pw_uid, service.pw_gid)
    undo = run_line([*command, "restore", f"{file}.before-restore-1/highlow.db"], url, file.parent)
    assert undo.returncode == 0, undo
    assert ownership(file) == (service.pw_uid, service.pw_gid, 0o600)
    with Server(url, command=command) as server:
        assert ok(server.api.get("/players/me", headers=bearer({"token": TOKEN})))["name"] == "Sam"


@pytest.mark.parametrize("has_acl", [True, False], ids=["its own ACL", "only its folder's"])
def test_a_restore_lets_in_exactly_those_who_could_open_the_database(
    file, url, service, as_user, program, tmp_path, has_acl
):
    def acl_of(path):
        return subprocess.check_output([program("getfacl"), "--omit-header", "-p", path], text=True)

    shutil.copy(tmp_path / "backup.db", file)
    if has_acl:
        give(file, 0, 4242, 0o600)
        subprocess.run([program("setfacl"), "-m", f"u:{service.pw_uid}:rw", file], check=True)
    else:
        give(file, service.pw_uid, 4242, 0o640)
    subprocess.run([program("setfacl"), "-m", "default:u:4243:rw", file.parent], check=True)
    before = acl_of(file)
    assert on(url, "restore", tmp_path / "backup.db").returncode == 0
    assert [acl_of(file), acl_of(f"{file}.apps.lock")] == [before, before]
    with Server(url, command=as_user(service.pw_uid, service.pw_gid)) as server:
        server.api.halve(server.api.start())


@pytest.mark.parametrize(
    ("command", "user"), [(["migrate"], "nobody"), (["restore", "backup.db"], "4242")]
)
def test_a_service_that_root_has_locked_out_is_told_the_chown_that_lets_it_in(
    file, url, as_user, tmp_path, command, user
):
    give(file.parent, 0, 4242, 0o770)
    assert on(url, *command, cwd=tmp_path).returncode == 0
    as_service = as_user(user, 4242)
    line = one_line_failure(run_line([*as_service, "serve"], url, file.parent))
    assert f"may not read {file}, which belongs to root." in line
    cure = line.partition("have root run: ")[2]
    assert cure.startswith(f"chown {user} {file}")
    subprocess.run(["sh", "-c", cure], check=True)
    with Server(url, command=as_service) as server:
        server.api.halve(server.api.start())


@pytest.mark.parametrize("suffix", ["-wal", "-journal"])
def test_root_hands_over_no_copy_of_a_file_that_a_journal_links_to(
    file, url, service, tmp_path, suffix
):
    shutil.copy(tmp_path / "backup.db", file)
    give(file, service.pw_uid, service.pw_gid, 0o600)
    secret = tmp_path / "secret"
    secret.write_bytes(b"For root only")
    Path(f"{file}{suffix}").symlink_to(secret)
    assert on(url, "restore", tmp_path / "backup.db").returncode == 0
    kept = Path(f"{file}.before-restore-1")
    assert [path.name for path in kept.iterdir()] == ["highlow.db"]
    assert secret.read_bytes() == b"For root only"


def test_ownership_is_never_given_through_a_link(service, tmp_path):
    secret, link = tmp_path / "secret", tmp_path / "link"
    secret.touch()
    link.symlink_to(secret)
    before = ownership(secret)
    with pytest.raises(OSError, match="symbolic links"):
        hand_over(link, Ownership(service.pw_uid, service.pw_gid, 0o666))
    assert ownership(secret) == before


def test_a_colleague_who_could_not_keep_the_owner_restores_nothing(
    file, url, service, as_user, tmp_path
):
    shutil.copy(tmp_path / "backup.db", file)
    give(file, service.pw_uid, 4242, 0o660)
    give(file.parent, service.pw_uid, 4242, 0o770)
    backup = shutil.copy(file, file.with_name("backup.db"))
    give(backup, 4242, 4242, 0o600)
    result = run_line([*as_user(4242, 4242), "restore", backup], url, file.parent)
    assert "is another user's" in one_line_failure(result)
    assert set(file.parent.iterdir()) == {file, backup}
    assert ownership(file) == (service.pw_uid, 4242, 0o660)


@pytest.mark.parametrize(
    ("folder_mode", "cause", "commands"),
    [
        (0o700, "may not enter the folder", [["serve"], *COMMANDS[:5], ["players", "list"]]),
        (0o755, "may not read", [["migrate"], ["players", "list"]]),
    ],
    ids=["folder", "file"],
)
def test_a_stranger_gets_one_line_that_names_the_cause(
    file, url, service, program, tmp_path, folder_mode, cause, commands
):
    shutil.copy(tmp_path / "backup.db", file)
    give(file, service.pw_uid, service.pw_gid, 0o600)
    file.parent.chmod(folder_mode)
    stranger = [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search", *HIGHLOW]
    for command in commands:
        assert cause in one_line_failure(run_line([*stranger, *command], url, tmp_path)), command
    assert list(file.parent.iterdir()) == [file]
    assert run("games", "list", "--database-url", url).returncode == 0
