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
from puzzlemill.scheduler.cancel import cancel_queued
from puzzlemill.scheduler.running import parts
from puzzlemill.scheduler.running.leases import MAX_ATTEMPTS, Lease
from puzzlemill.scheduler.submitting.backlog import refill
from puzzlemill.scheduler.submitting.drafts import pages
from puzzlemill.scheduler.transitions import INTERRUPTED, ended_as

_IS_EXPIRED = RunRow.lease_expires_at < now()
_NEEDS = (
    has_runs(BatchRow.id, Status.RUNNING, _IS_EXPIRED).label("expired"),
    BatchRow.id.in_(select(PartRow.batch_id).where(parts.IS_EXPIRED)).label("parts_expired"),
    IS_STOPPED.label("stopped"),
    ((BatchRow.backlog_runs > 0) & ~has_runs(BatchRow.id, Status.QUEUED)).label("drained"),
    (~HAS_WORK).label("finished"),
)
_SURVEY = select(BatchRow.id, *_NEEDS).where(IS_OPEN, or_(*_NEEDS))
_SURVEY_OF_ONE = _SURVEY.where(BatchRow.id == bindparam("batch"))
_LOST = f"lost {MAX_ATTEMPTS} times: each worker that took it died or stopped renewing its lease"
_GRACE_SECONDS = 3
"""Nobody could renew a lease while PostgreSQL was down, so their holders get this long to do so, or to record."""
_OPEN_SINCE: ColumnElement[datetime] = literal_column(
    "(SELECT min(backend_start) FROM pg_stat_activity WHERE backend_type = 'client backend')"
)
"""The oldest session tells when the server came back; its own start time comes before a recovery of any length."""
_held_here: set[int] = set()


@contextmanager
def exempt_from_sweep(lease: Lease) -> Iterator[None]:
    """This process holds the lease, so it won't take it back: after Ctrl-Z it has expired, but its holder lives."""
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
        if each.expired:
            _take_back(database, each.id)
        if each.parts_expired:
            _take_back_parts(database, each.id)
        if each.stopped:
            cancel_queued(database, each.id)
        elif each.drained:
            refill(database, each.id)
    for finished in pages(each.id for each in found if each.finished):
        unclosed = select(BatchRow.id).where(BatchRow.id.in_(finished), IS_OPEN).with_for_update(skip_locked=True)
        with database.write() as connection:
            connection.execute(
                update(BatchRow).where(BatchRow.id.in_(unclosed.correlate(None))).values(finished_at=now())
            )
    return [each.id for each in found if each.stopped and not each.finished]


def _take_back(database: Database, batch: int) -> None:
    expired = select(RunRow.id, RunRow.attempts, RunRow.lease).where(
        RunRow.batch_id == batch, RunRow.status == Status.RUNNING, _IS_EXPIRED
    )
    with database.write() as connection:
        if _has_just_come_back(database, connection):
            return
        runs = [
            run for run in connection.execute(expired.with_for_update(skip_locked=True)) if run.lease not in _held_here
        ]
        failed = [run.id for run in runs if run.attempts >= MAX_ATTEMPTS]
        queued = [run.id for run in runs if run.attempts < MAX_ATTEMPTS]
        for ids, values in ((failed, ended_as(Status.ERROR) | {"error": _LOST}), (queued, INTERRUPTED)):
            for page in pages(ids):
                connection.execute(update(RunRow).where(RunRow.id.in_(page)).values(values))
    for run in failed:
        events.info("finished", batch=batch, run=run, status=Status.ERROR, error=_LOST)
    for run in queued:
        events.info("lease expired", batch=batch, run=run)


def _take_back_parts(database: Database, batch: int) -> None:
    with database.write() as connection:
        if _has_just_come_back(database, connection):
            return
        runs = parts.take_back(connection, batch, spared=list(_held_here), error=_LOST)
    for run in runs:
        events.info("lease expired", batch=batch, run=run)


def _has_just_come_back(database: Database, connection: Connection) -> bool:
    return not database.is_sqlite and bool(connection.scalar(select(now(-_GRACE_SECONDS) < _OPEN_SINCE)))
