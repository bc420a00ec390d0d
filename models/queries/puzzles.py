"""One puzzle, whatever the files that it was read from."""

from sqlalchemy import func, select

from puzzlemill.core.units import puzzle_label
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import BatchRow, PuzzleRow, RunRow, SourceRow


def hash_of(database: Database, run: int) -> str | None:
    """Of the run's puzzle."""
    with database.read() as connection:
        return connection.scalar(
            select(PuzzleRow.digest).join(RunRow, RunRow.puzzle_id == PuzzleRow.id).where(RunRow.id == run)
        )


def names_of(database: Database, puzzle_hash: str, most: int) -> list[str]:
    """The first places that the puzzle was read from."""
    place = (SourceRow.path, SourceRow.number, SourceRow.name)
    puzzle = select(PuzzleRow.id).where(PuzzleRow.digest == puzzle_hash).scalar_subquery()
    query = select(*place).join(BatchRow).where(SourceRow.puzzle_id == puzzle, BatchRow.submitted_at.is_not(None))
    with database.read() as connection:
        rows = connection.execute(query.group_by(*place).order_by(func.min(SourceRow.id)).limit(most))
        return [puzzle_label(*row) for row in rows]
