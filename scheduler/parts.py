"""The life of a part: claimed under a lease, then done or handed back. `splits` has the run that it belongs to."""

import json
import math
import secrets
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from puzzlemill.core import parts
from puzzlemill.core.limits import Limits
from puzzlemill.core.parts import PartKind
from puzzlemill.core.result import Result, Status, StoppedBy
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.iterations import seconds_left
from puzzlemill.models.tables import Batch, Improvement, Part, Run, Split, Worker
from puzzlemill.scheduler import splits
from puzzlemill.scheduler.findings import best_of
from puzzlemill.scheduler.leases import DETAILS, EXPIRY, HELD_PART, MAX_ATTEMPTS, Lease, head_start_of, spec_of
from puzzlemill.scheduler.offers import Offer
from puzzlemill.scheduler.record import apply_target, error_text
from puzzlemill.scheduler.request import Request
from puzzlemill.scheduler.run_spec import Findings
from puzzlemill.scheduler.splits import SET_RUN, SET_SPLIT, Review
from puzzlemill.scheduler.transitions import HOLDER_NOTED, RELEASED
from puzzlemill.search.table_cache import stored_names

SHORTEST_SECONDS, LONGEST_SECONDS = 0.25, 5.0
"""How long a part may take before it hands back the rest."""
_PARTS_A_SLOT = 2
"""Parts split until there are this many for each slot."""
_CONTRADICTION = "a proof contradicts a verified solution"

IS_EXPIRED = Part.lease.is_not(None) & (Part.lease_expires_at < now())
_HANDED_BACK = {**RELEASED, "worker_id": None, "began": None, "cpu_seconds": None}
_FIRST_FREE = (
    splits.LOCKING.where(
        Split.batch_id == bindparam("batch"),
        Split.free > 0,
        Split.required_table.is_(None) | Split.required_table.in_(bindparam("tables")),
        Run.solver_id.in_(bindparam("solvers")),
    )
    .order_by(Split.run_id)
    .limit(1)
)
_LIVE_SLOTS = select(func.coalesce(func.sum(Worker.slots), 0)).where(Worker.alive_until > now()).scalar_subquery()
_NEXT = (
    select(Part.id, Part.kind, Part.work, Part.attempts, _LIVE_SLOTS, *DETAILS)
    .join_from(Part, Run, Run.id == Part.run_id)
    .where(Part.run_id == bindparam("run"), Part.lease.is_(None))
    .order_by(Part.id)
    .limit(1)
)
_TAKE = update(Part).where(Part.id == bindparam("part")).values(attempts=Part.attempts + 1, lease_expires_at=EXPIRY)
_NOTE_WORKER = SET_RUN.values(**HOLDER_NOTED, status=Status.RUNNING, worker_id=bindparam("worker"))
_HELD = select(Part.kind, Part.began, Part.attempts).where(*HELD_PART)
_SET_PART, _DELETE = update(Part).where(*HELD_PART), delete(Part).where(*HELD_PART)
_STATE_IF_DONE = select(Split.state).where(
    Split.run_id == bindparam("run"),
    ~select(Part.id).where(Part.run_id == bindparam("run"), Part.kind != PartKind.EXTRA).exists(),
)


def claim_part(database: Database, offer: Offer, worker: int, seconds: float) -> Lease | None:
    """Take the oldest part of the first run that has one to give, if this machine has its table."""
    if not (offer.in_parts and offer.solvers):
        return None
    usable, token = {"tables": stored_names(), "solvers": list(offer.solvers)}, secrets.randbits(63)
    with database.write() as connection:
        if not (run := connection.execute(_FIRST_FREE, {"batch": offer.batch, **usable}).first()):
            return None
        key = {"run": run.run_id}
        id, kind, work, attempts, live_slots, *details = connection.execute(_NEXT, key).one()
        held = {"lease": token, "worker_id": worker, "began": run.seconds}
        connection.execute(_TAKE, {"part": id, "seconds": seconds, **held})
        connection.execute(SET_SPLIT, {**key, "held": run.held + 1, "waiting": run.waiting - 1, "free": run.free - 1})
        connection.execute(_NOTE_WORKER, {**key, "worker": worker})
    allowance = _allowance(run, min(offer.request.most_slots, int(live_slots)))
    part = parts.Part(PartKind(kind), json.loads(work), run.required_table, run.nodes, *allowance)
    spec = spec_of(details, offer)._replace(attempt=attempts + 1, part=part)
    return Lease(token=token, offer=offer, runs=[spec], limits=_limits_left(run, offer.request.limits))


