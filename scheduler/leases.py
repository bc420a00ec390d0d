"""Claiming runs, and keeping the claim alive."""

import secrets
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, update

from models.clock import now
from models.database import Database
from models.tables import Puzzle, Run, Source
from puzzlemill.result import Status
from puzzlemill.solvers import Solver
from scheduler.offers import Offer

MAX_ATTEMPTS = 3


class ClaimedRun(NamedTuple):
    id: int
    attempt: int
    puzzle_id: int
    solver_id: int
    solver: Solver
    seed: int
    family: str
    content: str
    labels: str


@dataclass(frozen=True, kw_only=True)
class Lease:
    """The sole right to give these runs their results."""

    token: int
    offer: Offer
    runs: list[ClaimedRun]

    @property
    def held(self) -> list[ColumnElement[bool]]:
        """Selects the runs that are still this lease's."""
        return [Run.batch_id == self.offer.batch, Run.status == Status.RUNNING, Run.lease == self.token]


def claim(database: Database, offer: Offer, worker: int, most: int, seconds: float) -> Lease | None:
    """Take up to `most` runs and count an attempt for each.

    A run whose last attempt was lost is taken alone: if it kills its holder again, no other run pays for that.
    """
    if not offer.solvers:
        return None
    token = secrets.randbits(63)
    free = select(Run.id).where(*offer.claimable).order_by(Run.position).with_for_update(skip_locked=True)
    with database.write() as connection:
        head = connection.execute(free.add_columns(Run.attempts).limit(1)).first()
        if head is None:
            return None
        # The sum keeps this test out of the planner's estimates, so that it always walks the queue's index.
        chosen = (
            Run.id == head.id
            if head.attempts
            else Run.id.in_(free.where(Run.attempts + 0 < 1).limit(most).correlate(None))
        )
        taken = update(Run).where(chosen).values(status=Status.RUNNING, attempts=Run.attempts + 1, worker_id=worker)
        connection.execute(taken.values(lease=token, lease_expires_at=now(seconds)))
        content = select(Puzzle.content).where(Puzzle.id == Run.puzzle_id).scalar_subquery()
        family = select(Puzzle.family).where(Puzzle.id == Run.puzzle_id).scalar_subquery()
        labels = select(Source.labels).where(Source.id == Run.source_id).scalar_subquery()
        details = select(Run.id, Run.attempts, Run.puzzle_id, Run.solver_id, Run.seed, family, content, labels)
        lease = Lease(token=token, offer=offer, runs=[])
        rows = connection.execute(details.where(*lease.held).order_by(Run.position)).all()
    for id, attempt, puzzle_id, solver_id, *rest in rows:
        lease.runs.append(ClaimedRun._make((id, attempt, puzzle_id, solver_id, offer.solvers[solver_id], *rest)))
    return lease if rows else None


def renew(database: Database, lease: Lease, seconds: float) -> bool:
    """Extend the lease; false if it has passed to someone else."""
    with database.write() as connection:
        return connection.execute(update(Run).where(*lease.held).values(lease_expires_at=now(seconds))).rowcount > 0
