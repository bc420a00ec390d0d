"""Storing results, and giving back the runs that have none."""

import json
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from puzzlemill.models.db.bulk import Row, update_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.urls import mask
from puzzlemill.models.tables import RESULT_COLUMNS, Run
from puzzlemill.scheduler.cancel import at_target, cancel_restarts_at_target
from puzzlemill.scheduler.leases import HELD, Lease
from puzzlemill.scheduler.run_spec import RunSpec
from sqlalchemy import Connection, func, select, true, update

from puzzlemill.core.result import Result, Status
from puzzlemill.core.safe_text import storable

LONG_SOLUTION = 1000
"""A longer solution is kept only if its seed would not give it again, or if it is its puzzle's best."""
_LONGEST_ERROR = 2000
_LOCK = select(Run.id).where(*HELD).with_for_update()
_in_column_order: Callable[[dict[str, Any]], Row] = itemgetter(*RESULT_COLUMNS)

Finished = tuple[RunSpec, Result]


def record(
    database: Database,
    lease: Lease,
    finished: Sequence[Finished],
    *,
    unstarted: Sequence[RunSpec] = (),
    lost: Sequence[RunSpec] = (),
) -> set[int]:
    """Settle runs of the lease in one transaction, and return the ids of those that it still held.

    The `unstarted` are queued again as if never claimed; the `lost` keep their counted attempt. Moves must be
    verified and canonical. Calling this again after a failure is safe.
    """
    with database.write() as connection:
        held = set(connection.scalars(_LOCK, lease.key).all())
        accepted = [(run, result) for run, result in finished if run.id in held]
        forgotten = _moves_to_forget(connection, accepted)
        rows = [(*_row(result, run.id not in forgotten), None, None, run.id) for run, result in accepted]
        if rows:
            update_rows(connection, Run, (*RESULT_COLUMNS, "lease", "lease_expires_at"), rows, stamp="finished_at")
        for runs, refund in ((unstarted, 1), (lost, 0)):
            if ids := [run.id for run in runs if run.id in held]:
                queued = update(Run).where(Run.id.in_(ids)).values(status=Status.QUEUED, attempts=Run.attempts - refund)
                connection.execute(queued.values(lease=None, lease_expires_at=None, worker_id=None))
        if lease.offer.request.target is not None:
            _apply_target(connection, lease, lease.offer.request.target)
    return held


def _row(result: Result, with_moves: bool) -> Row:
    """The values of RESULT_COLUMNS. A field is stored as it is, unless it is named here."""
    return _in_column_order(
        vars(result)
        | {
            "status": result.status.value,
            "length": result.length,
            "error": result.error and storable(mask(result.error))[:_LONGEST_ERROR],
            "details": json.dumps(result.details) if result.details else None,
            "moves": " ".join(result.moves) if with_moves and result.moves is not None else None,
        }
    )


def _moves_to_forget(connection: Connection, finished: Sequence[Finished]) -> set[int]:
    """The long restarts that are not their puzzle's best. A new best also frees the moves of the one it beats."""
    long = [
        (result.length or 0, run)
        for run, result in finished
        if run.solver.randomised and not run.solver.plugin and result.complete and (result.length or 0) > LONG_SOLUTION
    ]
    best: dict[int, int | None] = {}
    forgotten = set()
    for length, run in sorted(long, key=lambda pair: pair[0]):
        same_puzzle = (Run.puzzle_id == run.puzzle_id, Run.length.is_not(None))
        if run.puzzle_id not in best:
            best[run.puzzle_id] = connection.scalar(select(func.min(Run.length)).where(*same_puzzle))
        shortest = best[run.puzzle_id]
        if shortest is not None and length > shortest:
            forgotten.add(run.id)
        elif length != shortest:
            best[run.puzzle_id] = length
            beaten = select(Run.id).where(*same_puzzle, Run.length > length, Run.solver_id == run.solver_id)
            beaten = beaten.where(Run.complete == true(), Run.moves.is_not(None)).with_for_update(skip_locked=True)
            connection.execute(update(Run).where(Run.id.in_(beaten.correlate(None))).values(moves=None))
    return forgotten


def _apply_target(connection: Connection, lease: Lease, target: int) -> None:
    batch, puzzles = lease.offer.batch, {run.puzzle_id for run in lease.runs}
    if reached := [puzzle for puzzle in puzzles if connection.scalar(select(at_target(batch, puzzle, target)))]:
        cancel_restarts_at_target(connection, batch, reached)
