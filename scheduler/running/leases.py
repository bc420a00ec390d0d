"""Leases on runs and on parts: claiming them, renewing them, and handing them back."""

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    Executable,
    Float,
    bindparam,
    case,
    func,
    select,
    true,
    update,
)
from sqlalchemy.orm import InstrumentedAttribute

from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.parts import Part, PartKind
from puzzlemill.core.solving.result import Status, StoppedBy
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import STOP_REASON
from puzzlemill.models.tables import BatchRow, PartRow, PuzzleRow, RunRow, SourceRow, SplitRow, WorkerRow
from puzzlemill.scheduler.cancel import IS_RESTART, RELEASED, at_target
from puzzlemill.scheduler.running.offers import IS_WHOLE, ClaimableBatch
from puzzlemill.scheduler.running.run_spec import RunSpec, stored_findings
from puzzlemill.scheduler.running.splits import LOCKING, SET_RUN, SET_SPLIT, SplitRun
from puzzlemill.scheduler.submitting.backlog import refill
from puzzlemill.scheduler.submitting.drafts import pages
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.search.table_cache import stored_names


class Leasable:
    """The statements for leases on one table's rows. They are built once: building one costs more than running it."""

    def __init__(
        self,
        table: type[RunRow | PartRow],
        run_id: InstrumentedAttribute[int],
        *,
        is_leased: ColumnElement[bool],
        is_near: ColumnElement[bool],
        why_unwanted: ColumnElement[Any],
        when_renewed: dict[str, Any],
        when_free: dict[str, Any],
    ) -> None:
        """`is_near` lets an index find a lease's rows without reading those of all the other leases."""
        expiry = now(bindparam("seconds", type_=Float))
        self.table, self.run_id = table, run_id
        self.has_token = (table.batch_id == bindparam("batch"), is_leased, table.lease == bindparam("token"))
        self.is_held = (*self.has_token, is_near)
        self.is_expired = is_leased & (table.lease_expires_at < now())
        holder = {"worker_id": bindparam("worker"), "lease": bindparam("token"), "lease_expires_at": expiry}
        self.take = update(table).values(**holder, attempts=table.attempts + 1)
        self.free = update(table).values(**RELEASED, **when_free, worker_id=None)
        self.renew = update(table).where(*self.is_held).values(lease_expires_at=expiry, **when_renewed)
        self.renew_if_wanted = self.renew.where(why_unwanted.is_(None))
        self.unwanted = select(run_id, why_unwanted).where(*self.is_held)


