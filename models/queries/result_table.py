"""A batch's results as a table of puzzles by solvers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, case, func, select, true

from puzzlemill.core.solving.result import ANSWERS, Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.best import BestRun, best_runs
from puzzlemill.models.queries.filters import Filters, analysing
from puzzlemill.models.queries.solver_totals import median_of
from puzzlemill.models.tables import PuzzleRow, RunRow, SolverRow, SourceRow


@dataclass(frozen=True, kw_only=True)
class Cell:
    """What one solver's runs on one source came to."""

    run: int
    """The run with the shortest solution or, without one, a run that has `status`."""
    status: str
    """The one of the highest `status_merit`."""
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
class SourceResults:
    """One source, and its cells by solver."""

    source: str
    index: int
    name: str | None
    family: str
    size: str
    goal: str
    puzzle_hash: str
    cells: dict[str, Cell]
    best: BestRun | None
    """The batch's shortest solution of the puzzle."""


def status_merit(status: str, runs: Any) -> Any:
    """A cell shows the status with the most merit, given how many of its runs have each. `runs` may be an array.

    A solution comes first, then a proof that there is none, then the commonest other status, and `cancelled` last.
    Equal merits go in alphabetical order.
    """
    rank = (status == Status.SOLVED) + (status in ANSWERS) + (status != Status.CANCELLED)
    return runs + (runs > 0) * (rank << 40)


def first_places(database: Database, batch: int, most: int) -> list[tuple[str, int, str | None]]:
    """The path, number and name of the batch's first sources."""
    query = select(SourceRow.path, SourceRow.number, SourceRow.name).where(SourceRow.batch_id == batch)
    return [(path, number, name) for path, number, name in database.rows(query.order_by(SourceRow.id).limit(most))]


def result_lines(
    database: Database, batch: int, sources: Sequence[int], solvers: tuple[str, ...] = ()
) -> list[SourceResults]:
    """One for each of these sources of the batch, in their order. With `solvers`, its `best` is among theirs."""
    place = (SourceRow.path.label("source"), SourceRow.number.label("index"), SourceRow.name)
    puzzle = (PuzzleRow.family, PuzzleRow.size, PuzzleRow.goal, PuzzleRow.digest.label("puzzle_hash"))
    query = select(SourceRow.id, *place, *puzzle)
    query = query.join(PuzzleRow, PuzzleRow.id == SourceRow.puzzle_id).where(SourceRow.id.in_(sources))
    with analysing(database) as connection:
        rows, cells = connection.execute(query).mappings().all(), _cells(connection, batch, sources)
    known = best_runs(database, Filters(batches=(batch,), solvers=solvers), by_source=True, among=sources)
    solved, lines = {best.source_id: best for best in known if best.run}, {}
    for fields in map(dict, rows):
        id = fields.pop("id")
        lines[id] = SourceResults(**fields, cells=cells[id], best=solved.get(id))
    return [lines[source] for source in sources if source in lines]


def reused_runs(database: Database, batch: int) -> int:
    return database.scalar(select(func.count(RunRow.reused_from)).where(RunRow.batch_id == batch)) or 0


def _cells(connection: Connection, batch: int, sources: Sequence[int]) -> dict[int, dict[str, Cell]]:
    length = case((RunRow.status == Status.SOLVED.value, RunRow.length)).label("final_length")  # Not one so far.
    groups = (RunRow.source_id, RunRow.solver_id, RunRow.status, length)
    figures = (
        func.count().label("runs"),
        func.coalesce(func.min(case((RunRow.moves.is_not(None), RunRow.id))), func.min(RunRow.id)).label("run"),
        func.count(case((RunRow.optimal == true(), 1))).label("proofs"),
        func.count(RunRow.solve_seconds).label("timed"),
        func.sum(RunRow.solve_seconds).label("seconds"),
        func.min(RunRow.seed).label("seed"),
    )
    counted = select(*groups, *figures).where(RunRow.batch_id == batch, RunRow.source_id.in_(sources))
    tallies = counted.group_by(*groups).subquery()
    rows = defaultdict[tuple[int, str], list[Row[Any]]](list)
    query = select(tallies, SolverRow.spec, SolverRow.randomised).join(SolverRow, SolverRow.id == tallies.c.solver_id)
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
    status = max(sorted(counts), key=lambda each: status_merit(each, counts[each]))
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
