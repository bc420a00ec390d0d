"""Keeping what a run has found before it ends, so that no later attempt ends with less."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from puzzlemill.models import tables
from puzzlemill.models.db.bulk import insert_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Run
from puzzlemill.scheduler.leases import HELD, Lease
from puzzlemill.scheduler.run_spec import RunSpec
from sqlalchemy import Connection, delete, func, select, update

from puzzlemill.core.result import HeadStart, Improvement, Result, Status

_Row = tables.Improvement


class Findings(NamedTuple):
    """What this attempt at a run has so far."""

    run: RunSpec
    moves: list[str] | None
    """Verified and canonical."""
    lower_bound: int | None
    improvements: Sequence[Improvement]
    """All of this attempt's, thinned."""


def keep(database: Database, lease: Lease, findings: Findings) -> None:
    """Store the findings of a run under way, if the lease still holds it. Calling this again is safe."""
    with database.write() as connection:
        if store_best(connection, lease, findings):
            store_improvements(connection, lease, [findings])


def store_best(connection: Connection, lease: Lease, findings: Findings) -> bool:
    """Put the best solution and bound into the run's row. False if the lease has lost it."""
    moves, bound = _best_of(findings.run.head_start, findings.moves, findings.lower_bound)
    if moves is not None and (bound or 0) > len(moves):
        bound = None
    best = update(Run).where(*HELD, Run.id == findings.run.id).values(lower_bound=bound)
    if moves is not None:
        best = best.values(moves=" ".join(moves), length=len(moves))
    return connection.execute(best, lease.key).rowcount > 0


def store_improvements(connection: Connection, lease: Lease, found: Iterable[Findings]) -> None:
    """Replace this attempt's improvements, for runs that are locked under the lease."""
    if found := [findings for findings in found if findings.improvements]:
        runs = [findings.run.id for findings in found]
        connection.execute(delete(_Row).where(_Row.run_id.in_(runs), _Row.lease == lease.token))
        rows = [(each.run.id, lease.token, *point) for each in found for point in _new_points(connection, each)]
        insert_rows(connection, _Row, ("run_id", "lease", *Improvement._fields), rows)


def no_worse_than_before(run: RunSpec, result: Result) -> Result:
    """The result, with an earlier attempt's solution or bound wherever that is better."""
    if run.head_start is None or (result.status == Status.UNSOLVABLE and run.head_start.moves is None):
        return result
    moves, bound = _best_of(run.head_start, result.moves, result.lower_bound)
    if (moves, bound) == (result.moves, result.lower_bound):
        return result
    result = replace(result, moves=moves, lower_bound=bound, complete=False)
    if moves is None:
        return result
    if result.status == Status.UNSOLVABLE or (bound or 0) > len(moves):
        error = f"a proof contradicts a verified solution of {len(moves)} moves, so it is not kept"
        return replace(result, status=Status.SOLVED, optimal=False, lower_bound=None, error=error)
    return replace(result, status=Status.SOLVED, optimal=bound == len(moves))


def _best_of(earlier: HeadStart | None, moves: list[str] | None, bound: int | None) -> HeadStart:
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
