"""Workers as Celery's own tools see them, and how their slots are shared and stopped."""

import json
import subprocess
import sys
from base64 import b64decode
from contextlib import closing

import pytest

import puzzlemill
from puzzlemill.scheduler.broker import STOP_RUNS, WORK_TASK, Broker
from tests.support.samples import ONE_MOVE, PLUGINS
from tests.support.services import until


@pytest.fixture
def submit(cluster, redis):
    cluster.environment["PUZZLEMILL_LEASE_SECONDS"] = "1000"
    with puzzlemill.connect(cluster.database_url, redis.url) as client:
        yield lambda solver, **more: client.submit(boards=ONE_MOVE, solvers=[solver], plugins=PLUGINS[1:], **more)


def running(cluster):
    return dict(cluster.query("SELECT batch_id, count(*) FROM runs WHERE status = 'running' GROUP BY batch_id"))


def test_celery_s_tools_show_which_batch_a_slot_works_on(cluster, redis, submit):
    worker, seen = cluster.worker(*PLUGINS), []
    with closing(Broker(redis.url)) as broker, broker.app.connection_for_read() as connection:
        receiver = broker.app.events.Receiver(connection, handlers={"*": seen.append})
        events = receiver.itercapture(timeout=60)
        while not seen:  # The heartbeat that a new receiver asks for.
            next(events)
        batch = submit("gated", name="week 2")
        until(lambda: running(cluster))
        command = [sys.executable, "-m", "celery", "-A", "puzzlemill.worker.celery.app", "inspect", "active", "--json"]
        command += ["--destination", f"puzzlemill@{worker.name}", "--timeout", "60"]
        ((task,),) = json.loads(subprocess.check_output(command, env=cluster.environment, cwd=cluster.folder)).values()
        assert (task["name"], task["kwargs"]) == (WORK_TASK, {"batch": batch.id, "name": "week 2"})
        cluster.write("gate", "")
        while not any(event["type"] == "task-succeeded" for event in seen):
            next(events)
    received, started, succeeded = (event for event in seen if event.get("uuid") == task["id"])
    assert received["kwargs"] == repr(task["kwargs"])
    assert (started["type"], succeeded["result"]) == ("task-started", "{'runs': 1}")


def test_idle_slots_go_to_the_highest_priority_and_then_to_the_batch_with_fewest(cluster, submit):
    served = submit("gated:gate=a", restarts=9)
    cluster.worker(*PLUGINS, "--concurrency", "2")
    until(lambda: running(cluster) == {served.id: 2})
    submit("gated:gate=b", restarts=9, priority=-1)
    starved, urgent = submit("gated:gate=c", restarts=9), submit("gated:gate=d", priority=1)
    cluster.worker(*PLUGINS, "--concurrency", "3")
    until(lambda: sum(running(cluster).values()) == 5)
    assert running(cluster) == {served.id: 2, starved.id: 2, urgent.id: 1}


def test_a_cancel_and_a_reached_target_are_broadcast_and_need_no_renewal(cluster, redis, submit):
    for _ in range(2):
        cluster.worker(*PLUGINS)
    with redis.client().pubsub(ignore_subscribe_messages=True) as listener:
        listener.subscribe("/0.puzzlemill.pidbox")
        cancelled = submit("gated", restarts=2)
        until(lambda: running(cluster) == {cancelled.id: 2})
        cancelled.cancel()
        until(lambda: not running(cluster))
        assert announced_stop(listener) == cancelled.id

        # Seed 0 sleeps on one worker, and seed 1 reaches the target on the other.
        reached = submit("sleeper:seconds=1000,lucky=1", restarts=2, target=1)
        until(lambda: reached.status().finished_at)
        assert [run.status for run in reached.runs()] == ["cancelled", "solved"]
        assert announced_stop(listener) == reached.id


def test_a_cancel_whose_broadcast_is_lost_still_stops_the_run(cluster, submit):
    cluster.worker(*PLUGINS)
    batch = submit("gated")
    until(lambda: running(cluster))
    with puzzlemill.connect(cluster.database_url, "") as without_broker:
        without_broker.batch(batch.id).cancel()
    until(lambda: not running(cluster))
    assert [run.status for run in batch.runs()] == ["cancelled"]


def test_celery_s_shutdown_hands_back_a_long_run_at_once(cluster, redis, submit):
    worker = cluster.worker(*PLUGINS)
    submit("gated")
    until(lambda: running(cluster))
    with closing(Broker(redis.url)) as broker:
        broker.app.control.shutdown()
    assert worker.wait(60) == 0
    assert cluster.query("SELECT status, attempts FROM runs") == [("queued", 0)]


def announced_stop(listener):
    while True:
        message = until(listener.get_message)["data"]
        body = json.loads(b64decode(json.loads(message)["body"])) if message else {}
        if body.get("method") == STOP_RUNS:
            return body["arguments"]["batch"]
