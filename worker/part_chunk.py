"""A chunk that is one part of a run. Its lease is tended like any other; only what is stored differs."""

from collections.abc import Sequence
from dataclasses import replace

from puzzlemill.core.solving.result import Result, Status
from puzzlemill.core.system import events
from puzzlemill.scheduler.running.parts import keep_part, record_part
from puzzlemill.scheduler.running.run_spec import RunSpec
from puzzlemill.scheduler.running.splits import SplitRun
from puzzlemill.worker.chunk import Chunk
from puzzlemill.worker.process.supervisor import Outcome


class PartChunk(Chunk):
    def _keep(self) -> None:
        """Other parts go on from its findings. A limit on CPU time is on the sum of all that are under way."""
        found, start = self._findings, self.lease.runs[0].head_start
        if found and (found.moves, found.lower_bound) == start:
            found = None
        if found or self.lease.limits.clock == "cpu":
            self._tell_others(keep_part(self._database, self.lease, found, self._supervisor.cpu_seconds))

    def _record(self, runs: Sequence[RunSpec], cut_off: RunSpec | None = None) -> None:
        (run,), batch = runs, self.lease.offer.batch
        outcome = self._outcomes[0] if self._outcomes else Outcome(run, self._found_so_far())
        result = replace(outcome.result, error=None) if outcome.worker_fault else outcome.result
        whole = record_part(self._database, self.lease, result, outcome.left, lost=outcome.lost)
        fate = "part done" if outcome.left else "attempt lost" if outcome.lost else "handed back"
        events.info(fate if whole else "late result dropped", batch=batch, run=run.id, error=result.error)
        if whole and whole.has_ended:
            events.info("finished", batch=batch, run=run.id, status=whole.status, length=whole.length)
        self._tell_others(whole)

    def _found_so_far(self) -> Result:
        moves, bound = (self._findings.moves, self._findings.lower_bound) if self._findings else (None, None)
        return Result(status=Status.CANCELLED, moves=moves, lower_bound=bound)

    def _tell_others(self, whole: SplitRun | None) -> None:
        if whole and whole.wakes_slots:
            self._config.announce_parts(self.lease.offer.request.queue)
        if whole and whole.ending and (whole.held or self.lease.offer.request.target is not None):
            self._config.stop_signals.send(self.lease.offer.batch)
