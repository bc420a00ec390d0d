"""Processes are killed, paused and interrupted."""

import os
import signal
import subprocess

import pytest

from tests.faults.conftest import GATED, all_solved, expire_leases, open_gate, results, waiting_solver
from tests.support.audit import assert_nothing_lost, processes_in
from tests.support.mill import family_of, logged, ready, signal_each
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import until

SESSIONS = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
IN_TRANSACTION, LOCKED_OUT = f"{SESSIONS} AND backend_xid IS NOT NULL", f"{SESSIONS} AND wait_event_type = 'Lock'"


def test_the_run_of_a_killed_solver_process_is_tried_again(mill):
    client = mill.start("submit", *GATED)
    waiting_solver(mill).kill()
    open_gate(mill)
    assert client.wait(60) == 0
    assert [record["attempts"] for record in results(mill, 1)] == [1, 1, 2, 1, 1, 1]
    assert_nothing_lost(mill)


def test_a_worker_replaces_a_killed_pool_process(cluster):
    """Here the lease ends by itself."""
    cluster.environment["PUZZLEMILL_LEASE_SECONDS"] = "3"
    worker = cluster.worker(*PLUGINS)
    batch = cluster.detach(*GATED)
    (pool_process,) = [each for each in waiting_solver(cluster).parents() if each.ppid() == worker.pid]
    pool_process.kill()
    open_gate(cluster)
    assert all_solved(results(cluster, batch))
    assert_nothing_lost(cluster)


def test_the_run_of_a_killed_worker_is_finished_by_another(cluster):
    doomed = cluster.worker(*PLUGINS)
    batch = cluster.detach(*GATED)
    waiting_solver(cluster)
    doomed.kill()
    doomed.wait()
    until(lambda: not processes_in(cluster))
    expire_leases(cluster)
    heir = cluster.worker(*PLUGINS)
    open_gate(cluster)
    records = results(cluster, batch)
    assert all_solved(records)
    assert (records[2]["worker"], records[2]["attempts"]) == (heir.name, 2)
    assert_nothing_lost(cluster)


def test_a_batch_outlives_a_submit_that_is_killed_while_waiting(mill):
    client = mill.start("submit", *GATED)
    waiting_solver(mill)
    client.kill()
    client.wait()
    expire_leases(mill)
    open_gate(mill)
    assert all_solved(mill.records("wait", "last", *PLUGINS))
    assert_nothing_lost(mill)


def test_a_submit_that_is_killed_while_storing_leaves_no_batch(mill):
    """Its last source is standard input, which never ends."""
    client = mill.start("submit", mill.write("many.txt", f"{ONE_MOVE}\n" * 12_000), "-", stdin=subprocess.PIPE)
    until(lambda: mill.query("SELECT id FROM runs LIMIT 1"))
    client.kill()
    client.communicate()
    assert mill.records("status") == mill.records("history") == []
    assert all_solved(mill.records("submit", "--board", ONE_MOVE), 1)
    assert mill.count("attempts > 0") == 1
    assert_nothing_lost(mill)


def test_the_late_result_of_a_paused_worker_is_dropped(cluster):
    sleeper = cluster.worker(*PLUGINS)
    batch = cluster.detach(*GATED)
    solver = waiting_solver(cluster)
    paused = [process for process in family_of(sleeper) if process != solver]
    signal_each(paused, signal.SIGSTOP)
    until(lambda: not cluster.query(IN_TRANSACTION))
    expire_leases(cluster)
    open_gate(cluster)
    heir = cluster.worker(*PLUGINS)
    records = results(cluster, batch)
    signal_each(paused, signal.SIGCONT)
    until(lambda: logged(sleeper, "late result dropped") or logged(sleeper, "lease lost"))
    assert all_solved(records)
    assert records[2]["worker"] == heir.name
    assert results(cluster, batch) == records
    assert_nothing_lost(cluster)


def test_the_late_result_of_a_paused_local_pool_is_dropped(local):
    local.warm = False  # Only a parent can wait until a process has stopped.
    client = local.start("submit", *GATED, "--jobs", 1)
    waiting_solver(local)
    with local.database.write():  # A process that is paused while it holds SQLite's one lock stops everybody.
        client.send_signal(signal.SIGSTOP)
        os.waitpid(client.pid, os.WUNTRACED)
    expire_leases(local)
    open_gate(local)
    records = local.records("wait", "last", *PLUGINS)
    client.send_signal(signal.SIGCONT)
    assert client.wait(60) == 0
    assert all_solved(records)
    assert [record["worker"] for record in results(local, 1)] == [record["worker"] for record in records]
    assert_nothing_lost(local)


@pytest.mark.parametrize(
    ("whom", "name"),
    [("local", "SIGINT"), ("local", "SIGTERM"), ("cluster", "SIGINT"), ("cluster", "SIGTERM"), ("cluster", "SIGHUP")],
)
def test_an_interrupt_hands_back_unfinished_runs_at_once(whom, name, request):
    mill = request.getfixturevalue(whom)
    if whom == "local":
        process = mill.start("submit", *GATED)
    else:
        process = mill.worker(*PLUGINS, "--concurrency", "2")
        mill.detach(*GATED)
    waiting_solver(mill)
    os.killpg(process.pid, signal.Signals[name])
    assert process.wait(60) == (130 if whom == "local" else 0), process.log.read_text()
    assert mill.count("status = 'running'") == 0
    assert mill.count("status = 'queued' AND attempts = 0") >= 1
    open_gate(mill)
    records = mill.records("wait", "last", "--broker", "", *PLUGINS)
    assert all_solved(records)
    assert {record["attempts"] for record in records} == {1}
    assert_nothing_lost(mill)


def test_a_sigterm_to_all_of_a_worker_lets_it_store_the_results_in_hand(cluster):
    worker = cluster.worker(*PLUGINS)
    cluster.detach(*WITH_PLUGINS, "--solver", "gated")
    waiting_solver(cluster)
    with cluster.database.write() as connection:
        connection.exec_driver_sql("SELECT id FROM runs FOR UPDATE")
        open_gate(cluster)
        until(lambda: cluster.query(LOCKED_OUT))
        os.killpg(worker.pid, signal.SIGTERM)
        until(lambda: "Warm shutdown" in worker.out.read_text())
    assert worker.wait(60) == 0
    assert cluster.count("status = 'solved'") == 1
    assert_nothing_lost(cluster)


def test_a_worker_under_nohup_ignores_a_hangup_and_stays_stopped_after_sigterm(cluster):
    worker = ready(cluster.start("worker", "--concurrency", 1, "--log-format", "json", preexec_fn=ignore_hangups))
    os.killpg(worker.pid, signal.SIGHUP)
    assert all_solved(results(cluster, cluster.detach("--board", ONE_MOVE, "--solver", "bfs")), 1)
    assert_nothing_lost(cluster)
    assert len(logged(worker, "ready")) == 1


def ignore_hangups():
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
