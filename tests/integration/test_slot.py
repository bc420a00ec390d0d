"""A slot and its solver process, on a real database."""

import threading
import time
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import update

from puzzlemill import Result, Status
from puzzlemill.client.options import make_request
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.models.clock import now
from puzzlemill.models.tables import BatchRow, WorkerRow
from puzzlemill.reading import ReadOptions, read_data
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.submitting.request import Plan
from puzzlemill.scheduler.submitting.submit import submit
from puzzlemill.worker.chunk_size import ChunkSize
from puzzlemill.worker.process.plugin_probe import catalogue_with
from puzzlemill.worker.process.supervisor import Outcome, Supervisor
from puzzlemill.worker.slot import Slot, UnfitWorkerError
from tests.support.samples import ONE_MOVE, PLUGINS, easy_boards
from tests.support.scheduling import config_for, runs, store
from tests.support.services import until

NEVER = 3600
"""A lease so long that no renewal comes."""


@pytest.fixture(scope="module")
def catalogue():
    return catalogue_with(make_request(plugins=[PLUGINS[1]]).addons)


def store_improver(database, catalogue, **options):
    plan = Plan(make_request(solvers=["improver"], time_limit="1h", **options), catalogue)
    return submit(database, read_data(ONE_MOVE, "board", ReadOptions()), plan)


@contextmanager
def working(database, batch, **settings):
    """One slot takes one chunk, on a thread."""
    stop = threading.Event()
    config = config_for(batch, stopping=stop.is_set, **settings)

    def work():
        with closing(Slot(database, config)) as slot:
            slot.work_once()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield config
    finally:
        stop.set()
        thread.join()


def first_run(database, status):
    return until(lambda: [run for run in runs(database)[:1] if (run.status, run.length) == (status, 3)])[0]


@pytest.mark.parametrize("by_signal", [True, False], ids=["signal", "renewal"])
def test_a_cancel_reaches_a_busy_slot(database, catalogue, by_signal):
    batch = store_improver(database, catalogue)
    with working(database, batch, catalogue=catalogue, lease_seconds=NEVER if by_signal else 1) as config:
        first_run(database, "running")
        cancel(database, batch)
        if by_signal:
            config.stop_signals.note(batch)
        assert first_run(database, "solved").stopped_by == "cancel"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_budget_needs_no_signal(database, catalogue):
    batch = store_improver(database, catalogue, budget="1h")
    with closing(Slot(database, config_for(batch, catalogue=catalogue, lease_seconds=NEVER))) as slot:
        with database.write() as connection:
            connection.execute(update(BatchRow).values(stop_at=now(1.5), stopped_by="budget"))
        slot.work_once()
    sweep(database)
    assert runs(database)[0].stopped_by == "budget"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_slow_run_frees_its_chunk_mates_long_before_a_large_chunk_is_due(database, catalogue, monkeypatch):
    monkeypatch.setattr("puzzlemill.worker.slot.chunk_size", lambda *_: ChunkSize(3, seconds=NEVER))
    batch = store_improver(database, catalogue, repeat=3)
    with working(database, batch, catalogue=catalogue):
        until(lambda: [run.status for run in runs(database)] == ["running", "queued", "queued"])
        assert [run.attempts for run in runs(database)] == [1, 0, 0]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_slot_leaves_a_batch_for_a_more_urgent_one(database):
    usual, urgent = store(database, easy_boards(9)), store(database, easy_boards(9), "bfs", priority=1)
    with closing(Slot(database, config_for(["default"]))) as slot:
        forever = time.monotonic() + NEVER
        assert [slot.work(usual, forever), slot.work(urgent, 0)] == [1, 1]
        assert slot.work(urgent, forever) >= 8
        assert slot.work(urgent, forever) == 0
    assert [run.batch for run in runs(database, statuses=("queued",))] == [usual] * 8


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_worker_that_keeps_failing_hands_back_its_runs_and_stops_claiming(database, monkeypatch):
    def poll(supervisor):
        run = supervisor.current
        supervisor.kill()
        return [Outcome(run, Result(status=Status.ERROR, error="the disk is full"), worker_fault=True)]

    batch = store(database, easy_boards(2))
    monkeypatch.setattr(Supervisor, "poll", poll)
    with closing(Slot(database, config_for(batch))) as slot:
        with pytest.raises(UnfitWorkerError, match="the disk is full"):
            slot.work(batch, time.monotonic() + NEVER)
        assert not slot.work_once()
        assert [(run.status, run.attempts) for run in runs(database)] == [("queued", 0)] * 2
        monkeypatch.undo()
        monkeypatch.setattr("puzzlemill.worker.config.REST_SECONDS", 0)
        slot.work(batch, time.monotonic() + NEVER)
    assert [run.status for run in runs(database)] == ["solved"] * 2


def test_the_workers_of_one_host_share_its_memory(database):
    ours, _, gone, elsewhere = (Heartbeat(database, Catalogue(), slots) for slots in (1, 3, 8, 8))
    gone.leave()
    with database.write() as connection:
        connection.execute(update(WorkerRow).where(WorkerRow.id == elsewhere.id).values(host="another"))
    config = config_for(store(database, ONE_MOVE), worker=ours.id, memory_share=4 << 30, host_memory=5 << 30)
    with closing(Slot(database, config)) as slot:
        slot.work_once()
    assert [run.memory_limit for run in runs(database)] == [1 << 30]
