"""The one execution path: claim, solve, verify, record. Celery workers and the local pool both run it."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from puzzlemill.models.db.database import Database
from puzzlemill.scheduler import events
from puzzlemill.scheduler.cancel import should_stop
from puzzlemill.scheduler.leases import MAX_ATTEMPTS, Lease, claim, renew
from puzzlemill.scheduler.offers import Offers
from puzzlemill.scheduler.record import record
from puzzlemill.scheduler.run_spec import RunSpec
from puzzlemill.scheduler.waiting import Outage
from puzzlemill.worker.process.supervisor import Outcome, PluginChangedError, Supervisor

from puzzlemill.core.errors import ServiceError
from puzzlemill.core.solver import Catalogue

_CHUNK_SECONDS, _LONGEST_CHUNK_SECONDS = 0.4, 0.9
"""A chunk is sized to take the first, or up to the second while the database is slow."""
_OVERHEAD_SHARE = 0.05
"""What recording a chunk may cost, beside solving it, before chunks grow."""
_SLICE_SECONDS = 1.0
"""After this long, the runs of a chunk that have not started go back to the queue."""
_LARGEST_CHUNK = 1000
_LOOK_SECONDS = 0.55
"""How often a busy slot asks whether its run is still wanted."""


@dataclass(frozen=True, kw_only=True)
class WorkerConfig:
    """What the slots of one worker have in common."""

    worker: int
    scope: Sequence[str] | int
    """The queues to serve, or one batch."""
    catalogue: Catalogue
    plugins: Sequence[str]
    lease_seconds: float
    memory_share: int
    """The memory limit of a run whose batch sets none."""
    stopping: Callable[[], bool]


def chunk_size(finished: int, *, solving: float, recording: float) -> int:
    """How many runs to claim after a chunk that took these seconds. A busy database gets fewer, larger claims."""
    seconds = min(max(_CHUNK_SECONDS, recording / _OVERHEAD_SHARE), _LONGEST_CHUNK_SECONDS)
    return max(1, min(int(finished * seconds / solving), 4 * finished, _LARGEST_CHUNK))


class Slot:
    """Solves one run at a time, in a solver process of its own."""

    def __init__(self, database: Database, post: WorkerConfig) -> None:
        self._database, self._post = database, post
        self._offers = Offers(database, post.catalogue, post.scope)
        self._supervisor = Supervisor(post.plugins)
        self._chunk_sizes: dict[int, int] = {}

    def work(self) -> None:
        """Solve runs until none is free or the worker stops."""
        while not self._post.stopping() and (lease := self._claim()):
            try:
                self._chunk_sizes[lease.offer.batch] = self._work_on(lease)
            except PluginChangedError as error:
                self._offers.withdraw(error.name)
                raise

    def close(self) -> None:
        self._supervisor.kill()

    def _claim(self) -> Lease | None:
        offers = self._offers.in_order()
        self._chunk_sizes = {offer.batch: self._chunk_sizes.get(offer.batch, 1) for offer in offers}
        for offer in offers:
            size = self._chunk_sizes[offer.batch]
            if lease := claim(self._database, offer, self._post.worker, size, self._post.lease_seconds):
                self._offers.note_served(offer)
                events.info("claimed", batch=offer.batch, run=lease.runs[0].id, runs=len(lease.runs))
                return lease
        return None

    def _work_on(self, lease: Lease) -> int:
        """See the chunk through, and return the size for the next. However this ends, the lease is settled."""
        supervisor, offer = self._supervisor, lease.offer
        open_runs, outcomes, finished = lease.runs, list[Outcome](), 0
        began = renewed = looked = time.monotonic()
        try:
            supervisor.begin(
                lease.runs,
                time_limit=offer.time_limit,
                memory_limit=offer.memory_limit or self._post.memory_share,
                target=offer.target,
                seconds=_SLICE_SECONDS,
            )
            while supervisor.current and not self._post.stopping():
                moment = time.monotonic()
                outcomes += supervisor.poll()
                if (run := supervisor.current) is None:
                    break
                with suppress(ServiceError):  # The run goes on while the database is away.
                    if len(open_runs) > 1 and moment - began > _SLICE_SECONDS + 0.1:
                        supervisor.keep_only_current()
                        self._settle(lease, [other for other in open_runs if other is not run], outcomes)
                        open_runs, outcomes, finished = [run], [], len(outcomes)
                    if moment - renewed > self._post.lease_seconds / 4:
                        renewed = moment
                        self._renew(lease, run)
                    if moment - looked > _LOOK_SECONDS:
                        looked = moment
                        target = offer.target if run.solver.randomised else None
                        if should_stop(self._database, offer.batch, run.puzzle_id, target):
                            supervisor.cancel()
        finally:
            ended = time.monotonic()
            if supervisor.current:
                supervisor.kill()
            self._settle_patiently(lease, open_runs, outcomes)
        return chunk_size(finished + len(outcomes), solving=ended - began, recording=time.monotonic() - ended)

    def _renew(self, lease: Lease, run: RunSpec) -> None:
        if not renew(self._database, lease, self._post.lease_seconds):
            events.info("lease lost", batch=lease.offer.batch, run=run.id)
            self._supervisor.kill()

    def _settle_patiently(self, lease: Lease, runs: Sequence[RunSpec], outcomes: Sequence[Outcome]) -> None:
        """Results wait for a database that is away."""
        outage = Outage(self._database)
        while True:
            try:
                return self._settle(lease, runs, outcomes)
            except ServiceError as error:
                if self._post.stopping():
                    raise
                outage.endure(error)

    def _settle(self, lease: Lease, runs: Sequence[RunSpec], outcomes: Sequence[Outcome]) -> None:
        """Record the outcomes, and hand back the other runs."""
        lost = [each for each in outcomes if each.lost and each.run.attempt < MAX_ATTEMPTS]
        finished = [(each.run, each.result) for each in outcomes if each not in lost]
        ended = {each.run.id for each in outcomes}
        unstarted = [run for run in runs if run.id not in ended]
        held = record(self._database, lease, finished, unstarted=unstarted, lost=[each.run for each in lost])
        batch = lease.offer.batch
        for event, stored in (("finished", True), ("late result dropped", False)):
            lines = (
                {"batch": batch, "run": run.id, "status": result.status, "length": result.length, "error": result.error}
                for run, result in finished
                if (run.id in held) == stored
            )
            events.info_each(event, lines)
        for each in lost:
            events.info("attempt lost", batch=batch, run=each.run.id, error=each.result.error)
        if returned := [run.id for run in unstarted if run.id in held]:
            events.info("handed back", batch=batch, run=returned[0], runs=len(returned))
