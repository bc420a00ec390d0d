"""Which batch a free slot should serve."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, or_, select

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.solver import Solver
from puzzlemill.models import tables
from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN, IS_STOPPED, has_runs
from puzzlemill.models.tables import BatchRow, BatchSolverRow, RunRow, SplitRow
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.search.table_cache import stored_names

Scope = Sequence[str] | int
"""What a worker serves: queues or, for a local pool, one batch."""
_WINDOW = 16
"""How many batches a slot chooses among. If more are waiting, the window moves on as they are served."""
_ABOVE_ALL = 2**63 - 1
_BUSY_SLOTS = (
    select(RunRow.batch_id, func.count(RunRow.lease.distinct()))
    .where(RunRow.batch_id.in_(bindparam("batches")), RunRow.status == Status.RUNNING)
    .group_by(RunRow.batch_id)
)
_BUSY_WITH_PARTS = select(SplitRow.batch_id, SplitRow.held).where(
    SplitRow.batch_id.in_(bindparam("batches")), SplitRow.held > 0
)
_FREE_PARTS = (
    select(SplitRow.free, SplitRow.required_table, RunRow.solver_id)
    .join_from(SplitRow, RunRow, RunRow.id == SplitRow.run_id)
    .where(SplitRow.batch_id == bindparam("batch"), SplitRow.free > 0)
)
IS_WHOLE = ~select(SplitRow.run_id).where(SplitRow.run_id == RunRow.id).correlate(RunRow).exists()
"""A run that is split is `queued` between its parts, but only these can be claimed."""
_HAS_SPLITS = select(SplitRow.run_id).where(SplitRow.batch_id == BatchRow.id).correlate(BatchRow).exists()
_BATCH = select(BatchRow, now().label("now"), _HAS_SPLITS.label("has_splits")).where(BatchRow.id == bindparam("batch"))
_SOLVERS = select(tables.SolverRow).join(BatchSolverRow).where(BatchSolverRow.batch_id == bindparam("batch"))


@dataclass(frozen=True, kw_only=True)
class ClaimableBatch:
    """A batch that has runs to give, as one worker sees it."""

    batch: int
    request: Request
    solvers: dict[int, Solver]
    """Those of the batch's solvers that the worker has, by id."""
    families: dict[int, str]
    """The family of each of them."""
    missing: tuple[Solver, ...]
    """Those that it lacks, or has in another version."""
    has_backlog: bool
    stops_at: float
    """When its budget ends, by `time.monotonic()`."""
    in_parts: bool
    """Whether its runs may be split, or came split from the batch that it retries."""
    missing_table: str | None = None
    """One that some of its waiting parts need, and this machine lacks."""

    @property
    def is_partial(self) -> bool:
        """Whether some of its work is only for other workers."""
        return bool(self.missing or self.missing_table)

    @property
    def claimable(self) -> list[ColumnElement[bool]]:
        queued = [RunRow.batch_id == self.batch, RunRow.status == Status.QUEUED, *([IS_WHOLE] if self.in_parts else [])]
        return [*queued, RunRow.solver_id.in_(self.solvers)] if self.missing else queued


