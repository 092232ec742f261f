import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, nullcontext, suppress

import hypothesis
import pytest
from playwright.sync_api import expect
from sqlalchemy import make_url

from highlow import Settings, create_app
from highlow.server.serve import serve_privately, tune_garbage_collector
from highlow.storage.admin.schema import migrate
from highlow.storage.engine.urls import parse_url
from tests.support import chromium, postgres
from tests.support.api import ROOT, Api
from tests.support.world import World

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")
# The page loads everything again each 30 seconds, which would rescue a test that waited so long.
expect.set_options(timeout=20_000)

# A developer's own settings must not reach a test, least of all their database.
for name in list(os.environ):
    if name.startswith("HIGHLOW_") or name in ("DATABASE_URL", "PORT", "NO_COLOR", "FORCE_COLOR"):
        del os.environ[name]


# The tests start hundreds of interpreters, which would otherwise compile the same code each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# Clients, servers and browsers wake one another all the time. Under batch scheduling, which child
# processes inherit, a woken thread waits its turn, and that halves the context switches.
with suppress(AttributeError, OSError):  # Only Linux has it, and some sandboxes refuse it.
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def pytest_collection_finish():
    tune_garbage_collector()  # Otherwise each full collection walks every test and every library.


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


def pytest_itemcollected(item):
    if "postgres_server" in item.fixturenames:
        item.add_marker("postgres")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(scope="session")
def program():
    """Finds a program by any of its names, or skips the test."""

    def find(*names):
        path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
        found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
        return found or pytest.skip(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="session")
def node_folder(program, tmp_path_factory):
    """A folder with the packages of tests/clients/package.json installed."""
    folder = tmp_path_factory.mktemp("node")
    shutil.copy(ROOT / "tests/clients/package.json", folder)
    command = [program("npm"), "install", "--prefer-offline", "--no-audit", "--no-fund"]
    subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def browser(program):
    with chromium.launched(program(*chromium.NAMES)) as browser:
        yield browser


@pytest.fixture(scope="session")
def postgres_programs():
    return postgres.find_binaries() or pytest.skip("PostgreSQL is not installed")


@pytest.fixture(scope="session")
def postgres_server(request):
    if given := os.environ.get("TEST_POSTGRES_URL"):
        yield given
    else:
        request.getfixturevalue("postgres_programs")
        # No test cuts this server's power, so it need not wait for the disk.
        with postgres.running_cluster("-c fsync=off") as cluster:
            yield cluster.url


@pytest.fixture(
    scope="session", params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)]
)
def new_database(request, tmp_path_factory):
    """Makes databases, which are empty by default. A test that needs one runs on both kinds."""

    def new_sqlite_file(migrated=False):
        folder = tmp_path_factory.mktemp("data")
        if migrated:
            shutil.copy(template, folder)
        return nullcontext(f"sqlite:///{folder}/highlow.db")

    def new_postgres_database(migrated=False):
        return postgres.new_database(server, f"TEMPLATE {template}" if migrated else "")

    if request.param == "postgres":
        server = request.getfixturevalue("postgres_server")
        template = request.getfixturevalue("migrated_postgres_name")
        return new_postgres_database
    template = request.getfixturevalue("migrated_file")
    return new_sqlite_file


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "highlow.db"
    migrate(parse_url(f"sqlite:///{file}"))
    return file


@pytest.fixture(scope="session")
def migrated_postgres_name(postgres_server):
    with postgres.new_database(postgres_server) as url:
        migrate(parse_url(url))
        yield make_url(url).database


@pytest.fixture
def database_url(request, new_database):
    # The `api` fixture would run every migration at once, and a copy takes a fraction of that time.
    with new_database(migrated="api" in request.fixturenames) as url:
        yield url


@pytest.fixture
def sqlite_url(request, tmp_path):
    if "sqlite_api" in request.fixturenames:
        shutil.copy(request.getfixturevalue("migrated_file"), tmp_path)
    return f"sqlite:///{tmp_path}/highlow.db"


@pytest.fixture
def postgres_url(postgres_server):
    with postgres.new_database(postgres_server) as url:
        yield url


@contextmanager
def _serving(url, world, **settings):
    settings = {"game_rate_limit": None, "signup_rate_limit": None} | settings
    app = create_app(
        Settings(database_url=url, **settings),
        clock=lambda: world.now,
        pick_secret=lambda _numbers: world.secret,
    )
    with serve_privately(app) as address, Api(address) as client:
        yield client


@pytest.fixture
def world():
    return World()


@pytest.fixture
def serve(world):
    """Starts a real uvicorn that lives by `world`, and gives a client of it."""
    with ExitStack() as stack:
        yield lambda url, **settings: stack.enter_context(_serving(url, world, **settings))


@pytest.fixture
def api(database_url, serve):
    """A server of the test's own, with no data."""
    return serve(database_url)


@pytest.fixture
def sqlite_api(sqlite_url, serve):
    """The same on SQLite alone, for a test of a client."""
    return serve(sqlite_url)


@pytest.fixture(scope="session")
def shared_api(tmp_path_factory):
    """A server on SQLite that other tests use too. Its random secret is always 70."""
    with _serving(f"sqlite:///{tmp_path_factory.mktemp('data')}/highlow.db", World()) as client:
        yield client
