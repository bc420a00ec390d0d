"""Changes to runs that several steps make: locking some, queueing them again, and ending them without a result."""

from typing import Any

from sqlalchemy import ColumnElement, Select, case, false, func, select

from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.result import Status
from puzzlemill.models.clock import now
from puzzlemill.models.db.urls import mask
from puzzlemill.models.tables import ImprovementRow, RunRow, WorkerRow

_LONGEST_ERROR = 2000
RELEASED = {"lease": None, "lease_expires_at": None}
_holder = select(WorkerRow.name).where(WorkerRow.id == RunRow.worker_id).correlate(RunRow).scalar_subquery()
_is_listed = func.replace(RunRow.earlier_workers, _holder, "") != RunRow.earlier_workers
QUEUED_AGAIN = {**RELEASED, "status": Status.QUEUED, "worker_id": None}
"""The values for a run that its holder has not started."""
HOLDER_NOTED = {
    "earlier_workers": case(
        (_is_listed, RunRow.earlier_workers),
        else_=func.coalesce(RunRow.earlier_workers + " " + _holder, RunRow.earlier_workers, _holder),
    )
}
INTERRUPTED = QUEUED_AGAIN | HOLDER_NOTED
"""The values for a run that its holder has worked on, and that is to be claimed again."""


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


def error_text(error: str) -> str:
    """As it is stored."""
    return storable(mask(error))[:_LONGEST_ERROR]


def lock_available(runs: Select[int]) -> ColumnElement[bool]:
    """Selects those of the runs that no other transaction has locked, and locks them.

    PostgreSQL may run a plain subquery again for each row, and so pass its LIMIT. It runs a CTE once.
    """
    chosen = runs.with_for_update(skip_locked=True).correlate(None).cte("chosen", nesting=True)
    return RunRow.id.in_(select(chosen.c.id))
