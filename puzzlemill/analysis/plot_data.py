"""The figures that plots are drawn from. Infinity stands for no answer."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.labels import (
    Categorical,
    SourceLabel,
    StoredSolver,
    categorical,
    places,
    stored_solvers,
    varied_parameters,
)
from puzzlemill.analysis.measures import EXPANDED, LENGTH, Measure
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import Status, is_dated_by_cpu
from puzzlemill.core.solving.solver import OWN_RANKING
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.history import improvements_of
from puzzlemill.models.tables import BatchRow, ImprovementRow, RunRow

MOST_CURVES = 200


class MedianCurve(NamedTuple):
    """The median over a solver's runs of what they had after so many seconds."""

    seconds: Array
    lengths: Array
    bounds: Array
    on_cpu: bool = False
    """Whether the seconds are of CPU time."""


class Growth(NamedTuple):
    """A value for each puzzle whose optimal length is known."""

    depths: Array
    nodes: Array
    reached: Array
    """The nodes that had been expanded when a run without an answer stopped."""

    @property
    def branching_factor(self) -> float:
        """The median of each puzzle's b, for which b + b² + ... + b^depth is the nodes expanded."""
        low, high = np.zeros(len(self.nodes)), np.log(np.maximum(self.reached, 2)) / self.depths + 1
        for _ in range(40):  # Bisects the logarithm of b; no search has a b below 1.
            middle = (low + high) / 2
            enough = np.expm1(middle * self.depths) / -np.expm1(-middle) >= self.nodes
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return float(np.median(np.where(np.isinf(self.nodes), np.inf, np.exp(high))))


def trials_of(runs: RunColumns, measure: Measure) -> RunColumns:
    """A run for each series, puzzle and seed, in that order, with the median of its repeats as `value`."""
    trials = Groups(runs["series"], runs["puzzle_id"], runs["seed"])
    found = runs.take(trials.first).adding(value=trials.median(runs.measured(measure)))
    return found.take(~np.isnan(found["value"]))


def with_limits(database: Database, runs: RunColumns) -> RunColumns:
    """Adds the time `limit` of the runs that timed out."""
    limit, timed_out = np.full(len(runs), np.nan), runs.has_status(Status.TIMEOUT)
    batches = np.unique(runs["batch_id"][timed_out]).tolist()
    for batch, seconds in database.rows(select(BatchRow.id, BatchRow.time_limit).where(BatchRow.id.in_(batches))):
        limit[timed_out & (runs["batch_id"] == batch)] = seconds
    return runs.adding(limit=limit)


def by_puzzle(database: Database, runs: RunColumns, measure: Measure) -> RunColumns:
    """A run for each series and puzzle, with the median `value` and, if it has none for lack of time, the `limit`."""
    trials = with_limits(database, trials_of(runs, measure))
    cells, limit = Groups(trials["series"], trials["puzzle_id"]), trials["limit"]
    values = cells.median(trials["value"])
    return trials.take(cells.first).adding(value=values, limit=np.where(np.isinf(values), cells.max(limit), np.nan))


def puzzles_among(database: Database, runs: RunColumns, most: int) -> tuple[dict[int, SourceLabel], int]:
    """The first puzzles in the order of submission, and how many there are."""
    puzzles = Groups(runs["puzzle_id"])
    sources = puzzles.min(runs["source_id"])
    first = np.argsort(sources)[:most]
    ids = runs["puzzle_id"][puzzles.first[first]].tolist()
    return dict(zip(ids, places(database, sources[first]), strict=True)), len(puzzles)


def restarts_of(runs: RunColumns) -> RunColumns:
    """The trials, by length, of each solver that had several seeds on a puzzle and solved it."""
    trials = trials_of(runs, LENGTH)
    cells = Groups(trials["series"], trials["puzzle_id"])
    return trials.take(((cells.sizes > 1) & (cells.min(trials["value"]) < np.inf))[cells.of_row])


def improved_runs(database: Database, runs: RunColumns, batches: Collection[int]) -> RunColumns:
    """Those that stored a longer solution on the way to their last."""
    longer = (
        select(ImprovementRow.id)
        .where(ImprovementRow.run_id == RunRow.id, ImprovementRow.length > RunRow.length)
        .exists()
    )
    reused = runs["work"][runs["work"] != runs["id"]]
    wanted = RunRow.batch_id.in_(batches) | RunRow.id.between(
        int(reused.min(initial=2**62)), int(reused.max(initial=0))
    )
    query = select(RunRow.id).where(RunRow.id.in_(select(ImprovementRow.run_id)), wanted, longer)
    return runs.take(np.isin(runs["work"], database.scalars(query)))


