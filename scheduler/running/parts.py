"""The life of a part: claimed under a lease, then done or handed back. `splits` has the run that it belongs to."""

import json
import math
import secrets
from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection, bindparam, delete, func, select, update

from puzzlemill.core.solving import parts
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.parts import PartKind
from puzzlemill.core.solving.result import Result, Status
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import BatchRow, PartRow, RunRow, SplitRow, WorkerRow
from puzzlemill.scheduler.running.leases import DETAILS, EXPIRY, HELD_PART, MAX_ATTEMPTS, Lease, spec_of
from puzzlemill.scheduler.running.offers import ClaimableBatch
from puzzlemill.scheduler.running.record import apply_target
from puzzlemill.scheduler.running.run_spec import Findings
from puzzlemill.scheduler.running.splits import LOCKING, SET_RUN, SET_SPLIT, SplitRun, add_parts
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.scheduler.transitions import HOLDER_NOTED, RELEASED
from puzzlemill.search.table_cache import stored_names

IS_EXPIRED = PartRow.lease.is_not(None) & (PartRow.lease_expires_at < now())
_HANDED_BACK = {**RELEASED, "worker_id": None, "began": None, "cpu_seconds": None}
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
_TAKE = update(PartRow).where(PartRow.id == _OLDEST.scalar_subquery())
_TAKE = _TAKE.values(attempts=PartRow.attempts + 1, lease_expires_at=EXPIRY)
_NOTE_WORKER = SET_RUN.values(**HOLDER_NOTED, status=Status.RUNNING, worker_id=bindparam("worker"))
_DETAILS_OF_HELD = (
    select(PartRow.kind, PartRow.work, PartRow.attempts, _LIVE_SLOTS, *DETAILS)
    .join_from(PartRow, RunRow, RunRow.id == PartRow.run_id)
    .where(*HELD_PART)
)
_LOCK = select(PartRow.run_id, PartRow.kind, PartRow.began, PartRow.attempts).where(*HELD_PART).with_for_update()
_SET_PART, _DELETE = update(PartRow).where(*HELD_PART), delete(PartRow).where(*HELD_PART)


def claim_part(database: Database, offer: ClaimableBatch, worker: int, seconds: float) -> Lease | None:
    """Take the oldest part of the first run that has one to give, if this machine has its table."""
    if not (offer.in_parts and offer.solvers):
        return None
    usable, token = {"tables": stored_names(), "solvers": list(offer.solvers)}, secrets.randbits(63)
    with database.write() as connection:
        if not (row := connection.execute(_FIRST_FREE, {"batch": offer.batch, **usable}).first()):
            return None
        run, key = SplitRun(**row._asdict()), {"run": row.run_id}
        held = {"lease": token, "worker_id": worker, "began": run.seconds}
        connection.execute(_TAKE, {**key, "seconds": seconds, **held})
        connection.execute(SET_SPLIT, {**key, "held": run.held + 1, "waiting": run.waiting - 1, "free": run.free - 1})
        connection.execute(_NOTE_WORKER, {**key, "worker": worker})
    with database.read() as connection:
        if not (taken := connection.execute(_DETAILS_OF_HELD, {"batch": offer.batch, "token": token}).first()):
            return None
    kind, work, attempt, live_slots, *details = taken
    size = part_size(run, min(offer.request.most_slots, max(int(live_slots), run.held + 1)))
    part = parts.Part(PartKind(kind), json.loads(work), run.required_table, run.nodes, *size)
    spec = spec_of(details, offer)._replace(attempt=attempt, part=part)
    return Lease(token=token, offer=offer, runs=[spec], limits=_limits_left(run, offer.request.limits))


def _limits_left(run: SplitRun, limits: Limits) -> Limits:
    return replace(limits, seconds=limits.seconds - (run.cpu_seconds if limits.clock == "cpu" else run.solve_seconds))


def keep_part(database: Database, lease: Lease, findings: Findings | None, cpu_seconds: float) -> SplitRun | None:
    """Store what a part under way has found and used, if the lease still holds it. Calling this again is safe."""
    with database.write() as connection:
        if not (part := connection.execute(_LOCK, lease.key).first()):
            return None
        connection.execute(_SET_PART, {**lease.key, "cpu_seconds": cpu_seconds})
        run = SplitRun.lock(connection, part.run_id)
        if findings:
            seconds = findings.improvements[-1].seconds if findings.improvements else 0.0
            run.add_findings(connection, part.began + seconds, findings.moves, findings.lower_bound)
        run.save(connection, lease.offer.request)
        return run