_REACHED = case((IS_RESTART & at_target(BatchRow.id, RunRow.puzzle_id, BatchRow.target), StoppedBy.TARGET.value))
_WHY_RUN_UNWANTED = (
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
RUNS = Leasable(
    RunRow,
    RunRow.id,
    is_leased=RunRow.status == Status.RUNNING,
    is_near=RunRow.position.between(bindparam("first"), bindparam("last")),
    why_unwanted=_WHY_RUN_UNWANTED,
    when_renewed={"solve_seconds": case((RunRow.id == bindparam("current"), bindparam("so_far", type_=Float)))},
    when_free={"status": Status.QUEUED, "solve_seconds": None},
)
PARTS = Leasable(
    PartRow,
    PartRow.run_id,
    is_leased=PartRow.lease.is_not(None),
    is_near=true(),
    why_unwanted=_WHY_PART_UNWANTED,
    when_renewed={},
    when_free={"began": None, "cpu_seconds": None},
)


@dataclass(frozen=True, kw_only=True)
class Lease:
    """The sole right to give these runs their results, or to do one part of one run."""

    token: int
    batch: int
    request: Request
    runs: list[RunSpec]
    positions: tuple[int, int] = (0, 0)
    """The places in the batch's queue of its first run and its last. A part has none."""
    limits: Limits
    """The limits of each run. A part may use the time that its run has left."""

    @property
    def kind(self) -> Leasable:
        return PARTS if self.runs[0].part else RUNS

    @property
    def key(self) -> dict[str, int]:
        """The parameters of `Leasable.is_held`."""
        key, (first, last) = {"batch": self.batch, "token": self.token}, self.positions
        return key if self.kind is PARTS else key | {"first": first, "last": last}


def claim(database: Database, offer: ClaimableBatch, worker: int, most: int, seconds: float) -> Lease | None:
    """Lease one part, or else up to `most` runs, and count an attempt for each.

    Parts go first, so that a run that has begun is finished before others are split.
    """
    if not offer.solvers:
        return None
    token, limits = secrets.randbits(63), offer.request.limits
    terms = {"batch": offer.batch, "token": token, "worker": worker, "seconds": seconds}
    lease = partial(Lease, token=token, batch=offer.batch, request=offer.request)
    if offer.in_parts and (taken := _take_part(database, offer, terms)):
        run, used = taken
        return lease(runs=[run], limits=replace(limits, seconds=limits.seconds - used))
    if not (rows := _take_runs(database, offer, terms | {"most": most})):
        return None
    tables = _shared_tables(database, offer.request.queue, worker) if offer.in_parts else []
    return lease(runs=_specs_of(rows, offer, tables), positions=(rows[0].position, rows[-1].position), limits=limits)


def renew(
    database: Database, lease: Lease, seconds: float, *, if_wanted: bool = False, current: int = 0, so_far: float = 0.0
) -> bool:
    """Extend the lease. False if it has passed to someone else or, with `if_wanted`, if its runs should stop.

    The row of the `current` run also gets the seconds that it has taken `so_far`.
    """
    statement = lease.kind.renew_if_wanted if if_wanted else lease.kind.renew
    clock = {"current": current, "so_far": so_far} if lease.kind is RUNS else {}
    with database.single() as connection:
        return connection.execute(statement, {**lease.key, "seconds": seconds, **clock}).rowcount > 0


def unwanted_runs(database: Database, lease: Lease) -> dict[int, StoppedBy]:
    """The runs of the lease that should stop, and why."""
    with database.read() as connection:
        return {run: StoppedBy(reason) for run, reason in connection.execute(lease.kind.unwanted, lease.key) if reason}


def hand_back(connection: Connection, kind: Leasable, ids: Iterable[int], *, lost: bool, started: bool = True) -> None:
    """Free these locked rows for the next claim. Only a `lost` attempt stays counted."""
    table, free = kind.table, kind.free
    for page in pages(ids):
        values = {"attempts": table.attempts - int(not lost), **(_HOLDER_NOTED if started and kind is RUNS else {})}
        connection.execute(free.where(table.id.in_(page)).values(values))


_holder = select(WorkerRow.name).where(WorkerRow.id == RunRow.worker_id).correlate(RunRow).scalar_subquery()
_is_listed = func.replace(RunRow.earlier_workers, _holder, "") != RunRow.earlier_workers
_HOLDER_NOTED = {
    "earlier_workers": case(
        (_is_listed, RunRow.earlier_workers),
        else_=func.coalesce(RunRow.earlier_workers + " " + _holder, RunRow.earlier_workers, _holder),
    )
}
"""Adds a run's present worker to the list of those that have worked on it."""
_CONTENT = select(PuzzleRow.content).where(PuzzleRow.id == RunRow.puzzle_id).correlate(RunRow).scalar_subquery()
_LABELS = select(SourceRow.labels).where(SourceRow.id == RunRow.source_id).correlate(RunRow).scalar_subquery()
_DETAILS = (
    *(RunRow.position, RunRow.id, RunRow.attempts, RunRow.puzzle_id, RunRow.solver_id, RunRow.seed, _CONTENT),
    case((bindparam("with_labels", type_=Boolean), _LABELS), else_=""),
    *(RunRow.moves, RunRow.lower_bound),
)
_TAKEN_RUNS = select(*_DETAILS).where(*RUNS.has_token)
_LIVE_WORKERS = select(WorkerRow.id, WorkerRow.queues, WorkerRow.tables).where(WorkerRow.alive_until > now())


def _specs_of(rows: Iterable[Sequence[Any]], offer: ClaimableBatch, tables: Sequence[str] = ()) -> list[RunSpec]:
    """The runs that these values of _DETAILS describe."""
    specs = []
    for _, id, attempt, puzzle, solver_id, seed, content, labels, moves, bound in rows:
        solver, family = offer.solvers[solver_id], offer.families[solver_id]
        start, in_parts = stored_findings(moves, bound), offer.in_parts and not solver.plugin
        optional = start, in_parts, None, tables, offer.request.node_limit_of(solver, seed)
        specs.append(RunSpec(id, attempt, puzzle, solver_id, solver, seed, family, content, labels, *optional))
    return specs


def _take_runs(database: Database, offer: ClaimableBatch, terms: dict[str, Any]) -> list[Any]:
    """Their _DETAILS, in the order of the queue."""
    rows = _take_rows(database, offer, terms)
    if not rows and offer.has_backlog:
        refill(database, offer.batch)
        rows = _take_rows(database, offer, terms)
    return sorted(rows, key=itemgetter(0))


def _take_rows(database: Database, offer: ClaimableBatch, terms: dict[str, Any]) -> Sequence[Any]:
    solvers = tuple(offer.solvers) if offer.missing else None
    statement = _claim_statement(solvers, offer.in_parts, returning=not database.is_sqlite)
    wanted = terms | {"with_labels": any(solver.plugin for solver in offer.solvers.values())}
    if not database.is_sqlite:
        with database.single() as connection:
            return connection.execute(statement, wanted).all()
    with database.write() as connection:  # SQLite has RETURNING only from 3.35.
        connection.execute(statement, terms)
        return connection.execute(_TAKEN_RUNS, wanted).all()


@lru_cache(maxsize=64)
def _claim_statement(solvers: tuple[int, ...] | None, in_parts: bool, *, returning: bool) -> Executable:
    """Takes the first runs of the queue.

    A run whose last attempt was lost is taken alone: if it kills its holder again, no other run pays for that.
    """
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
    take = RUNS.take.where(RunRow.id.in_(chosen.add_cte(free, nest_here=True))).values(status=Status.RUNNING)
    return take.returning(*_DETAILS) if returning else take


def _shared_tables(database: Database, queue: str, worker: int) -> list[str]:
    """The tables that the queue's live workers have. None for a local pool, which can't leave work to them."""
    serving = {id: tables for id, queues, tables in database.rows(_LIVE_WORKERS) if queue in queues}
    return sorted(set().union(*serving.values())) if worker in serving else []


_FIRST_FREE = (
    LOCKING.where(
        SplitRow.batch_id == bindparam("batch"),
        SplitRow.free > 0,
        SplitRow.required_table.is_(None) | SplitRow.required_table.in_(bindparam("tables")),
        RunRow.solver_id.in_(bindparam("solvers")),
    )
    .order_by(SplitRow.run_id)
    .limit(1)
)
_LIVE_SLOTS = select(func.coalesce(func.sum(WorkerRow.slots), 0)).where(WorkerRow.alive_until > now()).scalar_subquery()
_OLDEST = (
    select(func.min(PartRow.id)).where(PartRow.run_id == bindparam("run"), PartRow.lease.is_(None)).correlate(None)
)
_TAKE_PART = PARTS.take.where(PartRow.id == _OLDEST.scalar_subquery())
_NOTE_WORKER = SET_RUN.values(**_HOLDER_NOTED, status=Status.RUNNING, worker_id=bindparam("worker"))
_HELD_PART = (
    select(PartRow.kind, PartRow.work, PartRow.attempts, _LIVE_SLOTS, *_DETAILS)
    .join_from(PartRow, RunRow, RunRow.id == PartRow.run_id)
    .where(*PARTS.is_held)
)


def _take_part(database: Database, offer: ClaimableBatch, terms: dict[str, Any]) -> tuple[RunSpec, float] | None:
    """The oldest free part of the first run whose table this machine has, and the seconds that this run has used."""
    usable = {"batch": offer.batch, "tables": stored_names(), "solvers": list(offer.solvers)}
    with database.write() as connection:
        if not (row := connection.execute(_FIRST_FREE, usable).first()):
            return None
        run, key = SplitRun(**row._asdict()), {"run": row.run_id}
        connection.execute(_TAKE_PART, {**terms, **key, "began": run.seconds})
        connection.execute(SET_SPLIT, {**key, "held": run.held + 1, "waiting": run.waiting - 1, "free": run.free - 1})
        connection.execute(_NOTE_WORKER, {**key, "worker": terms["worker"]})
    with database.read() as connection:
        if not (taken := connection.execute(_HELD_PART, terms | {"with_labels": True}).first()):
            return None
    kind, work, attempt, live_slots, *details = taken
    slots = min(offer.request.most_slots, max(int(live_slots), run.held + 1))
    part = Part(PartKind(kind), json.loads(work), run.required_table, run.nodes, *run.part_size(slots), slots)
    used = run.cpu_seconds if offer.request.limits.clock == "cpu" else run.solve_seconds
    return _specs_of([details], offer)[0]._replace(attempt=attempt, part=part), used
