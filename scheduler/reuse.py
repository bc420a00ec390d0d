"""Answering new runs with the results of identical earlier ones."""

from puzzlemill.models.clock import now
from puzzlemill.models.tables import RESULT_COLUMNS, Run
from sqlalchemy import Connection, func, select, true, update
from sqlalchemy.orm import aliased

from puzzlemill.core.result import Status

_earlier = aliased(Run)
_twin = select(_earlier.id).where(
    _earlier.puzzle_id == Run.puzzle_id,
    _earlier.solver_id == Run.solver_id,
    _earlier.seed == Run.seed,
    _earlier.complete == true(),
)
_copied = {column: getattr(_earlier, column) for column in (*RESULT_COLUMNS, "worker_id")}


def reuse_results(connection: Connection, batch: int, first_position: int) -> None:
    """Finish each queued run, from this position on, whose puzzle, solver and seed once ran to their own end."""
    new = update(Run).where(Run.batch_id == batch, Run.status == Status.QUEUED, Run.position >= first_position)
    twin = _twin.limit(1).scalar_subquery()
    if connection.execute(new.where(twin.is_not(None)).values(reused_from=twin)).rowcount:
        origin = func.coalesce(_earlier.reused_from, _earlier.id)
        connection.execute(
            new.where(_earlier.id == Run.reused_from).values(**_copied, reused_from=origin, finished_at=now())
        )
