"""Recovery. Every worker and every waiting client sweeps, so no daemon has to."""

from datetime import datetime

from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN, IS_STOPPED, has_runs
from puzzlemill.models.tables import Batch, Run
from puzzlemill.scheduler import events
from puzzlemill.scheduler.cancel import cancel_queued
from puzzlemill.scheduler.leases import MAX_ATTEMPTS
from sqlalchemy import ColumnElement, literal_column, select, update

from puzzlemill.core.result import UNFINISHED, Status

_EXPIRED = (Run.status == Status.RUNNING, Run.lease_expires_at < now())
_SURVEY = select(
    Batch.id,
    select(Run.id).where(Run.batch_id == Batch.id, *_EXPIRED).exists(),
    IS_STOPPED,
    has_runs(Batch.id, *UNFINISHED),
).where(IS_OPEN)
_GRACE_SECONDS = 3
"""Nobody could renew a lease while PostgreSQL was down, so their holders get this long to do so, or to record."""
_OPEN_SINCE: ColumnElement[datetime] = literal_column(
    "(SELECT min(backend_start) FROM pg_stat_activity WHERE backend_type = 'client backend')"
)
"""The oldest session tells when the server came back; its own start time comes before a recovery of any length."""


def sweep(database: Database) -> None:
    """Take back expired leases, cancel what stopped batches still have queued, and close finished batches.

    While there is nothing to do, this is one read.
    """
    with database.read() as connection:
        batches = connection.execute(_SURVEY).all()
    for batch, expired, stopped, unfinished in batches:
        if expired:
            _take_back(database, batch)
        if stopped and unfinished:
            cancel_queued(database, batch)
        if not unfinished:
            with database.write() as connection:
                connection.execute(update(Batch).where(Batch.id == batch, IS_OPEN).values(finished_at=now()))


def _take_back(database: Database, batch: int) -> None:
    expired = select(Run.id).where(Run.batch_id == batch, *_EXPIRED).with_for_update(skip_locked=True).correlate(None)
    freed = update(Run).where(Run.id.in_(expired)).values(lease=None, lease_expires_at=None).returning(Run.id)
    error = f"lost {MAX_ATTEMPTS} times: each worker that took it died or stopped renewing its lease"
    with database.write() as connection:
        if not database.is_sqlite and connection.scalar(select(now(-_GRACE_SECONDS) < _OPEN_SINCE)):
            return
        failing = freed.where(Run.attempts >= MAX_ATTEMPTS).values(status=Status.ERROR, error=error, finished_at=now())
        failed = connection.scalars(failing).all()
        queuing = freed.where(Run.attempts < MAX_ATTEMPTS).values(status=Status.QUEUED, worker_id=None)
        queued = connection.scalars(queuing).all()
    for run in failed:
        events.info("finished", batch=batch, run=run, status=Status.ERROR, error=error)
    for run in queued:
        events.info("lease expired", batch=batch, run=run)
