"""`best`, `stats`, `compare` and the view, against figures worked out here in plain Python."""

from collections import Counter
from statistics import fmean, geometric_mean

import numpy
import pytest
from sqlalchemy import text

from puzzlemill.analysis.comparison import compare
from puzzlemill.analysis.comparison_sides import find_sides
from puzzlemill.analysis.stats import KEYS, stats
from puzzlemill.core.errors import UsageError
from puzzlemill.models.queries.best import best
from puzzlemill.models.queries.filters import Filters
from tests.support.known_history import add_worker, grouped, made_up, set_result
from tests.support.samples import easy_boards
from tests.support.scheduling import store

SELECTIONS = [
    (Filters(), lambda run: True),
    (Filters(batches=(4,)), lambda run: run.batch == 4),
    (Filters(batches=(3, 4)), lambda run: run.batch in (3, 4)),
    (Filters(sources=("b.*",), statuses=("solved",)), lambda run: run.source == "b.txt" and run.status == "solved"),
    (Filters(families=("tiles",), solvers=("dfs",)), lambda run: run.family == "tiles" and run.solver == "dfs"),
]


def once(runs):
    return list({run.work: run for run in runs}.values())


def known(runs, name):
    return [getattr(run, name) for run in runs if getattr(run, name) is not None]


def compared(database, a, b, filters=Filters(), limit=None):  # noqa: B008
    return compare(database, filters, *find_sides(database, a, b), limit)


def test_stats_equal_figures_worked_out_independently(database):
    history = made_up(database)
    shortest = {key: min(known(runs, "length"), default=None) for (key,), runs in grouped(history, "puzzle").items()}
    for filters, matches in SELECTIONS:
        for by in (["solver"], ["family"], ["batch", "solver"], ["source"]):
            groups = grouped(filter(matches, history), *by)
            found = stats(database, filters, by)
            assert [tuple(each.group.values()) for each in found] == sorted(groups)
            for each in found:
                runs = once(groups[tuple(each.group.values())])
                assert (each.runs, +Counter(each.counts)) == (len(runs), Counter(run.status for run in runs))
                assert each.optimal == sum(known(runs, "optimal"))
                for name, pair in {
                    "solve_seconds": (each.median_seconds, each.p90_seconds),
                    "expanded": (each.median_expanded, each.p90_expanded),
                }.items():
                    values = known(runs, name)
                    assert pair == (pytest.approx(numpy.percentile(values, [50, 90])) if values else (None, None))
                assert each.peak_memory_bytes == max(known(runs, "peak_memory_bytes"), default=None)
                gaps = [run.length / shortest[run.puzzle] - 1 for run in runs if run.length]
                assert each.mean_gap == (pytest.approx(fmean(gaps)) if gaps else None)
                assert each.mean_length == (pytest.approx(fmean(known(runs, "length"))) if gaps else None)
                assert each.at_best == gaps.count(0)


def test_every_grouping_counts_all_work_once(database):
    history = made_up(database)
    for name in KEYS:
        parts = grouped(history, name).values() if name in ("batch", "source") else [history]
        assert sum(each.runs for each in stats(database, Filters(), [name])) == sum(len(once(part)) for part in parts)
    assert stats(database, Filters(), ["puzzle"])[0].group["puzzle"].startswith("a.txt")


def with_equal_restarts(*sides):
    """Of the made-up solvers, only `dfs` takes a seed."""
    seeds = [sorted({run.seed for run in runs if run.solver == "dfs"}) for runs in sides]
    fewest = min(map(len, filter(None, seeds)), default=0)
    return [
        [run for run in runs if run.solver != "dfs" or run.seed in own[:fewest]]
        for runs, own in zip(sides, seeds, strict=True)
    ]


@pytest.mark.parametrize("first_runs", [1, 30, 10_000])
def test_a_page_of_best_is_a_slice_of_the_whole_list(database, monkeypatch, first_runs):
    made_up(database)
    monkeypatch.setattr("puzzlemill.models.queries.best._FIRST_RUNS", first_runs)
    for filters in (Filters(), Filters(statuses=("gave_up",)), Filters(solvers=("dfs",), statuses=("timeout",))):
        whole = list(best(database, filters))
        for offset in (0, 1, 3, 8, 20):
            assert list(best(database, filters, 2, offset)) == whole[offset : offset + 2]