def median_curve(database: Database, runs: RunColumns, batches: Collection[int]) -> MedianCurve:
    """Of the first `MOST_CURVES` runs, which are one solver's on one puzzle. The `batches` share the plot's axis."""
    ids = np.sort(runs["id"])[:MOST_CURVES].tolist()
    found = improvements_of(database, ids).values()
    clocks = database.scalars(select(BatchRow.clock).where(BatchRow.id.in_(batches)))
    on_cpu = all(is_dated_by_cpu(points, clock) for points in found for clock in clocks)
    curves = [
        np.array([(at.date(on_cpu), at.length, at.lower_bound) for at in points], float).reshape(-1, 3)
        for points in found
    ]
    end = RunRow.cpu_seconds if on_cpu else RunRow.solve_seconds
    ends = np.array(database.scalars(select(end).where(RunRow.id.in_(ids), end.is_not(None))), float)
    seconds = np.unique(np.concatenate([ends, *(curve[:, 0] for curve in curves)]))
    lengths, bounds = [], []
    for curve in curves:
        known = np.searchsorted(curve[:, 0], seconds, side="right")
        lengths.append(np.fmin.accumulate([np.inf, *curve[:, 1]])[known])
        bounds.append(np.fmax.accumulate([0, *curve[:, 2]])[known])
    return MedianCurve(seconds, np.median(lengths, axis=0), np.median(bounds, axis=0), on_cpu)


def growth_of(runs: RunColumns) -> Growth:
    """The runs are one solver's."""
    runs = runs.take(runs["proved"] & (runs["best"] > 0) & (runs["expanded"] > 0))
    puzzles = Groups(runs["puzzle_id"])
    return Growth(runs["best"][puzzles.first], *map(puzzles.median, (runs.measured(EXPANDED), runs["expanded"])))


@dataclass(frozen=True, kw_only=True)
class Sweep:
    algorithm: str
    trials: RunColumns
    """With a `value` and a `limit`."""
    axes: dict[str, Categorical]
    """One parameter or two."""
    others: Categorical
    """The settings of the other parameters that vary, as text."""

    @property
    def time_limit(self) -> float | None:
        """If that one limit stopped every run that has no answer."""
        limits = np.unique(self.trials["limit"][np.isinf(self.trials["value"])])
        return float(limits[0]) if len(limits) == 1 and limits[0] > 0 else None

    def quantiles(self, rows: Array, shares: Sequence[float]) -> Array:
        """For each share, the rows' values by the values of the axes; NaN where there is no run."""
        codes = [axis.codes[rows] for axis in self.axes.values()]
        cells = Groups(*codes)
        found = np.full([len(shares), *(len(axis.values) for axis in self.axes.values())], np.nan)
        places = tuple(each[cells.first] for each in codes)
        for layer, values in zip(found, cells.quantiles(self.trials["value"][rows], shares), strict=True):
            layer[places] = values
        return found


def sweeps_of(database: Database, trials: RunColumns, parameters: Sequence[str]) -> Iterator[Sweep]:
    """The axes are the `parameters`, or else the two that take the most values."""
    stored, algorithms = stored_solvers(database), defaultdict[str, dict[int, StoredSolver]](dict)
    for id in np.unique(trials["solver_id"]).tolist():
        algorithms[stored[id].name][id] = stored[id]
    varied = {name: varied_parameters(list(own.values())) for name, own in sorted(algorithms.items())}
    if parameters and (len(parameters) > 2 or not any(set(parameters) <= set(keys) for keys in varied.values())):
        swept = "; ".join(f"{name} has {', '.join(keys)}" for name, keys in varied.items() if keys)
        raise UsageError(f"--by takes one or two parameters that one solver sweeps: {swept or 'here there are none'}")
    for name, keys in varied.items():
        if not keys or not set(parameters) <= set(keys):
            continue
        own, axes = algorithms[name], list(parameters) or keys[:2]
        runs = trials.take(np.isin(trials["solver_id"], list(own)))
        rest = [key for key in keys if key not in axes]
        yield Sweep(
            algorithm=name,
            trials=runs,
            axes={key: _values(runs, own, key) for key in axes},
            others=_combinations(runs, own, rest),
        )


def _values(runs: RunColumns, own: dict[int, StoredSolver], key: str) -> Categorical:
    codes, values = categorical(runs["solver_id"], {id: each.params.get(key, OWN_RANKING) for id, each in own.items()})
    return Categorical(codes, values[:-1])


def _combinations(runs: RunColumns, own: dict[int, StoredSolver], keys: Sequence[str]) -> Categorical:
    columns = {key: _values(runs, own, key) for key in keys}
    groups = Groups(np.zeros(len(runs), int), *(column.codes for column in columns.values()))
    texts = [",".join(f"{key}={at.values[at.codes[row]]}" for key, at in columns.items()) for row in groups.first]
    return Categorical(groups.of_row, texts)