def _allowance(run: Any, slots: int) -> tuple[float, int]:
    """A part's seconds and pieces. Long parts cost the least, but slots idle while an iteration's last ones finish."""
    parts_now = run.held + run.waiting
    pieces = 1 + math.ceil(max(0, _PARTS_A_SLOT * slots - parts_now) / (run.held + 1))
    if parts_now < slots:
        return SHORTEST_SECONDS, pieces
    left = seconds_left(run)
    seconds = run.seconds / 10 if left is None else max(run.seconds / 50, left / 3)
    return min(max(SHORTEST_SECONDS, seconds), LONGEST_SECONDS), pieces


def _limits_left(run: Any, limits: Limits) -> Limits:
    return replace(limits, seconds=limits.seconds - (run.cpu_seconds if limits.clock == "cpu" else run.solve_seconds))


def keep_part(database: Database, lease: Lease, findings: Findings | None, cpu_seconds: float) -> Review | None:
    """Store what a part under way has found and used, if the lease still holds it. Calling this again is safe."""
    with database.write() as connection:
        run, part = _lock(connection, lease)
        if not part:
            return None
        connection.execute(_SET_PART, {**lease.key, "cpu_seconds": cpu_seconds})
        if findings:
            seconds = findings.improvements[-1].seconds if findings.improvements else 0.0
            _share(connection, run, part.began + seconds, findings.moves, findings.lower_bound)
        return _review(connection, lease)


def record_part(
    database: Database, lease: Lease, result: Result, left: parts.Split | None, *, lost: bool = False
) -> Review | None:
    """Add a part's findings and effort to its run, and replace it by what is `left`. Without that, hand it back.

    A `lost` part keeps its counted attempt. None if the lease has passed on, so calling this again is safe.
    """
    with database.write() as connection:
        run, part = _lock(connection, lease)
        if not part:
            return None
        moment = part.began + result.solve_seconds
        _add_effort(connection, run, result, moment)
        _share(connection, run, moment, result.moves, result.lower_bound)
        if left:
            connection.execute(_DELETE, lease.key)
            _replace_part(connection, run, part.kind, left, result.generated)
        else:
            connection.execute(_SET_PART, {**lease.key, **_HANDED_BACK, "attempts": part.attempts - (not lost)})
        if not lost or part.attempts >= MAX_ATTEMPTS:
            _pass_on_ending(connection, run, result)
        return _review(connection, lease)


def take_back(connection: Connection, batch: int, *, spared: Collection[int], error: str) -> list[int]:
    """Free the batch's parts whose leases have expired, and return their runs. The third loss of one ends its run."""
    expired = (Part.batch_id == batch, IS_EXPIRED, Part.lease.not_in(spared))
    request = Request.from_row(connection.execute(select(Batch).where(Batch.id == batch)).one())
    runs = list(connection.scalars(select(Part.run_id).where(*expired).distinct().order_by(Part.run_id)))
    for run in (run for run in runs if splits.locked(connection, run)):
        own = (*expired, Part.run_id == run)
        if connection.scalar(select(select(Part.id).where(*own, Part.attempts >= MAX_ATTEMPTS).exists())):
            _end(connection, run, Status.ERROR, f"a part was {error}")
        connection.execute(update(Part).where(*own).values(_HANDED_BACK))
        splits.review(connection, run, request)
    return runs


def _lock(connection: Connection, lease: Lease) -> tuple[Any, Any]:
    run = splits.locked(connection, lease.runs[0].id)
    return run, run and connection.execute(_HELD, lease.key).first()


