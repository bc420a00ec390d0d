"""What one or several batches show: each solver's figures, best first, and a comparison of two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puzzlemill.analysis import comparison, stats
from puzzlemill.analysis.comparison import Comparison
from puzzlemill.analysis.comparison_sides import Side, solvers_meant
from puzzlemill.analysis.group_by import Groups
from puzzlemill.analysis.labels import looked_up, puzzle_called
from puzzlemill.analysis.measures import LENGTH, MEASURES, Measure
from puzzlemill.analysis.run_columns import NO_VERDICT, RunColumns, read_runs, with_best_known
from puzzlemill.analysis.stats import Stats
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import ANSWERS
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.tables import SolverRow


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What a user asks to see. What is left empty is chosen from the data."""

    batches: tuple[int, ...]
    measure: str | None = None
    solvers: tuple[str, ...] = ()
    puzzles: tuple[str, ...] = ()
    pair: tuple[str | None, str | None] = (None, None)
    """The two solvers to compare. None is the best of the others."""
    parameters: tuple[str, ...] = ()
    """One or two for the axes of a sweep's plot."""


@dataclass(frozen=True, kw_only=True)
class Summary:
    selection: Selection
    measure: Measure
    stats: list[Stats]
    """Best first. A solver that is in several of the batches has a row for each."""
    names: list[str]
    """Of the rows of `stats`."""
    runs: RunColumns
    """The finished runs, each with its row of `stats` as `series`."""
    pair: tuple[int, int] | None
    """The rows that are compared."""
    comparison: Comparison | None


def summary_of(database: Database, selection: Selection) -> Summary:
    runs = _selected_runs(database, selection)
    measure, specs = runs.measure_named(selection.measure), looked_up(database, runs["solver_id"], SolverRow.spec)
    series = Groups(runs["batch_id"], specs.codes)
    by = ["batch", "solver"] if len(series) > len(Groups(specs.codes)) else ["solver"]
    ranked = sorted(stats.stats_of(database, runs, by, measure.name), key=_rank)
    names = [_name(each.solver, each.group.get("batch")) for each in ranked]
    rows = [
        names.index(_name(specs.values[specs.codes[run]], runs["batch_id"][run] if "batch" in by else None))
        for run in series.first
    ]
    runs = runs.adding(series=np.array(rows, int)[series.of_row])
    pair = _pair(database, runs, names, selection)
    runs, compared = runs.counted_once(runs["series"]), None
    runs = runs.take(~runs.has_status(*NO_VERDICT))
    if pair:
        a, b = (Side(name=names[row], column="series", ids=[row]) for row in pair)
        compared = comparison.comparison_of(database, runs, (a, b), measure.name, limit=0)
    return Summary(
        selection=selection, measure=measure, stats=ranked, names=names, runs=runs, pair=pair, comparison=compared
    )


def _selected_runs(database: Database, selection: Selection) -> RunColumns:
    filters = Filters(batches=selection.batches, solvers=selection.solvers)
    columns = ["id", *stats.COLUMNS, *comparison.COLUMNS, MEASURES[selection.measure or "time"].column]
    runs = read_runs(database, conditions(database, filters), columns)
    if selection.solvers and not len(runs):
        raise UsageError(f"no run here has the solver {' or '.join(selection.solvers)}; `puzzlemill stats` lists them")
    if selection.puzzles:
        runs = runs.take(np.isin(runs["puzzle_id"], [puzzle_called(database, runs, at) for at in selection.puzzles]))
    return with_best_known(database, runs, filters)


def _name(spec: str, batch: object) -> str:
    return spec if batch is None else f"{spec} in batch {batch}"


def _rank(row: Stats) -> tuple[float, float]:
    """For length, by score; or else by the share of runs with an answer. Then by the median."""
    finished = row.runs - sum(row.counts[status] for status in NO_VERDICT)
    share = sum(row.counts[status] for status in ANSWERS) / (finished or 1)
    merit = row.score / (row.puzzles or 1) if row.measure == LENGTH.name else share
    return -merit, math.inf if row.median is None else row.median


def _best_rival(runs: RunColumns, row: int) -> int | None:
    """The best other solver that has finished one of this one's puzzles."""
    finished = ~runs.has_status(*NO_VERDICT)
    series, puzzles = runs["series"][finished], runs["puzzle_id"][finished]
    rivals = series[(series != row) & np.isin(puzzles, puzzles[series == row])]
    return int(rivals.min()) if len(rivals) else None


def _pair(database: Database, runs: RunColumns, names: Sequence[str], selection: Selection) -> tuple[int, int] | None:
    def row_of(name: str) -> int:
        if name in names:
            return names.index(name)
        rows = np.unique(runs["series"][np.isin(runs["solver_id"], solvers_meant(database, name, selection.batches))])
        if len(rows) != 1:
            raise UsageError(f"{name!r} does not name one of these solvers; choose from {', '.join(sorted(names))}")
        return int(rows[0])

    first, second = (None if name is None else row_of(name) for name in selection.pair)
    if first is None:
        first = 0 if second is None else _best_rival(runs, second)
    if first is not None and second is None:
        second = _best_rival(runs, first)
    if first is None or second is None:
        return None
    if first == second:
        raise UsageError(f"a comparison needs two different solvers; choose from {', '.join(sorted(names))}")
    return first, second
