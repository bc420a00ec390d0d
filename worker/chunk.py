"""A chunk: the runs that a slot holds under one lease, from the claim until each is recorded or handed back."""

import time
from collections.abc import Sequence
from contextlib import suppress

from puzzlemill.models.db.database import Database
from puzzlemill.scheduler import events
from puzzlemill.scheduler.cancel import should_stop
from puzzlemill.scheduler.leases import MAX_ATTEMPTS, Lease, renew
from puzzlemill.scheduler.outage import patiently
from puzzlemill.scheduler.record import Finished, record
from puzzlemill.scheduler.run_spec import RunSpec
from puzzlemill.worker.config import WorkerConfig
from puzzlemill.worker.process.supervisor import Outcome, Supervisor

from puzzlemill.core.errors import ServiceError

SLICE_SECONDS = 1.0
"""After this long, the runs of a chunk that have not started go back to the queue."""
_CHUNK_SECONDS, _LONGEST_CHUNK_SECONDS = 0.4, 0.9
"""A chunk is sized to take the first, or up to the second while the database is slow."""
_OVERHEAD_SHARE = 0.05
"""What recording a chunk may cost, beside solving it, before chunks grow."""
_LARGEST_CHUNK = 1000
_LOOK_SECONDS = 0.55
"""How often a busy slot asks whether its run is still wanted."""


def chunk_size(finished: int, *, solving: float, recording: float) -> int:
    """How many runs to claim after a chunk that took these seconds. A busy database gets fewer, larger claims."""
    seconds = min(max(_CHUNK_SECONDS, recording / _OVERHEAD_SHARE), _LONGEST_CHUNK_SECONDS)
    return max(1, min(int(finished * seconds / solving), 4 * finished, _LARGEST_CHUNK))


class Chunk:
    """Does the database's side of a lease while the supervisor solves its runs."""

    def __init__(self, database: Database, config: WorkerConfig, lease: Lease, supervisor: Supervisor) -> None:
        self._database, self._config, self.lease, self._supervisor = database, config, lease, supervisor
        self._unsettled, self._outcomes = lease.runs, list[Outcome]()
        self._began = self._renewed = self._looked = time.monotonic()
        self.finished = 0

    def add(self, outcomes: Sequence[Outcome]) -> None:
        self._outcomes += outcomes
        self.finished += len(outcomes)

    def tend(self) -> None:
        """Call this often. It does whatever is due; the run goes on even while the database is away."""
        if run := self._supervisor.current:
            with suppress(ServiceError):
                self._release_others(run)
                self._renew(run)
                self._stop_if_unwanted(run)

    def settle(self) -> None:
        """End any run under way, and store the results, waiting for the database if need be."""
        if self._supervisor.current:
            self._supervisor.kill()
        patiently(self._database, lambda: self._record(self._unsettled), unless=self._config.stopping)

    def _release_others(self, slow: RunSpec) -> None:
        if len(self._unsettled) > 1 and time.monotonic() - self._began > SLICE_SECONDS + 0.15:
            self._supervisor.keep_only_current()
            self._record([run for run in self._unsettled if run is not slow])
            self._unsettled, self._outcomes = [slow], []

    def _renew(self, run: RunSpec) -> None:
        if time.monotonic() - self._renewed > self._config.lease_seconds / 4:
            self._renewed = time.monotonic()
            if not renew(self._database, self.lease, self._config.lease_seconds):
                events.info("lease lost", batch=self.lease.offer.batch, run=run.id)
                self._supervisor.kill()

    def _stop_if_unwanted(self, run: RunSpec) -> None:
        if time.monotonic() - self._looked > _LOOK_SECONDS:
            self._looked, offer = time.monotonic(), self.lease.offer
            target = offer.request.target if run.solver.randomised else None
            if should_stop(self._database, offer.batch, run.puzzle_id, target):
                self._supervisor.cancel()

    def _record(self, runs: Sequence[RunSpec]) -> None:
        """Store the outcomes so far, and hand back those of the runs that have none."""
        lost = [each for each in self._outcomes if each.lost and each.run.attempt < MAX_ATTEMPTS]
        finished = [(each.run, each.result) for each in self._outcomes if each not in lost]
        ended = {each.run.id for each in self._outcomes}
        unstarted = [run for run in runs if run.id not in ended]
        held = record(self._database, self.lease, finished, unstarted=unstarted, lost=[each.run for each in lost])

        batch = self.lease.offer.batch
        _log_results("finished", batch, [each for each in finished if each[0].id in held])
        _log_results("late result dropped", batch, [each for each in finished if each[0].id not in held])
        for each in lost:
            events.info("attempt lost", batch=batch, run=each.run.id, error=each.result.error)
        if returned := [run.id for run in unstarted if run.id in held]:
            events.info("handed back", batch=batch, run=returned[0], runs=len(returned))


def _log_results(event: str, batch: int, finished: Sequence[Finished]) -> None:
    lines = (
        {"batch": batch, "run": run.id, "status": result.status, "length": result.length, "error": result.error}
        for run, result in finished
    )
    events.info_each(event, lines)
