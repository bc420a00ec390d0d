"""Commands that are interrupted or can't go on: they stop soon, say why, and leave nothing half done in sight."""

import resource
import signal
import sqlite3
import time
from contextlib import closing

import pytest

import puzzlemill
from puzzlemill.scheduler.upkeep import prune
from tests.faults.conftest import GATED, waiting_solver
from tests.support.in_process import command
from tests.support.samples import ONE_MOVE, PLUGINS, easy_boards
from tests.support.services import until

PATIENCE = 15
"""Seconds. The promise is two, on a machine that is not also running other tests."""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_storing_a_large_sweep_stops_at_a_signal(local, number):
    boards = local.write("boards.txt", easy_boards(3000))
    assert local.count("true") == 0
    submitting = local.start("submit", boards, "--solver", "astar:weight=1..100..0.1", "--detach")
    until(lambda: local.count("true"))
    submitting.send_signal(number)
    assert submitting.wait(PATIENCE) == 130
    assert local.records("status") == []


def test_a_command_that_waits_for_a_lock_stops_at_a_signal(local):
    with closing(sqlite3.connect(local.database.file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = local.start("submit", "--board", ONE_MOVE, "--restarts", "2")
        until(lambda: "--restarts has no effect" in waiting.log.read_text())
        time.sleep(0.5)
        waiting.terminate()
        assert waiting.wait(PATIENCE) == 130


def test_a_pause_after_a_signal_leaves_time_to_hand_back_the_runs(local):
    client = local.start("submit", *GATED, "--jobs", 1)
    waiting_solver(local)
    with closing(sqlite3.connect(local.database.file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")  # So it can't be done before the pause.
        client.terminate()
        time.sleep(0.2)
        client.send_signal(signal.SIGSTOP)
        time.sleep(2)
    client.send_signal(signal.SIGCONT)
    assert client.wait(PATIENCE) == 130
    assert local.count("status = 'running'") == 0


def test_storing_tells_how_far_it_is(tmp_path):
    with puzzlemill.connect(tmp_path / "runs.db") as client:
        (batch := client.submit(boards=ONE_MOVE, solvers="random", restarts=5000)).cancel()
        told = []
        batch.retry(progress=told.append)
    assert told == [2000, 4000, 5000]


def test_a_sweep_with_repeats_has_each_run_once(tmp_path):
    (tmp_path / "boards.txt").write_text(easy_boards(50))
    with puzzlemill.connect(tmp_path / "runs.db") as client, client.database.read() as connection:
        client.submit(tmp_path / "boards.txt", solvers="beam:width=1..500", repeat=2)
        counts = "SELECT DISTINCT count(*) FROM runs GROUP BY source_id, solver_id"
        assert connection.exec_driver_sql(counts).all() == [(2,)]


def test_a_retry_without_its_plug_in_stores_nothing(local):
    with puzzlemill.connect(local.database_url) as client:
        client.submit(boards=ONE_MOVE, solvers="improver", plugins=PLUGINS[1]).cancel()
    assert "improver for tiles is not here" in command(local.database_url, "retry", 1, code=2).stderr
    assert local.query("SELECT id FROM batches") == [(1,)]


@pytest.mark.parametrize("reference", ["2", "week", "last"])
def test_an_interrupted_prune_can_be_repeated_and_takes_no_other_batch(local, monkeypatch, reference):
    def interrupt(*_):
        raise KeyboardInterrupt

    with puzzlemill.connect(local.database_url) as client:
        for _ in range(2):
            client.submit(boards=ONE_MOVE, name="week").cancel()
    with monkeypatch.context() as patch:
        patch.setattr(prune, "_delete", interrupt)
        command(local.database_url, "db", "prune", "--batch", reference, "--yes", code=130)
    command(local.database_url, "db", "prune", "--batch", reference, "--yes")
    assert local.query("SELECT id FROM batches") == local.query("SELECT batch_id FROM runs") == [(1,)]


def test_output_that_does_not_fit_is_named(local):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    local.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    assert "can't write out/" in local.run("examples", "out", code=2, preexec_fn=little_room).stderr
