"""A batch's results as a table of puzzles by solvers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, case, func, select, true

from puzzlemill.core.result import ANSWERS, Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import BatchSolver, Puzzle, Run, Solver, Source


@dataclass(frozen=True, kw_only=True)
class Cell:
    """What one solver's runs on one source came to."""

    run: int
    """The run with the shortest solution or, without one, a run that has `status`."""
    status: str
    """An answer if any run gave one; otherwise the commonest status."""
    length: int | None
    optimal: bool
    runs: int
    solved: int
    seconds: float | None
    """The mean of the runs that have `status`."""


@dataclass(frozen=True, kw_only=True)
class Line:
    """One source, and its cells by solver."""

    source: str
    index: int
    name: str | None
    family: str
    size: str
    cells: dict[str, Cell]

    @property
    def best(self) -> Cell | None:
        solved = [cell for cell in self.cells.values() if cell.length is not None]
        return min(solved, key=lambda cell: (cell.length, not cell.optimal, cell.run), default=None)


def batch_specs(database: Database, batch: int) -> list[str]:
    """The batch's solvers by name. One that ran on several families counts once."""
    query = select(Solver.spec).join(BatchSolver).where(BatchSolver.batch_id == batch)
    with database.read() as connection:
        return sorted(set(connection.scalars(query)))


def result_lines(database: Database, batch: int, limit: int, offset: int = 0) -> list[Line]:
    """A page of the batch's sources, in the order in which they were read."""
    query = (
        select(Source.id, Source.path, Source.number, Source.name, Puzzle.family, Puzzle.size)
        .join(Puzzle, Puzzle.id == Source.puzzle_id)
        .where(Source.batch_id == batch)
    )
    with database.read() as connection:
        sources = connection.execute(query.order_by(Source.id).limit(limit).offset(offset)).all()
        cells = _cells(connection, batch, sources[0].id, sources[-1].id) if sources else {}
    return [
        Line(source=path, index=number, name=name, family=family, size=size, cells=cells.get(source, {}))
        for source, path, number, name, family, size in sources
    ]


def reused_runs(database: Database, batch: int) -> int:
    with database.read() as connection:
        return connection.execute(select(func.count(Run.reused_from)).where(Run.batch_id == batch)).scalar_one()


def _cells(connection: Connection, batch: int, first: int, last: int) -> dict[int, dict[str, Cell]]:
    length = case((Run.status == Status.SOLVED.value, Run.length)).label("final_length")  # Not one so far.
    groups = (Run.source_id, Run.solver_id, Run.status, length)
    figures = (
        func.count().label("runs"),
        func.coalesce(func.min(case((Run.moves.is_not(None), Run.id))), func.min(Run.id)).label("run"),
        func.count(case((Run.optimal == true(), 1))).label("proofs"),
        func.count(Run.solve_seconds).label("timed"),
        func.sum(Run.solve_seconds).label("seconds"),
    )
    counted = select(*groups, *figures).where(Run.batch_id == batch, Run.source_id.between(first, last))
    tallies = counted.group_by(*groups).subquery()
    rows = defaultdict[tuple[int, str], list[Row[Any]]](list)
    for row in connection.execute(select(tallies, Solver.spec).join(Solver, Solver.id == tallies.c.solver_id)):
        rows[row.source_id, row.spec].append(row)
    cells = defaultdict[int, dict[str, Cell]](dict)
    for (source, spec), group in rows.items():
        cells[source][spec] = _cell(group)
    return cells


def _cell(tallies: Sequence[Row[Any]]) -> Cell:
    counts = Counter[str]()
    for tally in tallies:
        counts[tally.status] += tally.runs
    status = max(sorted(counts), key=lambda each: (each in ANSWERS, each != Status.CANCELLED, counts[each]))
    alike = [tally for tally in tallies if tally.status == status]
    best, timed = min(alike, key=lambda tally: tally.final_length or 0), sum(tally.timed for tally in alike)
    return Cell(
        run=best.run,
        status=status,
        length=best.final_length,
        optimal=bool(best.proofs),
        runs=counts.total(),
        solved=counts[Status.SOLVED],
        seconds=sum(tally.seconds or 0 for tally in alike) / timed if timed else None,
    )
