"""Keeping what a run has found before it ends, so that no later attempt ends with less."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, delete, func, select, update

from puzzlemill.core.solving.result import HeadStart, Improvement, Result, Status
from puzzlemill.models import tables
from puzzlemill.models.db.bulk import insert_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import RunRow
from puzzlemill.scheduler.running.leases import HELD, Lease, head_start_of
from puzzlemill.scheduler.running.run_spec import Findings

_Row = tables.ImprovementRow
_LOCK = select(RunRow.id, RunRow.moves, RunRow.lower_bound).where(*HELD).with_for_update()

Stored = dict[int, HeadStart | None]
"""The runs that a lease holds, each with what its row has so far."""


def keep(database: Database, lease: Lease, findings: Findings) -> None:
    """Store the findings of a run under way, if the lease still holds it. Calling this again is safe."""
    with database.write() as connection:
        store_findings(connection, lease, [findings])


def store_findings(connection: Connection, lease: Lease, found: Sequence[Findings]) -> Stored:
    """Lock the lease's runs, and add these findings to those that it still holds. A row only ever gets better."""
    stored = {run: head_start_of(moves, bound) for run, moves, bound in connection.execute(_LOCK, lease.key)}
    found = [each for each in found if each.run.id in stored]
    for each in (each for each in found if (each.moves, each.lower_bound) != (None, None)):
        moves, bound = best_of(stored[each.run.id], each.moves, each.lower_bound)
        best = update(RunRow).where(RunRow.id == each.run.id)
        if moves is not None:
            best = best.values(moves=" ".join(moves), length=len(moves))
            bound = None if (bound or 0) > len(moves) else bound
        connection.execute(best.values(lower_bound=bound))
        stored[each.run.id] = HeadStart(moves, bound)
    _store_improvements(connection, lease, {each.run.id: each for each in found if each.improvements})
    return stored


def _store_improvements(connection: Connection, lease: Lease, latest: dict[int, Findings]) -> None:
    """Replace this attempt's improvements, which may have been thinned since they were last stored."""
    if latest:
        connection.execute(delete(_Row).where(_Row.run_id.in_(latest), _Row.lease == lease.token))
        rows = [(run, lease.token, *point) for run, each in latest.items() for point in _new_points(connection, each)]
        insert_rows(connection, _Row, ("run_id", "lease", *Improvement._fields), rows)


def no_worse_than(stored: HeadStart | None, result: Result) -> Result:
    """The result, with the stored solution or bound wherever that is better."""
    if stored is None or (result.status == Status.UNSOLVABLE and stored.moves is None):
        return result
    moves, bound = best_of(stored, result.moves, result.lower_bound)
    if (moves, bound) == (result.moves, result.lower_bound):
        return result
    result = replace(result, moves=moves, lower_bound=bound, complete=False)
    if moves is None:
        return result
    if result.status == Status.UNSOLVABLE or (bound or 0) > len(moves):
        error = f"a proof contradicts a verified solution of {len(moves)} moves, so it is not kept"
        return replace(result, status=Status.SOLVED, optimal=False, lower_bound=None, error=result.error or error)
    return replace(result, status=Status.SOLVED, optimal=bound == len(moves))


def best_of(earlier: HeadStart | None, moves: list[str] | None, bound: int | None) -> HeadStart:
    if earlier is None:
        return HeadStart(moves, bound)
    return HeadStart(
        min((each for each in (moves, earlier.moves) if each is not None), key=len, default=None),
        max((each for each in (bound, earlier.lower_bound) if each is not None), default=None),
    )


def _new_points(connection: Connection, findings: Findings) -> Sequence[Improvement]:
    """The improvements that beat the earlier attempts, timed so that the run has one curve."""
    run = findings.run
    if run.head_start is None:
        return findings.improvements
    before = connection.scalar(select(func.max(_Row.seconds)).where(_Row.run_id == run.id)) or 0.0
    # `auto` goes on from where it was. Any other solver starts again, and so takes as long to get there.
    goes_on = run.solver.name == "auto" and not run.solver.plugin
    moves, bound = run.head_start
    points = [Improvement(before, None if moves is None else len(moves), bound)]
    for point in findings.improvements:
        last, seconds = points[-1], before + point.seconds if goes_on else max(before, point.seconds)
        length = min((each for each in (point.length, last.length) if each is not None), default=None)
        bound = max((each for each in (point.lower_bound, last.lower_bound) if each is not None), default=None)
        if (length, bound) != (last.length, last.lower_bound):
            points.append(Improvement(seconds, length, bound))
    return points[1:]
