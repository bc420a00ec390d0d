"""The parent's view of the run under way. A solver keeps its own limits; this is for one that doesn't."""

import math
import time
from dataclasses import replace
from functools import cached_property

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Improvement, Result, Status
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.core.system import events, process_tree
from puzzlemill.scheduler.running.run_spec import RunSpec
from puzzlemill.search.runner import conclude
from puzzlemill.worker.process.protocol import RunProgress

LOOK_SECONDS = 0.05
_FIRST_LOOK_SECONDS = 0.15
"""Most runs end sooner, and cost the parent only one wake-up."""
_GRACE_SECONDS = 0.8
"""How long after its limit, or a cancel, a solver is killed if it has not stopped by itself."""
_VERIFY_SECONDS_PER_MOVE = 2e-5
_MEMORY_SLACK = 24 << 20
"""What the interpreter and the allocator may hold beyond a run's own memory."""
_SILENT_SECONDS = 0.3
"""A solver that has not reported for this long may be stuck, so the parent measures its subprocesses for it."""
_SUSPENDED_SECONDS = 5
_LONGEST_GAP = 0.5


class Stopwatch:
    """It must be read often. Of a long gap it counts only the start, because this process was suspended."""

    def __init__(self, seconds: float = 0.0) -> None:
        self.seconds, self._read_at = seconds, time.monotonic()

    def read(self, *, counting: bool = True) -> float:
        then, self._read_at = self._read_at, time.monotonic()
        self.seconds += min(self._read_at - then, _LONGEST_GAP) if counting else 0
        return self.seconds


class Watch:
    def __init__(self, pid: int, limits: Limits, baseline: int, cpu_began: float) -> None:
        """The last two are the solver process's memory and CPU time before the run."""
        self._pid, self._limits, self.baseline = pid, limits, baseline
        self._clock, self._paused, self._suspended = Stopwatch(), False, False
        self._awake_at = time.monotonic()
        self.look_at = self._awake_at + _FIRST_LOOK_SECONDS
        """When `overdue` next has something to do."""
        self._heard_at, self.cpu_seconds, self._memory = 0.0, 0.0, 0
        self._cpu_began = cpu_began
        self.peak_with_subprocesses = 0
        """Seen while the solver was too busy to look for itself."""
        self._since_cancel: Stopwatch | None = None
        self.awaits_best = False
        self.has_heard = False
        """Whether the run has sent anything."""

    @cached_property
    def account(self) -> Tracker:
        """What the solver has reported."""
        return Tracker()

    @property
    def seconds(self) -> float:
        return self._clock.seconds

    def hear(self, progress: RunProgress) -> None:
        account = self.account
        for counter in ("expanded", "generated"):
            if count := getattr(progress, counter):
                account.take_count(counter, count)
        account.peak_memory = max(account.peak_memory, progress.peak_memory)
        account.lower_bound, account.counters = progress.lower_bound, progress.counters
        account.best = account.best if progress.moves is None else progress.moves
        account.improvements = [Improvement(*point) for point in progress.improvements] or account.improvements
        self._set_clocks(progress.seconds, progress.cpu_seconds)

    def note_question(self) -> None:
        self.awaits_best = self.account.details["read_best"] = True

    def pause(self) -> None:
        self._clock.read(counting=not self._paused)
        self._paused = True

    def resume(self, seconds: float, cpu_seconds: float) -> None:
        self._paused, self.baseline = False, process_tree.private_memory(self._pid) - self._memory
        self._cpu_began = process_tree.cpu_seconds_of([self._pid]) - cpu_seconds
        self._set_clocks(seconds, cpu_seconds)

    def note_cancel(self) -> bool:
        """Whether this is the first."""
        first = self._since_cancel is None
        self._since_cancel = self._since_cancel or Stopwatch()
        return first

    def overdue(self) -> Status | None:
        """Why the solver must be killed now, if it must. Call it often."""
        if (moment := time.monotonic()) < self.look_at:
            return None
        self.look_at = moment + LOOK_SECONDS
        grace = _GRACE_SECONDS + len(self.account.best or ()) * _VERIFY_SECONDS_PER_MOVE
        if self._since_cancel and self._since_cancel.read() > grace:
            return Status.CANCELLED
        seconds = self._clock.read(counting=not (self._paused or self._suspended))
        if self._paused:
            return None
        silent = seconds - self._heard_at > _SILENT_SECONDS
        self._suspended = silent and process_tree.is_stopped(self._pid)
        if self._suspended:
            if moment - self._awake_at > _SUSPENDED_SECONDS:
                events.notice_once(f"The solver process {self._pid} is suspended, so its run waits.")
            return None
        self._awake_at = moment
        started = process_tree.descendants(self._pid) if silent else []
        too_large = self._measure_memory(started) > (self._limits.memory_bytes or math.inf) + _MEMORY_SLACK
        if silent or too_large:
            self.cpu_seconds = process_tree.cpu_seconds_of([self._pid, *started]) - self._cpu_began
        if too_large:
            return Status.OUT_OF_MEMORY
        out_of_cpu = self._limits.clock == "cpu" and self.cpu_seconds > self._limits.seconds + grace
        return Status.TIMEOUT if out_of_cpu or seconds > self._limits.wall_seconds + grace else None

    def result(self, run: RunSpec, status: Status | None, error: str | None = None) -> Result:
        """From what the solver has reported. Its solution is verified, and canonical."""
        try:
            puzzle = registry.decode(run.family, run.content, run.shown_labels)
        except PuzzlemillError as failure:
            return Result(status=Status.ERROR, error=error or str(failure))
        seconds, result = self._clock.read(counting=False), conclude(puzzle, self.account, status, error)
        moves = result.moves and puzzle.to_canonical(result.moves)
        return replace(result, moves=moves, solve_seconds=seconds, cpu_seconds=self.cpu_seconds)

    def _set_clocks(self, seconds: float, cpu_seconds: float) -> None:
        self._clock, self._heard_at = Stopwatch(seconds), seconds
        self.cpu_seconds = cpu_seconds

    def _measure_memory(self, started: list[int]) -> int:
        held = self._memory = process_tree.private_memory(self._pid) - self.baseline
        if started:
            held = process_tree.memory_of([self._pid, *started]) - self.baseline
            self.peak_with_subprocesses = max(self.peak_with_subprocesses, held)
        self.account.peak_memory = max(self.account.peak_memory, held)
        return held
