"""A chunk: the runs, or the one part, that a slot holds under a lease, from the claim until they are recorded."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from puzzlemill.core.errors import ServiceError
from puzzlemill.core.solving.result import StoppedBy
from puzzlemill.core.system import events
from puzzlemill.core.system.process_tree import tells_of_sigterm
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.best import shortest_in_batch
from puzzlemill.scheduler.outage import retry_during_outage
from puzzlemill.scheduler.running.leases import Lease, renew, unwanted_runs
from puzzlemill.scheduler.running.record import Receipt, keep, record
from puzzlemill.scheduler.running.run_spec import Checkpoint, Outcome, RunSpec
from puzzlemill.worker.chunk_size import ChunkSize
from puzzlemill.worker.config import WorkerConfig
from puzzlemill.worker.process.supervisor import Supervisor

_GRACE_SECONDS = 0.15
"""How long a run may go on past its chunk's time before the other runs are recorded or handed back."""
_TARGET_SECONDS = 1.15
"""When a chunk looks whether its puzzles had reached the batch's target before it began."""
_KEEP_SECONDS = 1.0
"""How often a slow run's findings are stored, if there are new ones."""
_PAUSE_SECONDS = 0.25
"""The least time between two looks for a stop, and after a failure of the database."""
_SIGNAL_SECONDS = 2.0
"""How long after a SIGTERM has ended a solver the worker's own may come."""


