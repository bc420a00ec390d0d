"""What may be compared with what: times side by side, one version of a solver, and only counts that were made."""

import os
import sys
from collections import Counter
from itertools import combinations

import pytest
from sqlalchemy import text

import puzzlemill
from puzzlemill.analysis.comparison_text import comparison_table
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.analysis.summary import Selection
from puzzlemill.cli.render.runs import print_record
from puzzlemill.client.connection import Client
from puzzlemill.client.results import BatchResults
from puzzlemill.core.units import seconds_text
from puzzlemill.scheduler.settings import Settings
from puzzlemill.scheduler.upkeep.prune import delete_batches
from puzzlemill.worker.chunk_size import ChunkSize
from puzzlemill.worker.process.child import MOST_CHILDREN
from tests.support.known_history import CARS, TIMEOUT, give_results, solved
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store, take
from tests.support.supervised import bench_with

BOARDS = easy_boards(10)
NAPPER = """
import time
import puzzlemill

@puzzlemill.solver()
def napper(puzzle):
    yield ["L", "R", "R"]
    time.sleep(0.3)
    yield ["R"]
"""
SIGNER = """
import os
import puzzlemill

@puzzlemill.solver("{name}")
def sign(puzzle):
    with open({log!r}, "a") as log:
        print("{name}", os.getpid(), file=log)
    return ["R"]
"""
HOMING = """
import os
import puzzlemill

# A busy system soon moves a process again, so this one stays on its core, and notes where it was to go.
pin, allowed, moves = os.sched_setaffinity, os.sched_getaffinity(0), []
os.sched_getaffinity, os.sched_setaffinity = lambda _: allowed, lambda _, cores: moves.append(cores)

@puzzlemill.solver("{name}")
def go_home(puzzle, run):
    if moves:
        run.count("core", *moves[-2])
    pin(0, [{core}])
    return ["R"]
"""


@pytest.fixture
def mill(database):
    return Client(database, Settings.find(None, None, None))


def timed(database, seconds, **result):
    """A batch of the solvers in `seconds`, whose runs take about that long. Those of None are left to be reused."""
    batch = store(database, BOARDS, *seconds, rerun=None not in seconds.values())

    def result_of(run):
        if seconds[run.spec] is None:
            return {"attempts": 0}
        spent = seconds[run.spec] * (1 + run.id / 1000)
        return solved(9, spent, cpu_seconds=spent, peak_memory_bytes=1, complete=True) | result

    give_results(database, batch, result_of)
    return batch


def columns(found):
    return {column[0].heading: [cell.text for cell in column] for column in stats_table(list(found)).columns}


@pytest.mark.parametrize(("boards", "repeat"), [(40, 1), (1, 41), (10, 4)])
@pytest.mark.parametrize("specs", [("bfs", "ida"), ("bfs", "ida", "astar", "auto")])
def test_each_solver_meets_a_puzzle_before_another_as_often_as_after(database, specs, boards, repeat):
    batch = store(database, easy_boards(boards), *specs, repeat=repeat)
    queue = [(run.puzzle_id, run.solver.spec) for run in take(database, batch, 1000).runs]
    ahead = Counter()
    for start in range(0, len(queue), len(specs)):
        puzzles, order = zip(*queue[start : start + len(specs)], strict=True)
        assert (len(set(puzzles)), sorted(order)) == (1, sorted(specs))
        ahead.update(combinations(order, 2))
    assert all(ahead[a, b] >= 20 and ahead[b, a] >= 20 for a, b in combinations(specs, 2))


@pytest.mark.parametrize("measure", ["time", "cpu"])
def test_times_are_tested_only_where_they_were_taken_side_by_side(mill, measure):
    first, second = timed(mill.database, {"bfs": 1}), timed(mill.database, {"bfs": 2})
    reusing = timed(mill.database, {"bfs": None, "ida": 4})
    for found in mill.compare(first, second, measure=measure), mill.compare("bfs", "ida", measure=measure):
        assert (found.side_by_side, found.p_value, found.ratio_low, found.speedup_low) == (False, None, None, None)
        assert found.ratio > 1.9
        assert "not run side by side" in found.verdict
        assert "Timed apart" in " ".join(comparison_table(found).notes)
    assert mill.compare("bfs", "ida", measure=measure, batch=reusing).p_value is None
    assert mill.compare("bfs", "ida", measure="expanded").p_value == 1

    timed(mill.database, {"bfs": 6, "ida": 4})
    found = mill.compare("bfs", "ida", measure=measure)
    assert (found.p_value, found.effect, found.runs_apart) == (pytest.approx(2 / 2**10), -1, 30)
    assert (found.ratio, found.speedup) == pytest.approx((4 / 6, 4 / 6), rel=0.01)


