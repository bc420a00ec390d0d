"""The shortest solution for each puzzle, of a batch or of the whole history."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import case, func, select

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.history import RunRecord, puzzle_of, record_of, record_query
from puzzlemill.models.tables import RunRow, SourceRow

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
