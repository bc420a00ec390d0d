"""Storing what a slot has done under a lease: checkpoints while it works, and outcomes at the end.

Nothing is stored once the lease has passed on, so a call can safely be repeated after a failure.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import add, attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, select, true, update

from puzzlemill.core.solving.parts import PartKind
from puzzlemill.core.solving.result import Findings, Improvement, Result, Status
from puzzlemill.core.system import events
from puzzlemill.models.db.bulk import insert_rows, update_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import RESULT_COLUMNS, ImprovementRow, PartRow, PuzzleRow, RunRow
from puzzlemill.scheduler.cancel import RELEASED, at_target, cancel_restarts_at_target, error_text, lock_available
from puzzlemill.scheduler.running import splits
from puzzlemill.scheduler.running.leases import PARTS, RUNS, Lease, hand_back
from puzzlemill.scheduler.running.run_spec import Checkpoint, Fate, Outcome, RunSpec, stored_findings
from puzzlemill.scheduler.running.splits import SplitRun

LONG_SOLUTION = 1000
"""A longer solution is kept only if its seed would not give it again, or if it is its puzzle's best."""
_COUNTERS = ("expanded", "generated", "peak_memory_bytes", "lower_bound")
_LARGEST_COUNT = 2**53
_LOCK_RUNS = select(RunRow.id, RunRow.moves, RunRow.lower_bound).where(*RUNS.is_held).with_for_update()
_LOCK_PART = select(PartRow.id, PartRow.run_id, PartRow.kind, PartRow.began).where(*PARTS.is_held).with_for_update()
_SET_PART, _DELETE_PART = update(PartRow).where(*PARTS.is_held), delete(PartRow).where(*PARTS.is_held)

_Finished = tuple[RunSpec, Result]
_ByFate = dict[Fate, list[Outcome]]


class Receipt(NamedTuple):
    """What came of storing something, and what the other slots should be told."""

    held: Collection[int] = ()
    """The runs that the lease still held."""
    wakes_slots: bool = False
    """Whether there are new parts to claim."""
    stops_slots: bool = False
    """Whether other slots' work may no longer be wanted."""
    split_run: SplitRun | None = None
    """The run, if the lease was on one of its parts."""


def keep(database: Database, lease: Lease, checkpoint: Checkpoint | None, cpu_seconds: float = 0.0) -> Receipt:
    """Store what the run under way has found. A part also stores its CPU time, if its run has a limit on the sum."""
    if checkpoint and lease.kind is PARTS and checkpoint.findings == checkpoint.run.head_start:
        checkpoint = None
    if not (checkpoint or (lease.kind is PARTS and lease.limits.clock == "cpu")):
        return Receipt()
    with database.write() as connection:
        if lease.kind is RUNS:
            return Receipt(_store_checkpoints(connection, lease, [checkpoint] if checkpoint else []))
        if not (part := connection.execute(_LOCK_PART, lease.key).first()):
            return Receipt()
        connection.execute(_SET_PART, {**lease.key, "cpu_seconds": cpu_seconds})
        return _save(connection, lease, _lock_run_of(connection, part, checkpoint))


def record(
    database: Database,
    lease: Lease,
    outcomes: Sequence[Outcome],
    checkpoint: Checkpoint | None = None,
    *,
    memory_share: int | None = None,
) -> Receipt:
    """End the lease in one transaction. Each outcome meets its `fate`, and what has no outcome is handed back."""
    started, by_fate = {each.run.id for each in outcomes}, defaultdict[Fate, list[Outcome]](list)
    unstarted = [run.id for run in lease.runs if run.id not in started]
    for each in outcomes:
        by_fate[each.fate].append(each)
    with database.write() as connection:
        if lease.kind is PARTS:
            outcome = outcomes[0] if outcomes else Outcome.broken_off(lease.runs[0])
            receipt = _record_part(connection, lease, outcome, checkpoint)
        else:
            receipt = _record_runs(connection, lease, by_fate, checkpoint, memory_share)
            hand_back(connection, RUNS, [id for id in unstarted if id in receipt.held], lost=False, started=False)
        if lease.request.target is not None and (not receipt.split_run or receipt.split_run.has_ended):
            _apply_target(connection, lease, lease.request.target)
    _log(lease.batch, by_fate, unstarted, receipt)
    return receipt


