"""Ending runs early: on a cancel, at the end of a budget, or at a target.

Queued runs are cancelled here. A running one is stopped by its holder, which asks `should_stop` as it works.
"""

from collections.abc import Collection

from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN, IS_STOPPED
from puzzlemill.models.tables import Batch, Run, Solver
from sqlalchemy import ColumnElement, Connection, Select, bindparam, select, update

from puzzlemill.core.result import Status

_PAGE = 10_000
_STOPPED = select(IS_STOPPED).where(Batch.id == bindparam("batch"))


def cancel(database: Database, batch: int) -> int:
    """Stop the batch, keeping its finished results. Returns how many queued runs that ended."""
    with database.write() as connection:
        connection.execute(update(Batch).where(Batch.id == batch, IS_OPEN, ~IS_STOPPED).values(stop_at=now(-0.001)))
    return cancel_queued(database, batch)


def cancel_queued(database: Database, batch: int) -> int:
    total = 0
    while True:
        with database.write() as connection:
            count = _cancel(connection, batch, limit=_PAGE)
        total += count
        if count < _PAGE:
            return total


def cancel_restarts_at_target(connection: Connection, batch: int, puzzles: Collection[int] | Select[int]) -> None:
    """Cancel the queued restarts of puzzles that have reached the batch's target."""
    _cancel(
        connection, batch, Run.puzzle_id.in_(puzzles), Run.solver_id.in_(select(Solver.id).where(Solver.randomised))
    )


def at_target(batch: int, puzzle: int, target: int) -> ColumnElement[bool]:
    return select(Run.id).where(Run.puzzle_id == puzzle, Run.length <= target, Run.batch_id + 0 == batch).exists()


def should_stop(database: Database, batch: int, puzzle: int, target: int | None) -> bool:
    """Whether a running run is no longer wanted. `target` is None for a run that is not a restart."""
    with database.read() as connection:
        stopped = connection.scalar(_STOPPED, {"batch": batch})
        return bool(stopped or (target is not None and connection.scalar(select(at_target(batch, puzzle, target)))))


def _cancel(connection: Connection, batch: int, *which: ColumnElement[bool], limit: int | None = None) -> int:
    queued = select(Run.id).where(Run.batch_id == batch, Run.status == Status.QUEUED, *which)
    chosen = queued.limit(limit).with_for_update(skip_locked=True).correlate(None)
    cancelled = update(Run).where(Run.id.in_(chosen)).values(status=Status.CANCELLED, finished_at=now())
    return connection.execute(cancelled).rowcount
