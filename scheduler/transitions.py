"""Changes to runs that several steps make: locking some, queueing them again, and ending them without a result."""

from typing import Any

from sqlalchemy import ColumnElement, Select, case, false, func, select

from puzzlemill.core.result import Status
from puzzlemill.core.safe_text import storable
from puzzlemill.models.clock import now
from puzzlemill.models.db.urls import mask
from puzzlemill.models.tables import Improvement, Run, Worker

_LONGEST_ERROR = 2000
RELEASED = {"lease": None, "lease_expires_at": None}
_holder = select(Worker.name).where(Worker.id == Run.worker_id).correlate(Run).scalar_subquery()
_is_listed = func.replace(Run.earlier_workers, _holder, "") != Run.earlier_workers
QUEUED_AGAIN = {**RELEASED, "status": Status.QUEUED, "worker_id": None}
"""The values for a run that its holder has not started."""
HOLDER_NOTED = {
    "earlier_workers": case(
        (_is_listed, Run.earlier_workers),
        else_=func.coalesce(Run.earlier_workers + " " + _holder, Run.earlier_workers, _holder),
    )
}
INTERRUPTED = QUEUED_AGAIN | HOLDER_NOTED
"""The values for a run that its holder has worked on, and that is to be claimed again."""


def ended_as(status: Status) -> dict[str, Any]:
    """The values for a run that ends with no result from a solver. One that has a stored solution is `solved`."""
    has_solution = Run.length.is_not(None)
    found_after = select(func.max(Improvement.seconds)).where(Improvement.run_id == Run.id).correlate(Run)
    until_found = case((has_solution, func.coalesce(found_after.scalar_subquery(), 0.0)))
    return RELEASED | {
        "status": case((has_solution, Status.SOLVED.value), else_=status.value),
        "optimal": case((has_solution, func.coalesce(Run.length == Run.lower_bound, false()))),
        "solve_seconds": func.coalesce(Run.solve_seconds, until_found),  # A split run has kept count.
        "finished_at": now(),
    }


def error_text(error: str) -> str:
    """As it is stored."""
    return storable(mask(error))[:_LONGEST_ERROR]


def unlocked(runs: Select[int]) -> ColumnElement[bool]:
    """Selects those of the runs that no other transaction has locked, and locks them.

    PostgreSQL may run a plain subquery again for each row, and so pass its LIMIT. It runs a CTE once.
    """
    chosen = runs.with_for_update(skip_locked=True).correlate(None).cte("chosen", nesting=True)
    return Run.id.in_(select(chosen.c.id))