def _record_runs(
    connection: Connection, lease: Lease, by_fate: _ByFate, checkpoint: Checkpoint | None, memory_share: int | None
) -> Receipt:
    checkpoints = [checkpoint] if checkpoint else []
    for fate, outcomes in by_fate.items():
        if fate == Fate.FINISHED:  # The result itself has the solution and the bound.
            checkpoints += [
                Checkpoint(each.run, Findings(), each.improvements) for each in outcomes if each.improvements
            ]
        else:
            checkpoints += [Checkpoint(each.run, Findings.of(each.result), each.improvements) for each in outcomes]
    held = _store_checkpoints(connection, lease, checkpoints)
    own = {fate: [each for each in by_fate[fate] if each.run.id in held] for fate in Fate}
    finished = [(each.run, _no_worse_than(held[each.run.id], each.result)) for each in own[Fate.FINISHED]]
    share, target = None if lease.limits.memory_bytes else memory_share, lease.request.target
    _store_results(connection, finished, share)
    for each in own[Fate.SPLIT]:
        assert each.remaining_parts
        connection.execute(splits.SET_RUN, {"run": each.run.id, "memory_share": share})
        splits.begin(connection, lease.batch, lease.request, each.run.id, each.result, each.remaining_parts)
    for fate in (Fate.HANDED_BACK, Fate.LOST):
        hand_back(connection, RUNS, [each.run.id for each in own[fate]], lost=fate == Fate.LOST)
    lengths = (result.length for _, result in finished)
    reached = target is not None and any(length is not None and length <= target for length in lengths)
    return Receipt(held, wakes_slots=bool(own[Fate.SPLIT]), stops_slots=reached)


def _record_part(connection: Connection, lease: Lease, outcome: Outcome, checkpoint: Checkpoint | None) -> Receipt:
    """Replace the part by its remaining parts, or else hand it back. Its findings and effort are added to its run."""
    if not (part := connection.execute(_LOCK_PART, lease.key).first()):
        return Receipt()
    result, remaining = outcome.result, outcome.remaining_parts
    if not remaining:
        hand_back(connection, PARTS, [part.id], lost=outcome.lost)
    else:
        connection.execute(_DELETE_PART, lease.key)
        if part.kind != PartKind.COMBINE:
            splits.add_parts(connection, lease.batch, part.run_id, part.kind, remaining.parts)
    run, moment = _lock_run_of(connection, part, checkpoint), part.began + result.solve_seconds
    run.add_effort(result, moment)
    run.add_findings(connection, moment, Findings.of(result))
    if outcome.is_final:
        run.add_ending(result)
    if remaining and part.kind == PartKind.COMBINE:
        run.begin_iteration(connection, remaining)
    elif remaining and part.kind == PartKind.ITERATION:
        run.nodes += result.generated or 0
    return _save(connection, lease, run)


def _lock_run_of(connection: Connection, part: Any, checkpoint: Checkpoint | None) -> SplitRun:
    """Lock the part's run, and add the checkpoint to it."""
    run = SplitRun.lock(connection, part.run_id)
    if checkpoint:
        seconds = checkpoint.improvements[-1].seconds if checkpoint.improvements else 0.0
        run.add_findings(connection, part.began + seconds, checkpoint.findings)
    return run


def _save(connection: Connection, lease: Lease, run: SplitRun) -> Receipt:
    run.save(connection, lease.request)
    stops_slots = bool(run.ending and (run.held or lease.request.target is not None))
    return Receipt([run.run_id], run.wakes_slots, stops_slots, run)


def _store_checkpoints(
    connection: Connection, lease: Lease, checkpoints: Sequence[Checkpoint]
) -> dict[int, Findings | None]:
    """Lock the runs that the lease still holds, and return all that each has found. A row only ever gets better."""
    locked = connection.execute(_LOCK_RUNS, lease.key).all()
    held = {run: stored_findings(moves, bound) for run, moves, bound in locked}
    checkpoints = [each for each in checkpoints if each.run.id in held]
    for run, found, _ in (each for each in checkpoints if each.findings != Findings()):
        best, _ = found.merge(held[run.id])
        held[run.id] = best
        solution = {} if best.moves is None else {"moves": " ".join(best.moves), "length": best.length}
        connection.execute(splits.SET_RUN, {"run": run.id, "lower_bound": best.lower_bound, **solution})
    # This attempt's improvements are replaced, because they may have been thinned since they were last stored.
    if latest := {each.run.id: each for each in checkpoints if each.improvements}:
        table = ImprovementRow
        connection.execute(delete(table).where(table.run_id.in_(latest), table.lease == lease.token))
        rows = [(run, lease.token, *point) for run, each in latest.items() for point in _new_points(connection, each)]
        insert_rows(connection, table, ("run_id", "lease", *Improvement._fields), rows)
    return held


def _new_points(connection: Connection, checkpoint: Checkpoint) -> Sequence[Improvement]:
    """The improvements that beat the earlier attempts, timed so that the run has one curve."""
    run = checkpoint.run
    if run.head_start is None:
        return checkpoint.improvements
    before, cpu_before = splits.last_improved(connection, run.id)
    points = [Improvement(before, run.head_start.length, run.head_start.lower_bound)]
    # A solver that does not resume starts again, and so takes as long as before to get there.
    after: Callable[[float, float], float] = add if run.solver.resumes else max
    for point in checkpoint.improvements:
        last = points[-1]
        length = min((each for each in (point.length, last.length) if each is not None), default=None)
        bound = max((each for each in (point.lower_bound, last.lower_bound) if each is not None), default=None)
        if (length, bound) != (last.length, last.lower_bound):
            cpu_seconds = point.cpu_seconds and after(cpu_before, point.cpu_seconds)
            points.append(Improvement(after(before, point.seconds), length, bound, cpu_seconds))
    return points[1:]


