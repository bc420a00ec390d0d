import psutil
import pytest

from tests.support.audit import audited
from tests.support.samples import WITH_PLUGINS
from tests.support.services import until

RUNS = 6
GATED = (*WITH_PLUGINS, "--solver", "gated:only=2", "--restarts", RUNS)
"""The third run waits for `open_gate`."""


@pytest.fixture
def local(local):
    return audited(local)


@pytest.fixture
def cluster(cluster):
    return audited(cluster)


def waiting_solver(mill):
    """The solver process that next reaches the gate."""
    (path,) = until(lambda: list(mill.folder.glob("waiting-*")))
    path.unlink()
    return psutil.Process(int(path.name.partition("-")[2]))


def open_gate(mill):
    mill.write("gate", "")


def all_solved(records, runs=RUNS):
    return [record["status"] for record in records] == ["solved"] * runs
