"""The one execution path: claim, solve, verify, record. Celery workers and the local pool both run it."""

import time

from puzzlemill.models.db.database import Database
from puzzlemill.scheduler import events
from puzzlemill.scheduler.leases import Lease, claim
from puzzlemill.scheduler.offers import Offers
from puzzlemill.worker.chunk import SLICE_SECONDS, Chunk, chunk_size
from puzzlemill.worker.config import WorkerConfig
from puzzlemill.worker.process.supervisor import PluginChangedError, Supervisor


class Slot:
    """Solves one run at a time, in a solver process of its own."""

    def __init__(self, database: Database, config: WorkerConfig) -> None:
        self._database, self._config = database, config
        self._offers = Offers(database, config.catalogue, config.scope)
        self._supervisor = Supervisor(config.catalogue.files)
        self._chunk_sizes: dict[int, int] = {}

    def work(self) -> None:
        """Solve runs until none is free or the worker stops."""
        while self.work_once():
            pass

    def work_once(self) -> bool:
        """Claim a chunk and solve it. False if there was none."""
        if self._config.stopping() or not (lease := self._claim()):
            return False
        try:
            self._work_on(lease)
        except PluginChangedError as error:
            self._offers.withdraw(error.name)
            raise
        return True

    def close(self) -> None:
        self._supervisor.kill()

    def _claim(self) -> Lease | None:
        offers = self._offers.in_order()
        self._chunk_sizes = {offer.batch: self._chunk_sizes.get(offer.batch, 1) for offer in offers}
        for offer in offers:
            size = self._chunk_sizes[offer.batch]
            if lease := claim(self._database, offer, self._config.worker, size, self._config.lease_seconds):
                self._offers.note_served(offer)
                events.info("claimed", batch=offer.batch, run=lease.runs[0].id, runs=len(lease.runs))
                return lease
        return None

    def _work_on(self, lease: Lease) -> None:
        """However this ends, each run of the lease is recorded or handed back."""
        chunk, began = Chunk(self._database, self._config, lease, self._supervisor), time.monotonic()
        try:
            self._solve(chunk)
        finally:
            ended = time.monotonic()
            chunk.settle()
        self._chunk_sizes[lease.offer.batch] = chunk_size(
            chunk.finished, solving=ended - began, recording=time.monotonic() - ended
        )

    def _solve(self, chunk: Chunk) -> None:
        request = chunk.lease.offer.request
        limits = request.limits.with_default_memory(self._config.memory_share)
        self._supervisor.begin(chunk.lease.runs, limits, target=request.target, seconds=SLICE_SECONDS)
        while self._supervisor.current and not self._config.stopping():
            chunk.add(self._supervisor.poll())
            chunk.tend()
