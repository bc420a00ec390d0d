"""The one execution path: claim, solve, verify, record. Celery workers and the local pool both run it."""

import time
from collections.abc import Iterable

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.system import events
from puzzlemill.core.system.resources import share_of
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.workers import crowd_around
from puzzlemill.scheduler.running.leases import claim
from puzzlemill.scheduler.running.offers import ClaimableBatch, ClaimableBatches
from puzzlemill.scheduler.running.sweep import exempt_from_sweep
from puzzlemill.worker.chunk import Chunk
from puzzlemill.worker.chunk_size import Pace, chunk_size
from puzzlemill.worker.config import REST_SECONDS, WorkerConfig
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
        self._paces: dict[int, Pace] = {}
        self._claim_began = 0.0

    def work(self, batch: int, until: float) -> int:
        """Solve chunks of the batch for as long as it is this slot's first choice, and return how many runs it claimed.

        The first chunk is taken whatever else is waiting. No other is started after `until`, by `time.monotonic()`.
        """
        offer, total = self._offers.of(batch), 0
        while offer and offer.batch == batch and (chunk := self._claim([offer])):
            total += len(chunk.lease.runs)
            self._work_on(chunk)
            offer = self._first_choice() if time.monotonic() < until else None
        return total

    def work_once(self, preferred: ClaimableBatch | None = None) -> bool:
        """Claim a chunk of the `preferred` offer, or else of any batch, and solve it. False if there was none."""
        if chunk := (preferred and self._claim([preferred])) or self._claim(self._offers.in_order()):
            self._work_on(chunk)
        return chunk is not None

    def close(self) -> None:
        self._supervisor.close()

    def _first_choice(self) -> ClaimableBatch | None:
        usable = (each for each in self._offers.in_order() if not each.is_partial or self._offers.free_runs(each, 1))
        return next(usable, None)

    def _claim(self, offers: Iterable[ClaimableBatch]) -> Chunk | None:
        """A chunk of the first batch that gives one."""
        database, config = self._database, self._config
        for offer in () if config.stopping() or config.health.resting else offers:
            self._claim_began, signals = time.monotonic(), config.stop_signals.count(offer.batch)
            crowd = crowd_around(database, config.worker, offer.batch)
            size = chunk_size(self._paces.pop(offer.batch, None), crowd)
            if lease := claim(database, offer, config.worker, size.runs, config.lease_seconds):
                self._offers.note_served(offer)
                events.info("claimed", batch=offer.batch, run=lease.runs[0].id, runs=len(lease.runs))
                return Chunk(
                    database,
                    config,
                    self._supervisor,
                    lease,
                    size=size,
                    signals_seen=signals,
                    stops_at=offer.stops_at,
                    memory_share=min(config.memory_share, share_of(config.host_memory, crowd.slots_on_host)),
                )
        return None

    def _work_on(self, chunk: Chunk) -> None:
        """However this ends, each run of the lease is recorded or handed back."""
        with exempt_from_sweep(chunk.lease):
            try:
                chunk.solve()
            except PluginChangedError as error:
                self._offers.withdraw(error.name)
                raise
            finally:
                chunk.record()
        self._note_pace(chunk)
        self._note_health(chunk)

    def _note_pace(self, last: Chunk) -> None:
        overhead = time.monotonic() - self._claim_began - last.solving_seconds
        self._paces[last.lease.batch] = Pace(last.finished, last.solving_seconds, overhead)
        if len(self._paces) > _REMEMBERED_BATCHES:
            del self._paces[next(iter(self._paces))]

    def _note_health(self, chunk: Chunk) -> None:
        health = self._config.health
        if chunk.fault:
            health.note_fault()
            events.info("worker fault", batch=chunk.lease.batch, error=chunk.fault)
            if health.resting:
                events.info("claiming stopped", seconds=REST_SECONDS)
                raise UnfitWorkerError(chunk.fault)
        elif chunk.finished:
            health.note_success()
