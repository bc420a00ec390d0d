"""Ending runs without a solver's result: above all on a cancel, at the end of a budget, or at a target.

Queued runs are cancelled here. A running one is stopped by its holder, which looks in the database when it gets a
signal, when a budget is due, and when it renews its lease.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, SQLColumnExpression, case, false, func, select, update
from sqlalchemy.orm import aliased

from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.result import Status, StoppedBy
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.urls import mask
from puzzlemill.models.queries.batches import IS_OPEN, IS_STOPPED, STOP_REASON
from puzzlemill.models.tables import BatchRow, ImprovementRow, RunRow, SolverRow

_PAGE = 10_000
_LONGEST_ERROR = 2000
RELEASED = {"lease": None, "lease_expires_at": None}
IS_RESTART = RunRow.solver_id.in_(select(SolverRow.id).where(SolverRow.randomised))


def ended_as(status: Status) -> dict[str, Any]:
    """The values for a run that ends with no result from a solver. One that has a stored solution is `solved`."""
    has_solution = RunRow.length.is_not(None)
    found_after = select(func.max(ImprovementRow.seconds)).where(ImprovementRow.run_id == RunRow.id).correlate(RunRow)
    until_found = case((has_solution, func.coalesce(found_after.scalar_subquery(), 0.0)))
    return RELEASED | {
        "status": case((has_solution, Status.SOLVED.value), else_=status.value),
        "optimal": case((has_solution, func.coalesce(RunRow.length == RunRow.lower_bound, false()))),
        "solve_seconds": func.coalesce(RunRow.solve_seconds, until_found),  # A split run has kept count.
        "finished_at": now(),
    }


_CANCELLED = ended_as(Status.CANCELLED)


def cancel(database: Database, batch: int) -> int:
    """Stop the batch, keeping what its runs have found. Returns how many queued runs that ended."""
    going = update(BatchRow).where(BatchRow.id == batch, IS_OPEN, ~IS_STOPPED)
    with database.write() as connection:
        connection.execute(going.values(stop_at=now(-0.001), stopped_by=StoppedBy.CANCEL))
        unstored = _drop_backlog(connection, batch)
    return unstored + cancel_queued(database, batch)


def cancel_queued(database: Database, batch: int) -> int:
    """End the runs that a stopped batch has not started."""
    with database.write() as connection:
        total = _drop_backlog(connection, batch)
        reason = connection.scalar(select(STOP_REASON).where(BatchRow.id == batch))
    while True:
        with database.write() as connection:
            count = _cancel(connection, batch, reason, limit=_PAGE)
        total += count
        if count < _PAGE:
            return total


def cancel_restarts_at_target(connection: Connection, batch: int, puzzles: Collection[int] | Select[int]) -> None:
    """Cancel the queued restarts of puzzles that have reached the batch's target."""
    _cancel(connection, batch, StoppedBy.TARGET, RunRow.puzzle_id.in_(puzzles), IS_RESTART)


def at_target(
    batch: int | SQLColumnExpression[int],
    puzzle: int | SQLColumnExpression[int],
    target: int | SQLColumnExpression[Any],
) -> ColumnElement[bool]:
    """Whether a finished run of the batch has solved the puzzle in so few moves."""
    other = aliased(RunRow)
    # The sum keeps the planner on the index of lengths.
    short = select(other.id).where(other.puzzle_id == puzzle, other.length <= target, other.batch_id + 0 == batch)
    return short.where(other.status == Status.SOLVED).correlate_except(other).exists()


def _drop_backlog(connection: Connection, batch: int) -> int:
    """Returns how many runs the backlog had. Its description stays, for `retry`."""
    waiting = (BatchRow.id == batch, BatchRow.backlog_runs > 0)
    if runs := connection.scalar(select(BatchRow.backlog_runs).where(*waiting).with_for_update(key_share=True)):
        connection.execute(update(BatchRow).where(*waiting).values(backlog_runs=0))
    return runs or 0


def _cancel(
    connection: Connection, batch: int, reason: str | None, *which: ColumnElement[bool], limit: int | None = None
) -> int:
    queued = select(RunRow.id).where(RunRow.batch_id == batch, RunRow.status == Status.QUEUED, *which).limit(limit)
    return connection.execute(
        update(RunRow).where(lock_available(queued)).values(**_CANCELLED, stopped_by=reason)
    ).rowcount


def lock_available(runs: Select[int]) -> ColumnElement[bool]:
    """Selects those of the runs that no other transaction has locked, and locks them.

    PostgreSQL may run a plain subquery again for each row, and so pass its LIMIT. It runs a CTE once.
    """
    chosen = runs.with_for_update(skip_locked=True).correlate(None).cte("chosen", nesting=True)
    return RunRow.id.in_(select(chosen.c.id))


def error_text(error: str) -> str:
    """The error as it is stored: without passwords, and not too long."""
    return storable(mask(error))[:_LONGEST_ERROR]
