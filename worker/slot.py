"""The one execution path: claim, solve, verify, record. Celery workers and the local pool both run it."""

import time
from collections.abc import Iterable

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database
from puzzlemill.scheduler.running.leases import Lease, claim
from puzzlemill.scheduler.running.offers import ClaimableBatch, ClaimableBatches
from puzzlemill.scheduler.running.parts import claim_part
from puzzlemill.scheduler.running.sweep import exempt_from_sweep
from puzzlemill.worker.chunk import SLICE_SECONDS, Chunk, chunk_size
from puzzlemill.worker.config import REST_SECONDS, WorkerConfig
from puzzlemill.worker.part_chunk import PartChunk
from puzzlemill.worker.process.supervisor import PluginChangedError, Supervisor

_REMEMBERED_BATCHES = 256


class UnfitWorkerError(PuzzlemillError):
    """The worker keeps failing through no fault of the runs, which are back in the queue."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"this machine keeps failing to run solvers, so the runs stay queued: {fault}")


class Slot:
    """Solves one run at a time, in a solver process of its own."""

    def __init__(self, database: Database, config: WorkerConfig) -> None:
        self._database, self._config = database, config
        self._offers = ClaimableBatches(database, config.catalogue, config.scope)
        self._supervisor = Supervisor(config.catalogue)
        self._chunk_sizes: dict[int, int] = {}

    def work(self, batch: int, until: float) -> int:
        """Solve chunks of the batch for as long as it is this slot's first choice, and return how many runs it claimed.

        The first chunk is taken whatever else is waiting. No other is started after `until`, by `time.monotonic()`.
        """
        offer, total = self._offers.of(batch), 0
        while offer and offer.batch == batch and (claimed := self._serve([offer])):
            total += claimed
            offer = self._first_choice() if time.monotonic() < until else None
        return total

    def work_once(self) -> bool:
        """Claim a chunk of any batch and solve it. False if there was none."""
        return self._serve(self._offers.in_order()) > 0

    def close(self) -> None:
        self._supervisor.close()

    def _first_choice(self) -> ClaimableBatch | None:
        usable = (each for each in self._offers.in_order() if not each.is_partial or self._offers.free_runs(each, 1))
        return next(usable, None)

    def _serve(self, offers: Iterable[ClaimableBatch]) -> int:
        """Solve a chunk of the first batch that gives one. Returns its size."""
        config = self._config
        for offer in () if config.stopping() or config.health.resting else offers:
            began, signals = time.monotonic(), config.stop_signals.count(offer.batch)
            if lease := self._claim(offer):
                with exempt_from_sweep(lease):
                    self._offers.note_served(offer)
                    events.info("claimed", batch=offer.batch, run=lease.runs[0].id, runs=len(lease.runs))
                    kind = PartChunk if lease.is_for_part else Chunk
                    self._work_on(kind(self._database, config, lease, self._supervisor, signals_seen=signals), began)
                return len(lease.runs)
        return 0

    def _claim(self, offer: ClaimableBatch) -> Lease | None:
        """Parts go first, so that a run that has begun is finished before others are split."""
        worker, seconds, size = self._config.worker, self._config.lease_seconds, self._chunk_sizes.pop(offer.batch, 1)
        part = claim_part(self._database, offer, worker, seconds)
        return part or claim(self._database, offer, worker, size, seconds)

    def _work_on(self, chunk: Chunk, claim_began: float) -> None:
        """However this ends, each run of the lease is recorded or handed back."""
        began = time.monotonic()
        try:
            self._solve(chunk)
        except PluginChangedError as error:
            self._offers.withdraw(error.name)
            raise
        finally:
            solving = time.monotonic() - began
            chunk.settle()
        overhead = time.monotonic() - claim_began - solving
        self._chunk_sizes[chunk.lease.offer.batch] = chunk_size(chunk.finished, solving=solving, overhead=overhead)
        if len(self._chunk_sizes) > _REMEMBERED_BATCHES:
            del self._chunk_sizes[next(iter(self._chunk_sizes))]
        self._note_health(chunk)

    def _solve(self, chunk: Chunk) -> None:
        lease = chunk.lease
        limits = lease.limits.with_default_memory(self._config.memory_share)
        self._supervisor.begin(lease.runs, limits, target=lease.offer.request.target, seconds=SLICE_SECONDS)
        while self._supervisor.current and not (self._config.stopping() or chunk.fault):
            chunk.add(self._supervisor.poll())
            chunk.tend()

    def _note_health(self, chunk: Chunk) -> None:
        health = self._config.health
        if chunk.fault:
            health.note_fault()
            events.info("worker fault", batch=chunk.lease.offer.batch, error=chunk.fault)
            if health.resting:
                events.info("claiming stopped", seconds=REST_SECONDS)
                raise UnfitWorkerError(chunk.fault)
        elif chunk.finished:
            health.note_success()
