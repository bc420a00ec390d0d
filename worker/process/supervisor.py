"""Runs chunks in a solver process, holds it to the limits, and survives whatever it does."""

import math
import pickle
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from puzzlemill.scheduler import events
from puzzlemill.scheduler.run_spec import RunSpec
from puzzlemill.worker.process.child import Child, ChildDied
from puzzlemill.worker.process.protocol import Chunk, Kind, result_from

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Catalogue, Description
from puzzlemill.core.errors import PuzzlemillError, UsageError
from puzzlemill.core.limits import UNLIMITED, Limits
from puzzlemill.core.result import Improvement, Result, Status
from puzzlemill.core.tracker import Tracker
from puzzlemill.core.verdict import fault_of
from puzzlemill.plugins.loading import load_families
from puzzlemill.search.runner import conclude

_GRACE_SECONDS = 0.8
"""How long after its limit, or a cancel, a solver is killed if it has not stopped by itself."""
_VERIFY_SECONDS_PER_MOVE = 2e-5
_START_SECONDS = 120
_MEMORY_SLACK = 24 << 20
"""What the interpreter and the allocator may hold beyond a run's own memory."""
_WATCH_SECONDS = 0.05


class PluginChangedError(UsageError):
    """A new solver process has loaded other code than the worker did at its start."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the plug-in {name} has changed since this process started; start it again")
        self.name = name


class Outcome(NamedTuple):
    run: RunSpec
    result: Result
    lost: bool = False
    """Whether the process died under the run, which may be no fault of the run's."""
    worker_fault: bool = False
    """Whether the error lies with this machine, such as a full disk, so that another worker should do the run."""
    improvements: Sequence[Improvement] = ()


class News(NamedTuple):
    """What a run under way has found so far."""

    run: RunSpec
    moves: list[str] | None
    """Verified and canonical."""
    lower_bound: int | None
    improvements: Sequence[Improvement]


class _Watch:
    """The parent's view of the run at hand, from which it makes a result if it has to kill the child."""

    def __init__(self) -> None:
        self.began: float | None = time.monotonic()
        """None while the run's clock is stopped."""
        self.cpu_began: float | None = None
        self.cancelled_at = math.inf
        self.told: tuple[list[str] | None, int | None] = None, None
        self.warned = False
        """A run is killed at the second look that finds it overdue: the first may follow a pause of this process."""

    @cached_property
    def account(self) -> Tracker:
        return Tracker()

    @property
    def seconds(self) -> float:
        return 0.0 if self.began is None else time.monotonic() - self.began


