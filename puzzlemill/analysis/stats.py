"""Figures of groups of runs."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy.orm import InstrumentedAttribute

from puzzlemill.analysis.group_by import Array, Groups, divided, finite, whole
from puzzlemill.analysis.inference import importing_scipy, mean_margin
from puzzlemill.analysis.labels import Categorical, categorical, looked_up, places, specs_of, stored_solvers
from puzzlemill.analysis.measures import MEASURES, Measure
from puzzlemill.analysis.run_columns import KNOWN_COLUMNS, NO_VERDICT, RunColumns, read_runs, with_best_known
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import UNFINISHED, Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.record import FlatRecord
from puzzlemill.models.tables import PuzzleRow, SolverRow, SourceRow, WorkerRow

COLUMNS = (
    *KNOWN_COLUMNS,
    *("optimal", "work", "batch_id", "timed_in", "solver_id", "seed"),
    *("solve_seconds", "expanded", "peak_memory_bytes"),
)
VERSION = "solver_version"
_DIFFER_IN_A_COPY = ("batch", "source")
_NOT_FIGURES = ("group", "labels", "runs", "counts")
_WHOLE_FIGURES = (
    "runs",
    "optimal",
    "peak_memory_bytes",
    "at_best",
    "best_length",
    "unproved_gaps",
    "puzzles",
    "reused",
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Stats(FlatRecord):
    """Time, nodes and memory are those of every run that was measured, solved or not.

    From `median_length` on, the repeats of one seed on one puzzle count as one run.
    """

    group: dict[str, str | float | None]
    """A value for each key that was asked for."""
    labels: dict[str, str | float | None]
    """The same, with the `solver_version` if some group was divided by it."""
    runs: int
    counts: dict[Status, int]
    """Runs by status; every status is there."""
    optimal: int
    median_seconds: float | None
    p90_seconds: float | None
    median_expanded: float | None
    p90_expanded: float | None
    peak_memory_bytes: int | None
    """The most that any one run needed."""
    mean_length: float | None
    mean_gap: float | None
    """How much longer a solution is than its puzzle's shortest in the whole history: 0.25 is a quarter longer."""
    at_best: int
    """Solutions with no gap."""
    median_length: float | None
    sd_length: float | None
    length_low: float | None
    length_high: float | None
    """With `length_low`, the 95% interval for the mean."""
    score: float
    """The sum over the puzzles of best known length ÷ length, or 0 for no solution, averaged over the restarts."""
    puzzles: int
    """Those with a finished run: the highest possible score."""
    best_length: int | None
    unproved_gaps: int
    """Solutions whose gap is to a best known length that is not proved to be the shortest."""
    measure: str
    median: float | None
    """Of the measure. A run without an answer ranks last; a figure that falls among those runs is None."""
    lower_quartile: float | None
    upper_quartile: float | None
    solver_version: str | None
    """None if the group's solvers have different ones."""
    reused: int
    """Runs whose figures are copies of an earlier batch's."""
    timed_in: list[int]
    """The batches that did the work. Only times from one batch were taken under the same load."""

    @classmethod
    def field_names(cls) -> list[str]:
        """Those that follow the keys."""
        return ["runs", *map(str, Status), *(name for name in super().field_names() if name not in _NOT_FIGURES)]

    def as_dict(self) -> dict[str, Any]:
        counts = {str(status): count for status, count in self.counts.items()}
        figures = {name: value for name, value in vars(self).items() if name not in _NOT_FIGURES}
        return {**self.group, "runs": self.runs, **counts, **figures}


def stats(
    database: Database, filters: Filters, by: Sequence[str] = ("solver",), measure: str | None = None
) -> list[Stats]:
    """One for each group, in order. `by` holds names that `check_keys` accepts."""
    columns = [*COLUMNS, *map(column_of, by), *([MEASURES[measure].column] if measure else [])]
    with importing_scipy():
        runs = with_best_known(database, read_runs(database, conditions(database, filters), columns), filters)
    return stats_of(database, runs, by, measure)


