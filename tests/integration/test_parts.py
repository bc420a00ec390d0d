"""Runs that are cut into parts, on a real database. The test plays the slots."""

import random
from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from puzzlemill import Result, Status, parse, solve, verify
from puzzlemill.client.options import make_request
from puzzlemill.client.progress_bar import _figures
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import StoppedBy
from puzzlemill.models import tables
from puzzlemill.models.clock import now
from puzzlemill.models.queries.batches import iterations_of, progress_of
from puzzlemill.models.queries.history import improvements_of
from puzzlemill.models.queries.workers import activity
from puzzlemill.puzzles.rushhour.writer import write_exit_grid
from puzzlemill.puzzles.tiles.pattern_layouts import SMALL
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.leases import claim, renew, unwanted_runs
from puzzlemill.scheduler.running.offers import ClaimableBatches
from puzzlemill.scheduler.running.record import keep, record
from puzzlemill.scheduler.running.run_spec import Outcome
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.upkeep.prune import delete_batches
from puzzlemill.scheduler.upkeep.retry import request_of, retry
from puzzlemill.search.table_cache import is_stored
from puzzlemill.worker.local_pool import LocalPool
from tests.support import boards
from tests.support.parts import do
from tests.support.samples import easy_boards, shuffled_line
from tests.support.scheduling import give, runs, store

BOARD = shuffled_line(2, side=4)
STOPPED = Result(status=Status.CANCELLED, stopped_by=StoppedBy.CANCEL)
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
each_solver_on_one_database = pytest.mark.parametrize(
    ("solver", "database_url"), [("ida", "sqlite"), ("auto", "postgresql")], indirect=["database_url"]
)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    """A part is one call of the kernel, and every search is large enough to be split."""
    for name, value in {
        "scheduler.running.splits.LONGEST_SECONDS": 0,
        "scheduler.running.splits.SHORTEST_SECONDS": 0,
        "scheduler.running.splits._SECONDS_A_SLOT": 1e-9,
        "scheduler.running.sweep._GRACE_SECONDS": 0,
        "puzzles.tiles.pattern_search._QUOTA": 5000,
        "puzzles.tiles.parts.SOLO_NODES": 3000,
        "puzzles.tiles.strategy._SHORT_SEARCH": 3000,
        "puzzles.tiles.strategy._PATTERN_NODES_A_WIDTH": 100,
        "puzzles.tiles.strategy.WIDTHS": [3, 10, 30, 100, 300],
        "puzzles.rushhour.strategy._SHORT_SEARCH": 1,
    }.items():
        monkeypatch.setattr(f"puzzlemill.{name}", value)


@pytest.fixture(autouse=True)
def workers(database):
    return [Heartbeat(database, Catalogue(), slots=3) for _ in range(2)]


def take(database, scope=("default",), worker=1):
    """What a slot would claim."""
    for offer in ClaimableBatches(database, Catalogue(), scope).in_order():
        if lease := claim(database, offer, worker, 1, 30):
            return lease
    return None


def finish(database, lease, **changes):
    (run,) = lease.runs
    result, parts = do(run, lease.limits)
    return record(database, lease, [Outcome(run, replace(result, **changes), remaining_parts=parts)]).held


def finish_all(database):
    while lease := take(database):
        finish(database, lease)


def expire(database, lease):
    with database.write() as connection:
        connection.execute(
            update(tables.PartRow).where(tables.PartRow.lease == lease.token).values(lease_expires_at=now(-1))
        )
    sweep(database)


def rows(database):
    with database.read() as connection:
        return [
            connection.scalar(select(func.count()).select_from(table)) for table in (tables.SplitRow, tables.PartRow)
        ]


def in_mid_iteration(database, least=3, **options):
    """A batch whose one run has so many parts to give."""
    batch = store(database, BOARD, "ida", **{"slots": "all"} | options)
    while rows(database)[1] < least:
        finish(database, take(database, batch), solve_seconds=0.125, cpu_seconds=0.125)
    return batch


def whole(line):
    return solve(parse(line)[0], "ida")


def work_in_any_order(database, chance, optimum):
    """Slots claim, finish, hand back and lose parts at random. No bound may ever pass the optimum."""
    held = [take(database)]
    finish(database, held.pop())
    while (run := runs(database)[-1]).finished_at is None:
        assert (run.lower_bound or 0) <= optimum
        assert run.status == ("running" if held else "queued")
        if (not held or chance.random() < 0.55) and (lease := take(database, worker=chance.randint(1, 2))):
            held.append(lease)
            continue
        lease, fate = held.pop(chance.randrange(len(held))), chance.random()
        if fate < 0.1 and lease.runs[0].attempt == 1:
            expire(database, lease)
            assert not finish(database, lease)
        elif fate < 0.2:
            give(database, lease, STOPPED)
        else:
            finish(database, lease)
    assert not held
    return run


