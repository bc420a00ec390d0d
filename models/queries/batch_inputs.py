"""What a batch was given: its puzzles, its solvers and its seeds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Row, func, select

from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Batch, BatchSolver, Puzzle, Run, Solver, Source


class SourceRow(NamedTuple):
    path: str
    number: int
    name: str | None
    format: str
    family: str
    content: str
    labels: str


class Seeds(NamedTuple):
    first: int
    restarts: int
    repeat: int


def batch_row(database: Database, batch: int) -> Row[*tuple[Any, ...]]:
    with database.read() as connection:
        return connection.execute(select(*Batch.__table__.columns).where(Batch.id == batch)).one()


def sources_of(database: Database, batch: int) -> Iterator[SourceRow]:
    """In the order that they were read, streamed."""
    query = (
        select(Source.path, Source.number, Source.name, Source.format, Puzzle.family, Puzzle.content, Source.labels)
        .join(Puzzle, Puzzle.id == Source.puzzle_id)
        .where(Source.batch_id == batch)
        .order_by(Source.id)
    )
    with database.read() as connection:
        yield from map(SourceRow._make, connection.execute(query.execution_options(yield_per=2000)))


def solvers_of(database: Database, batch: int) -> list[Row[*tuple[Any, ...]]]:
    query = select(*Solver.__table__.columns).join(BatchSolver).where(BatchSolver.batch_id == batch)
    with database.read() as connection:
        return list(connection.execute(query.order_by(Solver.id)))


def seeds_of(database: Database, batch: int) -> Seeds:
    """The fewest restarts and repeats that give all of the batch's runs."""
    randomised = Run.solver_id.in_(select(Solver.id).where(Solver.randomised))
    ends = select(func.min(Run.seed), func.max(Run.seed)).where(Run.batch_id == batch, randomised)
    alike = select(func.count()).where(Run.batch_id == batch).group_by(Run.source_id, Run.solver_id, Run.seed)
    with database.read() as connection:
        first, last = (seed or 0 for seed in connection.execute(ends).one())
        return Seeds(first, last - first + 1, connection.scalar(alike.order_by(func.count().desc()).limit(1)) or 1)
