"""The two sides of a comparison puzzle by puzzle: which has the better answer, and which is faster."""

import math
from typing import Any, NamedTuple

import numpy as np

from puzzlemill.analysis import inference
from puzzlemill.analysis.comparison_samples import among_equal_restarts, log_ratios
from puzzlemill.analysis.group_by import Array, Groups, finite
from puzzlemill.analysis.measures import TIME
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.solving.result import Status

_UNSOLVABLE = 1 << 40
_NO_ANSWER = _UNSOLVABLE + 1
"""A run's score is its length or one of these, so the lower score wins."""


class Pairs(NamedTuple):
    """A row for each side, and a column for each puzzle."""

    score: Array
    solved: Array
    seconds: Array
    work: Array
    """The sum of the ids of the runs that were timed."""
    source: Array

    def tally(self) -> dict[str, Any]:
        a, b = self.score
        counted = {"wins": a < b, "losses": a > b, "ties": a == b, "both_solved": self.solved.all(axis=0)}
        return {"puzzles": len(a), **{name: int(each.sum()) for name, each in counted.items()}}


def pairs_of(runs: RunColumns) -> Pairs:
    """The score is that of a side's best run, out of as many restarts as the other side has."""
    cells, solved = Groups(runs["puzzle_id"], runs["side"]), runs["length"] >= 0
    scores = np.fmin(runs["length"], np.where(runs.has_status(Status.UNSOLVABLE), _UNSOLVABLE, _NO_ANSWER))
    figures = (
        cells.min(scores if len(cells) == len(runs) else np.where(among_equal_restarts(runs), scores, np.nan)),
        cells.count(solved) > 0,
        cells.mean(np.where(solved, runs["solve_seconds"], np.nan)),
        cells.sum(runs["work"] * solved),
        cells.min(runs["source_id"]),
    )
    return Pairs(*(figure.reshape(-1, 2).T for figure in figures))


def speeds_of(runs: RunColumns, pairs: Pairs, *, with_interval: bool) -> dict[str, Any]:
    a, b = pairs.seconds
    timed = (a + b >= 0) & ((pairs.work[0] != pairs.work[1]) | (np.abs(a - b) > TIME.least))
    logs = log_ratios(a[timed], b[timed], TIME)
    mean, margin = logs.mean() if len(logs) else math.nan, math.nan
    if with_interval and len(logs) > 1:
        margin = float(inference.mean_margin(logs.std(ddof=1), len(logs)))
    elif with_interval and len(logs) == len(timed) == 1:
        margin = _margin_on_one_puzzle(runs.take(runs["length"] >= 0))
    return {
        "timed": len(logs),
        "a_faster": int(np.sum(a[timed] < b[timed])),
        "b_faster": int(np.sum(a[timed] > b[timed])),
        **estimate_fields("speedup", np.exp([mean, mean - margin, mean + margin])),
    }


def _margin_on_one_puzzle(solved: RunColumns) -> float:
    """For the logarithm of a ratio of two means: their relative margins, added as independent errors are."""
    trials = Groups(solved["side"], solved["spec"], np.where(solved["randomised"], solved["seed"], solved["work"]))
    sides, seconds = Groups(solved["side"][trials.first]), trials.mean(solved["solve_seconds"])
    margins = inference.mean_margin(sides.deviation(seconds), sides.sizes)
    return math.hypot(*margins / np.maximum(sides.mean(seconds), TIME.least))


def estimate_fields(name: str, values: Array) -> dict[str, float | None]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), map(finite, values), strict=True))


def outcome_of(score: int) -> tuple[str, int | None]:
    """The status and the length that a score stands for."""
    words = {_UNSOLVABLE: "unsolvable", _NO_ANSWER: "open"}
    return (words[score], None) if score in words else ("solved", score)
