"""Two solvers or two batches, on the puzzles that both ran."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from puzzlemill.analysis import inference
from puzzlemill.analysis.comparison_record import Comparison, Difference
from puzzlemill.analysis.comparison_samples import Samples, log_ratios, samples_of
from puzzlemill.analysis.comparison_sides import Side, caveats
from puzzlemill.analysis.comparison_text import verdict
from puzzlemill.analysis.group_by import Array, Groups, finite
from puzzlemill.analysis.labels import categorical, places, puzzle_called, stored_solvers
from puzzlemill.analysis.measures import MEASURES, TIME, Measure
from puzzlemill.analysis.run_columns import NO_VERDICT, RunColumns, read_runs
from puzzlemill.core.solving.result import Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.tables import RunRow

COLUMNS = (
    "work",
    "batch_id",
    "source_id",
    "puzzle_id",
    "solver_id",
    "seed",
    "worker_id",
    "length",
    "solve_seconds",
    "cut_short",
)
_UNSOLVABLE = 1 << 40
_NO_ANSWER = _UNSOLVABLE + 1
"""A run's score is its length or one of these, so the lower score wins."""


class _Pairs(NamedTuple):
    """A row for each side, and a column for each puzzle."""

    score: Array
    seconds: Array
    work: Array
    """The sum of the ids of the runs that were timed."""
    source: Array


def compare(
    database: Database,
    filters: Filters,
    a: Side,
    b: Side,
    limit: int | None = None,
    *,
    measure: str | None = None,
    puzzle: str | None = None,
) -> Comparison:
    """`limit` is the most differences to list, and `puzzle` names the only one to compare on."""
    with database.read() as connection:
        where = [*conditions(connection, filters), getattr(RunRow, a.column).in_(a.ids + b.ids)]
    with inference.importing_meanwhile("scipy.stats"):
        runs = read_runs(database, where, [*COLUMNS, MEASURES[measure or "time"].column])
    if puzzle is not None:
        runs = runs.take(runs["puzzle_id"] == puzzle_called(database, runs, puzzle))
    found = comparison_of(database, runs, (a, b), measure, limit)
    if filters.statuses:
        found.caveats.append("--status hides the other runs, which flatters a side that often fails.")
    return found


def comparison_of(
    database: Database, runs: RunColumns, sides: tuple[Side, Side], measure: str | None, limit: int | None
) -> Comparison:
    """Of runs that have been read."""
    (a, b), runs = sides, _with_sides(database, runs, *sides)
    puzzles = Groups(runs["puzzle_id"])
    ran_a, ran_b = (puzzles.count(runs["side"] == side) > 0 for side in (0, 1))
    runs = runs.take((ran_a & ran_b)[puzzles.of_row])
    runs = runs.counted_once(runs["side"])
    pairs, chosen = _pairs(runs), runs.measure_named(measure)
    speeds, samples = _speeds(runs, pairs), samples_of(runs, chosen)
    return Comparison(
        a=a.name,
        b=b.name,
        puzzles=len(pairs.score[0]),
        only_a=int(np.sum(~ran_b)),
        only_b=int(np.sum(~ran_a)),
        wins=int(np.sum(pairs.score[0] < pairs.score[1])),
        losses=int(np.sum(pairs.score[0] > pairs.score[1])),
        ties=int(np.sum(pairs.score[0] == pairs.score[1])),
        both_solved=int(np.sum(pairs.score.max(axis=0) < _UNSOLVABLE)),
        **speeds,
        caveats=list(caveats(database, runs, sides, chosen, timed=speeds["timed"] > 0)),
        differences=list(_differences(database, pairs, sides, limit)),
        measure=chosen.name,
        verdict=verdict(a.name, b.name, samples, chosen),
        **_distributions(samples, chosen),
    )


def _with_sides(database: Database, runs: RunColumns, a: Side, b: Side) -> RunColumns:
    runs = runs.take(np.isin(runs[a.column], a.ids + b.ids) & ~runs.has_status(*NO_VERDICT))
    stored = stored_solvers(database)
    return runs.adding(
        side=np.isin(runs[b.column], b.ids).astype(int),
        spec=categorical(runs["solver_id"], {id: each.spec for id, each in stored.items()}).codes,
        randomised=np.isin(runs["solver_id"], [id for id, each in stored.items() if each.randomised]),
    )


