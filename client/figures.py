"""What a report on some batches shows: their summary, and the figures that its plots are drawn from."""

from collections.abc import Iterator

import numpy as np

from puzzlemill.analysis import plot_data
from puzzlemill.analysis.forecast import restarts_by_solver
from puzzlemill.analysis.group_by import Groups
from puzzlemill.analysis.labels import SourceLabel, looked_up
from puzzlemill.analysis.measures import Measure
from puzzlemill.analysis.plot_data import MedianCurve, Sweep
from puzzlemill.analysis.restarts import Restarts
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.analysis.summary import Selection, summary_of
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.tables import PuzzleRow


class Figures:
    """The `summary` is worked out at once, and the rest from its runs when it is asked for."""

    def __init__(self, database: Database, selection: Selection) -> None:
        self._database, self.summary = database, summary_of(database, selection)
        self._runs = self.summary.runs

    def sweeps(self) -> list[Sweep]:
        """Those in which some run has an answer."""
        trials = plot_data.with_limits(self._database, plot_data.trials_of(self._runs, self.summary.measure))
        found = plot_data.sweeps_of(self._database, trials, self.summary.selection.parameters)
        return [sweep for sweep in found if np.isfinite(sweep.trials["value"]).any()]

    def by_puzzle(self, measure: Measure) -> RunColumns:
        """A row for each solver and puzzle, with its median `value` and its `limit`."""
        return plot_data.by_puzzle(self._database, self._runs, measure)

    def paired(self, rows: tuple[int, int]) -> tuple[RunColumns, RunColumns]:
        """The same for two of the summary's rows, on the puzzles that both ran."""
        runs = self._runs.take(np.isin(self._runs["series"], rows))
        cells = plot_data.by_puzzle(self._database, runs, self.summary.measure)
        a, b = (cells.take(cells["series"] == row) for row in rows)
        return a.take(np.isin(a["puzzle_id"], b["puzzle_id"])), b.take(np.isin(b["puzzle_id"], a["puzzle_id"]))

    def proved_by_kind(self) -> Iterator[tuple[str, RunColumns]]:
        """The searches on puzzles whose optimal length is known, for each kind of board, such as `tiles 4x4`."""
        runs = self._runs.take(self._runs["proved"] & (self._runs["expanded"] > 0) & (self._runs["best"] > 0))
        family, size = (looked_up(self._database, runs["puzzle_id"], at) for at in (PuzzleRow.family, PuzzleRow.size))
        kinds = Groups(family.codes, size.codes)
        for number, row in enumerate(kinds.first):
            kind = f"{family.values[family.codes[row]]} {size.values[size.codes[row]]}"
            yield kind, runs.take(kinds.of_row == number)

    def restarts(self, runs: RunColumns) -> dict[int, Restarts]:
        """What `forecast` would rest on, for the one puzzle and each `series` of these runs."""
        puzzle, first = int(runs["puzzle_id"][0]), runs.take(Groups(runs["series"]).first)
        found = {
            batch: restarts_by_solver(self._database, Filters(batches=(batch,)), puzzle)
            for batch in np.unique(first["batch_id"]).tolist()
        }
        rows = zip(*(first[name].tolist() for name in ("series", "batch_id", "solver_id")), strict=True)
        return {series: found[batch][solver] for series, batch, solver in rows if solver in found[batch]}

    def improved_runs(self) -> RunColumns:
        return plot_data.improved_runs(self._database, self._runs, self.summary.selection.batches)

    def median_curve(self, runs: RunColumns) -> MedianCurve:
        return plot_data.median_curve(self._database, runs, self.summary.selection.batches)

    def puzzles_among(self, runs: RunColumns, most: int) -> tuple[dict[int, SourceLabel], int]:
        return plot_data.puzzles_among(self._database, runs, most)