def _no_worse_than(stored: Findings | None, result: Result) -> Result:
    """The result, with the stored solution or bound wherever that is better."""
    if stored is None or (result.status == Status.UNSOLVABLE and stored.moves is None):
        return result
    best, contradiction = Findings.of(result).merge(stored)
    if best == Findings.of(result):
        return result
    return replace(
        result,
        status=result.status if best.moves is None else Status.SOLVED,
        moves=best.moves,
        lower_bound=best.lower_bound,
        optimal=best.optimal,
        complete=False,
        error=result.error or contradiction,
    )


def _store_results(connection: Connection, finished: Sequence[_Finished], memory_share: int | None) -> None:
    """A field of a result is stored as it is, unless it is named here. Going by columns is quicker than by rows."""
    if not finished:
        return
    runs, results = zip(*finished, strict=True)
    columns = {name: list(map(attrgetter(name), results)) for name in RESULT_COLUMNS}
    _move_unfit_counts_to_details(columns)
    forgotten = _moves_to_forget(connection, finished)
    columns |= {
        "status": list(map(str, columns["status"])),
        "stopped_by": [reason and str(reason) for reason in columns["stopped_by"]],
        # Only a complete run of our own solvers has counted its memory exactly. Any other 0 was not measured.
        "peak_memory_bytes": [
            peak if peak or complete else None
            for peak, complete in zip(columns["peak_memory_bytes"], columns["complete"], strict=True)
        ],
        "error": [error and error_text(error) for error in columns["error"]],
        "details": list(map(_details_text, runs, columns["details"], columns["lower_bound"])),
        "moves": [
            None if result.moves is None or run.id in forgotten else " ".join(result.moves) for run, result in finished
        ],
        **{name: [value] * len(runs) for name, value in {"memory_share": memory_share, **RELEASED}.items()},
    }
    update_rows(connection, RunRow, [run.id for run in runs], columns, stamp="finished_at")


def _move_unfit_counts_to_details(columns: dict[str, list[Any]]) -> None:
    details = columns["details"]
    for name in _COUNTERS:
        for at, count in enumerate(counts := columns[name]):
            if count and not 0 <= count <= _LARGEST_COUNT:
                counts[at], details[at] = None, details[at] | {name: f"{count}, which is out of range"}


def _details_text(run: RunSpec, details: dict[str, int | str], lower_bound: int | None) -> str | None:
    """A bound from a killed process, or from an earlier attempt, comes without the name of what proved it."""
    if lower_bound is not None and "proved_by" not in details:
        details = details | {"proved_by": run.solver.name}
    if not details:
        return None
    return json.dumps(details) if run.solver.plugin else _usual_details(tuple(details.items()))


@lru_cache(maxsize=256)
def _usual_details(items: tuple[tuple[str, int | str], ...]) -> str:
    """The built-in solvers say the same of most runs."""
    return json.dumps(dict(items))


def _moves_to_forget(connection: Connection, finished: Sequence[_Finished]) -> set[int]:
    """The long restarts that are not their puzzle's best. A new best also deletes the moves of those it beats."""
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


def _apply_target(connection: Connection, lease: Lease, target: int) -> None:
    puzzles = select(PuzzleRow.id).where(PuzzleRow.id.in_({run.puzzle_id for run in lease.runs}))
    if reached := connection.scalars(puzzles.where(at_target(lease.batch, PuzzleRow.id, target))).all():
        cancel_restarts_at_target(connection, lease.batch, reached)


def _log(batch: int, by_fate: _ByFate, unstarted: Sequence[int], receipt: Receipt) -> None:
    def line(outcome: Outcome) -> dict[str, Any]:
        run, result = outcome.run, outcome.result
        return {"batch": batch, "run": run.id, "status": result.status, "length": result.length, "error": result.error}

    held = receipt.held
    late = (each for outcomes in by_fate.values() for each in outcomes if each.run.id not in held)
    events.info_each(Fate.FINISHED.value, (line(each) for each in by_fate[Fate.FINISHED] if each.run.id in held))
    events.info_each("late result dropped", (line(each) for each in late if not each.interrupted))
    for fate in (Fate.SPLIT, Fate.PART_DONE, Fate.LOST):
        for each in (each for each in by_fate[fate] if each.run.id in held):
            events.info(fate.value, batch=batch, run=each.run.id, error=each.result.error)
    if returned := [id for id in (*(each.run.id for each in by_fate[Fate.HANDED_BACK]), *unstarted) if id in held]:
        events.info(Fate.HANDED_BACK.value, batch=batch, run=returned[0], runs=len(returned))
    if (run := receipt.split_run) and run.has_ended:
        events.info(Fate.FINISHED.value, batch=batch, run=run.run_id, status=run.status, length=run.length)
