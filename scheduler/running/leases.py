"""Claiming runs, and keeping alive the claim on runs or on a part."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Executable, Float, bindparam, case, func, select, true, update

from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import HeadStart, Status, StoppedBy
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import STOP_REASON
from puzzlemill.models.tables import BatchRow, PartRow, PuzzleRow, RunRow, SourceRow, SplitRow, WorkerRow
from puzzlemill.scheduler.cancel import IS_RESTART, at_target
from puzzlemill.scheduler.running.offers import IS_WHOLE, ClaimableBatch
from puzzlemill.scheduler.running.run_spec import RunSpec
from puzzlemill.scheduler.submitting.backlog import refill

MAX_ATTEMPTS = 3


@dataclass(frozen=True, kw_only=True)
class Lease:
    """The sole right to give these runs their results, or to do one part of one run."""

    token: int
    offer: ClaimableBatch
    runs: list[RunSpec]
    limits: Limits
    """For each run. A part has what its run has left."""

    @property
    def is_for_part(self) -> bool:
        return self.runs[0].part is not None

    @property
    def key(self) -> dict[str, int]:
        """The parameters of HELD."""
        return {"batch": self.offer.batch, "token": self.token}


# These statements are built once: building one costs more than running it.
HELD = (RunRow.batch_id == bindparam("batch"), RunRow.status == Status.RUNNING, RunRow.lease == bindparam("token"))
"""Selects the runs that are still a lease's."""
HELD_PART = (PartRow.batch_id == bindparam("batch"), PartRow.lease == bindparam("token"))
EXPIRY = now(bindparam("seconds", type_=Float))
_REACHED = case((IS_RESTART & at_target(BatchRow.id, RunRow.puzzle_id, BatchRow.target), StoppedBy.TARGET.value))
_WHY_UNWANTED = (
    select(func.coalesce(STOP_REASON, case((BatchRow.target.is_not(None), _REACHED))))
    .where(BatchRow.id == RunRow.batch_id)
    .correlate(RunRow)
    .scalar_subquery()
)
_WHY_PART_UNWANTED = (
    select(func.coalesce(STOP_REASON, case((SplitRow.ending.is_not(None), StoppedBy.CANCEL.value))))
    .where(BatchRow.id == PartRow.batch_id, SplitRow.run_id == PartRow.run_id, SplitRow.batch_id == BatchRow.id)
    .correlate(PartRow)
    .scalar_subquery()
)
DETAILS = (
    *(RunRow.id, RunRow.attempts, RunRow.puzzle_id, RunRow.solver_id, RunRow.seed),
    *(
        select(column).where(column.table.c.id == id).correlate(RunRow).scalar_subquery()
        for column, id in (
            (PuzzleRow.__table__.c.family, RunRow.puzzle_id),
            (PuzzleRow.__table__.c.content, RunRow.puzzle_id),
            (SourceRow.__table__.c.labels, RunRow.source_id),
        )
    ),
    *(RunRow.moves, RunRow.lower_bound, RunRow.position),
)
_DETAILS_OF_HELD = select(*DETAILS).where(*HELD)
_LIVE_WORKERS = select(WorkerRow.id, WorkerRow.queues, WorkerRow.tables).where(WorkerRow.alive_until > now())


class _Upkeep(NamedTuple):
    renew: Executable
    renew_if_wanted: Executable
    unwanted: Executable


def _upkeep(table: type[RunRow | PartRow], run: Any, held: Sequence[Any], why_unwanted: ColumnElement[Any]) -> _Upkeep:
    renewal = update(table).where(*held).values(lease_expires_at=EXPIRY)
    return _Upkeep(renewal, renewal.where(why_unwanted.is_(None)), select(run, why_unwanted).where(*held))


_OF_RUNS = _upkeep(RunRow, RunRow.id, HELD, _WHY_UNWANTED)
_OF_PART = _upkeep(PartRow, PartRow.run_id, HELD_PART, _WHY_PART_UNWANTED)