class ClaimableBatches:
    """The work that is open to a worker. A look costs the same however many batches are waiting."""

    def __init__(self, database: Database, catalogue: Catalogue, scope: Scope) -> None:
        self._database, self._catalogue = database, catalogue
        has_parts = BatchRow.id.in_(select(SplitRow.batch_id).where(SplitRow.free > 0))
        has_more = or_(has_runs(BatchRow.id, Status.QUEUED), BatchRow.backlog_runs > 0, has_parts)
        waiting = (
            select(BatchRow.id, BatchRow.priority).where(IS_OPEN, ~IS_STOPPED, in_scope(scope), has_more).limit(_WINDOW)
        )
        # Each order is that of the index on open batches.
        self._highest = waiting.where(BatchRow.priority < bindparam("below")).order_by(
            BatchRow.finished_at.desc(), BatchRow.priority.desc(), BatchRow.id.desc()
        )
        self._of_priority = waiting.where(BatchRow.priority == bindparam("priority"), BatchRow.id > bindparam("after"))
        self._of_priority = self._of_priority.order_by(BatchRow.finished_at, BatchRow.priority, BatchRow.id)
        self._named = waiting.where(BatchRow.id == bindparam("batch"))
        self._known: dict[int, ClaimableBatch] = {}
        self._served: dict[int, float] = {}
        self._last_served = 0
        self.busy: dict[int, int] = {}
        """How many slots worked on each batch at the last `in_order`, if there was a choice."""

    def in_order(self, most: int = _WINDOW) -> list[ClaimableBatch]:
        """Highest priority first; among equals, the fewest busy slots, then the longest wait for this one.

        Batches whose solvers or tables this worker doesn't all have are listed too, but don't count toward `most`.
        """
        offers: dict[int, ClaimableBatch] = {}
        with self._database.glance() as connection:
            for batch in self._waiting(connection):
                if offer := self._known.get(batch) or self._read(connection, batch):
                    offers[batch] = offer = _with_missing_table(connection, offer)
                    if (most := most - (not offer.is_partial)) <= 0:
                        break
            self.busy = _busy_slots(connection, list(offers.values())) if len(offers) > 1 else {}
        self._known, self._served = offers, {batch: self._served.get(batch, 0) for batch in offers}
        return sorted(offers.values(), key=self._rank)

    def of(self, batch: int) -> ClaimableBatch | None:
        """None unless that batch has runs to give."""
        with self._database.glance() as connection:
            if connection.scalar(self._named, {"batch": batch}) is None:
                return None
            return self._known.get(batch) or self._read(connection, batch)

    def note_served(self, offer: ClaimableBatch) -> None:
        self._served[offer.batch], self._last_served = time.monotonic(), offer.batch

    def withdraw(self, solver: str) -> None:
        """Leave this solver's runs to others from now on."""
        self._known.clear()
        self._catalogue = self._catalogue.without(solver)

    def free_runs(self, offer: ClaimableBatch, most: int) -> int:
        """How many runs and parts this worker could claim, counting no further than `most`."""
        if not offer.solvers:
            return 0
        with self._database.glance() as connection:
            runs = connection.scalars(
                select(RunRow.id).where(*offer.claimable).order_by(RunRow.position).limit(most)
            ).all()
            parts = sum(free for free, lacking in _free_parts(connection, offer) if not lacking)
        return min(len(runs) + parts, most)

    def _rank(self, offer: ClaimableBatch) -> tuple[int, int, float]:
        return -offer.request.priority, self.busy.get(offer.batch, 0), self._served[offer.batch]

    def _waiting(self, connection: Connection) -> Iterator[int]:
        """The batches that have runs to give, by priority. They are fetched only as far as they are asked for."""
        below = _ABOVE_ALL
        while len(highest := connection.execute(self._highest, {"below": below}).all()) == _WINDOW:
            below = highest[0].priority
            yield from self._in_turn(connection, below)
        yield from (batch.id for batch in sorted(highest, key=lambda batch: (-batch.priority, batch.id)))

    def _in_turn(self, connection: Connection, priority: int) -> Iterator[int]:
        """The batches of one priority, starting after the one that was served last."""
        for after, last in ((self._last_served, math.inf), (0, self._last_served)):
            page = [after] * _WINDOW
            while len(page) == _WINDOW and page[-1] < last:
                page = list(connection.scalars(self._of_priority, {"priority": priority, "after": page[-1]}))
                yield from (batch for batch in page if batch <= last)

    def _read(self, connection: Connection, batch: int) -> ClaimableBatch | None:
        if (row := connection.execute(_BATCH, {"batch": batch}).first()) is None:
            return None
        usable, families, missing = {}, {}, []
        for stored in connection.execute(_SOLVERS, {"batch": batch}):
            if self._catalogue.can_run(stored.family, solver := stored_solver(stored)):
                usable[stored.id], families[stored.id] = solver, stored.family
            else:
                missing.append(solver)
        return ClaimableBatch(
            batch=batch,
            request=Request.from_row(row),
            solvers=usable,
            families=families,
            missing=tuple(missing),
            has_backlog=row.backlog_runs > 0,
            stops_at=time.monotonic() + (row.stop_at - row.now).total_seconds() if row.stop_at else math.inf,
            in_parts=(row.slots != 1 and not row.node_limit) or row.has_splits,
        )


def _busy_slots(connection: Connection, offers: Sequence[ClaimableBatch]) -> dict[int, int]:
    busy: dict[int, int] = dict(connection.execute(_BUSY_SLOTS, {"batches": [each.batch for each in offers]}).all())
    if in_parts := [each.batch for each in offers if each.in_parts]:
        for batch, held in connection.execute(_BUSY_WITH_PARTS, {"batches": in_parts}):
            busy[batch] = busy.get(batch, 0) + held
    return busy


def _free_parts(connection: Connection, offer: ClaimableBatch) -> list[tuple[int, str | None]]:
    """For each split run whose solver the worker has: its free parts, and their table if this machine lacks it."""
    if not offer.in_parts:
        return []
    here, splits = stored_names(), connection.execute(_FREE_PARTS, {"batch": offer.batch})
    return [(free, None if table in here else table) for free, table, solver in splits if solver in offer.solvers]


def _with_missing_table(connection: Connection, offer: ClaimableBatch) -> ClaimableBatch:
    table = next((lacking for _, lacking in _free_parts(connection, offer) if lacking), None)
    return offer if table == offer.missing_table else replace(offer, missing_table=table)


def in_scope(scope: Scope) -> ColumnElement[bool]:
    return BatchRow.id == scope if isinstance(scope, int) else BatchRow.queue.in_(scope)


def stored_solver(row: Row[tables.SolverRow]) -> Solver:
    stored = {field.name: getattr(row, field.name) for field in fields(Solver)}
    return Solver(**stored | {"params": json.loads(row.params)})
