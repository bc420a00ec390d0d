"""Processes are killed, paused and interrupted."""

import os
import signal
import subprocess
import time

import pytest

from tests.faults.conftest import GATED, all_solved, open_gate, waiting_solver
from tests.support.audit import assert_nothing_lost
from tests.support.mill import family_of, logged
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import until


def test_the_run_of_a_killed_solver_process_is_tried_again(mill):
    client = mill.start("submit", *GATED)
    waiting_solver(mill).kill()
    open_gate(mill)
    assert client.wait(60) == 0
    assert [record["attempts"] for record in mill.records("history", "--sort", "oldest")] == [1, 1, 2, 1, 1, 1]
    assert_nothing_lost(mill)


def test_a_worker_replaces_a_killed_pool_process(cluster):
    cluster.worker(*PLUGINS)
    batch = cluster.detach(*GATED)
    waiting_solver(cluster).parent().kill()
    open_gate(cluster)
    assert all_solved(cluster.records("wait", batch))
    assert_nothing_lost(cluster)


def test_the_run_of_a_killed_worker_is_finished_by_another(cluster):
    doomed = cluster.worker(*PLUGINS)
    batch = cluster.detach(*GATED)
    waiting_solver(cluster)
    doomed.kill()
    doomed.wait()
    heir = cluster.worker(*PLUGINS)
    open_gate(cluster)
    records = cluster.records("wait", batch)
    assert all_solved(records)
    assert (records[2]["worker"], records[2]["attempts"]) == (heir.name, 2)
    assert_nothing_lost(cluster)


def test_a_batch_outlives_a_submit_that_is_killed_while_waiting(mill):
    client = mill.start("submit", *GATED)
    waiting_solver(mill)
    client.kill()
    client.wait()
    open_gate(mill)
    assert all_solved(mill.records("wait", "last", *PLUGINS))
    assert_nothing_lost(mill)


def test_a_submit_that_is_killed_while_storing_leaves_no_batch(mill):
    client = mill.start(
        "submit", "--board", ONE_MOVE, "--solver", "dfs", "--restarts", 50_000_000, stdin=subprocess.DEVNULL
    )
    until(lambda: mill.query("SELECT id FROM runs LIMIT 1"))
    client.kill()
    client.wait()
    assert mill.records("status") == mill.records("history") == []
    assert all_solved(mill.records("submit", "--board", ONE_MOVE), 1)
    assert mill.count("attempts > 0") == 1
    assert_nothing_lost(mill)


def test_the_late_result_of_a_paused_worker_is_dropped(cluster):
    sleeper = cluster.worker(*PLUGINS)
    batch = cluster.detach(*GATED)
    solver = waiting_solver(cluster)
    paused = [process for process in family_of(sleeper) if process != solver]
    for process in paused:
        process.suspend()
    open_gate(cluster)
    heir = cluster.worker(*PLUGINS)
    records = cluster.records("wait", batch)
    for process in paused:
        process.resume()
    until(lambda: logged(sleeper, "late result dropped") or logged(sleeper, "lease lost"))
    assert all_solved(records)
    assert records[2]["worker"] == heir.name
    assert cluster.records("wait", batch) == records
    assert_nothing_lost(cluster)


def test_the_late_result_of_a_paused_local_pool_is_dropped(local):
    client = local.start("submit", *GATED, "--jobs", 1)
    waiting_solver(local)
    with local.database.write():  # A process that is paused while it holds SQLite's one lock stops everybody.
        client.send_signal(signal.SIGSTOP)
    open_gate(local)
    records = local.records("wait", "last", *PLUGINS)
    client.send_signal(signal.SIGCONT)
    assert client.wait(60) == 0
    assert all_solved(records)
    assert local.records("wait", "last") == records
    assert_nothing_lost(local)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
@pytest.mark.parametrize("whom", ["local", "cluster"])
def test_an_interrupt_hands_back_unfinished_runs_at_once(whom, number, request):
    mill = request.getfixturevalue(whom)
    mill.environment["PUZZLEMILL_LEASE_SECONDS"] = "1000"
    if whom == "local":
        process = mill.start("submit", *GATED)
    else:
        process = mill.worker(*PLUGINS, "--concurrency", "2")
        mill.detach(*GATED)
    waiting_solver(mill)
    os.killpg(process.pid, number)
    assert process.wait(60) == (130 if whom == "local" else 0), process.log.read_text()
    assert mill.count("status = 'running'") == 0
    assert mill.count("status = 'queued' AND attempts = 0") >= 1
    open_gate(mill)
    records = mill.records("wait", "last", "--broker", "", *PLUGINS)
    assert all_solved(records)
    assert {record["attempts"] for record in records} == {1}
    assert_nothing_lost(mill)


def test_a_sigterm_to_all_of_a_worker_lets_it_store_the_results_in_hand(cluster):
    cluster.environment["PUZZLEMILL_LEASE_SECONDS"] = "1000"
    worker = cluster.worker(*PLUGINS)
    cluster.detach(*WITH_PLUGINS, "--solver", "gated")
    waiting_solver(cluster)
    with cluster.database.write() as connection:
        connection.exec_driver_sql("SELECT id FROM runs FOR UPDATE")
        open_gate(cluster)
        waits = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
        until(lambda: cluster.query(waits))
        os.killpg(worker.pid, signal.SIGTERM)
        time.sleep(0.5)
    assert worker.wait(60) == 0
    assert cluster.count("status = 'solved'") == 1
    assert_nothing_lost(cluster)
