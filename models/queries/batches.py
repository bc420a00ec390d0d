"""How far batches have come."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.record import FlatRecord
from puzzlemill.models.tables import Batch, Run
from sqlalchemy import ColumnElement, Connection, SQLColumnExpression, and_, bindparam, func, select

from puzzlemill.core.errors import UsageError
from puzzlemill.core.result import ANSWERS, UNFINISHED, Status

IS_OPEN = and_(Batch.finished_at.is_(None), Batch.submitted_at.is_not(None))
IS_STOPPED = and_(Batch.stop_at.is_not(None), Batch.stop_at <= now())
_FIELDS = ("batch", "name", "state", "queue", "priority", "puzzles", "runs", "done", "submitted_at", "finished_at")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Progress(FlatRecord):
    """How far one batch has come."""

    batch: int
    name: str | None
    queue: str
    priority: int
    puzzles: int
    runs: int
    counts: dict[Status, int]
    """Runs by status; every status is there."""
    submitted_at: datetime
    finished_at: datetime | None

    @property
    def done(self) -> int:
        return self.runs - sum(self.counts[status] for status in UNFINISHED)

    @property
    def state(self) -> str:
        if self.done == self.runs:
            return "finished"
        return "running" if self.counts[Status.RUNNING] else "queued"

    @property
    def tally(self) -> str:
        """As in `3 solved, 1 timeout`."""
        return ", ".join(f"{count:,} {status}" for status, count in self.counts.items() if count)

    @classmethod
    def field_names(cls) -> list[str]:
        return [*_FIELDS, *map(str, Status)]

    def as_dict(self) -> dict[str, Any]:
        counts = {str(status): count for status, count in self.counts.items()}
        return {name: getattr(self, name) for name in _FIELDS} | counts


def find_batch(database: Database, reference: str) -> int:
    """The id of the batch that a user means by a number, by `last`, or by a name: the newest of that name."""
    query = select(func.max(Batch.id)).where(Batch.submitted_at.is_not(None))
    if reference.isdecimal() and len(reference) < 19:
        query = query.where(Batch.id == int(reference))
    elif reference != "last":
        query = query.where(Batch.name == reference)
    with database.read() as connection:
        batch = connection.scalar(query)
    if batch is None:
        missing = "no batch yet" if reference == "last" else f"no batch {reference}"
        raise UsageError(f"there is {missing} in {database}")
    return batch


def progress_of(database: Database, batch: int) -> Progress:
    with database.read() as connection:
        return _progress(connection, Batch.id == batch, 1)[0]


def newest_batches(database: Database, limit: int | None, before: int | None = None) -> list[Progress]:
    with database.read() as connection:
        return _progress(connection, Batch.id < before if before else Batch.id > 0, limit)


def has_runs(batch: int | SQLColumnExpression[int], *statuses: Status) -> ColumnElement[bool]:
    return select(Run.id).where(Run.batch_id == batch, Run.status.in_(statuses)).correlate(Batch).exists()


_UNFINISHED = select(has_runs(bindparam("batch"), *UNFINISHED))


def is_finished(database: Database, batch: int) -> bool:
    with database.read() as connection:
        return not connection.scalar(_UNFINISHED, {"batch": batch})


def unanswered_puzzles(database: Database, progress: Progress) -> int:
    """How many of the batch's puzzles no run has solved or proved unsolvable."""
    if sum(progress.counts[status] for status in ANSWERS) == progress.runs:
        return 0
    query = select(func.count(Run.source_id.distinct())).where(Run.batch_id == progress.batch, Run.status.in_(ANSWERS))
    with database.read() as connection:
        return progress.puzzles - connection.execute(query).scalar_one()


def _progress(connection: Connection, which: ColumnElement[bool], limit: int | None) -> list[Progress]:
    query = select(Batch).where(which, Batch.submitted_at.is_not(None)).order_by(Batch.id.desc()).limit(limit)
    found = []
    for batch in connection.execute(query).all():
        counts = connection.execute(
            select(Run.status, func.count()).where(Run.batch_id == batch.id).group_by(Run.status)
        )
        found.append(
            Progress(
                batch=batch.id,
                name=batch.name,
                queue=batch.queue,
                priority=batch.priority,
                puzzles=batch.sources,
                runs=batch.runs,
                counts=dict.fromkeys(Status, 0) | {Status(status): count for status, count in counts},
                submitted_at=batch.submitted_at,
                finished_at=batch.finished_at,
            )
        )
    return found
