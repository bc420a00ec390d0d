"""Claiming runs, and keeping the claim alive."""

import secrets
from dataclasses import dataclass
from functools import lru_cache

from puzzlemill.models.clock import now
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Puzzle, Run, Source
from puzzlemill.scheduler.offers import Offer
from puzzlemill.scheduler.run_spec import RunSpec
from sqlalchemy import Executable, Float, bindparam, select, update

from puzzlemill.core.result import Status

MAX_ATTEMPTS = 3


@dataclass(frozen=True, kw_only=True)
class Lease:
    """The sole right to give these runs their results."""

    token: int
    offer: Offer
    runs: list[RunSpec]

    @property
    def key(self) -> dict[str, int]:
        """The parameters of HELD."""
        return {"batch": self.offer.batch, "token": self.token}


# These statements are built once: building one costs more than running it.
HELD = (Run.batch_id == bindparam("batch"), Run.status == Status.RUNNING, Run.lease == bindparam("token"))
"""Selects the runs that are still a lease's."""
_EXPIRY = now(bindparam("seconds", type_=Float))
_RENEW = update(Run).where(*HELD).values(lease_expires_at=_EXPIRY)
_DETAILS = (
    select(
        *(Run.id, Run.attempts, Run.puzzle_id, Run.solver_id, Run.seed),
        select(Puzzle.family).where(Puzzle.id == Run.puzzle_id).scalar_subquery(),
        select(Puzzle.content).where(Puzzle.id == Run.puzzle_id).scalar_subquery(),
        select(Source.labels).where(Source.id == Run.source_id).scalar_subquery(),
    )
    .where(*HELD)
    .order_by(Run.position)
)


@lru_cache(maxsize=64)
def _claim_statements(solvers: tuple[int, ...] | None) -> tuple[Executable, Executable, Executable]:
    """To look at the head of the queue, to take it alone, and to take a chunk."""
    free = select(Run.id).where(Run.batch_id == bindparam("batch"), Run.status == Status.QUEUED)
    if solvers is not None:
        free = free.where(Run.solver_id.in_(solvers))
    free = free.order_by(Run.position).with_for_update(skip_locked=True)
    # The sum keeps this test out of the planner's estimates, so that it always walks the queue's index.
    chunk = free.where(Run.attempts + 0 < 1).limit(bindparam("most")).correlate(None)
    take = update(Run).values(
        status=Status.RUNNING,
        attempts=Run.attempts + 1,
        worker_id=bindparam("worker"),
        lease=bindparam("token"),
        lease_expires_at=_EXPIRY,
    )
    return (
        free.add_columns(Run.attempts).limit(1),
        take.where(Run.id == bindparam("head")),
        take.where(Run.id.in_(chunk)),
    )


def claim(database: Database, offer: Offer, worker: int, most: int, seconds: float) -> Lease | None:
    """Take up to `most` runs and count an attempt for each.

    A run whose last attempt was lost is taken alone: if it kills its holder again, no other run pays for that.
    """
    if not offer.solvers:
        return None
    look, take_one, take_chunk = _claim_statements(tuple(offer.solvers) if offer.missing else None)
    lease = Lease(token=secrets.randbits(63), offer=offer, runs=[])
    terms = {**lease.key, "worker": worker, "seconds": seconds}
    with database.write() as connection:
        head = connection.execute(look, lease.key).first()
        if head is None:
            return None
        if head.attempts or most == 1:
            connection.execute(take_one, {**terms, "head": head.id})
        else:
            connection.execute(take_chunk, {**terms, "most": most})
        rows = connection.execute(_DETAILS, lease.key).all()
    for id, attempt, puzzle_id, solver_id, *rest in rows:
        lease.runs.append(RunSpec._make((id, attempt, puzzle_id, solver_id, offer.solvers[solver_id], *rest)))
    return lease if rows else None


def renew(database: Database, lease: Lease, seconds: float) -> bool:
    """Extend the lease; false if it has passed to someone else."""
    with database.write() as connection:
        return connection.execute(_RENEW, {**lease.key, "seconds": seconds}).rowcount > 0
