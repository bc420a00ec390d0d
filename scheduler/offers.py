"""Which batch a free slot should serve."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, fields

from puzzlemill.models import tables
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN, IS_STOPPED, has_runs
from puzzlemill.models.tables import Batch, BatchSolver, Run
from puzzlemill.scheduler.request import Request
from sqlalchemy import ColumnElement, Connection, Row, func, select

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.result import Status
from puzzlemill.core.solver import Solver

Scope = Sequence[str] | int
"""What a worker serves: queues or, for a local pool, one batch."""


@dataclass(frozen=True, kw_only=True)
class Offer:
    """A batch that has runs to give, as one worker sees it."""

    batch: int
    request: Request
    solvers: dict[int, Solver]
    """Those of the batch's solvers that the worker has, by id."""
    missing: tuple[Solver, ...]
    """Those that it lacks, or has in another version."""

    @property
    def claimable(self) -> list[ColumnElement[bool]]:
        queued = [Run.batch_id == self.batch, Run.status == Status.QUEUED]
        return [*queued, Run.solver_id.in_(self.solvers)] if self.missing else queued


class Offers:
    """The work that is open to a worker."""

    def __init__(self, database: Database, catalogue: Catalogue, scope: Scope) -> None:
        self._database, self._catalogue = database, catalogue
        in_scope = Batch.id == scope if isinstance(scope, int) else Batch.queue.in_(scope)
        self._open = select(Batch.id).where(IS_OPEN, ~IS_STOPPED, in_scope, has_runs(Batch.id, Status.QUEUED))
        self._known: dict[int, Offer] = {}
        self._served: dict[int, float] = {}

    def in_order(self) -> list[Offer]:
        """Highest priority first; among equals, the fewest busy slots, then the longest wait for this one."""
        with self._database.read() as connection:
            batches = connection.scalars(self._open).all()
            self._known = {batch: self._known.get(batch) or self._read(connection, batch) for batch in batches}
            busy: dict[int, int] = {}
            if len(batches) > 1:
                running = select(Run.batch_id, func.count(Run.lease.distinct())).where(Run.status == Status.RUNNING)
                busy = dict(connection.execute(running.where(Run.batch_id.in_(batches)).group_by(Run.batch_id)).all())
        self._served = {batch: self._served.get(batch, 0) for batch in batches}
        return sorted(
            self._known.values(),
            key=lambda offer: (
                -offer.request.priority,
                busy.get(offer.batch, 0),
                self._served[offer.batch],
                offer.batch,
            ),
        )

    def note_served(self, offer: Offer) -> None:
        self._served[offer.batch] = time.monotonic()

    def withdraw(self, solver: str) -> None:
        """Leave this solver's runs to others from now on."""
        self._known.clear()
        self._catalogue = self._catalogue.without(solver)

    def free_runs(self, offer: Offer, most: int) -> int:
        """How many runs this worker could claim, counting no further than `most`."""
        if not offer.solvers:
            return 0
        with self._database.read() as connection:
            return len(
                connection.scalars(select(Run.id).where(*offer.claimable).order_by(Run.position).limit(most)).all()
            )

    def _read(self, connection: Connection, batch: int) -> Offer:
        request = Request.from_row(connection.execute(select(Batch).where(Batch.id == batch)).one())
        usable, missing = {}, []
        for row in connection.execute(select(tables.Solver).join(BatchSolver).where(BatchSolver.batch_id == batch)):
            if self._catalogue.can_run(row.family, solver := stored_solver(row)):
                usable[row.id] = solver
            else:
                missing.append(solver)
        return Offer(batch=batch, request=request, solvers=usable, missing=tuple(missing))


def stored_solver(row: Row[tables.Solver]) -> Solver:
    stored = {field.name: getattr(row, field.name) for field in fields(Solver)}
    return Solver(**stored | {"params": json.loads(row.params)})