@pytest.mark.parametrize("measure", ["time", "cpu"])
@pytest.mark.parametrize(("slower", "winner"), [(1.02, None), (1.04, "bfs"), (0.98, None), (0.96, "ida")])
def test_a_difference_that_two_processes_can_have_makes_no_winner(mill, measure, slower, winner):
    timed(mill.database, {"bfs": 1, "ida": slower})
    found = mill.compare("bfs", "ida", measure=measure)
    assert (found.p_value, found.winner) == (pytest.approx(2 / 2**10), winner)
    assert found.verdict.startswith(winner or "The machine may explain")


def test_runs_that_were_reused_from_one_batch_are_still_side_by_side(mill):
    first, again = timed(mill.database, {"bfs": 1, "ida": 2}), timed(mill.database, {"bfs": None, "ida": None})
    assert mill.compare("bfs", "ida", batch=again).p_value == pytest.approx(2 / 2**10)
    shown = columns(mill.stats(batch=again))
    assert (shown["Reused"], "Timed in" in shown) == (["10", "10"], False)
    delete_batches(mill.database, [first])
    assert mill.compare("bfs", "ida").p_value is None


def test_times_of_a_batch_whose_solvers_did_not_take_turns_are_not_tested(mill):
    timed(mill.database, {"bfs": 1, "ida": 2})
    with mill.database.write() as connection:
        connection.execute(text("UPDATE batches SET takes_turns = false"))  # As the upgrade leaves an old batch.
    found = mill.compare("bfs", "ida")
    assert (found.p_value, found.ratio) == (None, pytest.approx(2, rel=0.01))


def test_lengths_at_a_time_limit_are_not_tested_across_batches(mill):
    batches = [timed(mill.database, {"auto": 1}, length=length, stopped_by="time") for length in (20, 22)]
    found = mill.compare(*batches)
    assert (found.measure, found.wins, found.p_value) == ("length", 10, None)


def test_stats_say_which_batch_each_row_was_timed_in(mill):
    timed(mill.database, {"bfs": 1})
    found = list(mill.stats(batch=timed(mill.database, {"bfs": None, "ida": 2})))
    assert [(each.reused, each.timed_in) for each in found] == [(10, [1]), (0, [2])]
    assert (columns(found)["Reused"], columns(found)["Timed in"]) == (["10", ""], ["batch 1", "batch 2"])


def test_a_solver_that_counts_no_nodes_neither_wins_nor_loses_by_them(mill):
    batch = store(mill.database, BOARDS, "bfs", "ida")
    uncounted = [solved(9, expanded=None), TIMEOUT | {"expanded": None}]
    give_results(mill.database, batch, lambda run: solved(9) if run.spec == "bfs" else uncounted[run.number > 2])
    found = mill.compare("bfs", "ida", measure="expanded")
    assert (found.p_value, "not both counted" in found.verdict) == (None, True)
    assert columns(mill.stats(measure="expanded"))["Median nodes expanded"] == ["100", ""]


def test_improvements_under_a_cpu_limit_are_dated_by_cpu_time(tmp_path, capsys):
    (plugin := tmp_path / "napper.py").write_text(NAPPER)
    with puzzlemill.connect(tmp_path / "runs.db", broker="") as mill:
        batch = mill.submit(boards=ONE_MOVE, plugins=plugin, clock="cpu", time_limit=5)
        batch.wait(jobs=1)
        (record,) = batch.runs()
        run = mill.stored_run(record.run)
        first, last = run.improvements()
        assert (first.length, last.length, record.expanded) == (3, 1, None)
        assert first.cpu_seconds <= last.cpu_seconds <= record.cpu_seconds < 0.25 < 0.3 <= last.seconds
        figures = mill.figures(Selection(batches=(batch.id,)))
        curve = figures.median_curve(figures.improved_runs())
        assert (curve.on_cpu, curve.seconds[-1]) == (True, record.cpu_seconds)
        print_record(run, "table", with_explanation=False)
        assert seconds_text(last.cpu_seconds) in capsys.readouterr().out.partition("CPU time")[2]


