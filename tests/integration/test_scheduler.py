"""The life of a run, step by step, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, select

from puzzlemill import Result, Status
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.models.db.bulk import update_rows
from puzzlemill.models.db.schema import MIGRATIONS, REVISION
from puzzlemill.models.queries.batches import newest_batches, progress_of
from puzzlemill.models.queries.workers import Crowd, crowd_around
from puzzlemill.models.tables import Base, RunRow
from puzzlemill.reading import ReadOptions, read_data
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.leases import claim, renew, unwanted_runs
from puzzlemill.scheduler.running.offers import ClaimableBatches
from puzzlemill.scheduler.running.record import record
from puzzlemill.scheduler.running.run_spec import Outcome
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.submitting.request import Plan, Request
from puzzlemill.scheduler.submitting.submit import submit
from puzzlemill.worker.chunk_size import Pace, chunk_size
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import EXPIRED, GAVE_UP, give, runs, store, take


@pytest.fixture(autouse=True)
def no_grace_for_a_new_server(monkeypatch):
    monkeypatch.setattr("puzzlemill.scheduler.running.sweep._GRACE_SECONDS", 0)


def test_migrations_match_the_models(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION


def test_no_run_is_claimed_twice(database):
    batch = store(database, easy_boards(300))

    def drain(_):
        return [run.id for lease in iter(lambda: take(database, batch, 7), None) for run in lease.runs]

    with ThreadPoolExecutor(6) as pool:
        claimed = [run for share in pool.map(drain, range(6)) for run in share]
    assert sorted(claimed) == [run["run"] for run in runs(database)]


def test_a_late_or_repeated_result_does_nothing(database):
    batch = store(database, easy_boards(1))
    stale = take(database, batch, seconds=EXPIRED)
    sweep(database)
    fresh = take(database, batch)
    assert not renew(database, stale, 30)
    assert not give(database, stale, Result(status=Status.ERROR))
    assert give(database, fresh, GAVE_UP)
    assert not give(database, fresh, Result(status=Status.ERROR))
    assert [(run["status"], run["attempts"]) for run in runs(database)] == [("gave_up", 2)]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_no_lease_is_swept_until_the_server_has_taken_connections_for_a_while(database, monkeypatch):
    batch = store(database, easy_boards(1))
    take(database, batch, seconds=EXPIRED)
    time.sleep(1)
    with database.read() as connection:
        uptime = connection.scalar(select(func.now() - func.pg_postmaster_start_time()))
    database.close()
    monkeypatch.setattr("puzzlemill.scheduler.running.sweep._GRACE_SECONDS", uptime.total_seconds())
    sweep(database)
    assert take(database, batch) is None


def test_a_renewed_lease_is_not_swept(database):
    batch = store(database, easy_boards(1))
    assert renew(database, take(database, batch, seconds=EXPIRED), 30)
    sweep(database)
    assert take(database, batch) is None


def test_a_running_run_shows_its_time_so_far_until_it_is_handed_back(database):
    lease = take(database, store(database, easy_boards(2)), most=2)
    assert renew(database, lease, 30, current=lease.runs[0].id, so_far=7.5)
    assert [run.solve_seconds for run in runs(database)] == [7.5, None]
    record(database, lease, [])
    assert [run.solve_seconds for run in runs(database)] == [None, None]


def test_a_run_lost_three_times_fails_without_its_chunk_mates(database):
    batch = store(database, easy_boards(4))
    for size in (4, 1, 1):
        assert len(take(database, batch, 4, seconds=EXPIRED).runs) == size
        sweep(database)
    while lease := take(database, batch, 4):
        give(database, lease, *[GAVE_UP] * len(lease.runs))
    assert [(run["status"], run["attempts"]) for run in runs(database)] == [("error", 3)] + [("gave_up", 2)] * 3


def test_a_run_handed_back_loses_no_attempt(database):
    batch = store(database, easy_boards(2))
    lease = take(database, batch, 2)
    record(database, lease, [Outcome(lease.runs[1], Result(status=Status.ERROR), lost=True)])
    assert [(run["status"], run["attempts"]) for run in runs(database)] == [("queued", 0), ("queued", 1)]


def test_a_batch_that_was_not_finished_storing_is_never_seen(database):
    def failing():
        yield from read_data(easy_boards(2500), "boards.txt", ReadOptions())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        submit(database, failing(), Plan(Request(), Catalogue()))
    assert newest_batches(database, None) == runs(database) == []
    assert take(database, ["default"]) is None


def test_only_a_complete_run_of_the_same_solver_is_reused(database):
    lease = take(database, store(database, easy_boards(2), "astar"), 2)
    stopped_early = Result(status=Status.SOLVED, moves=["U"])
    give(database, lease, GAVE_UP, stopped_early)
    for spec, reused in [("astar:weight=1.0", [True, False]), ("astar:weight=2", [False, False])]:
        batch = store(database, easy_boards(2), spec)
        assert [run["reused"] for run in runs(database, batches=(batch,))] == reused
        assert progress_of(database, batch).done == sum(reused)


def test_a_target_stops_only_the_restarts_of_its_own_puzzle(database):
    batch = store(database, easy_boards(2), "dfs", "bfs", restarts=2, target=1)
    lucky, others = take(database, batch), take(database, batch, 5)
    assert (unwanted_runs(database, others), renew(database, others, 30, if_wanted=True)) == ({}, True)
    give(database, lucky, Result(status=Status.SOLVED, moves=["R"]))
    assert unwanted_runs(database, others) == {others.runs[3].id: "target"}
    assert (others.runs[3].puzzle_id, others.runs[3].seed) == (lucky.runs[0].puzzle_id, 1)


def test_a_run_is_reused_only_within_the_new_limits(database):
    lease = take(database, store(database, easy_boards(1)))
    costly = replace(GAVE_UP, solve_seconds=2.8, cpu_seconds=1.0, peak_memory_bytes=200 << 20)
    give(database, lease, costly)
    for limits, reused in [
        ({"time_limit": "500ms"}, False),
        ({"time_limit": "2s"}, False),
        ({"time_limit": "3s"}, True),
        ({"time_limit": "2s", "clock": "cpu"}, True),
        ({"time_limit": "500ms", "clock": "cpu"}, False),
        ({"memory_limit": "100MB"}, False),
        ({"memory_limit": "300MB"}, True),
    ]:
        assert runs(database, batches=(store(database, easy_boards(1), **limits),))[0].reused == reused, limits


def test_a_count_that_no_column_holds_is_kept_as_a_detail(database):
    lease = take(database, store(database, easy_boards(1)))
    give(database, lease, replace(GAVE_UP, expanded=4**40, generated=7))
    (run,) = runs(database)
    assert (run.status, run.expanded, run.generated) == ("gave_up", None, 7)
    assert str(4**40) in run.details["expanded"]


def test_many_batches_are_served_by_priority_and_then_in_turn(database):
    batches = [store(database, ONE_MOVE, repeat=2, priority=int(number % 10 == 9)) for number in range(40)]
    urgent, offers, served = batches[9::10], ClaimableBatches(database, Catalogue(), ["default"]), []
    while found := offers.in_order():
        assert len(found) <= 16
        give(database, claim(database, found[0], 1, 1, 30), GAVE_UP)
        offers.note_served(found[0])
        served.append(found[0].batch)
    usual = sorted(set(batches) - set(urgent))
    assert (served[:8], served[8:44], sorted(served[44:])) == (urgent * 2, usual, usual)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_claim_keeps_to_its_size_under_stale_statistics(database):
    store(database, ONE_MOVE)
    with database.write() as connection:
        connection.exec_driver_sql("ANALYZE runs")
    batch = store(database, ONE_MOVE, "dfs", restarts=3000)
    assert [len(take(database, batch, 4).runs) for _ in range(3)] == [4, 4, 4]


def test_history_filters(database):
    store(database, easy_boards(2), "bfs", path="class/week_1.txt")
    second = store(database, easy_boards(3), "astar:weight=2", path="class/weekX1[b].txt")
    hour = timedelta(hours=1)
    for filters, count in [
        ({"batches": (second,)}, 3),
        ({"solvers": ("astar",)}, 3),
        ({"solvers": ("astar:weight=2", "bfs")}, 5),
        ({"solvers": ("astar:weight=3",)}, 0),
        ({"families": ("rushhour",)}, 0),
        ({"statuses": ("queued",)}, 5),
        ({"sources": ("week_1*",)}, 2),
        ({"sources": ("WEEK*",)}, 0),
        ({"sources": ("class/week[!_]?*",)}, 3),
        ({"sources": ("%' OR 1=1 --",)}, 0),
        ({"since": datetime.now(UTC) - hour}, 5),
        ({"since": datetime.now(UTC) + hour}, 0),
    ]:
        assert len(runs(database, **filters)) == count, filters


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_recording_one_run_does_not_scan_the_table(database):
    store(database, easy_boards(1), "dfs", restarts=3000)
    scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'runs'"
    with database.write() as connection:
        connection.exec_driver_sql("ANALYZE runs")
        before = connection.exec_driver_sql(scans).scalar_one()
        update_rows(connection, RunRow, [1], {"status": ["gave_up"]}, stamp="finished_at")
        assert connection.exec_driver_sql(scans).scalar_one() == before
    assert len(runs(database, statuses=("gave_up",))) == 1


def test_chunks_grow_when_the_database_is_slow_and_still_fit_their_slice():
    few = Crowd(slots=2, slots_on_host=2, waiting_runs=10**6)
    sizes = [chunk_size(Pace(4, solving=0.44, overhead=seconds), few) for seconds in (0.001, 0.018, 5)]
    assert [size.runs for size in sizes] == [3, 5, 8]
    assert all(0.11 * size.runs < size.seconds < 1.2 for size in sizes)
    assert chunk_size(Pace(1, solving=20, overhead=5), few).runs == 1


@pytest.mark.parametrize(
    ("slots", "waiting", "expected"),
    [(100, 10**6, 1), (500, 10**6, 4), (1000, 10**6, 8), (50_000, 10**6, 8), (1000, 3000, 3), (1000, 900, 1)],
)
def test_chunks_grow_with_the_crowd_up_to_some_seconds_and_shrink_at_the_end(slots, waiting, expected):
    size = chunk_size(Pace(4, solving=4, overhead=0.01), Crowd(slots, 1, waiting))
    assert size.runs == expected <= size.seconds <= 10


def test_a_crowd_leaves_small_chunks_at_once_and_takes_longer_ones_from_a_swamped_database():
    crowd = Crowd(slots=1000, slots_on_host=1, waiting_runs=10**6)
    sizes = [chunk_size(Pace(1, solving=1, overhead=seconds), crowd) for seconds in (0.01, 0.31, 60)]
    assert [size.runs for size in sizes] == [8, 10, 18]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_renewing_and_recording_read_no_rows_of_other_leases(database):
    batch = store(database, ONE_MOVE, "dfs", restarts=2000)
    _, lease, _ = (take(database, batch, most) for most in (900, 2, 900))
    fetched = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'runs'"
    with database.write() as connection:
        before = connection.exec_driver_sql(fetched).scalar_one()
        assert len(connection.execute(select(RunRow.id).where(*lease.kind.is_held), lease.key).all()) == 2
        assert connection.exec_driver_sql(fetched).scalar_one() - before < 10


def test_the_crowd_is_the_live_slots_and_the_runs_that_wait(database):
    ours, _, gone = (Heartbeat(database, Catalogue(), slots) for slots in (2, 5, 8))
    gone.leave()
    batch = store(database, easy_boards(9))
    store(database, easy_boards(20))
    for waiting in (9, 4, 0):
        assert crowd_around(database, ours.id, batch) == (7, 7, waiting)
        take(database, batch, 5)
