"""The shortest solution that a batch has for each of its puzzles."""

from collections.abc import Iterator
from typing import NamedTuple

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.history import RunRecord, puzzle_of, record_of, record_query
from puzzlemill.models.tables import Run, Source
from sqlalchemy import func, select

from puzzlemill.core.rules import Puzzle

_PAGE = 500


class BestRun(NamedTuple):
    path: str
    number: int
    run: int | None
    """None if the batch has not solved this puzzle."""


def best_runs(database: Database, batch: int) -> list[BestRun]:
    """One for each source, in order. Of equally short solutions, one whose moves are stored is preferred."""
    rank = func.row_number().over(partition_by=Run.source_id, order_by=(Run.length, Run.moves.is_(None), Run.id))
    ranked = select(Run.source_id, Run.id, rank.label("place")).where(Run.batch_id == batch, Run.length.is_not(None))
    best = ranked.subquery()
    sources = select(Source.id, Source.path, Source.number).where(Source.batch_id == batch).order_by(Source.id)
    with database.read() as connection:
        runs = {row.source_id: row.id for row in connection.execute(select(best).where(best.c.place == 1))}
        return [BestRun(path, number, runs.get(source)) for source, path, number in connection.execute(sources)]


def with_puzzles(database: Database, runs: list[int]) -> Iterator[tuple[RunRecord, Puzzle | None]]:
    """These runs, each with its puzzle as the source had it. No transaction stays open while the caller works."""
    for first in range(0, len(runs), _PAGE):
        with database.read() as connection:
            rows = connection.execute(record_query().where(Run.id.in_(runs[first : first + _PAGE]))).all()
        for row in rows:
            yield record_of(row), puzzle_of(row.family, row.content, row.labels)
