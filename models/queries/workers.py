"""Who is alive, and what each is doing."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from puzzlemill.core.result import Status
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN
from puzzlemill.models.tables import Batch, Part, Run, Worker

_RATE_SECONDS = 60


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
    columns = [getattr(Worker, name) for name in LiveWorker.__annotations__]
    with database.read() as connection:
        rows = connection.execute(select(*columns).where(Worker.alive_until > now()).order_by(Worker.id))
        return [LiveWorker(**row._asdict()) for row in rows]


def activity(database: Database) -> list[Activity]:
    workers, recently = live_workers(database), now(-_RATE_SECONDS)
    held = select(Run.worker_id, Run.batch_id, func.min(Run.id)).group_by(Run.worker_id, Run.batch_id, Run.lease)
    held = held.where(Run.batch_id.in_(select(Batch.id).where(IS_OPEN)), Run.status == Status.RUNNING)
    parts = select(Part.worker_id, Part.batch_id, Part.run_id).where(Part.lease.is_not(None))
    active = select(Batch.id).where(IS_OPEN | (Batch.finished_at > recently))
    done = select(Run.worker_id, func.count()).where(Run.batch_id.in_(active), Run.finished_at > recently)
    with database.read() as connection:
        running = connection.execute(held.where(Run.lease.is_not(None)).union_all(parts)).all()
        finished = dict(connection.execute(done.where(Run.reused_from.is_(None)).group_by(Run.worker_id)).all())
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
