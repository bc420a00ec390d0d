"""The shortest solution for each puzzle, of a batch or of the whole history."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import case, func, select

from puzzlemill.core.rules import Puzzle
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.history import RunRecord, puzzle_of, record_of, record_query
from puzzlemill.models.tables import Run, Source

_PAGE = 500


class BestRun(NamedTuple):
    path: str
    number: int
    run: int | None
    """None if no matching run has solved this puzzle."""


def best_runs(database: Database, filters: Filters, *, by_source: bool) -> list[BestRun]:
    """One for each source, or else for each puzzle, in order. Of equally short solutions, a stored one is preferred."""
    order = (Run.length.asc().nulls_last(), Run.moves.is_(None), Run.id)
    rank = func.row_number().over(partition_by=Run.source_id if by_source else Run.puzzle_id, order_by=order)
    with database.read() as connection:
        runs = select(Run.source_id, Run.id, Run.length, rank.label("place")).where(*conditions(connection, filters))
        ranked = runs.subquery()
        best = select(Source.path, Source.number, case((ranked.c.length.is_not(None), ranked.c.id)))
        best = best.join_from(ranked, Source, Source.id == ranked.c.source_id).where(ranked.c.place == 1)
        return list(map(BestRun._make, connection.execute(best.order_by(Source.id))))


def with_puzzles(database: Database, runs: list[int]) -> Iterator[tuple[RunRecord, Puzzle | None]]:
    """These runs, each with its puzzle as the source had it. No transaction stays open while the caller works."""
    for first in range(0, len(runs), _PAGE):
        with database.read() as connection:
            rows = connection.execute(record_query().where(Run.id.in_(runs[first : first + _PAGE]))).all()
        for row in rows:
            yield record_of(row), puzzle_of(row.family, row.content, row.labels)
