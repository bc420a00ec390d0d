"""Who is alive, and what each is doing."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, func, select

from puzzlemill.core.solving.result import Status
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN
from puzzlemill.models.tables import BatchRow, PartRow, RunRow, WorkerRow

_RATE_SECONDS = 60
_IS_ASKING = WorkerRow.id == bindparam("worker")
_OWN_HOST = select(WorkerRow.host).where(_IS_ASKING).correlate(None).scalar_subquery()
_QUEUED = select(RunRow.position).where(RunRow.batch_id == bindparam("batch"), RunRow.status == Status.QUEUED).limit(1)
_FIRST, _LAST = (_QUEUED.order_by(order).scalar_subquery() for order in (RunRow.position, RunRow.position.desc()))
_BACKLOG = select(BatchRow.backlog_runs).where(BatchRow.id == bindparam("batch")).scalar_subquery()
_SLOTS = func.sum(WorkerRow.slots)
_CROWD = select(
    _SLOTS.cast(Integer),
    _SLOTS.filter(WorkerRow.host == _OWN_HOST).cast(Integer),
    func.coalesce(_LAST - _FIRST + 1, 0) + _BACKLOG,
).where(_IS_ASKING | (WorkerRow.alive_until > now()))


class Crowd(NamedTuple):
    """The slots that share the database with a worker's own, and the work that one batch has left for them."""

    slots: int
    slots_on_host: int
    waiting_runs: int
    """At most this many. It is read off the two ends of the queue, because counting would take too long."""


@dataclass(frozen=True, kw_only=True)
class LiveWorker:
    id: int
    name: str
    host: str
    processor: str
    version: str
    slots: int
    queues: list[str]
    plugins: list[str]
    started_at: datetime


@dataclass(frozen=True, kw_only=True)
class Activity:
    worker: LiveWorker
    running: list[tuple[int, int]]
    """For each busy slot, the batch and the first run that it holds."""
    runs_per_second: float
    """Over the last minute, or since the worker started."""


def live_workers(database: Database) -> list[LiveWorker]:
    columns = [getattr(WorkerRow, name) for name in LiveWorker.__annotations__]
    rows = database.rows(select(*columns).where(WorkerRow.alive_until > now()).order_by(WorkerRow.id))
    return [LiveWorker(**row._asdict()) for row in rows]


def crowd_around(database: Database, worker: int, batch: int) -> Crowd:
    with database.glance() as connection:
        slots, on_host, waiting = connection.execute(_CROWD, {"worker": worker, "batch": batch}).one()
    return Crowd(slots or 1, on_host or 1, waiting or 0)


def activity(database: Database) -> list[Activity]:
    workers, recently = live_workers(database), now(-_RATE_SECONDS)
    held = select(RunRow.worker_id, RunRow.batch_id, func.min(RunRow.id)).group_by(
        RunRow.worker_id, RunRow.batch_id, RunRow.lease
    )
    held = held.where(RunRow.batch_id.in_(select(BatchRow.id).where(IS_OPEN)), RunRow.status == Status.RUNNING)
    parts = select(PartRow.worker_id, PartRow.batch_id, PartRow.run_id).where(PartRow.lease.is_not(None))
    active = select(BatchRow.id).where(IS_OPEN | (BatchRow.finished_at > recently))
    done = select(RunRow.worker_id, func.count()).where(RunRow.batch_id.in_(active), RunRow.finished_at > recently)
    with database.read() as connection:
        running = connection.execute(held.where(RunRow.lease.is_not(None)).union_all(parts)).all()
        finished = dict(connection.execute(done.where(RunRow.reused_from.is_(None)).group_by(RunRow.worker_id)).all())
        moment = connection.execute(select(now())).scalar_one()
    return [
        Activity(
            worker=worker,
            running=sorted((batch, run) for holder, batch, run in running if holder == worker.id),
            runs_per_second=finished.get(worker.id, 0)
            / min(_RATE_SECONDS, max(1, (moment - worker.started_at).total_seconds())),
        )
        for worker in workers
    ]