@lru_cache(maxsize=64)
def _claim_statement(solvers: tuple[int, ...] | None, in_parts: bool, *, returning: bool) -> Executable:
    """Takes the head of the queue and, unless an attempt at that was lost, the fresh runs behind it."""
    queue = select(RunRow.id, RunRow.attempts, RunRow.position).where(
        RunRow.batch_id == bindparam("batch"), RunRow.status == Status.QUEUED
    )
    if solvers is not None:
        queue = queue.where(RunRow.solver_id.in_(solvers))
    if in_parts:
        queue = queue.where(IS_WHOLE)
    # PostgreSQL may run a plain subquery again for each row, and so pass its LIMIT. It runs a CTE once.
    front = queue.order_by(RunRow.position).limit(bindparam("most")).with_for_update(skip_locked=True)
    free = front.correlate(None).cte("free", nesting=True)
    head = select(free.c.id, free.c.attempts).order_by(free.c.position).limit(1).correlate(None).subquery("head")
    chosen = (
        select(free.c.id).join(head, true()).where((free.c.id == head.c.id) | (free.c.attempts + head.c.attempts == 0))
    )
    take = update(RunRow).where(RunRow.id.in_(chosen.add_cte(free, nest_here=True)))
    take = take.values(
        status=Status.RUNNING,
        attempts=RunRow.attempts + 1,
        worker_id=bindparam("worker"),
        lease=bindparam("token"),
        lease_expires_at=EXPIRY,
    )
    return take.returning(*DETAILS) if returning else take


def claim(database: Database, offer: ClaimableBatch, worker: int, most: int, seconds: float) -> Lease | None:
    """Take up to `most` runs and count an attempt for each.

    A run whose last attempt was lost is taken alone: if it kills its holder again, no other run pays for that.
    """
    if not offer.solvers:
        return None
    lease = Lease(token=secrets.randbits(63), offer=offer, runs=[], limits=offer.request.limits)
    terms = {**lease.key, "worker": worker, "seconds": seconds, "most": most}
    rows = _take(database, lease, terms)
    if not rows and offer.has_backlog:
        refill(database, offer.batch)
        rows = _take(database, lease, terms)
    tables = _shared_tables(database, offer.request.queue, worker) if rows and offer.in_parts else []
    lease.runs.extend(spec_of(row, offer, tables) for row in sorted(rows, key=attrgetter("position")))
    return lease if rows else None


def _shared_tables(database: Database, queue: str, worker: int) -> list[str]:
    """A local pool has no queues, and leaves nothing to others."""
    with database.read() as connection:
        serving = {id: tables for id, queues, tables in connection.execute(_LIVE_WORKERS) if queue in queues}
    return sorted(set().union(*serving.values())) if worker in serving else []


def spec_of(details: Sequence[Any], offer: ClaimableBatch, shared_tables: Sequence[str] = ()) -> RunSpec:
    """From the values of DETAILS."""
    id, attempt, puzzle, solver_id, *rest, moves, bound, _ = details
    solver = offer.solvers[solver_id]
    start, in_parts = head_start_of(moves, bound), offer.in_parts and not solver.plugin
    return RunSpec._make((id, attempt, puzzle, solver_id, solver, *rest, start, in_parts, None, shared_tables))


def head_start_of(moves: str | None, lower_bound: int | None) -> HeadStart | None:
    """What a run's row has so far, if anything."""
    if moves is None:
        return None if lower_bound is None else HeadStart(None, lower_bound)
    return HeadStart(moves.split(), lower_bound)


def _take(database: Database, lease: Lease, terms: dict[str, Any]) -> Sequence[Any]:
    solvers = tuple(lease.offer.solvers) if lease.offer.missing else None
    statement = _claim_statement(solvers, lease.offer.in_parts, returning=not database.is_sqlite)
    if not database.is_sqlite:
        with database.single() as connection:
            return connection.execute(statement, terms).all()
    with database.write() as connection:  # SQLite has RETURNING only from 3.35.
        connection.execute(statement, terms)
        return connection.execute(_DETAILS_OF_HELD, lease.key).all()


def renew(database: Database, lease: Lease, seconds: float) -> bool:
    """Extend the lease; false if it has passed to someone else."""
    return _extend(database, _upkeep_of(lease).renew, lease, seconds)


def renew_if_wanted(database: Database, lease: Lease, seconds: float) -> bool:
    """The same in one statement, but false too if the lease's runs should stop."""
    return _extend(database, _upkeep_of(lease).renew_if_wanted, lease, seconds)


def unwanted_runs(database: Database, lease: Lease) -> dict[int, StoppedBy]:
    """The runs of the lease that should stop, and why."""
    with database.read() as connection:
        reasons = connection.execute(_upkeep_of(lease).unwanted, lease.key)
        return {run: StoppedBy(reason) for run, reason in reasons if reason}


def _upkeep_of(lease: Lease) -> _Upkeep:
    return _OF_PART if lease.is_for_part else _OF_RUNS


def _extend(database: Database, statement: Executable, lease: Lease, seconds: float) -> bool:
    with database.single() as connection:
        return connection.execute(statement, {**lease.key, "seconds": seconds}).rowcount > 0
