"""Adding another database's finished batches to this one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, Row, select

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import HAS_WORK
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import BatchRow
from puzzlemill.scheduler.upkeep.batch_copy import BatchCopy, ReuseLinks
from puzzlemill.scheduler.upkeep.copy_checks import UnfitBatchError

OnProgress = Callable[[int, int], None]
"""Is told how many runs have been dealt with, and of how many."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Merged(Record):
    """What became of one batch of the other database."""

    source_batch: int
    name: str | None
    runs: int
    outcome: Literal["copied", "known", "unfinished", "refused"]
    batch: int | None = None
    """Its id here."""
    unchecked: int = 0
    """Long restarts whose moves were never stored, and so could not be replayed."""
    problem: str | None = None


def merge(source: Connection, target: Database, progress: OnProgress) -> Iterator[Merged]:
    """Copy the batches that the target lacks, oldest first. Each appears whole, or not at all."""
    theirs = _published(source)
    with target.read() as connection:
        ours = _published(connection)
    known, uids = {_identity(batch): batch.id for batch in ours}, {batch.uid for batch in ours}
    links = ReuseLinks(source, {batch.id: _identity(batch) for batch in theirs}, known)
    total = sum(batch.runs for batch in theirs if _identity(batch) not in known and not batch.has_work)
    done = 0
    for batch in theirs:
        about: dict[str, Any] = {"source_batch": batch.id, "name": batch.name, "runs": batch.runs}
        if _identity(batch) in known:
            yield Merged(**about, outcome="known", batch=known[_identity(batch)])
            continue
        if batch.has_work:
            yield Merged(**about, outcome="unfinished")
            continue
        # Copies of one released file give different batches the same uid.
        uid = "{}@{}".format(*_identity(batch)) if batch.uid in uids else batch.uid
        copy = BatchCopy(source, batch.id, target, uid, links)
        try:
            for runs in copy.steps():
                progress(done + runs, total)
        except UnfitBatchError as error:
            copy.discard()
            yield Merged(**about, outcome="refused", problem=str(error))
        else:
            yield Merged(**about, outcome="copied", batch=copy.id, unchecked=copy.unchecked)
        done += batch.runs


def _published(connection: Connection) -> list[Row[*tuple[Any, ...]]]:
    batches = select(
        BatchRow.id, BatchRow.uid, BatchRow.created_at, BatchRow.name, BatchRow.runs, HAS_WORK.label("has_work")
    )
    return list(connection.execute(batches.where(BatchRow.submitted_at.is_not(None)).order_by(BatchRow.id)))


def _identity(batch: Any) -> tuple[str, datetime]:
    """The same for a batch in every database that has it."""
    return batch.uid.partition("@")[0], batch.created_at
