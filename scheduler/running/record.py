"""Storing results, and giving back the runs that have none."""

import json
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, func, select, true, update

from puzzlemill.core.solving.parts import Split
from puzzlemill.core.solving.result import Result
from puzzlemill.models.db.bulk import Row, update_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import RESULT_COLUMNS, PuzzleRow, RunRow
from puzzlemill.scheduler.cancel import at_target, cancel_restarts_at_target
from puzzlemill.scheduler.running import splits
from puzzlemill.scheduler.running.findings import no_worse_than, store_findings
from puzzlemill.scheduler.running.leases import Lease
from puzzlemill.scheduler.running.run_spec import Findings, RunSpec
from puzzlemill.scheduler.transitions import INTERRUPTED, QUEUED_AGAIN, RELEASED, error_text, lock_available

LONG_SOLUTION = 1000
"""A longer solution is kept only if its seed would not give it again, or if it is its puzzle's best."""
_COUNTERS = ("expanded", "generated", "peak_memory_bytes", "lower_bound")
_LARGEST_COUNT = 2**53
_in_column_order: Callable[[dict[str, Any]], Row] = itemgetter(*RESULT_COLUMNS)

Finished = tuple[RunSpec, Result]


def record(
    database: Database,
    lease: Lease,
    finished: Sequence[Finished],
    *,
    split: Sequence[tuple[RunSpec, Result, Split]] = (),
    unstarted: Sequence[RunSpec] = (),
    interrupted: Sequence[RunSpec] = (),
    lost: Sequence[RunSpec] = (),
    findings: Sequence[Findings] = (),
    memory_share: int | None = None,
) -> set[int]:
    """Settle runs of the lease in one transaction, and return the ids of those that it still held.

    The `split` go on in parts. The `unstarted` and the `interrupted` are queued again at no cost; the `lost` keep their
    counted attempt. Moves must be verified and canonical. Calling this again after a failure is safe.
    """
    request = lease.offer.request
    with database.write() as connection:
        held = store_findings(connection, lease, findings)
        accepted = [(run, no_worse_than(held[run.id], result)) for run, result in finished if run.id in held]
        share = None if request.limits.memory_bytes else memory_share
        _store_results(connection, accepted, share)
        for run, solo, parts in (each for each in split if each[0].id in held):
            connection.execute(splits.SET_RUN, {"run": run.id, "memory_share": share})
            splits.begin(connection, lease.offer.batch, request, run.id, solo, parts)
        for runs, values, refund in (
            (unstarted, QUEUED_AGAIN, 1),
            (interrupted, INTERRUPTED, 1),
            (lost, INTERRUPTED, 0),
        ):
            if ids := [run.id for run in runs if run.id in held]:
                connection.execute(
                    update(RunRow).where(RunRow.id.in_(ids)).values(**values, attempts=RunRow.attempts - refund)
                )
        if request.target is not None:
            apply_target(connection, lease, request.target)
    return set(held)


def _store_results(connection: Connection, finished: Sequence[Finished], memory_share: int | None) -> None:
    forgotten = _moves_to_forget(connection, finished)
    if rows := [(*_row(result, run.id not in forgotten), memory_share, None, None, run.id) for run, result in finished]:
        update_rows(connection, RunRow, (*RESULT_COLUMNS, "memory_share", *RELEASED), rows, stamp="finished_at")


def _row(result: Result, with_moves: bool) -> Row:
    """The values of RESULT_COLUMNS. A field is stored as it is, unless it is named here."""
    unfit = {name: count for name in _COUNTERS if not 0 <= ((count := getattr(result, name)) or 0) <= _LARGEST_COUNT}
    details = result.details | {name: f"{count}, which is out of range" for name, count in unfit.items()}
    return _in_column_order(
        vars(result)
        | dict.fromkeys(unfit)
        | {
            "status": result.status.value,
            "stopped_by": result.stopped_by and str(result.stopped_by),
            "length": result.length,
            "error": result.error and error_text(result.error),
            "details": json.dumps(details) if details else None,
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
        same_puzzle = (RunRow.puzzle_id == run.puzzle_id, RunRow.length.is_not(None))
        if run.puzzle_id not in best:
            best[run.puzzle_id] = connection.scalar(select(func.min(RunRow.length)).where(*same_puzzle))
        shortest = best[run.puzzle_id]
        if shortest is not None and length > shortest:
            forgotten.add(run.id)
        elif length != shortest:
            best[run.puzzle_id] = length
            beaten = select(RunRow.id).where(*same_puzzle, RunRow.length > length, RunRow.solver_id == run.solver_id)
            beaten = beaten.where(RunRow.complete == true(), RunRow.moves.is_not(None))
            connection.execute(update(RunRow).where(lock_available(beaten)).values(moves=None))
    return forgotten


def apply_target(connection: Connection, lease: Lease, target: int) -> None:
    batch, puzzles = (
        lease.offer.batch,
        select(PuzzleRow.id).where(PuzzleRow.id.in_({run.puzzle_id for run in lease.runs})),
    )
    if reached := connection.scalars(puzzles.where(at_target(batch, PuzzleRow.id, target))).all():
        cancel_restarts_at_target(connection, batch, reached)
