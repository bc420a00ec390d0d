"""What a run has found is kept, however the run ends."""

import time

import pytest

from puzzlemill import Result, Status
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.result import Findings, Improvement, StoppedBy
from puzzlemill.models.queries.best import best
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.queries.history import improvements_of
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.record import keep
from puzzlemill.scheduler.running.run_spec import Checkpoint
from puzzlemill.scheduler.running.sweep import exempt_from_sweep, sweep
from puzzlemill.scheduler.upkeep.prune import delete_batches
from puzzlemill.scheduler.upkeep.retry import request_of, retry
from puzzlemill.worker.slot import Slot
from tests.support.plugins import detour
from tests.support.samples import ONE_MOVE
from tests.support.scheduling import EXPIRED, config_for, give, runs, store, take

pytestmark = pytest.mark.usefixtures("no_grace_for_a_new_server")
CURVE = [Improvement(0.5, 7, None, 0.25), Improvement(2.0, 5, 1, 1.0)]


@pytest.fixture
def no_grace_for_a_new_server(monkeypatch):
    monkeypatch.setattr("puzzlemill.scheduler.running.sweep._GRACE_SECONDS", 0)


def lose_after_five_moves(database, batch, **terms):
    lease = take(database, batch, seconds=EXPIRED, **terms)
    keep(database, lease, Checkpoint(lease.runs[0], Findings(detour(4), 1), CURVE))
    sweep(database)
    return lease


def state(database, batch=1):
    (run,) = runs(database, batches=(batch,))
    return run.status, run.length, run.lower_bound, run.stopped_by


def curve(database, run=1):
    return improvements_of(database, [run])[run]


def test_a_running_run_shows_its_best_so_far(database):
    lease = take(database, store(database, ONE_MOVE))
    for known in (1, 2, 2):
        keep(database, lease, Checkpoint(lease.runs[0], Findings(detour(8 - 2 * known), None), CURVE[:known]))
    assert state(database) == ("running", 5, None, None)
    assert [(each.status, each.length, each.proved) for each in best(database, Filters())] == [("solved", 5, False)]
    assert curve(database) == CURVE


def test_a_lease_that_has_passed_on_stores_nothing(database):
    stale = lose_after_five_moves(database, store(database, ONE_MOVE))
    keep(database, stale, Checkpoint(stale.runs[0], Findings(detour(2), 1), [Improvement(3.0, 3, 1)]))
    assert (state(database), curve(database)) == (("queued", 5, 1, None), CURVE)


def test_cancelling_a_requeued_run_keeps_its_solution(database):
    lose_after_five_moves(database, batch := store(database, ONE_MOVE))
    cancel(database, batch)
    assert state(database) == ("solved", 5, 1, "cancel")
    assert runs(database)[0].moves == detour(4)


def test_a_run_lost_three_times_keeps_its_solution_and_names_its_workers(database):
    batch, workers = store(database, ONE_MOVE), [Heartbeat(database, Catalogue(), 1) for _ in range(2)]
    for worker in (*workers, workers[0]):
        lose_after_five_moves(database, batch, worker=worker.id)
    (run,) = runs(database)
    assert (run.status, run.length, run.optimal, run.error[:12]) == ("solved", 5, False, "lost 3 times")
    assert (curve(database), run.workers) == (CURVE, [worker.name for worker in workers])
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT workers FROM results").scalar_one().split() == run.workers


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("result", "expected", "reused"),
    [
        (Result(status=Status.TIMEOUT, stopped_by=StoppedBy.TIME), ("solved", 5, 1, "time"), False),
        (Result(status=Status.SOLVED, moves=detour(6), complete=True), ("solved", 5, 1, None), False),
        (Result(status=Status.SOLVED, moves=detour(2), lower_bound=1, complete=True), ("solved", 3, 1, None), True),
        (Result(status=Status.GAVE_UP, lower_bound=9, complete=True), ("solved", 5, None, None), False),
        (Result(status=Status.UNSOLVABLE, complete=True), ("solved", 5, None, None), False),
    ],
)
def test_a_later_attempt_never_ends_with_less(database, result, expected, reused):
    lose_after_five_moves(database, batch := store(database, ONE_MOVE))
    lease = take(database, batch)
    assert lease.runs[0].head_start == Findings(detour(4), 1)
    give(database, lease, result)
    assert state(database) == expected
    assert not runs(database)[0].optimal
    assert runs(database, batches=(store(database, ONE_MOVE),))[0].reused == reused


def test_an_attempt_that_fails_keeps_what_it_had_stored(database):
    lose_after_five_moves(database, batch := store(database, ONE_MOVE))
    lease = take(database, batch)
    keep(database, lease, Checkpoint(lease.runs[0], Findings(detour(2), None), ()))
    give(database, lease, Result(status=Status.ERROR, error="the solution is wrong"))
    assert (state(database), runs(database)[0].error) == (("solved", 3, 1, None), "the solution is wrong")


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(("solver", "seconds", "cpu_seconds"), [("auto", 5.0, 1.5), ("dfs", 3.0, 1.0)])
def test_the_attempts_at_a_run_make_one_curve(database, solver, seconds, cpu_seconds):
    lose_after_five_moves(database, batch := store(database, ONE_MOVE, solver))
    lease = take(database, batch)
    points = [Improvement(1, 7, None, 0.1), Improvement(3, 3, None, 0.5)]
    keep(database, lease, Checkpoint(lease.runs[0], Findings(detour(2), None), points))
    assert curve(database) == [*CURVE, (seconds, 3, 1, cpu_seconds)]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(("solver", "reused"), [("auto", False), ("bfs", True)])
def test_only_a_run_that_went_on_from_stored_findings_is_not_reused(database, solver, reused):
    lose_after_five_moves(database, batch := store(database, ONE_MOVE, solver))
    slot = Slot(database, config_for(batch))
    assert slot.work(batch, time.monotonic()) == 1
    slot.close()
    assert state(database) == ("solved", 1, 1, None)
    assert runs(database)[0].memory_limit == 1 << 30
    assert runs(database, batches=(store(database, ONE_MOVE, solver),))[0].reused == reused


def test_a_process_does_not_take_back_a_lease_that_it_holds(database):
    lease = take(database, store(database, ONE_MOVE), seconds=EXPIRED)
    with exempt_from_sweep(lease):
        sweep(database)
        assert state(database)[0] == "running"
    sweep(database)
    assert state(database)[0] == "queued"


def test_retry_unproved_goes_on_from_what_the_stopped_runs_had(database):
    lease = take(database, batch := store(database, ONE_MOVE, "dfs", restarts=3), 3)
    results = [
        Result(status=Status.SOLVED, moves=detour(4), lower_bound=1, stopped_by=StoppedBy.TIME),
        Result(status=Status.SOLVED, moves=detour(2), complete=True),
        Result(status=Status.SOLVED, moves=detour(0), lower_bound=1, optimal=True, stopped_by=StoppedBy.TIME),
    ]
    give(database, lease, *results, checkpoint=Checkpoint(lease.runs[0], Findings(detour(4), 1), CURVE))
    terms = (database, batch, request_of(database, batch), Catalogue())
    assert retry(*terms) is None
    (run,) = take(database, retry(*terms, unproved=True), 3).runs
    assert (run.seed, run.head_start, curve(database, run.id)) == (0, Findings(detour(4), 1), CURVE)
    delete_batches(database, [batch])
    assert (curve(database), curve(database, run.id)) == ([], CURVE)
