"""Deleting batches that a user no longer wants, and what interrupted submissions left."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Delete, delete, false, or_, select, update

from puzzlemill.core.errors import UsageError
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import HAS_WORK, PRUNED_AT
from puzzlemill.models.tables import BatchRow, BatchSolverRow, ImprovementRow, PartRow, RunRow, SourceRow, SplitRow

_ABANDONED_SECONDS = 24 * 3600
"""A draft this old is taken for one whose submission was interrupted."""
_PAGE = 10_000


def choose_batches(database: Database, batches: Sequence[int], older_than: datetime | None) -> dict[int, int]:
    """The runs of each batch to delete: the named ones, and the finished ones that were submitted before a time."""
    wanted = or_(BatchRow.id.in_(batches), BatchRow.submitted_at < older_than if older_than else false())
    found = database.rows(
        select(BatchRow.id, BatchRow.runs, HAS_WORK & BatchRow.submitted_at.is_not(None)).where(wanted)
    )
    for batch, _, unfinished in found:
        if unfinished and batch in batches:
            raise UsageError(f"batch {batch} has not finished; stop it first with: puzzlemill cancel {batch}")
    return {batch: runs for batch, runs, unfinished in found if not unfinished}


def delete_batches(database: Database, batches: Sequence[int]) -> int:
    """Delete these batches and the abandoned drafts; return how many drafts there were.

    The batches first become abandoned drafts, so each vanishes whole, and an interrupted prune can be run again.
    Puzzles stay, because a submission under way may be about to use one.
    """
    pruned = update(BatchRow).values(submitted_at=None, created_at=PRUNED_AT)
    with database.write() as connection:
        for batch in batches:
            connection.execute(pruned.where(BatchRow.id == batch))
        connection.execute(
            pruned.where(BatchRow.submitted_at.is_(None), BatchRow.created_at < now(-_ABANDONED_SECONDS))
        )
        drafts = connection.scalars(select(BatchRow.id).where(BatchRow.created_at == PRUNED_AT)).all()
    for draft in drafts:
        _delete_rows(database, draft)
    return len(set(drafts) - set(batches))


def _delete_rows(database: Database, batch: int) -> None:
    with database.write() as connection:
        connection.execute(
            delete(ImprovementRow).where(ImprovementRow.run_id.in_(select(RunRow.id).where(RunRow.batch_id == batch)))
        )
        for split_rows in (SplitRow, PartRow):
            connection.execute(delete(split_rows).where(split_rows.batch_id == batch))
    for table in (RunRow, SourceRow):
        page = select(table.id).where(table.batch_id == batch).limit(_PAGE).correlate(None)
        while _delete(database, delete(table).where(table.id.in_(page))):
            pass
    with database.write() as connection:
        connection.execute(delete(BatchSolverRow).where(BatchSolverRow.batch_id == batch))
        connection.execute(delete(BatchRow).where(BatchRow.id == batch))


def _delete(database: Database, statement: Delete) -> int:
    with database.write() as connection:
        return connection.execute(statement).rowcount
