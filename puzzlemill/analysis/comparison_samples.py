"""From the runs of two sides to the independent values that a rank test may be given."""

from dataclasses import dataclass

import numpy as np

from puzzlemill.analysis import inference
from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.measures import LENGTH, Measure
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.solving.result import Status


@dataclass(frozen=True, kw_only=True)
class Samples:
    a: Array
    b: Array
    unit: str
    """What each value is of: a `puzzle`, in which case the two are paired, or a `run` on the only puzzle."""
    test: inference.RankTest | None
    spare_restarts: int = 0
    """Left out, so that both sides have equally many on each puzzle."""


def samples_of(runs: RunColumns, measure: Measure) -> Samples:
    """The runs have a `side`, 0 or 1, a `spec`, and whether they are `randomised`. Both sides ran each puzzle."""
    runs = runs.adding(value=runs.measured(measure))
    if measure is LENGTH:
        runs = runs.take(~np.isin(runs["puzzle_id"], runs["puzzle_id"][runs.has_status(Status.UNSOLVABLE)]))
    runs = runs.take(~np.isnan(runs["value"]))
    if len(runs) and np.ptp(runs["puzzle_id"]) == 0:
        return _of_one_puzzle(runs, measure)
    return _of_puzzles(_trials(runs, runs["seed"]), measure)


def _trials(runs: RunColumns, seeds: Array) -> RunColumns:
    """The repeats of one solver with one seed on one puzzle become one run, with their median value."""
    trials = Groups(runs["puzzle_id"], runs["side"], runs["spec"], seeds)
    if len(trials) == len(runs):
        return runs
    return runs.take(trials.first).adding(value=trials.median(runs["value"]))


def _of_one_puzzle(runs: RunColumns, measure: Measure) -> Samples:
    """A run that both sides hold, because one reused it, counts only for the side with fewer runs.

    The repeats of a solver without a seed differ in their time alone, and are a fair sample of that.
    """
    larger = int(2 * runs["side"].sum() >= len(runs))
    runs = runs.take(np.argsort(runs["side"] == larger, kind="stable")).counted_once()
    fixed = ~runs["randomised"]
    runs = _trials(runs, np.where(fixed & measure.is_clock, runs["work"], runs["seed"]))
    a, b = (runs["value"][runs["side"] == side] for side in (0, 1))
    if not len(a) or not len(b):
        return Samples(a=a[:0], b=b[:0], unit="run", test=None)
    certain = [
        len(values) == 1 and not measure.is_clock and not runs["randomised"][runs["side"] == side].any()
        for side, values in enumerate((a, b))
    ]
    test = None
    if len(a) + len(b) > 2 and any(certain):
        test = inference.sign_test(inference.differences(*np.broadcast_arrays(a, b)))
    elif len(a) + len(b) > 2:
        test = inference.unpaired_test(a, b)
    return Samples(a=a, b=b, unit="run", test=test)


def _of_puzzles(trials: RunColumns, measure: Measure) -> Samples:
    """Each side's median on each puzzle. A puzzle on which both have the very same runs says nothing."""
    even = _with_equal_restarts(trials)
    cells = Groups(even["puzzle_id"], even["side"])
    puzzles = Groups(even["puzzle_id"][cells.first])
    values, work = np.full((2, 2, len(puzzles)), np.nan)
    place = even["side"][cells.first], puzzles.of_row
    values[place], work[place] = cells.median(even["value"]), cells.sum(even["work"])
    a, b = values[:, (puzzles.sizes == 2) & ((work[0] != work[1]) | (values[0] != values[1]))]
    gains = inference.differences(a, b) if measure is LENGTH else log_ratios(a, b, measure)
    test = inference.paired_test(gains) if len(a) else None
    return Samples(a=a, b=b, unit="puzzle", test=test, spare_restarts=len(trials) - len(even))


def _with_equal_restarts(trials: RunColumns) -> RunColumns:
    """On each puzzle, every randomised solver keeps as many of its first seeds as the one with the fewest has.

    A median of many skewed values is not distributed like a median of few, and the test would find that difference.
    """
    solvers = Groups(trials["puzzle_id"], trials["side"], trials["spec"])
    if len(solvers) == len(trials):
        return trials
    puzzles = Groups(trials["puzzle_id"])
    fewest = puzzles.min(np.where(trials["randomised"], solvers.sizes[solvers.of_row], np.inf))
    return trials.take(solvers.ranks(trials["seed"]) < fewest[puzzles.of_row])


def log_ratios(a: Array, b: Array, measure: Measure) -> Array:
    """Of `b` to `a`. Halving an easy puzzle's time then counts as much as halving a hard one's."""
    a, b = np.maximum(a, measure.least), np.maximum(b, measure.least)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(a == b, 0, np.sign(b - a) * np.log(np.maximum(a, b) / np.minimum(a, b)))
