"""Clients and workers that don't fit together say what to do, and spoil no run."""

from pathlib import Path

import pytest

from tests.faults.conftest import GATED, all_solved, open_gate, results, waiting_solver
from tests.support.audit import assert_nothing_lost
from tests.support.mill import logged
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import until

SOURCE = Path(PLUGINS[1]).read_text()


@pytest.mark.parametrize(
    ("trouble", "advice", "logged_advice"),
    [
        ("no worker", "Start one with: puzzlemill worker", None),
        ("other plug-in", "None has this version of the plug-in sleeper", "start it with that file as --plugin"),
        ("other database", "uses another database; start it with --database", "Give clients and workers the same"),
    ],
)
def test_a_batch_that_nobody_takes_is_explained_and_waits(cluster, postgresql, trouble, advice, logged_advice):
    if trouble == "other plug-in":
        misfit = cluster.worker("--plugin", cluster.write("changed.py", SOURCE + "# changed\n"))
    elif trouble == "other database":
        misfit = cluster.worker(*PLUGINS, "--database", postgresql.new_database())
    client = cluster.start("submit", *WITH_PLUGINS, "--solver", "sleeper")
    until(lambda: "No worker has taken batch 1 for 10 s" in client.log.read_text())
    assert advice in client.log.read_text()
    assert postgresql.password not in client.log.read_text()
    assert not logged_advice or logged(misfit, logged_advice)
    assert cluster.count("status = 'queued' AND attempts = 0") == 1
    cluster.worker(*PLUGINS)
    assert client.wait(60) == 0
    assert_nothing_lost(cluster)


def test_a_worker_of_another_version_leaves_the_runs_of_a_changed_solver(cluster):
    batch = cluster.detach("--board", ONE_MOVE, "--solver", "bfs")
    with cluster.database.write() as connection:
        connection.exec_driver_sql("UPDATE solvers SET version = '99', digest = 'other'")
    worker = cluster.worker()
    until(lambda: logged(worker, "lacks version 99 of the solver bfs; install the submitter's version"))
    assert cluster.count("status = 'queued' AND attempts = 0") == 1
    cluster.run("cancel", batch)
    assert all_solved(cluster.records("retry", batch), 1)
    assert_nothing_lost(cluster)


def test_a_plugin_that_changes_under_a_worker_is_not_run_by_its_old_hash(cluster):
    worker = cluster.worker("--plugin", cluster.write("copy.py", SOURCE))
    batch = cluster.detach(*GATED)
    solver = waiting_solver(cluster)
    cluster.write("copy.py", SOURCE.replace('["R"]', '["L", "R", "R"]'))
    solver.kill()
    open_gate(cluster)
    until(lambda: logged(worker, "has changed since this process started"))
    cluster.worker(*PLUGINS)
    assert {record["length"] for record in results(cluster, batch)} == {1}
    assert_nothing_lost(cluster)


@pytest.mark.parametrize("whom", ["local", "cluster"])
def test_a_newer_schema_is_refused_untouched(whom, request):
    mill = request.getfixturevalue(whom)
    mill.detach("--board", ONE_MOVE)
    with mill.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    for command in (["wait", "last"], ["db", "upgrade"], ["worker" if whom == "cluster" else "status"]):
        assert "install a newer Puzzlemill" in mill.run(*command, code=2).stderr
    assert mill.count("status = 'queued' AND attempts = 0") == 1
