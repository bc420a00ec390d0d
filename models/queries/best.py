"""The shortest known solution of each puzzle, and how far it is proved."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Row, case, func, literal, select, true

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, analysing, conditions
from puzzlemill.models.queries.history import RunRecord, puzzle_of, record_of, record_query
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import PuzzleRow, RunRow, SolverRow, SourceRow, WorkerRow

_IDS = literal(1 << 36, BigInteger)
"""A length and a run's id are packed into one number, so that one `min` finds the first of the shortest runs."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Best(Record):
    """What the history knows about one puzzle."""

    source: str
    index: int
    name: str | None
    family: str
    size: str
    goal: str
    status: str
    """`solved`, `unsolvable`, or `open` if no run has an answer."""
    length: int | None
    lower_bound: int | None
    proved: bool
    """That there is no shorter solution, or none at all. The bound may come from another run than the solution."""
    run: int | None
    """The first run with this answer. The fields up to `finished_at` are its own."""
    batch: int | None
    solver: str | None
    seed: int | None
    worker: str | None
    finished_at: datetime | None
    puzzle_hash: str


def best(database: Database, filters: Filters, limit: int | None = None, offset: int = 0) -> Iterator[Best]:
    """One for each puzzle of the matching runs, in the order of their first submission, streamed."""
    shown_by = func.coalesce(
        func.min(RunRow.length * _IDS + RunRow.id) % _IDS,
        func.min(RunRow.id).filter(RunRow.status == Status.UNSOLVABLE.value),
        func.min(RunRow.id),
    )
    bound = func.max(case((RunRow.optimal == true(), RunRow.length), else_=RunRow.lower_bound))
    first = func.min(RunRow.source_id).label("first")
    with analysing(database) as connection:
        puzzles = select(shown_by.label("run"), bound.label("lower_bound"), first).where(
            *conditions(connection, filters)
        )
        found = puzzles.group_by(RunRow.puzzle_id).order_by(first).limit(limit).offset(offset or None).subquery()
        query = (
            select(
                found,
                RunRow.status,
                RunRow.length,
                RunRow.batch_id,
                RunRow.seed,
                RunRow.finished_at,
                WorkerRow.name.label("worker"),
            )
            .add_columns(
                SourceRow.path, SourceRow.number, SourceRow.name, PuzzleRow.family, PuzzleRow.size, PuzzleRow.goal
            )
            .add_columns(SolverRow.spec, SolverRow.randomised, PuzzleRow.digest)
            .join_from(found, RunRow, RunRow.id == found.c.run)
            .join(SourceRow, SourceRow.id == RunRow.source_id)
            .join(PuzzleRow, PuzzleRow.id == RunRow.puzzle_id)
            .join(SolverRow, SolverRow.id == RunRow.solver_id)
            .outerjoin(WorkerRow, WorkerRow.id == RunRow.worker_id)
            .order_by(found.c.first)
        )
        yield from map(_best, connection.execute(query.execution_options(yield_per=500)))


def _best(row: Row[*tuple[Any, ...]]) -> Best:
    unsolvable = row.status == Status.UNSOLVABLE
    answered = unsolvable or row.length is not None
    disproved = row.length is not None and (row.lower_bound or 0) > row.length
    return Best(
        source=row.path,
        index=row.number,
        name=row.name,
        family=row.family,
        size=row.size,
        goal=row.goal,
        status=Status.UNSOLVABLE.value if unsolvable else Status.SOLVED.value if answered else "open",
        length=row.length,
        lower_bound=None if unsolvable or disproved else row.lower_bound,
        proved=unsolvable or (answered and (row.lower_bound or 0) == row.length),
        run=row.run if answered else None,
        batch=row.batch_id if answered else None,
        solver=row.spec if answered else None,
        seed=row.seed if answered and row.randomised else None,
        worker=row.worker if answered else None,
        finished_at=row.finished_at if answered else None,
        puzzle_hash=row.digest,
    )


_PAGE = 500


class BestRun(NamedTuple):
    path: str
    number: int
    run: int | None
    """None if no matching run has solved this puzzle."""


def best_runs(database: Database, filters: Filters, *, by_source: bool) -> list[BestRun]:
    """One for each source, or else for each puzzle, in order. Of equally short solutions, a stored one is preferred."""
    order = (RunRow.length.asc().nulls_last(), RunRow.moves.is_(None), RunRow.id)
    rank = func.row_number().over(partition_by=RunRow.source_id if by_source else RunRow.puzzle_id, order_by=order)
    with database.read() as connection:
        runs = select(RunRow.source_id, RunRow.id, RunRow.length, rank.label("place")).where(
            *conditions(connection, filters)
        )
        ranked = runs.subquery()
        best = select(SourceRow.path, SourceRow.number, case((ranked.c.length.is_not(None), ranked.c.id)))
        best = best.join_from(ranked, SourceRow, SourceRow.id == ranked.c.source_id).where(ranked.c.place == 1)
        return list(map(BestRun._make, connection.execute(best.order_by(SourceRow.id))))


def with_puzzles(database: Database, runs: list[int]) -> Iterator[tuple[RunRecord, Puzzle | None]]:
    """These runs, each with its puzzle as the source had it. No transaction stays open while the caller works."""
    for first in range(0, len(runs), _PAGE):
        with database.read() as connection:
            rows = connection.execute(record_query().where(RunRow.id.in_(runs[first : first + _PAGE]))).all()
        for row in rows:
            yield record_of(row), puzzle_of(row.family, row.content, row.labels)
