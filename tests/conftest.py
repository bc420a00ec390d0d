import gc
import os
import shutil
import signal

import pytest

from puzzlemill.models.db.schema import open_database
from puzzlemill.worker.cluster.servers import MissingProgramError
from tests.support.mill import ROOT, Mill
from tests.support.samples import PLUGINS
from tests.support.services import MissingService, PostgreSQL, Redis
from tests.support.warm_start import WarmStart


def pytest_configure():
    for name in ("DATABASE_URL", "BROKER_URL", "CLUSTER", "LEASE_SECONDS"):
        os.environ.pop(f"PUZZLEMILL_{name}", None)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of hundreds of commands compiles its source again.
    os.environ["PUZZLEMILL_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "puzzlemill")
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # Or under `nohup` the commands would ignore it too.
        signal.signal(signal.SIGHUP, lambda *_: None)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
    gc.set_threshold(50_000)  # As in a solver process, where it makes importing and compiling quicker.


def pytest_collection_modifyitems(items):
    """A test that asks for more time goes first, or the run would end with it alone on one core."""
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """A missing service is a skip with its reason, or a failure where the services are required."""
    missing = call.excinfo and call.excinfo.errisinstance((MissingService, MissingProgramError))
    if missing and not os.environ.get("PUZZLEMILL_REQUIRE_SERVICES"):
        try:
            pytest.skip(str(call.excinfo.value))
        except pytest.skip.Exception:
            call.excinfo = pytest.ExceptionInfo.from_current()
    return (yield)


@pytest.fixture(scope="session", autouse=True)
def warm_start():
    Mill.warm_start = WarmStart()


@pytest.fixture(scope="session")
def postgresql_server():
    with PostgreSQL(durable=False) as server:
        yield server


@pytest.fixture
def postgresql(postgresql_server):
    """A test's databases go before they reach the disk, from which hundreds of them are slow to remove."""
    yield postgresql_server
    postgresql_server.drop_databases()


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def local(tmp_path):
    """The command with no settings but a data folder of its own: SQLite and the local pool."""
    with Mill(tmp_path) as mill:
        yield mill


@pytest.fixture
def cluster(tmp_path, postgresql, redis):
    """The command with PostgreSQL and Redis, and no worker yet."""
    with Mill(tmp_path, database=postgresql.migrated_database(), broker=redis.url) as mill:
        yield mill


@pytest.fixture(params=["local", "cluster"])
def mill(request):
    """Both ways of running; the cluster has one worker of two slots."""
    mill = request.getfixturevalue(request.param)
    if request.param == "cluster":
        mill.worker("--concurrency", "2", *PLUGINS)
    return mill


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("migrated") / "runs.db"
    open_database(f"sqlite:///{file}").close()
    return file


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database. For a test that also asks for `database`, it has its tables."""
    migrated = "database" in request.fixturenames
    if request.param == "sqlite":
        if migrated:
            shutil.copy(request.getfixturevalue("migrated_file"), tmp_path)
        return f"sqlite:///{tmp_path / 'runs.db'}"
    server = request.getfixturevalue("postgresql")
    return server.migrated_database() if migrated else server.new_database()


@pytest.fixture
def database(database_url):
    opened = open_database(database_url)
    yield opened
    opened.close()