class Supervisor:
    def __init__(self, catalogue: Catalogue | Sequence[str]) -> None:
        self._plugins = plugins = catalogue.files if isinstance(catalogue, Catalogue) else catalogue
        self._child, self._ready = Child(plugins), False
        self._runs: deque[RunSpec] = deque()
        self._loaded: set[str] = set()
        self._unsent: bytes | None = None
        self._watch, self._baseline, self._watched_at = _Watch(), 0, 0.0
        self._limits = UNLIMITED

    @property
    def current(self) -> RunSpec | None:
        """The run being solved; None when the chunk is over."""
        return self._runs[0] if self._runs else None

    def begin(self, runs: Sequence[RunSpec], limits: Limits, *, target: int | None, seconds: float) -> None:
        """Start on the runs, in order. After `seconds`, no further one is started."""
        if not self._child.alive:
            self._child.kill()
            self._child, self._ready = Child(self._plugins), False
        self._unsent = pickle.dumps(Chunk(list(runs), limits, target, time.monotonic() + seconds))
        self._runs, self._watch = deque(runs), _Watch()
        self._limits = limits

    def poll(self) -> list[Outcome]:
        """Wait a moment, and return the runs that have ended."""
        outcomes: list[Outcome] = []
        try:
            if self._ready and self._unsent:
                self._check_plugins()
                self._baseline, self._watch = self._child.private_memory(), _Watch()
                self._child.send(self._unsent)
                self._unsent = None
            for kind, *fields in self._child.receive(_WATCH_SECONDS):
                outcomes += self._hear(kind, fields)
            if self._runs:
                outcomes += self._enforce_limits()
        except ChildDied as death:
            outcomes += self._abort(Status.ERROR, str(death), lost=True)
        except (TypeError, ValueError, LookupError):
            outcomes += self._abort(Status.ERROR, "the solver process sent nonsense to the worker")
        if outcomes and len(self._runs) > 16:
            time.sleep(0.008)  # Results that gather cost less than one wake-up each.
        return outcomes

    def keep_only_current(self) -> None:
        """Drop the runs that wait. Should the child have just begun one, `_hear` ends it."""
        while len(self._runs) > 1:
            self._runs.pop()

    def news(self) -> News | None:
        """What the run under way has found, if that has changed since the last call."""
        run, account = self.current, self._watch.account
        if run is None or (account.best, account.lower_bound) == self._watch.told:
            return None
        self._watch.told = account.best, account.lower_bound
        puzzle = registry.decode(run.family, run.content, run.shown_labels)
        result = conclude(puzzle, account, None)
        point = Improvement(self._watch.seconds, result.length, result.lower_bound)
        return News(run, result.moves and puzzle.to_canonical(result.moves), result.lower_bound, [point])

    def close(self) -> None:
        self.kill()

    def cancel(self, run: RunSpec | None = None) -> None:
        if run not in (None, self.current):
            return
        if self._ready and not self._unsent and math.isinf(self._watch.cancelled_at):
            self._watch.cancelled_at = time.monotonic()
            self._child.cancel()

    def kill(self) -> None:
        self._child.kill()
        self._runs.clear()

    def _check_plugins(self) -> None:
        for run in self._runs:
            if run.solver.plugin and (missing := [each for each in run.solver.plugins if each not in self._loaded]):
                raise PluginChangedError(missing[0].partition("@")[0])

    def _hear(self, kind: str, fields: list[Any]) -> list[Outcome]:
        watch = self._watch
        if kind == Kind.RESULT:
            run, result = self._runs[0], result_from(fields[0])
            if run.solver.plugin:
                result = _checked(run, result)
            self._runs.popleft()
            self._watch = _Watch()
            if not fields[1]:
                self._runs.clear()
            elif not self._runs:
                self._child.kill()
            return [Outcome(run, result)]
        if kind == Kind.READY:
            descriptions = [Description(**each) for each in fields[0]]
            self._ready, self._loaded = True, {each.label for each in descriptions}
            with suppress(UsageError):  # That family's runs then end as errors, which say that it is unknown.
                load_families(each for each in descriptions if not registry.knows(each.name))
        elif kind == Kind.PAUSE:
            watch.began = None
        elif kind == Kind.RESUME:
            watch.began, watch.cpu_began = time.monotonic() - fields[0], None
            self._baseline = self._child.private_memory() - watch.account.memory
        elif kind == Kind.NOTE:
            events.notice_once(fields[0])
        elif kind == Kind.PROGRESS:
            watch.account.expanded, watch.account.generated, watch.account.lower_bound, moves = fields
            if moves is not None:
                watch.account.offer(moves)
        return []

    def _enforce_limits(self) -> list[Outcome]:
        watch, moment = self._watch, time.monotonic()
        if not self._ready or self._unsent:
            stuck = watch.seconds > _START_SECONDS
            return self._abort(Status.ERROR, "the solver process did not start", lost=True) if stuck else []
        grace = _GRACE_SECONDS + len(watch.account.best or ()) * _VERIFY_SECONDS_PER_MOVE
        if moment > watch.cancelled_at + grace:
            return self._abort(Status.CANCELLED)
        if watch.seconds > self._limits.seconds + grace:
            if watch.warned:
                return self._abort(Status.TIMEOUT)
            watch.warned = True
        if watch.began is not None and moment - self._watched_at >= _WATCH_SECONDS:
            self._watched_at = moment
            if watch.cpu_began is None:
                watch.cpu_began = self._child.cpu_seconds() - watch.seconds
            watch.account.memory = self._child.private_memory() - self._baseline
            watch.account.peak_memory = max(watch.account.peak_memory, watch.account.memory)
            if watch.account.memory > (self._limits.memory_bytes or math.inf) + _MEMORY_SLACK:
                return self._abort(Status.OUT_OF_MEMORY)
        return []

    def _abort(self, status: Status, error: str | None = None, *, lost: bool = False) -> list[Outcome]:
        """Kill the child, and make the current run's result from what it had reported."""
        run, watch = self.current, self._watch
        seconds = watch.seconds
        cpu_seconds = 0.0 if watch.cpu_began is None else max(0.0, self._child.cpu_seconds() - watch.cpu_began)
        self.kill()
        if run is None:
            return []
        try:
            puzzle = registry.decode(run.family, run.content, run.shown_labels)
        except PuzzlemillError as failure:
            return [Outcome(run, Result(status=Status.ERROR, error=error or str(failure)), lost)]
        result = conclude(puzzle, watch.account, status, error)
        moves = result.moves and puzzle.to_canonical(result.moves)
        return [Outcome(run, replace(result, moves=moves, solve_seconds=seconds, cpu_seconds=cpu_seconds), lost)]


def _checked(run: RunSpec, result: Result) -> Result:
    """A plug-in could have changed the rules in its own process, so its solution is replayed here too."""
    try:
        fault = result.moves is not None and fault_of(registry.decode(run.family, run.content), result.moves)
    except PuzzlemillError as failure:
        fault = str(failure)
    return Result(status=Status.ERROR, error=fault) if fault else result