class Chunk:
    """Keeps a lease alive while the supervisor solves its runs, and stores what comes of them."""

    def __init__(
        self,
        database: Database,
        config: WorkerConfig,
        supervisor: Supervisor,
        lease: Lease,
        *,
        size: ChunkSize,
        signals_seen: int,
        stops_at: float,
        memory_share: int,
    ) -> None:
        """`signals_seen` counts the batch's stop signals before the claim. Its budget ends at `stops_at`."""
        self._database, self._config, self._supervisor, self.lease = database, config, supervisor, lease
        self._size, self._memory_share = size, memory_share
        self._outcomes: list[Outcome] = []
        self._checkpoint: Checkpoint | None = None
        """Findings that have not been stored yet."""
        self._unwanted: dict[int, StoppedBy] = {}
        self._began = self._run_began = self._renewed = self._kept = time.monotonic()
        self._signals_seen, self._stops_at, self._paused_until = signals_seen, stops_at, 0.0
        # A restart that was queued again after its puzzle reached the target gets no signal.
        self._look_at = self._began + _TARGET_SECONDS if lease.request.target is not None else math.inf
        self.finished, self.solving_seconds = 0, 0.0
        self.fault: str | None = None
        """What went wrong, if the worker was to blame."""

    def solve(self) -> None:
        """Solve until the runs have ended, the worker is stopping, or it has a fault."""
        lease, supervisor = self.lease, self._supervisor
        limits = lease.limits.with_default_memory(self._memory_share)
        supervisor.begin(lease.runs, limits, target=lease.request.target, seconds=self._size.seconds, batch=lease.batch)
        while supervisor.current and not (self._config.stopping() or self.fault):
            if outcomes := supervisor.poll():
                self._run_began = self._kept = time.monotonic()
            self._outcomes += outcomes
            self.finished += len(outcomes)
            self.fault = next((each.result.error or "unknown" for each in outcomes if each.worker_fault), None)
            if run := supervisor.current:
                self._keep_alive(run)
        self.solving_seconds = time.monotonic() - self._began

    def record(self) -> None:
        """Break off any run under way, and store all that was found, waiting for the database if need be."""
        if run := self._supervisor.current:
            self._collect_findings()
            self._supervisor.kill()
            self._outcomes.append(Outcome.broken_off(run))
        retry_during_outage(self._database, lambda: self._record(self.lease), unless=self._config.stopping)

    def _keep_alive(self, run: RunSpec) -> None:
        """Do whatever is due. While the database is away, the run goes on under its limits."""
        if self._supervisor.awaits_best:
            self._supervisor.tell_best(run, self._best_for(run))
        if time.monotonic() > self._paused_until:
            try:
                self._release_others(run)
                self._renew(run)
                self._look_for_stops()
                self._keep_findings()
            except ServiceError:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
        if run.id in self._unwanted:
            self._supervisor.cancel(run)

    def _best_for(self, run: RunSpec) -> list[str] | None:
        """The shortest solution among the batch's stored runs and this chunk's. An entrant gets only its own."""
        is_entrant = any(each.name == run.solver.name for each in self._config.catalogue.entrants)
        author = run.solver.algorithm_plugin if is_entrant else None
        known = [
            each.result.moves
            for each in self._outcomes
            if each.run.puzzle_id == run.puzzle_id and author in (None, each.run.solver.algorithm_plugin)
        ]
        with suppress(ServiceError):
            known.append(shortest_in_batch(self._database, self.lease.batch, run.puzzle_id, author))
        return min((moves for moves in known if moves is not None), key=len, default=None)

    def _release_others(self, slow: RunSpec) -> None:
        due = min(self._began + self._size.seconds, self._run_began + self._size.slow_seconds)
        if len(self.lease.runs) > 1 and time.monotonic() > due + _GRACE_SECONDS:
            self._supervisor.keep_only_current()
            self._record(replace(self.lease, runs=[run for run in self.lease.runs if run.id != slow.id]))
            self.lease, self._outcomes = replace(self.lease, runs=[slow]), []

    def _renew(self, run: RunSpec) -> None:
        seconds, moment = self._config.lease_seconds, time.monotonic()
        if moment - self._renewed > seconds / 4:
            extend = partial(
                renew, self._database, self.lease, seconds, current=run.id, so_far=self._supervisor.seconds
            )
            if not extend(if_wanted=True):
                self._look_at = moment
                if not extend():
                    events.info("lease lost", batch=self.lease.batch, run=run.id)
                    self._supervisor.kill()
            self._renewed = moment

    def _look_for_stops(self) -> None:
        signals, moment = self._config.stop_signals.count(self.lease.batch), time.monotonic()
        if signals != self._signals_seen or moment >= min(self._look_at, self._stops_at):
            self._unwanted |= unwanted_runs(self._database, self.lease)
            self._signals_seen, self._look_at, self._paused_until = signals, math.inf, moment + _PAUSE_SECONDS

    def _keep_findings(self) -> None:
        if time.monotonic() - self._kept > _KEEP_SECONDS:
            self._collect_findings()
            self._tell_others(keep(self._database, self.lease, self._checkpoint, self._supervisor.cpu_seconds))
            self._checkpoint, self._kept = None, time.monotonic()

    def _collect_findings(self) -> None:
        self._checkpoint = self._supervisor.news() or self._checkpoint

    def _record(self, lease: Lease) -> None:
        self._excuse_errors_if_stopping()
        outcomes = list(map(self._with_reason, self._outcomes)) if self._unwanted else self._outcomes
        share = self._memory_share
        self._tell_others(record(self._database, lease, outcomes, self._checkpoint, memory_share=share))

    def _excuse_errors_if_stopping(self) -> None:
        """Slurm and systemd signal each process of a job in turn, so a run's error may be the first sign of a stop."""
        errors = [each.result.error for each in self._outcomes if each.result.error]
        if any(map(tells_of_sigterm, errors)):
            while time.monotonic() < self._run_began + _SIGNAL_SECONDS and not self._config.stopping():
                time.sleep(0.01)
        if self._config.stopping():
            self._outcomes = [
                each._replace(lost=False, interrupted=True) if each.result.error else each for each in self._outcomes
            ]

    def _with_reason(self, outcome: Outcome) -> Outcome:
        """The solver process knows only that it was told to stop, not why."""
        if outcome.result.stopped_by == StoppedBy.CANCEL and (reason := self._unwanted.get(outcome.run.id)):
            return outcome._replace(result=replace(outcome.result, stopped_by=reason))
        return outcome

    def _tell_others(self, receipt: Receipt) -> None:
        if receipt.wakes_slots:
            self._config.announce_parts(self.lease.request.queue)
        if receipt.stops_slots:
            self._config.stop_signals.send(self.lease.batch)