def test_compare_equals_figures_worked_out_independently(database):
    stored = made_up(database)
    history, timed_in = [run for run in stored if run.status != "cancelled"], {run.id: run.batch for run in stored}
    pairs = [("solver", "bfs", "dfs"), ("solver", "astar:weight=1.5", "astar"), ("batch", 1, 3), ("batch", 4, 3)]
    for filters, matches in SELECTIONS:
        for field, *names in pairs:
            a, b = (
                grouped(once(run for run in history if matches(run) and getattr(run, field) == name), "puzzle")
                for name in names
            )
            both = [(a[key], b[key]) for key in a if key in b]
            lengths = [[min(known(runs, "length"), default=99) for runs in with_equal_restarts(*pair)] for pair in both]
            solved = [[[run for run in runs if run.length] for runs in pair] for pair in both]
            shared = [set.intersection(*({timed_in[run.work] for run in runs} for runs in pair)) for pair in both]
            timed = [
                [[run for run in runs if timed_in[run.work] in batches or not any(shared)] for runs in pair]
                for pair, batches in zip(solved, shared, strict=True)
            ]
            ratios = [
                fmean(known(theirs, "solve_seconds")) / fmean(known(ours, "solve_seconds"))
                for ours, theirs in timed
                if ours and theirs and {run.work for run in ours} != {run.work for run in theirs}
            ]
            found = compared(database, *map(str, names), filters)
            assert (found.puzzles, found.only_a, found.only_b) == (len(both), len(a) - len(both), len(b) - len(both))
            outcomes = Counter(numpy.sign(ours - theirs) for ours, theirs in lengths)
            assert (found.wins, found.ties, found.losses) == (outcomes[-1], outcomes[0], outcomes[1])
            assert (found.both_solved, found.timed) == (sum(map(all, solved)), len(ratios))
            assert found.a_faster == sum(ratio > 1 for ratio in ratios) == len(ratios) - found.b_faster
            assert found.speedup == (pytest.approx(geometric_mean(ratios)) if ratios else None)
            listed = [[each["a_length"] or 99, each["b_length"] or 99] for each in found.differences]
            assert sorted(listed) == sorted(pair for pair in lengths if pair[0] != pair[1])
    everything = compared(database, "bfs", "dfs").differences
    assert len(everything) > 2
    assert compared(database, "bfs", "dfs", limit=2).differences == everything[:2]


def test_compare_says_when_timings_come_from_different_machines_or_versions(database):
    store(database, easy_boards(1), "bfs", "astar")
    here, elsewhere, newer = add_worker(database, "ash"), add_worker(database, "elm"), add_worker(database, "ash", "2")
    set_result(database, 1, status="solved", length=5, solve_seconds=0.0, worker_id=here)
    for worker, caveats in {
        here: [],
        elsewhere: ["Timings come from different machines: ash (cpu), elm (cpu)."],
        newer: ["Timings come from different versions of Puzzlemill: 1.0, 2."],
    }.items():
        set_result(database, 2, status="solved", length=5, solve_seconds=2.0, worker_id=worker)
        assert compared(database, "bfs", "astar").caveats == caveats
    for a, b, cause in [
        ("bfs", "1", "not one of each"),
        ("bfs", "bfs", "same solver"),
        ("bfs", "ida", "no stored run"),
    ]:
        with pytest.raises(UsageError, match=cause):
            compared(database, a, b)


def test_best_is_the_first_of_the_shortest_runs(database):
    history = made_up(database)
    for filters, matches in SELECTIONS:
        counted = list(filter(matches, history))
        if filters.sources:  # A source chooses puzzles, whose runs count under every name.
            chosen = {run.puzzle for run in history if run.source == "b.txt"}
            counted = [run for run in history if run.puzzle in chosen and run.status in filters.statuses]
        puzzles = grouped(counted, "puzzle").values()
        firsts = [min(((run.length, run.id) for run in runs if run.length), default=(None, None)) for runs in puzzles]
        assert Counter((each["length"], each["run"]) for each in best(database, filters)) == Counter(firsts)


def test_a_bound_from_one_run_proves_the_solution_of_another(database):
    store(database, easy_boards(5), "dfs", "astar")
    results = {
        (1, "dfs"): {"status": "solved", "length": 12},
        (1, "astar"): {"status": "timeout", "lower_bound": 12},
        (2, "dfs"): {"status": "solved", "length": 12, "lower_bound": 3},
        (2, "astar"): {"status": "timeout", "lower_bound": 11},
        (3, "astar"): {"status": "timeout", "lower_bound": 7},
        (4, "astar"): {"status": "unsolvable"},
        (5, "astar"): {"status": "solved", "length": 0, "optimal": True},
    }
    with database.read() as connection:
        runs = connection.execute(text("SELECT run, source_index, solver FROM results")).all()
    for run, *key in runs:
        set_result(database, run, **results.get(tuple(key), {"status": "cancelled"}))
    fields = ("status", "length", "lower_bound", "proved", "solver")
    assert [tuple(map(each.get, fields)) for each in best(database, Filters())] == [
        ("solved", 12, 12, True, "dfs"),
        ("solved", 12, 11, False, "dfs"),
        ("open", None, 7, False, None),
        ("unsolvable", None, None, True, "astar"),
        ("solved", 0, 0, True, "astar"),
    ]


def test_the_view_has_every_published_run(database):
    history = made_up(database)
    with database.read() as connection:
        rows = connection.execute(text("SELECT run, spec, source, length, original, reused FROM results ORDER BY run"))
        assert rows.all() == [
            (run.id, run.solver, run.source, run.length, run.work, run.work != run.id) for run in history
        ]


def test_a_large_history_is_summed_up_like_a_small_one(database, monkeypatch):
    made_up(database)
    (small,) = stats(database, Filters(batches=(3, 4)), [])
    monkeypatch.setattr("puzzlemill.analysis.run_columns._FEW_PUZZLES", 0)
    monkeypatch.setattr("puzzlemill.analysis.run_columns._IDS_A_QUERY", 17)
    (large,) = stats(database, Filters(batches=(3, 4)), [])
    assert large.timed_in == small.timed_in
    assert dict(large, timed_in=0) == pytest.approx(dict(small, timed_in=0))
