"""Recovery. Every worker and every waiting client sweeps, so no daemon has to."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, literal_column, or_, select, update

from puzzlemill.core.solving.result import Status
from puzzlemill.core.system import events
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import HAS_WORK, IS_OPEN, IS_STOPPED, has_runs
from puzzlemill.models.tables import BatchRow, PartRow, RunRow
from puzzlemill.scheduler.cancel import cancel_queued, ended_as
from puzzlemill.scheduler.proofs import withdraw_false_proofs
from puzzlemill.scheduler.running.leases import PARTS, RUNS, Leasable, Lease, hand_back
from puzzlemill.scheduler.running.run_spec import MAX_ATTEMPTS, may_try_again
from puzzlemill.scheduler.running.splits import SplitRun
from puzzlemill.scheduler.submitting.backlog import refill
from puzzlemill.scheduler.submitting.drafts import pages
from puzzlemill.scheduler.submitting.request import Request

_NEEDS = (
    has_runs(BatchRow.id, Status.RUNNING, RunRow.lease_expires_at < now()).label("runs_expired"),
    BatchRow.id.in_(select(PartRow.batch_id).where(PARTS.is_expired)).label("parts_expired"),
    IS_STOPPED.label("stopped"),
    ((BatchRow.backlog_runs > 0) & ~has_runs(BatchRow.id, Status.QUEUED)).label("drained"),
    (~HAS_WORK).label("finished"),
)
_SURVEY = select(BatchRow.id, *_NEEDS).where(IS_OPEN, or_(*_NEEDS))
_SURVEY_OF_ONE = _SURVEY.where(BatchRow.id == bindparam("batch"))
_LOST = f"lost {MAX_ATTEMPTS} times: each worker that took it died or stopped renewing its lease"
_FAILED = ended_as(Status.ERROR)
_GRACE_SECONDS = 3
"""Nobody could renew a lease while PostgreSQL was down, so their holders get this long to do so, or to record."""
_OPEN_SINCE: ColumnElement[datetime] = literal_column(
    "(SELECT min(backend_start) FROM pg_stat_activity WHERE backend_type = 'client backend')"
)
"""When the server began to accept connections. Its start time won't do, because a long recovery may follow it."""
_held_here: set[int] = set()


@contextmanager
def exempt_from_sweep(lease: Lease) -> Iterator[None]:
    """Keep this process from taking back its own lease, which may expire while the process is suspended."""
    _held_here.add(lease.token)
    try:
        yield
    finally:
        _held_here.discard(lease.token)


def sweep(database: Database, batch: int | None = None) -> list[int]:
    """Take back expired leases, cancel what stopped batches have queued, refill queues, and close finished batches.

    Looks at one batch or at all, and returns those that have stopped but not finished. While there is nothing to do,
    this is one read.
    """
    with database.read() as connection:
        found = connection.execute(_SURVEY if batch is None else _SURVEY_OF_ONE, {"batch": batch}).all()
    for each in (each for each in found if not each.finished):
        if each.runs_expired:
            _take_back(database, each.id, RUNS)
        if each.parts_expired:
            _take_back(database, each.id, PARTS)
        if each.stopped:
            cancel_queued(database, each.id)
        elif each.drained:
            refill(database, each.id)
    for finished in pages(each.id for each in found if each.finished):
        unclosed = select(BatchRow.id).where(BatchRow.id.in_(finished), IS_OPEN).with_for_update(skip_locked=True)
        with database.write() as connection:
            closing = connection.scalars(unclosed).all()
            withdraw_false_proofs(connection, closing)
            connection.execute(update(BatchRow).where(BatchRow.id.in_(closing)).values(finished_at=now()))
    return [each.id for each in found if each.stopped and not each.finished]


def _take_back(database: Database, batch: int, kind: Leasable) -> None:
    """Hand back the runs or parts whose leases have expired. A run ends if it, or a part of it, is lost too often."""
    table = kind.table
    expired = select(table.id, kind.run_id.label("run"), table.attempts, table.lease)
    expired = expired.where(table.batch_id == batch, kind.is_expired).with_for_update(skip_locked=True)
    with database.write() as connection:
        if _has_just_come_back(database, connection):
            return
        lost = [row for row in connection.execute(expired) if row.lease not in _held_here]
        runs, failed = sorted({row.run for row in lost}), {row.run for row in lost if not may_try_again(row.attempts)}
        hand_back(connection, kind, [row.id for row in lost if kind is PARTS or row.run not in failed], lost=True)
        if kind is PARTS:
            _update_split_runs(connection, batch, runs, failed)
        else:
            for page in pages(failed):
                failing = update(RunRow).where(RunRow.id.in_(page))
                connection.execute(failing.values(solve_seconds=None))  # It is only the time of the last renewal.
                connection.execute(failing.values(**_FAILED, error=_LOST))
    for run in runs:
        if kind is RUNS and run in failed:
            events.info("finished", batch=batch, run=run, status=Status.ERROR, error=_LOST)
        else:
            events.info("lease expired", batch=batch, run=run)


def _update_split_runs(connection: Connection, batch: int, runs: list[int], failed: set[int]) -> None:
    request = Request.from_row(connection.execute(select(BatchRow).where(BatchRow.id == batch)).one())
    for id in runs:
        run = SplitRun.lock(connection, id)
        if id in failed:
            run.fail(f"a part was {_LOST}")
        run.save(connection, request)


def _has_just_come_back(database: Database, connection: Connection) -> bool:
    return not database.is_sqlite and bool(connection.scalar(select(now(-_GRACE_SECONDS) < _OPEN_SINCE)))
