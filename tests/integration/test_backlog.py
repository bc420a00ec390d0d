"""The order of restarts, and batches too large to store ahead."""

from collections import Counter

import pytest

from puzzlemill import Result, Status
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.models.queries.batches import progress_of
from puzzlemill.models.queries.solver_totals import spreads
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.upkeep.retry import request_of, retry
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import GAVE_UP, give, runs, store, take


@pytest.fixture
def small_pages(monkeypatch):
    for module in ("submitting.backlog", "submitting.drafts", "submitting.submit", "upkeep.retry"):
        monkeypatch.setattr(f"puzzlemill.scheduler.{module}.PAGE", 4)


@pytest.fixture
def lazily(monkeypatch):
    monkeypatch.setattr("puzzlemill.scheduler.submitting.drafts._MOST_STORED_AHEAD", 0)
    monkeypatch.setattr("puzzlemill.scheduler.submitting.drafts._MOST_IF_IT_MAY_STOP", 0)


def drain(database, batch, most_chunks=1000, result=lambda run: GAVE_UP):
    """Give each run a result, and check the counts on the way."""
    for _ in range(most_chunks):
        if lease := take(database, batch, 5):
            give(database, lease, *map(result, lease.runs))
        sweep(database)
        progress = progress_of(database, batch)
        assert min(progress.counts.values()) >= 0
        if progress.finished_at:
            break
    return progress


def tried(database, batch, **filters):
    return [(run.index, run.solver, run.seed) for run in runs(database, batches=(batch,), **filters)]


@pytest.mark.usefixtures("small_pages")
@pytest.mark.parametrize(
    ("database_url", "boards", "ahead"),
    [("sqlite", 3, False), ("sqlite", 8, True), ("sqlite", 8, False), ("sqlite", 9, True), ("postgresql", 9, False)],
    indirect=["database_url"],
)
def test_restarts_go_seed_by_seed_over_all_the_puzzles(database, request, boards, ahead):
    if not ahead:
        request.getfixturevalue("lazily")
    batch = store(database, easy_boards(boards), "bfs", "dfs", restarts=3, seed=7, repeat=2)
    expected = [
        (index, solver, seed if solver == "dfs" else None)
        for seed in (7, 8, 9) * 2
        for index in range(1, boards + 1)
        for solver in (["bfs", "dfs"] if seed == 7 else ["dfs"])
    ]
    assert progress_of(database, batch).counts[Status.QUEUED] == len(expected)
    assert drain(database, batch).tally == f"{len(expected)} gave_up"
    assert tried(database, batch) == expected


def test_ten_million_restarts_are_counted_without_being_stored(database):
    batch = store(database, ONE_MOVE, "dfs", restarts=10_000_000, budget="1h")
    assert drain(database, batch, 3).tally == "9,999,989 queued, 11 gave_up"
    assert cancel(database, batch) == 9_999_989
    assert drain(database, batch).tally == "11 gave_up, 9,999,989 cancelled"
    assert {run.stopped_by for run in runs(database, statuses=("cancelled",))} == {"cancel"}
    assert len(runs(database)) < 5000
    assert [spread.runs for spread in spreads(database, batch)] == [10_000_000]


def test_a_budget_ends_the_backlog_too(database):
    batch = store(database, ONE_MOVE, "dfs", restarts=10_000_000, budget="1ms")
    assert drain(database, batch).counts[Status.CANCELLED] > 9_990_000
    assert {run.stopped_by for run in runs(database, statuses=("cancelled",))} == {"budget"}


@pytest.mark.usefixtures("small_pages")
def test_a_huge_batch_ends_once_each_puzzle_is_at_its_target(database):
    def result(run):
        return Result(status=Status.SOLVED, moves=["R"]) if run.seed == 10 * run.puzzle_id else GAVE_UP

    batch = store(database, easy_boards(2), "dfs", restarts=10_000_000, target=1)
    progress = drain(database, batch, 40, result)
    assert (progress.state, progress.counts[Status.SOLVED]) == ("finished", 2)
    assert {run.stopped_by for run in runs(database, statuses=("cancelled",))} <= {"target"}
    assert sorted(Counter(run.index for run in runs(database)).values())[0] < 15


@pytest.mark.usefixtures("small_pages", "lazily")
@pytest.mark.parametrize(
    ("database_url", "chunks"),
    [("sqlite", 1), ("sqlite", 3), ("sqlite", 6), ("postgresql", 4)],
    indirect=["database_url"],
)
def test_retry_takes_the_restarts_that_never_had_rows(database, chunks):
    batch = store(database, easy_boards(9), "dfs", restarts=5)
    drain(database, batch, chunks, lambda run: Result(status=Status.UNSOLVABLE))
    cancelled = cancel(database, batch)
    again = retry(database, batch, request_of(database, batch), Catalogue())
    assert drain(database, again).tally == f"{cancelled} gave_up"
    both = tried(database, batch, statuses=("unsolvable",)) + tried(database, again)
    assert sorted(both) == [(index, "dfs", seed) for index in range(1, 10) for seed in range(5)]


@pytest.mark.usefixtures("small_pages", "lazily")
def test_restarts_that_get_their_rows_late_are_reused_too(database):
    drain(database, store(database, ONE_MOVE, "dfs", restarts=9))
    drain(database, batch := store(database, ONE_MOVE, "dfs", restarts=12))
    assert [run.reused for run in runs(database, batches=(batch,))] == [True] * 9 + [False] * 3
