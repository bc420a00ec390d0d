"""One puzzle, whatever the files that it was read from."""

from sqlalchemy import func, select

from puzzlemill.core.units import puzzle_label
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Batch, Puzzle, Run, Source


def hash_of(database: Database, run: int) -> str | None:
    """Of the run's puzzle."""
    with database.read() as connection:
        return connection.scalar(select(Puzzle.digest).join(Run, Run.puzzle_id == Puzzle.id).where(Run.id == run))


def names_of(database: Database, puzzle_hash: str, most: int) -> list[str]:
    """The first places that the puzzle was read from."""
    place = (Source.path, Source.number, Source.name)
    puzzle = select(Puzzle.id).where(Puzzle.digest == puzzle_hash).scalar_subquery()
    query = select(*place).join(Batch).where(Source.puzzle_id == puzzle, Batch.submitted_at.is_not(None))
    with database.read() as connection:
        rows = connection.execute(query.group_by(*place).order_by(func.min(Source.id)).limit(most))
        return [puzzle_label(*row) for row in rows]
