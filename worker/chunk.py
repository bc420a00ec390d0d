"""A chunk: the runs that a slot holds under one lease, from the claim until each is recorded or handed back."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from puzzlemill.core.errors import ServiceError
from puzzlemill.core.solving.result import Result, StoppedBy
from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database
from puzzlemill.scheduler.outage import patiently
from puzzlemill.scheduler.running.findings import keep
from puzzlemill.scheduler.running.leases import MAX_ATTEMPTS, Lease, renew, renew_if_wanted, unwanted_runs
from puzzlemill.scheduler.running.record import Finished, record
from puzzlemill.scheduler.running.run_spec import Findings, RunSpec
from puzzlemill.worker.config import WorkerConfig
from puzzlemill.worker.process.supervisor import Outcome, Supervisor

SLICE_SECONDS = 1.0
"""After this long, the runs of a chunk that have not started go back to the queue."""
_CHUNK_SECONDS, _LONGEST_CHUNK_SECONDS = 0.4, 0.9
"""A chunk is sized to take the first, or up to the second while the database is slow."""
_OVERHEAD_SHARE = 0.03
"""What claiming and recording a chunk may cost, beside solving it, before chunks grow."""
_LARGEST_CHUNK = 1000
_SLOW_SECONDS = SLICE_SECONDS + 0.15
"""A chunk that is this old has met a slow run."""
_KEEP_SECONDS = 1.0
"""How often a slow run's findings are stored, if there are new ones."""
_PAUSE_SECONDS = 0.25
"""The least time between two looks for a stop, and after a failure of the database."""


def chunk_size(finished: int, *, solving: float, overhead: float) -> int:
    """How many runs to claim after a chunk that took these seconds. A busy database gets fewer, larger claims."""
    seconds = min(max(_CHUNK_SECONDS, overhead / _OVERHEAD_SHARE), _LONGEST_CHUNK_SECONDS)
    return max(1, min(int(finished * seconds / solving), 4 * finished, _LARGEST_CHUNK))


