import psutil
import pytest
from sqlalchemy import update

from puzzlemill.models.clock import now
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.queries.history import records
from puzzlemill.models.tables import RunRow
from tests.support.audit import ENDED, audited
from tests.support.samples import WITH_PLUGINS
from tests.support.services import until

RUNS = 6
GATED = (*WITH_PLUGINS, "--solver", "gated:only=2", "--restarts", RUNS)
"""The third run waits for `open_gate`."""
ANOTHER = (*WITH_PLUGINS, "--solver", "sleeper")
LONG_LEASE = 1000
"""No lease ends just because the machine is busy. A test ends them with `expire_leases`."""


@pytest.fixture
def local(local):
    return audited(local, LONG_LEASE)


@pytest.fixture
def cluster(cluster):
    return audited(cluster, LONG_LEASE)


def waiting_solver(mill):
    """The solver process that next reaches the gate."""
    (path,) = until(lambda: list(mill.folder.glob("waiting-*")))
    path.unlink()
    return psutil.Process(int(path.name.partition("-")[2]))


def open_gate(mill):
    mill.write("gate", "")


def expire_leases(mill):
    with mill.database.write() as connection:
        connection.execute(update(RunRow).where(RunRow.status == "running").values(lease_expires_at=now(-1)))


def results(mill, batch):
    """The batch's records, once others have ended all its runs. This is much cheaper than the `wait` command."""
    until(lambda: not mill.count(f"batch_id = {batch} AND NOT {ENDED}"), 120, 0.1)
    return [record.as_dict() for record in records(mill.database, Filters(batches=(batch,)), sort="oldest")]


def all_solved(records, runs=RUNS):
    return [record["status"] for record in records] == ["solved"] * runs