@each_solver_on_one_database
def test_split_and_unsplit_tile_searches_prove_the_same_length(database, solver):
    chance, parts = random.Random(0), 0
    for line in (shuffled_line(seed, side=4) for seed in (1, 6)):
        store(database, line, solver, slots=chance.choice([2, 5, "all"]))
        run = work_in_any_order(database, chance, optimum := whole(line).length)
        assert (run.status, run.length, run.optimal, run.stopped_by, run.error) == ("solved", optimum, True, None, None)
        assert verify(parse(line)[0], run.moves).length == optimum
        assert (run.attempts, rows(database)) == (1, [0, 0])
        curve = improvements_of(database, [run.run])[run.run]
        assert [point.seconds for point in curve] == sorted(point.seconds for point in curve)
        parts += run.details["parts"]
    assert parts > 20


@on_sqlite
def test_split_and_unsplit_rush_hour_searches_agree(database):
    chance, statuses = random.Random(0), set()
    made = (boards.rushhour(seed, 7, 7, tries=90) for seed in range(24))
    for board in (board for board in made if not (board.walls or board.obstacle())):
        expected = solve(board, "bfs")
        store(database, write_exit_grid(board), "auto", slots=3)
        run = work_in_any_order(database, chance, expected.length or 10**6)
        assert (run.status, run.length, run.optimal) == (expected.status, expected.length, expected.optimal), board
        statuses |= {run.status} if "parts" in run.details else set()
    assert (statuses, rows(database)) == ({"solved", "unsolvable"}, [0, 0])


@on_sqlite
def test_a_run_that_ends_in_its_solo_attempt_is_like_any_other(database):
    for slots in ("all", 1, "all"):
        store(database, easy_boards(1), "ida", slots=slots)
        finish_all(database)
    ended = [(run.optimal, run.reused, list(run.details)) for run in runs(database)]
    assert ended == [(True, n > 0, ["proved_by"]) for n in range(3)]


def test_a_bound_waits_for_the_last_part_of_its_iteration(database):
    in_mid_iteration(database)
    bound, last = runs(database)[0].lower_bound, take(database)
    finish_all(database)
    assert (runs(database)[0].lower_bound, rows(database)) == (bound, [1, 1])
    finish(database, last)
    while runs(database)[0].lower_bound == bound:
        finish(database, take(database))
    assert runs(database)[0].lower_bound == bound + 2


def test_no_node_is_searched_twice_across_a_time_limit_and_a_retry(database, workers):
    """Given an optimum, a search ends when its bound gets there, so that its nodes don't depend on their order."""
    known = whole(BOARD)

    def tell_optimum():
        lease = take(database, worker=2)
        give(database, lease, replace(STOPPED, moves=known.moves))

    in_mid_iteration(database, least=1, rerun=True)
    tell_optimum()
    finish_all(database)
    first = in_mid_iteration(database, time_limit="10s", rerun=True)
    tell_optimum()
    finish(database, take(database), solve_seconds=10)
    assert take(database) is None
    for slots in (1, 2):  # The second finds that the parts have passed on.
        second = retry(database, first, replace(request_of(database, first), slots=slots), Catalogue(), unproved=True)
        assert rows(database)[0] == 1
        if slots == 2:
            cancel(database, second)
    finish_all(database)
    unbroken, stopped, resumed, _ = runs(database)
    assert (stopped.status, stopped.optimal, stopped.stopped_by) == ("solved", False, "time")
    assert sorted(stopped.workers) == sorted(worker.name for worker in workers)
    assert (resumed.optimal, resumed.details["tables"]) == (True, stopped.details["tables"])
    assert stopped.generated + resumed.generated == unbroken.generated
    assert rows(database) == [0, 0]