def record_part(
    database: Database, lease: Lease, result: Result, left: parts.Split | None, *, lost: bool = False
) -> SplitRun | None:
    """Replace a part by what is `left` of it, or else hand it back, and add its findings and effort to its run.

    A `lost` part keeps its counted attempt. None if the lease has passed on, so calling this again is safe.
    """
    request = lease.offer.request
    with database.write() as connection:
        if not (part := connection.execute(_LOCK, lease.key).first()):
            return None
        if left:
            connection.execute(_DELETE, lease.key)
        else:
            connection.execute(_SET_PART, {**lease.key, **_HANDED_BACK, "attempts": part.attempts - (not lost)})
        if left and part.kind != PartKind.COMBINE:
            add_parts(connection, lease.offer.batch, part.run_id, part.kind, left.parts)
        run, moment = SplitRun.lock(connection, part.run_id), part.began + result.solve_seconds
        run.add_effort(result, moment)
        run.add_findings(connection, moment, result.moves, result.lower_bound)
        if not lost or part.attempts >= MAX_ATTEMPTS:
            run.add_ending(result)
        if left and part.kind == PartKind.COMBINE:
            run.begin_iteration(connection, left)
        elif left and part.kind == PartKind.ITERATION:
            run.nodes += result.generated
        run.save(connection, request)
        if run.has_ended and request.target is not None:
            apply_target(connection, lease, request.target)
        return run


def take_back(connection: Connection, batch: int, *, spared: Collection[int], error: str) -> list[int]:
    """Free the batch's parts whose leases have expired, and return their runs. The third loss of one ends its run."""
    expired = select(PartRow.id, PartRow.run_id, PartRow.attempts).where(PartRow.batch_id == batch, IS_EXPIRED)
    lost = connection.execute(expired.where(PartRow.lease.not_in(spared)).with_for_update(skip_locked=True)).all()
    connection.execute(update(PartRow).where(PartRow.id.in_([part.id for part in lost])).values(_HANDED_BACK))
    request = Request.from_row(connection.execute(select(BatchRow).where(BatchRow.id == batch)).one())
    for id in (runs := sorted({part.run_id for part in lost})):
        run = SplitRun.lock(connection, id)
        if any(part.run_id == id and part.attempts >= MAX_ATTEMPTS for part in lost):
            run.fail(f"a part was {error}")
        run.save(connection, request)
    return runs


SHORTEST_SECONDS, LONGEST_SECONDS = 0.25, 8.0
_SECONDS_A_SLOT = 0.03
"""Parts are longer when more slots take turns at the run's lock."""
_PARTS_A_SLOT, _SPARE_PARTS = 1.5, 4
"""Parts are cut until there are this many, so that a slot which finishes one finds another."""
_TURNS_LEFT = 4
"""A part lasts no longer than lets each slot have this many more in the iteration."""
_LEAST_LEFT = 0.08
"""An iteration may outgrow the estimate, so at least this share is taken to be left."""


def part_size(run: SplitRun, slots: int) -> tuple[float, int]:
    """The seconds and the pieces for the part that is being claimed."""
    work, parts = _work_left(run), run.held + run.waiting
    worthwhile = work / max(SHORTEST_SECONDS, _SECONDS_A_SLOT * slots)
    wanted = min(_PARTS_A_SLOT * slots + _SPARE_PARTS, max(_SPARE_PARTS, worthwhile))
    pieces = 1 + math.ceil(max(0, wanted - parts) / (run.held + 1))
    is_awaited = parts <= min(wanted, slots)  # No part is in reserve, so slots may be waiting for this one's pieces.
    seconds = 0 if is_awaited else work / slots / _TURNS_LEFT
    return min(max(seconds, SHORTEST_SECONDS, _SECONDS_A_SLOT * run.held), LONGEST_SECONDS), pieces


def _work_left(run: SplitRun) -> float:
    """In seconds of one slot. Without an estimate, the run is taken to go on for half as long as it has."""
    if not (run.expected_nodes and run.generated):
        return run.cpu_seconds / 2
    nodes = max(run.expected_nodes - run.nodes, _LEAST_LEFT * run.nodes)
    return nodes * run.cpu_seconds / run.generated