def stats_of(database: Database, runs: RunColumns, by: Sequence[str], measure: str | None) -> list[Stats]:
    """Of runs that have been read, `with_best_known`."""
    keys = {name: grouped_by(database, runs, name) for name in by}
    runs = runs.adding(spec=specs_of(database, runs["solver_id"]).codes)
    runs = runs.adding(**{f"by {name}": key.codes for name, key in keys.items()})
    runs = runs.counted_once(*(keys[name].codes for name in keys if name in _DIFFER_IN_A_COPY))
    groups = Groups(np.zeros(len(runs), int), *(runs[f"by {name}"] for name in keys))
    versions = grouped_by(database, runs, VERSION)
    if (mixed := _mixes_versions(database, runs, groups)).any():
        groups = Groups(groups.of_row, np.where(mixed, versions.codes + 1, 0))
    chosen = runs.measure_named(measure)
    with ThreadPoolExecutor(1) as pool:  # NumPy lets both cores work.
        of_trials = pool.submit(_trial_figures, runs, groups, chosen)
        figures = _run_figures(runs, groups)
        counts = {status: groups.count(runs.has_status(status)).tolist() for status in Status}
        figures |= of_trials.result()
    plain: dict[str, Any] = {
        name: list(map(whole if name in _WHOLE_FIGURES else finite, at.tolist())) for name, at in figures.items()
    }
    plain["timed_in"] = _batches_timed_in(runs, groups)
    plain[VERSION] = [
        versions.values[int(first)] if first == last else None
        for first, last in zip(groups.min(versions.codes), groups.max(versions.codes), strict=True)
    ]
    divided_by = [VERSION] if mixed.any() else []
    return [
        Stats(
            group=(group := {name: key.values[runs[f"by {name}"][row]] for name, key in keys.items()}),
            labels=group | {name: plain[name][number] for name in divided_by},
            counts={status: each[number] for status, each in counts.items()},
            measure=chosen.name,
            **_row(plain, number),
        )
        for number, row in enumerate(groups.first)
    ]


def _mixes_versions(database: Database, runs: RunColumns, groups: Groups) -> Array:
    """Which runs share their group with another version of their solver.

    A built-in solver has its own version for each family, so that alone is no change of version.
    """
    stored, cells = stored_solvers(database), Groups(groups.of_row, runs["solver_id"])
    ids, keys = runs["solver_id"][cells.first], (groups.of_row[cells.first], runs["spec"][cells.first])
    family = categorical(ids, {id: each.family for id, each in stored.items()}).codes
    code = categorical(ids, {id: each.algorithm_plugin for id, each in stored.items()}).codes
    solvers, on_family = Groups(*keys), Groups(*keys, family)
    changed = (solvers.max(on_family.sizes[on_family.of_row]) > 1) | (solvers.min(code) < solvers.max(code))
    mixed: Array = changed[solvers.of_row][cells.of_row]
    return mixed


def _batches_timed_in(runs: RunColumns, groups: Groups) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in range(len(groups))]
    timed = runs["solve_seconds"] >= 0
    owners, batches = groups.of_row[timed], runs["timed_in"][timed]
    first = Groups(owners, batches).first
    for group, batch in zip(owners[first].tolist(), batches[first].tolist(), strict=True):
        found[group].append(batch)
    return found


def _row(columns: dict[str, Any], number: int) -> dict[str, Any]:
    return {name: column[number] for name, column in columns.items()}


def _run_figures(runs: RunColumns, groups: Groups) -> dict[str, Array]:
    length, best = runs["length"], runs["best"]
    seconds, expanded = (groups.quantiles(runs[name], [0.5, 0.9]) for name in ("solve_seconds", "expanded"))
    return {
        "runs": groups.sizes,
        "reused": groups.count(runs["timed_in"] != runs["batch_id"]),
        "optimal": groups.count((runs["optimal"] == 1) & ~runs.has_status(*UNFINISHED)),
        "median_seconds": seconds[0],
        "p90_seconds": seconds[1],
        "median_expanded": expanded[0],
        "p90_expanded": expanded[1],
        "peak_memory_bytes": groups.max(runs["peak_memory_bytes"]),
        "mean_length": groups.mean(length),
        "mean_gap": groups.mean(divided(length - best, best)),
        "at_best": groups.count(length == best),
        "best_length": groups.min(length),
        "unproved_gaps": groups.count((length >= 0) & ~runs["proved"]),
    }