def test_a_solution_stops_the_other_parts_and_their_effort_counts(database):
    in_mid_iteration(database)
    known, before, (one, other) = whole(BOARD), runs(database)[0], (take(database), take(database))
    assert not unwanted_runs(database, other)
    give(database, one, replace(known, generated=5, cpu_seconds=2, solve_seconds=2))
    assert take(database) is None
    assert list(unwanted_runs(database, other)) == [before.run]
    give(database, other, replace(STOPPED, generated=7, cpu_seconds=1, solve_seconds=1))
    (run,) = runs(database)
    assert (run.status, run.optimal, run.stopped_by, rows(database)) == ("solved", True, None, [0, 0])
    assert (run.generated, run.cpu_seconds) == (before.generated + 12, before.cpu_seconds + 3)
    assert run.solve_seconds == before.solve_seconds + 2


@pytest.mark.parametrize(("clock", "status"), [("wall", "queued"), ("cpu", "timeout")])
def test_the_time_limit_is_on_the_whole_run(database, clock, status):
    in_mid_iteration(database, time_limit="100s", clock=clock)
    used, leases = runs(database)[0].solve_seconds, [take(database), take(database)]
    assert [lease.limits.seconds for lease in leases] == [100 - used] * 2
    for lease in leases:
        keep(database, lease, None, cpu_seconds=60)
    assert bool(unwanted_runs(database, leases[0])) == (clock == "cpu")
    for lease in leases:
        give(database, lease, replace(STOPPED, cpu_seconds=60, solve_seconds=60))
    assert runs(database)[0].status == status


def test_a_run_takes_no_more_slots_than_it_may_and_other_batches_get_their_share(database):
    split = in_mid_iteration(database, least=4, slots=3)
    other = store(database, easy_boards(2), "bfs")
    taken = [take(database) for _ in range(6)]
    assert [lease and lease.batch for lease in taken] == [split, other, split, other, split, None]
    assert len(activity(database)[0].running) == 5


def test_a_cancel_stops_the_parts_and_a_prune_removes_them(database):
    batch = in_mid_iteration(database)
    lease, before = take(database), runs(database)[0]
    offer = ClaimableBatches(database, Catalogue(), batch).of(batch)
    cancel(database, batch)
    assert unwanted_runs(database, lease) == {before.run: "cancel"}
    give(database, lease, STOPPED)
    sweep(database)
    (run,) = runs(database)
    assert (run.status, run.stopped_by, run.solve_seconds) == ("cancelled", "cancel", before.solve_seconds)
    assert claim(database, offer, 1, 1, 30) is None
    assert rows(database)[1] >= 3
    delete_batches(database, [batch])
    assert rows(database) == [0, 0]


def test_a_part_that_is_lost_three_times_ends_its_run(database):
    in_mid_iteration(database, least=1)
    bound = runs(database)[0].lower_bound
    for _ in range(3):
        lease = take(database)
        assert renew(database, lease, 30)
        expire(database, lease)
        assert not renew(database, lease, 30)
    (run,) = runs(database)
    assert (run.status, run.lower_bound) == ("error", bound)
    assert "a part was lost 3 times" in run.error


@on_sqlite
@pytest.mark.parametrize("solution_first", [True, False])
@pytest.mark.parametrize("proof", [{"lower_bound": 99}, {"status": Status.UNSOLVABLE}], ids=str)
def test_a_proof_that_a_solution_refutes_is_an_error(database, proof, solution_first):
    in_mid_iteration(database)
    known, leases = whole(BOARD), [take(database) for _ in range(3)]
    claims = [replace(STOPPED, moves=known.moves), replace(STOPPED, **proof)][:: 1 if solution_first else -1]
    for lease, result in zip(leases, [*claims, replace(STOPPED, lower_bound=known.length)], strict=True):
        give(database, lease, result)
    (run,) = runs(database)
    assert (run.length, run.optimal) == (known.length, False)
    assert run.error.startswith(f"a proof contradicts a verified solution of {known.length} moves")


@on_sqlite
def test_a_machine_without_the_table_leaves_the_parts_to_others(database, monkeypatch):
    batch = in_mid_iteration(database)
    with database.write() as connection:
        connection.execute(update(tables.SplitRow).values(required_table="huge"))
    assert take(database) is None
    pool = LocalPool(database, batch, Catalogue(), slots=1, lease_seconds=30)
    with pytest.raises(UsageError, match="lacks the table huge"):
        pool.attend(progress_of(database, batch))
    monkeypatch.setattr("puzzlemill.scheduler.running.leases.stored_names", lambda: ["huge"])
    assert take(database).runs[0].part.table == "huge"


