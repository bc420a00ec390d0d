"""A batch's results as a table of puzzles by solvers, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from puzzlemill.analysis.table_order import Order, sources_in_order
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.units import puzzle_label
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batch_inputs import solvers_of
from puzzlemill.models.queries.best import with_puzzles
from puzzlemill.models.queries.filters import solver_ids
from puzzlemill.models.queries.history import RunRecord
from puzzlemill.models.queries.result_table import SourceResults, first_places, result_lines, reused_runs
from puzzlemill.models.queries.solver_totals import solver_order

_AS_READ = Order("")
_MOST_COLUMNS = 24
_MOST_CELLS = 5000


@dataclass(frozen=True, kw_only=True)
class Table:
    specs: list[str]
    solvers: int
    """How many the batch has; `specs` may be fewer."""
    lines: list[SourceResults]
    offset: int
    page_size: int


class BatchResults:
    def __init__(self, database: Database, batch: int) -> None:
        self._database, self._batch = database, batch

    def solver_names(self, solvers: tuple[str, ...] = ()) -> list[str]:
        wanted = set(solver_ids(self._database, solvers))
        own = {solver.spec for solver in solvers_of(self._database, self._batch) if solver.id in wanted}
        return [spec for spec in solver_order(self._database) if spec in own]

    def puzzle_names(self, most: int) -> dict[str, str]:
        """The labels of the first puzzles, by the names that a `Selection` takes."""
        places = first_places(self._database, self._batch, most)
        return {f"{path} #{number}": puzzle_label(path, number, name) for path, number, name in places}

    def reused_runs(self) -> int:
        return reused_runs(self._database, self._batch)

    def table(self, most: int, page: int = 1, order: Order = _AS_READ, solvers: tuple[str, ...] = ()) -> Table:
        """With many solvers, a page has fewer than `most` puzzles. With `solvers`, it shows nothing of the others."""
        specs = self.solver_names(solvers)
        size = min(most, _MOST_CELLS // min(len(specs) or 1, _MOST_COLUMNS))
        offset = (page - 1) * size
        sources = sources_in_order(self._database, self._batch, order, size, offset)
        lines, shown = result_lines(self._database, self._batch, sources, solvers), specs[:_MOST_COLUMNS]
        return Table(specs=shown, solvers=len(specs), lines=lines, offset=offset, page_size=size)

    def best_solutions(self, table: Table, most: int, longest: int) -> Iterator[tuple[RunRecord, Puzzle, bool]]:
        """Those of the table's first puzzles that can be replayed, each with whether it is proved optimal."""
        bests = [best for line in table.lines if (best := line.best) and (best.length or 0) <= longest][:most]
        for best, (record, puzzle) in zip(bests, with_puzzles(self._database, bests), strict=True):
            if puzzle and record.moves is not None:
                yield record, puzzle, best.optimal