class Chunk:
    """Does the database's side of a lease while the supervisor solves its runs."""

    def __init__(
        self, database: Database, config: WorkerConfig, lease: Lease, supervisor: Supervisor, *, signals_seen: int
    ) -> None:
        """`signals_seen` is the count of the batch's stop signals before the claim."""
        self._database, self._config, self.lease, self._supervisor = database, config, lease, supervisor
        self._unsettled, self._outcomes = lease.runs, list[Outcome]()
        self._findings: Findings | None = None
        """Not stored yet."""
        self._unwanted: dict[int, StoppedBy] = {}
        self._began = self._renewed = self._kept = time.monotonic()
        self._signals_seen, self._paused_until = signals_seen, 0.0
        # A restart that was queued again after its puzzle reached the target gets no signal.
        self._look_at = self._began + _SLOW_SECONDS if lease.offer.request.target is not None else math.inf
        self.finished = 0
        self.fault: str | None = None
        """What went wrong, if the worker was to blame."""

    def add(self, outcomes: Sequence[Outcome]) -> None:
        self._outcomes += outcomes
        self.finished += len(outcomes)
        self.fault = next((each.result.error or "unknown" for each in outcomes if each.worker_fault), self.fault)

    def tend(self) -> None:
        """Call this often. It does whatever is due; the run goes on, under its limits, while the database is away."""
        run = self._supervisor.current
        if run and time.monotonic() > self._paused_until:
            try:
                self._release_others(run)
                self._renew(run)
                self._look_for_stops()
                self._keep_findings()
            except ServiceError:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
        if run and run.id in self._unwanted:
            self._supervisor.cancel(run)

    def settle(self) -> None:
        """End any run under way, and store all that was found, waiting for the database if need be."""
        if run := self._supervisor.current:
            self._collect_findings()
            self._supervisor.kill()
        patiently(self._database, lambda: self._record(self._unsettled, run), unless=self._config.stopping)

    def _release_others(self, slow: RunSpec) -> None:
        if len(self._unsettled) > 1 and time.monotonic() - self._began > _SLOW_SECONDS:
            self._supervisor.keep_only_current()
            self._record([run for run in self._unsettled if run.id != slow.id])
            self._unsettled, self._outcomes = [slow], []

    def _renew(self, run: RunSpec) -> None:
        seconds, moment = self._config.lease_seconds, time.monotonic()
        if moment - self._renewed > seconds / 4:
            if not renew_if_wanted(self._database, self.lease, seconds):
                self._look_at = moment
                if not renew(self._database, self.lease, seconds):
                    events.info("lease lost", batch=self.lease.offer.batch, run=run.id)
                    self._supervisor.kill()
            self._renewed = moment

    def _look_for_stops(self) -> None:
        offer, moment = self.lease.offer, time.monotonic()
        signals = self._config.stop_signals.count(offer.batch)
        if signals != self._signals_seen or moment >= min(self._look_at, offer.stops_at):
            self._unwanted |= unwanted_runs(self._database, self.lease)
            self._signals_seen, self._look_at, self._paused_until = signals, math.inf, moment + _PAUSE_SECONDS

    def _keep_findings(self) -> None:
        if time.monotonic() - self._kept > _KEEP_SECONDS:
            self._collect_findings()
            self._keep()
            self._findings, self._kept = None, time.monotonic()

    def _keep(self) -> None:
        if self._findings:
            keep(self._database, self.lease, self._findings)

    def _collect_findings(self) -> None:
        self._findings = self._supervisor.news() or self._findings

    def _record(self, runs: Sequence[RunSpec], cut_off: RunSpec | None = None) -> None:
        """Store the outcomes so far, and hand back the runs that have none. `cut_off` was under way."""
        finished, lost, interrupted = list[Finished](), list[RunSpec](), [cut_off] if cut_off else []
        findings = [self._findings] if self._findings else []
        split = [(each.run, each.result, each.left) for each in self._outcomes if each.left]
        for each in self._outcomes:
            if each.worker_fault:
                interrupted.append(each.run)
            elif each.lost and each.run.attempt < MAX_ATTEMPTS:
                lost.append(each.run)
            elif not each.left:
                finished.append((each.run, self._with_reason(each.run, each.result)))
            if each.lost or each.worker_fault or each.left:
                findings.append(Findings(each.run, each.result.moves, each.result.lower_bound, each.improvements))
            elif each.improvements:  # The result itself has the solution and the bound.
                findings.append(Findings(each.run, None, None, each.improvements))
        started = {each.run.id for each in self._outcomes} | {run.id for run in interrupted}
        unstarted = [run for run in runs if run.id not in started]
        held = record(
            self._database,
            self.lease,
            finished,
            split=split,
            unstarted=unstarted,
            interrupted=interrupted,
            lost=lost,
            findings=findings,
            memory_share=self._config.memory_share,
        )
        self._announce_target(finished)
        for run in (run for run, *_ in split if run.id in held):
            events.info("split", batch=self.lease.offer.batch, run=run.id)
            self._config.announce_parts(self.lease.offer.request.queue)
        self._log(finished, lost, [run.id for run in (*interrupted, *unstarted) if run.id in held], held)

    def _with_reason(self, run: RunSpec, result: Result) -> Result:
        """The solver process knows only that it was told to stop."""
        if result.stopped_by == StoppedBy.CANCEL and run.id in self._unwanted:
            return replace(result, stopped_by=self._unwanted[run.id])
        return result

    def _announce_target(self, finished: Sequence[Finished]) -> None:
        target = self.lease.offer.request.target
        if target is not None and any(result.length is not None and result.length <= target for _, result in finished):
            self._config.stop_signals.send(self.lease.offer.batch)

    def _log(self, finished: Sequence[Finished], lost: Sequence[RunSpec], returned: list[int], held: set[int]) -> None:
        batch = self.lease.offer.batch
        _log_results("finished", batch, [each for each in finished if each[0].id in held])
        _log_results("late result dropped", batch, [each for each in finished if each[0].id not in held])
        for each in (each for each in self._outcomes if each.run in lost):
            events.info("attempt lost", batch=batch, run=each.run.id, error=each.result.error)
        if returned:
            events.info("handed back", batch=batch, run=returned[0], runs=len(returned))


def _log_results(event: str, batch: int, finished: Sequence[Finished]) -> None:
    lines = (
        {"batch": batch, "run": run.id, "status": result.status, "length": result.length, "error": result.error}
        for run, result in finished
    )
    events.info_each(event, lines)
