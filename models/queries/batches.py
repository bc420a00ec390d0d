"""How far batches and their split runs have come."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, bindparam, case, func, or_, select, true

from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import ANSWERS, UNFINISHED, Status
from puzzlemill.core.units import plural, seconds_text
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import contains, source_contains
from puzzlemill.models.queries.record import FlatRecord
from puzzlemill.models.tables import BatchRow, RunRow, SourceRow, SplitRow

IS_OPEN = and_(BatchRow.finished_at.is_(None), BatchRow.submitted_at.is_not(None))
IS_STOPPED = and_(BatchRow.stop_at.is_not(None), BatchRow.stop_at <= now())
STOP_REASON = case((IS_STOPPED, BatchRow.stopped_by))
"""NULL unless the batch has stopped."""
PRUNED_AT = datetime(1970, 1, 1, tzinfo=UTC)
"""The `created_at` of a batch that is being deleted."""
_FIELDS = ("batch", "name", "state", "queue", "priority", "puzzles", "runs", "done", "submitted_at", "finished_at")


class PrunedError(UsageError):
    def __init__(self, batch: int) -> None:
        super().__init__(f"batch {batch} has been deleted by `puzzlemill db prune`")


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
    under_way: int
    """Of the running runs. The others wait their turn in a slot's chunk."""
    stop_at: datetime | None
    """When its budget ends, or when it was cancelled."""
    stopped_by: str | None
    """`cancel` or `budget`, if that came before its end."""

    @property
    def done(self) -> int:
        return self.runs - sum(self.counts[status] for status in UNFINISHED)

    @property
    def state(self) -> str:
        if self.done == self.runs:
            return "finished"
        return "running" if self.counts[Status.RUNNING] else "queued"

    @property
    def condition(self) -> str:
        """The state for people to read: a batch that was stopped is not called finished."""
        if not self.stopped_by:
            return self.state
        return "cancelled" if self.state == "finished" else "stopping"

    @property
    def completed(self) -> int:
        """The runs that are done, and were not cancelled."""
        return self.done - self.counts[Status.CANCELLED]

    @property
    def outcomes(self) -> dict[Status, int]:
        """The counts for people to read: none is 0, and a run that waits in a chunk is still queued."""
        queued = self.runs - self.done - self.under_way
        counts = self.counts | {Status.QUEUED: queued, Status.RUNNING: self.under_way}
        return {status: count for status, count in counts.items() if count}

    @property
    def tally(self) -> str:
        """As in `3 solved, 1 timeout`."""
        return ", ".join(f"{count:,} {status}" for status, count in self.outcomes.items())

    @classmethod
    def field_names(cls) -> list[str]:
        return [*_FIELDS, *map(str, Status)]

    def as_dict(self) -> dict[str, Any]:
        counts = {str(status): count for status, count in self.counts.items()}
        return {name: getattr(self, name) for name in _FIELDS} | counts


def find_batch(database: Database, reference: str, *, or_half_deleted: bool = False) -> int:
    """The id of the batch that a user means by a number, by `last`, or by a name: the newest of that name."""
    exists = BatchRow.submitted_at.is_not(None)
    query = select(func.max(BatchRow.id)).where(
        or_(exists, BatchRow.created_at == PRUNED_AT) if or_half_deleted else exists
    )
    if reference.isdecimal() and len(reference) < 19:
        query = query.where(BatchRow.id == int(reference))
    elif reference != "last":
        query = query.where(BatchRow.name == reference)
    if (batch := database.scalar(query)) is None:
        missing = "no batch yet" if reference == "last" else f"no batch {reference}"
        raise UsageError(f"there is {missing} in {database}")
    return batch


def batches_named(database: Database, name: str) -> list[int]:
    return database.scalars(select(BatchRow.id).where(BatchRow.name == name, BatchRow.submitted_at.is_not(None)))


def progress_of(database: Database, batch: int) -> Progress:
    if found := _progress(database, BatchRow.id == batch, 1):
        return found[0]
    raise PrunedError(batch)


def require_batch(database: Database, batch: int) -> None:
    """A batch that is still there has lost no row. So call this after reading it in several steps."""
    if database.scalar(select(BatchRow.submitted_at).where(BatchRow.id == batch)) is None:
        raise PrunedError(batch)


def was_pruned(database: Database, batch: int) -> bool:
    """Whether an id that names no batch has named one. Ids are never used twice."""
    last = (
        "SELECT seq FROM sqlite_sequence WHERE name = 'batches'"
        if database.is_sqlite
        else "SELECT pg_sequence_last_value(pg_get_serial_sequence('batches', 'id'))"
    )
    with database.read() as connection:
        if created_at := connection.scalar(select(BatchRow.created_at).where(BatchRow.id == batch)):
            return created_at == PRUNED_AT
        return batch <= (connection.exec_driver_sql(last).scalar() or 0)


def newest_batches(
    database: Database, limit: int | None, before: int | None = None, search: str | None = None
) -> list[Progress]:
    return _progress(database, and_(BatchRow.id < before if before else true(), _found(database, search)), limit)