@each_solver_on_one_database
def test_a_machine_without_tables_leaves_a_new_run_to_a_worker_that_has_them(database, monkeypatch, solver):
    """The small 15-puzzle tables stand in for the 5x5 ones."""
    known, layouts = whole(BOARD), "puzzlemill.puzzles.tiles.pattern_layouts"
    monkeypatch.setattr("puzzlemill.scheduler.running.heartbeat.stored_names", lambda: [SMALL.name])
    Heartbeat(database, Catalogue(), slots=1, queues=["default"])
    Heartbeat(database, Catalogue(), slots=1, queues=["gone"]).leave()
    monkeypatch.setattr("puzzlemill.scheduler.running.heartbeat.stored_names", list)
    bare, local_pool = Heartbeat(database, Catalogue(), slots=1, queues=["default", "gone"]).id, 1
    for queue, worker in (("gone", bare), ("default", local_pool)):
        store(database, BOARD, solver, slots="all", queue=queue)
        assert take(database, [queue], worker).runs[0].shared_tables == []

    store(database, BOARD, solver, slots="all")
    with monkeypatch.context() as here:
        here.setattr(f"{layouts}._is_ready", lambda layout, has: has is not is_stored and has(layout.name))
        here.setattr("puzzlemill.scheduler.running.leases.stored_names", list)
        finish(database, take(database, worker=bare))
        assert (runs(database)[-1].status, runs(database)[-1].generated, take(database)) == ("queued", 0, None)
    finish_all(database)
    run = runs(database)[-1]
    assert (run.length, run.optimal, run.details["tables"]) == (known.length, True, SMALL.name)


@on_sqlite
def test_progress_shows_the_best_the_bound_and_how_far_the_iteration_is(database):
    batch, optimum, errors = store(database, BOARD, "auto", slots=4), whole(BOARD).length, []
    while lease := take(database):
        (run,), part = runs(database), lease.runs[0].part
        if part and part.kind == "combine":
            errors.append(1 - iterations_of(database, [run.run])[run.run].share)
        elif part and run.lower_bound == optimum - 2 and part.nodes:
            shown = _figures(database, progress_of(database, batch))
            assert shown.startswith(f"best {run.length}, bound {optimum - 2}; ")
        finish(database, lease, solve_seconds=1)
    assert "% of the iteration, " in shown
    assert shown.endswith(" left, 1 slot")
    assert errors[-1] < 0.3


@on_sqlite
@pytest.mark.parametrize("slots", [0, "many", 1.5, True])
def test_a_wrong_number_of_slots_is_refused(slots):
    with pytest.raises(UsageError, match=r"slots: .*; give a number of slots, or all"):
        make_request(slots=slots)


@on_sqlite
def test_every_slot_gets_its_own_beam_on_a_large_board_and_the_run_keeps_the_shortest(database, monkeypatch):
    monkeypatch.setattr("puzzlemill.puzzles.tiles.parts.SOLO_BEAM_NODES", 0)
    monkeypatch.setattr("puzzlemill.puzzles.tiles.large_boards._MOST_WIDTH", 1000)
    store(database, shuffled_line(0, side=7), "auto", slots="all")
    finish(database, take(database))
    finish(database, take(database))  # This part opens a lane for each of the two workers' three slots.
    leases, solo = [take(database) for _ in range(6)], runs(database)[0].length
    assert take(database) is None
    results = [do(lease.runs[0], lease.limits)[0] for lease in leases]
    assert len({tuple(result.moves) for result in results}) >= 4
    for lease in leases:
        finish(database, lease)
    (run,) = runs(database)
    assert run.length == min(result.length for result in results) < solo
    assert take(database).runs[0].head_start.moves == run.moves


@on_sqlite
def test_a_large_board_that_is_nearly_solved_is_still_proved_in_parts(database, monkeypatch):
    monkeypatch.setattr("puzzlemill.puzzles.tiles.large_boards.Rounds.widen", lambda *_: None)
    monkeypatch.setattr("puzzlemill.puzzles.tiles.large_boards._raise_bound", lambda *_: None)
    monkeypatch.setattr("puzzlemill.puzzles.tiles.large_boards._MOST_WIDTH", 200)
    board = boards.tiles(3, 6, 6, steps=120)
    store(
        database,
        "/".join(" ".join(map(str, row)) for row in board.rows_of(board.start)),
        "auto",
        slots=3,
        goal=" ".join(map(str, board.goal)),
    )
    while lease := take(database):
        finish(database, lease)
    (run,) = runs(database)
    assert (run.length, run.optimal, run.details["parts"] > 3) == (solve(board, "ida").length, True, True)
