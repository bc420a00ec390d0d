"""Redis, PostgreSQL and the disk fail."""

import ctypes
import json
import os
import resource
import signal
import sys
import time

import psutil
import pytest
from puzzlemill.scheduler.broker import WORK_TASK, celery_app, queue_name

from tests.faults.conftest import GATED, all_solved, open_gate, waiting_solver
from tests.support.audit import assert_nothing_lost, audited
from tests.support.mill import Mill, logged
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import PostgreSQL, until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process controls")
ANOTHER = (*WITH_PLUGINS, "--solver", "sleeper")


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
    assert all_solved(cluster.records("wait", waiting), 1)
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


def test_doubled_and_malformed_messages_do_no_harm(cluster, redis):
    batch, queue, store = cluster.detach(*GATED), queue_name("default"), redis.client()
    genuine = store.lindex(queue, 0)
    message = json.loads(genuine)
    mangled = [{**message, key: value} for key in message for value in (None, "?", {})]
    mangled += [{**message, "headers": {**message["headers"], key: []}} for key in ("task", "id", "eta", "timelimit")]
    store.lpush(queue, *[genuine] * 20, b"\xff\x00", b"not json", b"[]", b"{}", b"7", *map(json.dumps, mangled))
    with celery_app(redis.url) as app:
        for name, arguments in ((WORK_TASK, []), (WORK_TASK, [{"a": 1}, 2]), ("no.such.task", [])):
            app.send_task(name, arguments, queue=queue)
    open_gate(cluster)
    worker = cluster.worker(*PLUGINS, "--concurrency", "2")
    until(lambda: worker.poll() is not None or not store.llen(queue))
    assert worker.poll() is None, worker.log.read_text()[-3000:]
    assert all_solved(cluster.records("wait", batch, timeout=60))
    assert all_solved(cluster.records("submit", *ANOTHER, timeout=60), 1)
    assert_nothing_lost(cluster)


def test_a_finished_solution_waits_for_postgresql(tmp_path, redis):
    with PostgreSQL() as server, Mill(tmp_path, database=server.new_database(), broker=redis.url) as mill:
        worker = audited(mill, lease=3).worker(*PLUGINS)
        client = mill.start("submit", *GATED)
        waiting_solver(mill)
        server.stop(signal.SIGQUIT)
        open_gate(mill)
        until(lambda: logged(worker, "Waiting") and "Waiting" in client.log.read_text())
        assert "can't use the database" in mill.run("status", code=2).stderr
        time.sleep(3)  # Past the lease.
        server.start()
        assert client.wait(60) == 0
        assert {(record["status"], record["attempts"]) for record in mill.records("history")} == {("solved", 1)}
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
