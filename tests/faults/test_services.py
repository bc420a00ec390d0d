"""Redis, PostgreSQL and the disk fail."""

import ctypes
import json
import os
import resource
import signal
import sys
from contextlib import closing

import psutil
import pytest

from puzzlemill.scheduler.broker import NEW_RUNS, STOP_RUNS, WORK_TASK, Broker, queue_name
from puzzlemill.scheduler.running import sweep
from tests.faults.conftest import (
    ANOTHER,
    GATED,
    LONG_LEASE,
    all_solved,
    expire_leases,
    open_gate,
    results,
    waiting_solver,
)
from tests.support.audit import assert_nothing_lost, audited
from tests.support.mill import Mill, logged
from tests.support.proxy import Proxy
from tests.support.samples import ONE_MOVE, PLUGINS
from tests.support.scheduling import store, take
from tests.support.services import PostgreSQL, free_port, until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process controls")


@pytest.mark.parametrize("empty", [False, True], ids=["with its data", "empty"])
def test_redis_restarts_under_a_busy_worker(cluster, redis, empty):
    worker = cluster.worker(*PLUGINS)
    client = cluster.start("submit", *GATED)
    waiting_solver(cluster)
    waiting = cluster.detach(*ANOTHER)
    if not empty:
        redis.client().save()
    redis.stop(signal.SIGKILL)
    until(lambda: logged(worker, "broker"))
    redis.start()
    open_gate(cluster)
    assert client.wait(60) == 0
    assert all_solved(results(cluster, waiting), 1)
    assert all_solved(cluster.records("submit", *ANOTHER, "--rerun", timeout=60), 1)
    assert redis.password not in worker.log.read_text() + client.log.read_text()
    assert_nothing_lost(cluster)


def test_a_submission_while_redis_is_down_stores_nothing_and_works_later(cluster, redis):
    cluster.worker(*PLUGINS)
    redis.stop()
    refusal = cluster.run("submit", *ANOTHER, code=2).stderr
    assert "can't use the broker" in refusal
    assert redis.password not in refusal
    assert cluster.records("status") == []
    redis.start()
    assert all_solved(cluster.records("submit", *ANOTHER, timeout=60), 1)
    assert_nothing_lost(cluster)


def test_a_busy_slot_goes_on_to_other_batches_while_redis_is_down(cluster, redis):
    cluster.worker(*PLUGINS)
    cluster.detach(*GATED)
    waiting_solver(cluster)
    waiting = cluster.detach(*ANOTHER)
    redis.stop(signal.SIGKILL)
    open_gate(cluster)
    assert all_solved(results(cluster, 1))
    assert all_solved(results(cluster, waiting), 1)
    assert_nothing_lost(cluster)


def test_a_worker_waits_while_its_redis_is_a_replica(cluster, redis):
    worker = cluster.worker(*PLUGINS)
    redis.client().replicaof("127.0.0.1", free_port())
    until(lambda: logged(worker, "read only replica"))
    assert "name the primary" in cluster.run("submit", *ANOTHER, code=2).stderr
    redis.client().replicaof("no", "one")
    assert all_solved(results(cluster, cluster.detach(*ANOTHER)), 1)
    assert_nothing_lost(cluster)


def test_doubled_and_malformed_messages_do_no_harm(cluster, redis):
    worker, server = cluster.worker(*PLUGINS, "--concurrency", "2"), redis.client()
    batch, queue = cluster.detach(*GATED), queue_name(worker.name)
    junk = [b"\xff\x00", b"not json", b"[]", b"{}", b"7"]
    with closing(Broker(redis.url)) as broker:
        broker.send_slice("nobody", batch, None)
        message = json.loads(genuine := server.lindex(queue_name("nobody"), 0))
        mangled = [{**message, key: value} for key in message for value in (None, "?", {})]
        mangled += [
            {**message, "headers": message["headers"] | {key: []}} for key in ("task", "id", "eta", "timelimit")
        ]
        server.lpush(queue, *[genuine] * 20, *junk, *map(json.dumps, mangled))
        for name, keywords in ((WORK_TASK, {}), (WORK_TASK, {"batch": 4**40}), (WORK_TASK, {"batch": 99}), ("no", {})):
            broker.app.send_task(name, kwargs=keywords, queue=queue, ignore_result=True)
        for broadcast in junk:
            assert server.publish("/0.puzzlemill.pidbox", broadcast)
        for command, arguments in ((NEW_RUNS, {}), (STOP_RUNS, {"batch": "?"}), (STOP_RUNS, {"batch": batch})):
            broker.app.control.broadcast(command, arguments)
        until(lambda: worker.poll() is not None or (not server.llen(queue) and broker.listeners()))
    assert worker.poll() is None, worker.log.read_text()[-3000:]
    open_gate(cluster)
    assert all_solved(results(cluster, batch))
    assert all_solved(results(cluster, cluster.detach(*ANOTHER)), 1)
    assert_nothing_lost(cluster)