def _trial_figures(runs: RunColumns, groups: Groups, measure: Measure) -> dict[str, Array]:
    """A trial is one solver with one seed on one puzzle, however often it was repeated."""
    trials = Groups(groups.of_row, runs["puzzle_id"], runs["spec"], runs["seed"])
    by_group = Groups(groups.of_row[trials.first])
    lengths = trials.mean(runs["length"])
    mean, deviation = by_group.mean(lengths), by_group.deviation(lengths)
    margin = mean_margin(deviation, by_group.count(lengths >= 0))
    low, median, high = by_group.quantiles(trials.median(runs.measured(measure)), [0.25, 0.5, 0.75])

    quality = np.where(runs["length"] == 0, 1, np.nan_to_num(divided(runs["best"], runs["length"])))
    puzzles = Groups(by_group.of_row, runs["puzzle_id"][trials.first])
    scores = puzzles.mean(trials.mean(np.where(runs.has_status(*NO_VERDICT), np.nan, quality)))
    puzzles_by_group = Groups(by_group.of_row[puzzles.first])
    return {
        "median_length": by_group.median(lengths),
        "sd_length": deviation,
        "length_low": mean - margin,
        "length_high": mean + margin,
        "score": puzzles_by_group.sum(scores),
        "puzzles": puzzles_by_group.count(scores >= 0),
        "median": median,
        "lower_quartile": low,
        "upper_quartile": high,
    }


KEYS: dict[str, tuple[str, InstrumentedAttribute[Any] | None]] = {
    "solver": ("solver_id", None),
    VERSION: ("solver_id", None),
    "family": ("solver_id", SolverRow.family),
    "size": ("puzzle_id", PuzzleRow.size),
    "batch": ("batch_id", None),
    "source": ("source_id", SourceRow.path),
    "puzzle": ("source_id", None),
    "worker": ("worker_id", WorkerRow.name),
    "host": ("worker_id", WorkerRow.host),
    "version": ("worker_id", WorkerRow.version),
    "length": ("length", None),
}
"""A column of `runs`, and what to look up in the row that it names. Any other name is a solver's parameter."""
_PARAMETER = "params."
"""Goes before a parameter whose name is taken."""


def known_keys(database: Database, fields: Collection[str]) -> list[str]:
    """`fields` are those of the record that the keys are to join."""
    parameters = sorted({key for setting in stored_solvers(database).values() for key in setting.params})
    return [*KEYS, *(_PARAMETER + key if key in KEYS or key in fields else key for key in parameters)]


def check_keys(database: Database, names: Collection[str], fields: Collection[str]) -> None:
    known = known_keys(database, fields)
    for name in names:
        if name not in known:
            raise UsageError(f"can't group by {name!r}; choose from {', '.join(known)}")


def column_of(name: str) -> str:
    return KEYS[name][0] if name in KEYS else "solver_id"


def grouped_by(database: Database, runs: RunColumns, name: str) -> Categorical:
    own = runs[column_of(name)]
    if name not in KEYS:
        key = name.removeprefix(_PARAMETER)
        return categorical(own, {id: setting.params.get(key) for id, setting in stored_solvers(database).items()})
    if (other := KEYS[name][1]) is not None:
        return looked_up(database, own, other)
    if name == "solver":
        return specs_of(database, own)
    if name == VERSION:  # Oldest first, since hashes have no order.
        versions = {id: each.version for id, each in sorted(stored_solvers(database).items())}
        age = {version: place for place, version in enumerate(dict.fromkeys(versions.values()))}
        return Categorical(categorical(own, {id: age[version] for id, version in versions.items()}).codes, list(age))
    if name == "puzzle":
        puzzles = Groups(runs["puzzle_id"])
        firsts, codes = np.unique(puzzles.min(own), return_inverse=True)
        return Categorical(codes[puzzles.of_row], [place.label for place in places(database, firsts)])
    values, codes = np.unique(own, return_inverse=True)
    return Categorical(codes, [None if np.isnan(value) else int(value) for value in values])
