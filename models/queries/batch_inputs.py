"""What a batch was given: its puzzles, its solvers and its seeds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Row, func, select

from puzzlemill.models.db.database import Database
from puzzlemill.models.db.sqlite import streamed
from puzzlemill.models.tables import BatchRow, BatchSolverRow, PuzzleRow, RunRow, SolverRow, SourceRow


class StoredSource(NamedTuple):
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
        return connection.execute(select(*BatchRow.__table__.columns).where(BatchRow.id == batch)).one()


def sources_of(database: Database, batch: int) -> Iterator[StoredSource]:
    """In the order that they were read, streamed."""
    place = SourceRow.path, SourceRow.number, SourceRow.name
    query = (
        select(*place, SourceRow.format, PuzzleRow.family, PuzzleRow.content, SourceRow.labels)
        .join(PuzzleRow, PuzzleRow.id == SourceRow.puzzle_id)
        .where(SourceRow.batch_id == batch)
        .order_by(SourceRow.id)
    )
    with database.read() as connection:
        yield from map(StoredSource._make, streamed(connection, query))


def solvers_of(database: Database, batch: int) -> list[Row[*tuple[Any, ...]]]:
    query = select(*SolverRow.__table__.columns).join(BatchSolverRow).where(BatchSolverRow.batch_id == batch)
    return list(database.rows(query.order_by(SolverRow.id)))


def seeds_of(database: Database, batch: int) -> Seeds:
    """The fewest restarts and repeats that give all of the batch's runs."""
    randomised = RunRow.solver_id.in_(select(SolverRow.id).where(SolverRow.randomised))
    ends = select(func.min(RunRow.seed), func.max(RunRow.seed)).where(RunRow.batch_id == batch, randomised)
    alike = (
        select(func.count()).where(RunRow.batch_id == batch).group_by(RunRow.source_id, RunRow.solver_id, RunRow.seed)
    )
    first, last = (seed or 0 for seed in database.rows(ends)[0])
    return Seeds(first, last - first + 1, database.scalar(alike.order_by(func.count().desc()).limit(1)) or 1)
