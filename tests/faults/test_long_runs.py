"""A long run's best solution outlives its worker."""

import signal
import time

import pytest

from tests.faults.conftest import GATED, expire_leases, open_gate, waiting_solver
from tests.support.audit import assert_nothing_lost
from tests.support.mill import family_of, signal_each
from tests.support.samples import PLUGINS, WITH_PLUGINS
from tests.support.services import until

IMPROVER = (*WITH_PLUGINS, "--solver", "improver", "--time-limit", "1h")
"""Finds five moves, then three, and sleeps."""


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_a_solution_outlives_its_worker(cluster, how):
    worker = cluster.worker(*PLUGINS)
    batch = cluster.detach(*IMPROVER)
    until(lambda: cluster.count("status = 'running' AND length = 3"))
    signal_each(family_of(worker)[: None if how == signal.SIGKILL else 1], how)
    worker.wait(60)
    expire_leases(cluster)
    cluster.run("cancel", batch)
    (run,) = cluster.records("wait", batch)
    assert (run["status"], run["length"], run["stopped_by"]) == ("solved", 3, "cancel")
    assert run["workers"] == [worker.name]


def test_a_solution_is_shown_live_and_outlives_ctrl_c(local):
    client = local.start("submit", *IMPROVER)
    until(lambda: local.count("status = 'running' AND length = 3"))
    assert local.run("status").stdout.split()[-2:] == ["3", "improver"]
    client.send_signal(signal.SIGINT)
    client.wait(60)
    (run,) = local.records("show", 1)
    assert (run["status"], len(run["moves"]), run["attempts"]) == ("queued", 3, 0)
    assert [point["length"] for point in run["improvements"]] == [5, 3]


def test_a_suspended_client_does_not_take_back_its_own_runs(local):
    local.environment["PUZZLEMILL_LEASE_SECONDS"] = "1"
    client = local.start("submit", *GATED, "--jobs", 1)
    waiting_solver(local)
    for _ in range(3):
        client.send_signal(signal.SIGSTOP)
        time.sleep(1.2)
        client.send_signal(signal.SIGCONT)
        until(lambda: local.count("lease_expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')"))
    open_gate(local)
    assert client.wait(60) == 0
    assert local.count("attempts = 1 AND status = 'solved'") == local.count("1 = 1")
    assert_nothing_lost(local)