def _pairs(runs: RunColumns) -> _Pairs:
    cells, solved = Groups(runs["puzzle_id"], runs["side"]), runs["length"] >= 0
    figures = (
        cells.min(np.fmin(runs["length"], np.where(runs.has_status(Status.UNSOLVABLE), _UNSOLVABLE, _NO_ANSWER))),
        cells.mean(np.where(solved, runs["solve_seconds"], np.nan)),
        cells.sum(runs["work"] * solved),
        cells.min(runs["source_id"]),
    )
    return _Pairs(*(figure.reshape(-1, 2).T for figure in figures))


def _speeds(runs: RunColumns, pairs: _Pairs) -> dict[str, Any]:
    a, b = pairs.seconds
    timed = (a + b >= 0) & ((pairs.work[0] != pairs.work[1]) | (np.abs(a - b) > TIME.least))
    logs = log_ratios(a[timed], b[timed], TIME)
    mean, margin = logs.mean() if len(logs) else math.nan, math.nan
    if len(logs) > 1:
        margin = float(inference.mean_margin(logs.std(ddof=1), len(logs)))
    elif len(logs) == len(timed) == 1:
        margin = _margin_on_one_puzzle(runs.take(runs["length"] >= 0))
    return {
        "timed": len(logs),
        "a_faster": int(np.sum(a[timed] < b[timed])),
        "b_faster": int(np.sum(a[timed] > b[timed])),
        **_estimate("speedup", np.exp([mean, mean - margin, mean + margin])),
    }


def _margin_on_one_puzzle(solved: RunColumns) -> float:
    """For the logarithm of a ratio of two means: their relative margins, added as independent errors are."""
    trials = Groups(solved["side"], solved["spec"], np.where(solved["randomised"], solved["seed"], solved["work"]))
    sides, seconds = Groups(solved["side"][trials.first]), trials.mean(solved["solve_seconds"])
    margins = inference.mean_margin(sides.deviation(seconds), sides.sizes)
    return math.hypot(*margins / np.maximum(sides.mean(seconds), TIME.least))


def _distributions(samples: Samples, measure: Measure) -> dict[str, Any]:
    test = samples.test
    figures: dict[str, Any] = {
        "test": test and test.name,
        "p_value": test and test.p_value,
        "effect": test and test.effect,
        "unit": samples.unit,
        "spare_restarts": samples.spare_restarts,
    }
    for side, values in (("a", samples.a), ("b", samples.b)):
        figures[f"{side}_samples"], figures[f"{side}_unanswered"] = len(values), int(np.isinf(values).sum())
        for name, value in zip(("median", "low", "high"), inference.median_interval(values), strict=True):
            figures[f"{side}_{name}"] = finite(value)
    logs = np.empty(0)
    if samples.unit == "puzzle":
        logs = log_ratios(samples.a, samples.b, measure)[np.minimum(samples.a, samples.b) < np.inf]
    middle = np.array(inference.median_interval(logs))
    return figures | _estimate("ratio", np.where(np.isinf(middle), np.nan, np.exp(middle)))


def _estimate(name: str, values: Array) -> dict[str, float | None]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), map(finite, values), strict=True))


def _differences(database: Database, pairs: _Pairs, sides: tuple[Side, Side], most: int | None) -> Iterator[Difference]:
    words, sources = {_UNSOLVABLE: "unsolvable", _NO_ANSWER: "open"}, pairs.source.min(axis=0)
    differing = np.flatnonzero(pairs.score[0] != pairs.score[1])
    listed = differing[np.argsort(sources[differing])][:most]
    scores, seconds = pairs.score.T[listed].astype(int).tolist(), pairs.seconds.T[listed].tolist()
    for place, (a, b), (a_seconds, b_seconds) in zip(places(database, sources[listed]), scores, seconds, strict=True):
        yield Difference(
            source=place.source,
            index=place.number,
            name=place.name,
            winner=sides[a > b].name,
            a_status=words.get(a, "solved"),
            b_status=words.get(b, "solved"),
            a_length=None if a in words else a,
            b_length=None if b in words else b,
            a_seconds=finite(a_seconds),
            b_seconds=finite(b_seconds),
        )