def test_a_worker_leaves_silent_connections_and_stops_when_told_although_all_are_silent(cluster, postgresql):
    with Proxy(postgresql) as proxy:
        worker = cluster.worker(*PLUGINS, "--database", proxy.url(cluster.database_url))
        batch = cluster.detach(*GATED)
        waiting_solver(cluster)
        proxy.silence()
        open_gate(cluster)
        assert {(record["status"], record["attempts"]) for record in results(cluster, batch)} == {("solved", 1)}
        assert logged(worker, "gone silent")
        proxy.silence(new_ones_too=True)
        assert_nothing_lost(cluster)


def test_no_lease_is_taken_away_just_after_postgresql_has_come_back(cluster, monkeypatch):
    take(cluster.database, store(cluster.database, ONE_MOVE))
    expire_leases(cluster)
    for grace, status in ((10**6, "running"), (0, "queued")):
        monkeypatch.setattr(sweep, "_GRACE_SECONDS", grace)
        sweep.sweep(cluster.database)
        assert cluster.query("SELECT status FROM runs") == [(status,)]


def test_a_finished_solution_waits_for_postgresql(tmp_path, redis):
    with PostgreSQL(durable=False) as server, Mill(tmp_path, database=server.new_database(), broker=redis.url) as mill:
        worker = audited(mill, LONG_LEASE).worker(*PLUGINS)
        client = mill.start("submit", *GATED)
        waiting_solver(mill)
        server.stop(signal.SIGQUIT)
        open_gate(mill)
        until(lambda: logged(worker, "Waiting") and "Waiting" in client.log.read_text())
        assert "can't use the database" in mill.run("status", code=2).stderr
        server.start()
        assert client.wait(60) == 0
        assert {(record["status"], record["attempts"]) for record in results(mill, 1)} == {("solved", 1)}
        assert server.password not in worker.log.read_text() + client.log.read_text()
        assert_nothing_lost(mill)


@linux_only
def test_a_full_disk_stops_the_batch_and_wait_finishes_it(local):
    client = local.start("submit", *GATED, "--jobs", 1)
    waiting_solver(local)
    # No file of the process may grow beyond this size, which leaves room for its messages only.
    psutil.Process(client.pid).rlimit(resource.RLIMIT_FSIZE, (4000, 4000))
    open_gate(local)
    assert client.wait(60) == 2
    assert "free some space" in client.log.read_text()
    expire_leases(local)
    assert all_solved(local.records("wait", "last", *PLUGINS))
    assert_nothing_lost(local)


@linux_only
def test_a_read_only_database_is_refused_and_unharmed(local):
    def obey_permissions():
        if os.geteuid() == 0:
            drop_capability, override_permissions = 24, 1
            assert ctypes.CDLL(None).prctl(drop_capability, override_permissions) == 0

    before = local.records("submit", "--board", ONE_MOVE)
    local.database.close()
    local.database.file.chmod(0o444)
    assert (
        "make the file and its folder writable"
        in local.run("submit", *ANOTHER, code=2, preexec_fn=obey_permissions).stderr
    )
    assert local.records("history", preexec_fn=obey_permissions) == before
    for path in local.folder.glob("runs.db*"):
        path.chmod(0o644)
    assert_nothing_lost(local)