def turns_of(folder, names, repeat):
    """For each run, its solver's name and its process."""
    log, files = folder / "log", [folder / f"{name}.py" for name in names]
    for path in files:
        path.write_text(SIGNER.format(name=path.stem, log=str(log)))
    with puzzlemill.connect(folder / "runs.db", broker="") as mill:
        mill.submit(boards=ONE_MOVE, plugins=files, repeat=repeat).wait(jobs=1)
    return [tuple(line.split()) for line in log.read_text().splitlines()]


@pytest.mark.parametrize("names", ["ab", "abcde"])
def test_plugins_take_turns_however_many_they_are(tmp_path, monkeypatch, names):
    monkeypatch.setattr("puzzlemill.worker.chunk._GRACE_SECONDS", 60)  # Or a busy machine makes a run look slow.
    turns = turns_of(tmp_path, names, 30)
    order = [name for name, _ in turns]
    assert [sorted(order[at : at + len(names)]) for at in range(0, len(order), len(names))] == [list(names)] * 30
    assert len(names) > MOST_CHILDREN or len(set(turns)) == len(names)


def test_plugins_keep_their_processes_when_runs_are_claimed_one_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("puzzlemill.worker.slot.chunk_size", lambda *_: ChunkSize(runs=1))
    assert sorted(Counter(turns_of(tmp_path, "abc", 4)).values()) == [4, 4, 4]


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores of Linux")
def test_a_plugin_moves_to_the_core_that_the_one_before_it_has_left(tmp_path):
    cores = sorted(os.sched_getaffinity(0))[:2]
    for name, core in zip("ab", cores, strict=True):
        (tmp_path / f"{name}.py").write_text(HOMING.format(name=name, core=core))
    with bench_with(tmp_path / "a.py", tmp_path / "b.py") as bench:
        assert [result.details.get("core") for result in bench.results(*"ababa")] == [None, *cores, *cores]


def test_no_figure_pools_two_versions_of_a_solver(mill):
    for version, length in ("z", 66), ("a", 96), ("m", 603):
        timed(mill.database, {"bfs": 1}, length=length)
        with mill.database.write() as connection:
            connection.execute(text("UPDATE solvers SET digest = :v, version = :v WHERE version = '1'"), {"v": version})
    timed(mill.database, {"ida": 1}, length=100)
    for by in (), "solver_version", ["solver", "solver_version"], "family":
        rows = [(each.solver_version, each.median_length) for each in mill.stats(by=by)]
        assert sorted(rows) == [("2", 100), ("a", 96), ("m", 603), ("z", 66)]
        assert len(mill.stats(by=by).fields) == len(set(mill.stats(by=by).fields))
    assert columns(mill.stats())["Solver version"] == ["z", "a", "m", "2"]
    assert "Solver version" not in columns(mill.stats(batch=[1, 4]))
    found = mill.compare("bfs", "ida")
    assert (found.a_median, found.losses) == (603, 10)
    assert "20 runs of a solver's earlier versions" in found.caveats[-1]
    assert mill.compare("bfs", "ida", batch=[1, 4]).a_median == 66


def test_a_solver_has_one_name_which_sorts_by_number_and_can_be_typed_back(mill):
    specs = ["cut:divider=100", "astar:heuristic=chains", "cut", "cut:divider=9", "astar"]
    names = ["astar", "astar:heuristic=chains", "cut:divider=9", "cut", "cut:divider=100"]
    tiles, cars = (store(mill.database, board, *specs) for board in (ONE_MOVE, CARS))
    for batch in tiles, cars:
        give_results(mill.database, batch, lambda _: solved(9))
    assert columns(mill.stats())["Solver"] == [each.solver for each in mill.stats()] == names
    assert BatchResults(mill.database, cars).solver_names() == names
    assert [each.spec for each in mill.solver_totals(batch=cars)] == names
    for name in names[1:]:
        assert not mill.compare(names[0], name).caveats
        assert {run.spec for run in mill.history(batch=store(mill.database, CARS, name))} == {name}