def _review(connection: Connection, lease: Lease) -> Review:
    request = lease.offer.request
    review = splits.review(connection, lease.runs[0].id, request)
    if review.has_ended and request.target is not None:
        apply_target(connection, lease, request.target)
    return review


def _add_effort(connection: Connection, run: Any, result: Result, moment: float) -> None:
    """Counts and CPU time add up. The run's clock moves on to the part's end, unless another has taken it further."""
    passed = max(0.0, moment - run.seconds)
    sums = {name: getattr(run, name) + getattr(result, name) for name in ("expanded", "generated", "cpu_seconds")}
    details = json.loads(run.details or "{}") | result.details
    totals = {
        "solve_seconds": run.solve_seconds + passed,
        "peak_memory_bytes": max(run.peak_memory_bytes, result.peak_memory_bytes),
        "details": json.dumps(details | {"parts": details.get("parts", 0) + 1}),
    }
    connection.execute(SET_RUN, {"run": run.run_id, **sums, **totals})
    connection.execute(SET_SPLIT, {"run": run.run_id, "seconds": run.seconds + passed})


def _share(connection: Connection, run: Any, moment: float, moves: list[str] | None, bound: int | None) -> None:
    """Give the run a shorter solution or a higher bound, from which later parts start."""
    bound = None if run.ending == Status.ERROR else bound  # No proof is trusted any more.
    moves, bound = best_of(head_start_of(run.moves, run.lower_bound), moves, bound)
    length = None if moves is None else len(moves)
    if length is not None and ((bound or 0) > length or run.ending == Status.UNSOLVABLE):
        _end(connection, run.run_id, Status.ERROR, _CONTRADICTION)
        bound = None
    if (length, bound) != (run.length, run.lower_bound):
        best = {"length": length, "lower_bound": bound}
        connection.execute(SET_RUN, {"run": run.run_id, **best, "moves": None if moves is None else " ".join(moves)})
        latest = connection.scalar(select(func.max(Improvement.seconds)).where(Improvement.run_id == run.run_id))
        connection.execute(insert(Improvement), {"run_id": run.run_id, "seconds": max(moment, latest or 0), **best})


def _replace_part(connection: Connection, run: Any, kind: str, left: parts.Split, nodes: int) -> None:
    """The step that combines an iteration is added here, and only when no other part of the iteration is left."""
    key = {"run": run.run_id}
    if kind == PartKind.COMBINE:
        connection.execute(SET_SPLIT, key | splits.iteration(left, run.seconds))
        splits.add_iteration(connection, run.batch_id, run.run_id, left)
    else:
        splits.add_parts(connection, run.batch_id, run.run_id, kind, left.parts)
    if kind == PartKind.ITERATION:
        connection.execute(SET_SPLIT, {**key, "nodes": run.nodes + nodes})
    if not left.parts and (state := connection.scalar(_STATE_IF_DONE, key)):
        splits.add_parts(connection, run.batch_id, run.run_id, PartKind.COMBINE, [json.loads(state)])


def _pass_on_ending(connection: Connection, run: Any, result: Result) -> None:
    """A part's error, its limit, or its proof that there is no solution is also its run's."""
    unsolvable = result.status == Status.UNSOLVABLE
    if result.error or (unsolvable and run.length is not None):
        _end(connection, run.run_id, Status.ERROR, result.error or _CONTRADICTION)
    elif unsolvable and run.ending != Status.ERROR:
        _end(connection, run.run_id, Status.UNSOLVABLE)
    elif result.stopped_by in (StoppedBy.TIME, StoppedBy.MEMORY) and not run.ending:
        _end(connection, run.run_id, Status.TIMEOUT if result.stopped_by == StoppedBy.TIME else Status.OUT_OF_MEMORY)


def _end(connection: Connection, run: int, status: Status, error: str | None = None) -> None:
    """Have the run end in this way, once its other parts have stopped."""
    connection.execute(SET_SPLIT, {"run": run, "ending": status.value})
    if error:
        connection.execute(SET_RUN, {"run": run, "error": error_text(error)})