def count_batches(database: Database, search: str | None = None) -> int:
    return database.scalar(select(func.count(BatchRow.submitted_at)).where(_found(database, search))) or 0


def history_mark(database: Database) -> tuple[object, ...] | None:
    """What stays the same only for as long as the history does. None while a batch is under way."""
    figures = (func.count(), func.count(BatchRow.finished_at), func.max(BatchRow.id), func.max(BatchRow.finished_at))
    mark = tuple(database.rows(select(*figures).where(BatchRow.submitted_at.is_not(None)))[0])
    return mark if mark[0] == mark[1] else None


def _found(database: Database, search: str | None) -> ColumnElement[bool]:
    if search is None:
        return true()
    sources = select(SourceRow.id).where(SourceRow.batch_id == BatchRow.id, source_contains(database, search))
    return contains(database, BatchRow.name, search) | sources.correlate(BatchRow).exists()


def has_runs(batch: int | SQLColumnExpression[int], status: Status, *which: ColumnElement[bool]) -> ColumnElement[bool]:
    """The order keeps PostgreSQL on the queue's index. For a plain EXISTS it may scan every run."""
    first = (
        select(RunRow.position)
        .where(RunRow.batch_id == batch, RunRow.status == status, *which)
        .order_by(RunRow.position)
    )
    return first.limit(1).correlate(BatchRow).scalar_subquery().is_not(None)


HAS_WORK = or_(BatchRow.backlog_runs > 0, *(has_runs(BatchRow.id, status) for status in UNFINISHED))
_UNFINISHED = select(HAS_WORK).where(BatchRow.id == bindparam("batch"))
_COUNTS = [
    select(func.count())
    .where(RunRow.batch_id == BatchRow.id, RunRow.status == status)
    .correlate(BatchRow)
    .scalar_subquery()
    for status in Status
]
_UNDER_WAY = (
    select(func.count(func.coalesce(RunRow.lease, RunRow.id).distinct()))
    .where(RunRow.batch_id == BatchRow.id, RunRow.status == Status.RUNNING)
    .correlate(BatchRow)
    .scalar_subquery()
)
_STOPPED_EARLY = case((BatchRow.stop_at <= func.coalesce(BatchRow.finished_at, now()), STOP_REASON))


def is_finished(database: Database, batch: int) -> bool:
    with database.read() as connection:
        return not connection.scalar(_UNFINISHED, {"batch": batch})


def unanswered_puzzles(database: Database, progress: Progress) -> int:
    """How many of the batch's puzzles no run has solved or proved unsolvable."""
    if sum(progress.counts[status] for status in ANSWERS) == progress.runs:
        return 0
    query = select(func.count(RunRow.source_id.distinct())).where(
        RunRow.batch_id == progress.batch, RunRow.status.in_(ANSWERS)
    )
    return progress.puzzles - (database.scalar(query) or 0)


def _progress(database: Database, which: ColumnElement[bool], limit: int | None) -> list[Progress]:
    """One statement, so that the counts and the backlog are of one moment."""
    query = select(BatchRow, _UNDER_WAY.label("under_way"), _STOPPED_EARLY.label("reason"), *_COUNTS)
    query = query.where(which, BatchRow.submitted_at.is_not(None))
    found = []
    for batch in database.rows(query.order_by(BatchRow.id.desc()).limit(limit)):
        counts = dict(zip(Status, batch[-len(Status) :], strict=True))
        counts[Status.QUEUED] += batch.backlog_runs
        counts[Status.CANCELLED] += batch.runs - sum(counts.values())
        found.append(
            Progress(
                batch=batch.id,
                name=batch.name,
                queue=batch.queue,
                priority=batch.priority,
                puzzles=batch.sources,
                runs=batch.runs,
                counts=counts,
                submitted_at=batch.submitted_at,
                finished_at=batch.finished_at,
                under_way=batch.under_way,
                stop_at=batch.stop_at,
                stopped_by=batch.reason,
            )
        )
    return found


_LEAST_SHARE, _MOST_SHARE = 0.01, 0.99


class Iteration(NamedTuple):
    slots: int
    """How many work on the run."""
    share: float | None
    seconds_left: float | None

    def __str__(self) -> str:
        """As in `40% of the iteration, 3.5 min left, 2 slots`."""
        share = [] if self.share is None else [f"{self.share:.0%} of the iteration"]
        left = [] if self.seconds_left is None else [f"{seconds_text(self.seconds_left)} left"]
        return ", ".join([*share, *left, plural(self.slots, "slot")])


def iterations_of(database: Database, runs: Sequence[int | None]) -> dict[int | None, Iteration]:
    """For those of the runs that are split."""
    splits = database.rows(select(*SplitRow.__table__.columns).where(SplitRow.run_id.in_(runs)))
    return {split.run_id: _iteration(split) for split in splits}


def _iteration(split: Any) -> Iteration:
    """The time left is at the pace that the iteration has had so far."""
    if not split.expected_nodes:
        return Iteration(split.held, None, None)
    share, passed = min(split.nodes / split.expected_nodes, _MOST_SHARE), split.seconds - split.iteration_began
    return Iteration(split.held, share, passed * (1 - share) / share if share >= _LEAST_SHARE and passed else None)
