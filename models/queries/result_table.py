"""A batch's results as a table of puzzles by solvers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, case, func, select, true

from puzzlemill.core.result import ANSWERS, Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.restarts import median_of
from puzzlemill.models.queries.selection import analysing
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
    median: float | None
    worst: int | None
    best_seed: int | None
    """The lowest seed that reached `length`, if the solver takes one."""


@dataclass(frozen=True, kw_only=True)
class Line:
    """One source, and its cells by solver."""

    source: str
    index: int
    name: str | None
    family: str
    size: str
    puzzle_hash: str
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


def first_places(database: Database, batch: int, most: int) -> list[tuple[str, int, str | None]]:
    """The path, number and name of the batch's first sources."""
    query = select(Source.path, Source.number, Source.name).where(Source.batch_id == batch)
    with database.read() as connection:
        return [
            (path, number, name) for path, number, name in connection.execute(query.order_by(Source.id).limit(most))
        ]


def result_lines(database: Database, batch: int, sources: Sequence[int]) -> list[Line]:
    """One for each of these sources of the batch, in their order."""
    query = select(Source.id, Source.path, Source.number, Source.name, Puzzle.family, Puzzle.size, Puzzle.digest)
    query = query.join(Puzzle, Puzzle.id == Source.puzzle_id).where(Source.id.in_(sources))
    with analysing(database) as connection:
        rows, cells = connection.execute(query).all(), _cells(connection, batch, sources)
    lines = {
        id: Line(source=path, index=number, name=name, family=family, size=size, puzzle_hash=digest, cells=cells[id])
        for id, path, number, name, family, size, digest in rows
    }
    return [lines[source] for source in sources if source in lines]


def reused_runs(database: Database, batch: int) -> int:
    with database.read() as connection:
        return connection.execute(select(func.count(Run.reused_from)).where(Run.batch_id == batch)).scalar_one()


def _cells(connection: Connection, batch: int, sources: Sequence[int]) -> dict[int, dict[str, Cell]]:
    length = case((Run.status == Status.SOLVED.value, Run.length)).label("final_length")  # Not one so far.
    groups = (Run.source_id, Run.solver_id, Run.status, length)
    figures = (
        func.count().label("runs"),
        func.coalesce(func.min(case((Run.moves.is_not(None), Run.id))), func.min(Run.id)).label("run"),
        func.count(case((Run.optimal == true(), 1))).label("proofs"),
        func.count(Run.solve_seconds).label("timed"),
        func.sum(Run.solve_seconds).label("seconds"),
        func.min(Run.seed).label("seed"),
    )
    counted = select(*groups, *figures).where(Run.batch_id == batch, Run.source_id.in_(sources))
    tallies = counted.group_by(*groups).subquery()
    rows = defaultdict[tuple[int, str], list[Row[Any]]](list)
    query = select(tallies, Solver.spec, Solver.randomised).join(Solver, Solver.id == tallies.c.solver_id)
    for row in connection.execute(query):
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
    lengths = {tally.final_length: tally.runs for tally in alike if tally.final_length is not None}
    return Cell(
        run=best.run,
        status=status,
        length=best.final_length,
        optimal=bool(best.proofs),
        runs=counts.total(),
        solved=counts[Status.SOLVED],
        seconds=sum(tally.seconds or 0 for tally in alike) / timed if timed else None,
        median=median_of(lengths),
        worst=max(lengths, default=None),
        best_seed=best.seed if best.randomised and lengths else None,
    )
