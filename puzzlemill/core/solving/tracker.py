"""Tracks one run: its limits, its effort, and the best solution and bound that it has so far."""

import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral, Real
from typing import Any, TypeVar

from puzzlemill.core.errors import CacheError, UsageError
from puzzlemill.core.solving.limits import MOST_NODES, UNLIMITED, Limits
from puzzlemill.core.solving.parts import Split
from puzzlemill.core.solving.result import Improvement, Status

Loaded = TypeVar("Loaded")

_ALL_IMPROVEMENTS, _THINNING = 50, 1.25
"""A run keeps its first improvements, and then about two each time that its age has grown by this factor."""
_LARGEST_COUNT = 10**14
"""More states than a core expands in a week, and few enough that a database can add up many runs."""
_MOST_COUNTERS = 32
_COUNTER_NAME = re.compile(r"\w[\w .-]{0,63}")
_OUR_DETAILS = (
    *("claim", "expanded", "generated", "heuristic", "legal_moves", "note", "output", "parts", "proved_by"),
    *("read_best", "tables"),
)


class Stopped(BaseException):
    """Ends a solver from outside. It is no `Exception`, so that a solver's own handlers let it pass."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status


class Tracker:
    """A solver reports here, and calls `check` often. Subclasses may pass the news on."""

    subject: tuple[str, str] | None = None
    """The names of the run's solver and family, for messages."""

    def __init__(self, limits: Limits = UNLIMITED) -> None:
        self.limits = limits
        self.best: list[str] | None = None
        self.lower_bound: int | None = None
        self.unsolvable = False
        self.prover = ""
        """The search at work, such as `bfs`. The details name it as `proved_by` if it gives the run's proof."""
        self.details: dict[str, int | str] = {}
        self.expanded = self.generated = 0
        self.counted: set[str] = set()
        """Which of those two the solver has reported."""
        self.counters: dict[str, Any] = {}
        """A user's solver's own. They join the details."""
        self.memory = self.peak_memory = 0
        self.cancelled = False
        self.reproducible = True
        """False if another run could end otherwise: this one met a limit and went on, or looked at the clock."""
        self.improvements: list[Improvement] = []
        """Items are only added, except that the last may be replaced by a better one."""
        self.remaining_parts: Split | None = None
        """Set when a run is split, or a part is done: the parts that take its place."""
        self.worker_fault = False
        """Whether one-time work has failed for a reason that lies with this machine, such as a full disk."""
        self._began, self._cpu_began = self._wall_clock(), self._cpu_clock()
        self._pauses = 0

    @property
    def memory_limit(self) -> float:
        return math.inf if self.limits.memory_bytes is None else self.limits.memory_bytes

    @property
    def seconds(self) -> float:
        return self._wall_clock() - self._began

    @property
    def cpu_seconds(self) -> float:
        return self._cpu_clock() - self._cpu_began

    @property
    def seconds_left(self) -> float:
        """In wall or CPU time, as the limit counts. A solver that acts on it must clear `reproducible`."""
        left = self.limits.wall_seconds - self.seconds
        return min(left, self.limits.seconds - self.cpu_seconds) if self.limits.clock == "cpu" else left

    @property
    def nodes_left(self) -> int:
        """How many more states may be expanded. A search that needs more raises `Stopped` with `GAVE_UP`."""
        return MOST_NODES if self.limits.nodes is None else self.limits.nodes - self.expanded

    @property
    def proved(self) -> bool:
        """Whether nothing is left to find out."""
        return self.unsolvable or (self.best is not None and len(self.best) <= (self.lower_bound or 0))

    def check(self) -> None:
        """Raise `Stopped` if the run is cancelled or out of time."""
        if self.cancelled:
            raise Stopped(Status.CANCELLED)
        if self.seconds_left <= 0 and not self._pauses:
            raise Stopped(Status.TIMEOUT)

    def check_memory(self) -> None:
        """Raise `Stopped` if the peak is over the limit: for users' code, which doesn't `reserve` what it takes."""
        if self.peak_memory > self.memory_limit:
            raise Stopped(Status.OUT_OF_MEMORY)

    def cancel(self) -> None:
        """Make the next `check` stop the run."""
        self.cancelled = True

    def offer(self, moves: list[str]) -> None:
        """Keep this solution if it is the shortest so far."""
        if self.best is None or len(moves) < len(self.best):
            self.best = moves
            self._improved()

    def raise_bound(self, length: int) -> None:
        """Note the proof that no solution is shorter than `length`."""
        if self.lower_bound is None or length > self.lower_bound:
            self.lower_bound = int(length)
            self.credit_prover()
            self._improved()

    def credit_prover(self) -> None:
        if self.prover:
            self.details["proved_by"] = self.prover

    def offer_optimal(self, moves: list[str]) -> None:
        if self.best is None and self.lower_bound is None:  # One improvement tells both, and reads the clocks once.
            self.lower_bound = len(moves)
            self.credit_prover()
        self.offer(moves)
        self.raise_bound(len(moves))

    def count(self, expanded: int, generated: int) -> None:
        self.expanded += expanded
        self.generated += generated
        self.counted = {"expanded", "generated"}

    def take_count(self, counter: str, claimed: Any) -> None:
        """Set `expanded` or `generated` to what a user's solver says, if that can be a count."""
        try:
            plausible = bool(0 <= claimed <= _LARGEST_COUNT)
        except (TypeError, ValueError):
            plausible = False
        setattr(self, counter, int(claimed) if plausible else 0)
        self.counted.add(counter)
        if not plausible:
            self.counted.remove(counter)
            note = f"the solver's count `{counter}` is not from 0 to {_LARGEST_COUNT:.0e}, so it is not recorded"
            if counter not in self.details:
                self.announce(f"In some runs, {note}.")
            self.details[counter] = "not plausible"
            self.details["note"] = note

    def add_to_counter(self, name: str, amount: Any) -> None:
        """Raises `UsageError` for a name or a sum that can't be stored."""
        if name not in self.counters:
            if not (isinstance(name, str) and _COUNTER_NAME.fullmatch(name)) or name in _OUR_DETAILS:
                raise UsageError(f"a counter can't be named {name!r}; use a few plain words that no detail of ours has")
            if len(self.counters) == _MOST_COUNTERS:
                raise UsageError(f"a run may have {_MOST_COUNTERS} counters, and {name!r} is one more")
        total = self.counters.get(name, 0)
        if not (isinstance(amount, (int, Real)) and abs(total := total + amount) <= _LARGEST_COUNT):
            raise UsageError(f"the counter {name!r} must stay a number within ±{_LARGEST_COUNT:.0e}")
        self.counters[name] = int(total) if isinstance(total, (int, Integral)) else float(total)

    def best_of_batch(self) -> list[str] | None:
        """The canonical moves of the shortest solution that this run may see of other runs'. A lone run sees none."""
        self.details["read_best"] = True
        return self._ask_for_best()

    def reserve(self, size: int) -> None:
        """Account for `size` more bytes, or raise `Stopped` if they are over the limit."""
        if self.memory + size > self.memory_limit:
            raise Stopped(Status.OUT_OF_MEMORY)
        self.memory += size
        self.peak_memory = max(self.peak_memory, self.memory)

    def release(self, size: int) -> None:
        self.memory -= size

    def publish(self) -> None:
        """Pass on what has been found, before work that may not come back to `check`."""

    def announce(self, note: str) -> None:
        """Tell the user what a wait is for."""

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the run's clocks."""
        seconds, cpu_seconds = self.seconds, self.cpu_seconds
        self._pauses += 1
        try:
            yield
        finally:
            self._began, self._cpu_began = self._wall_clock() - seconds, self._cpu_clock() - cpu_seconds
            self._pauses -= 1

    def _ask_for_best(self) -> list[str] | None:
        return None

    def _wall_clock(self) -> float:
        return time.perf_counter()

    def _cpu_clock(self) -> float:
        return time.process_time()

    def _improved(self) -> None:
        points, seconds = self.improvements, self.seconds
        point = Improvement(seconds, None if self.best is None else len(self.best), self.lower_bound, self.cpu_seconds)
        if len(points) > _ALL_IMPROVEMENTS and seconds < _THINNING * points[-2].seconds + 0.001:
            points[-1] = point
        else:
            points.append(point)


class SubTracker(Tracker):
    """For a search on the side: its findings are its own, but its cost and its limits are the run's."""

    def __init__(self, run: Tracker) -> None:
        allowed = run.limits.memory_bytes
        super().__init__(Limits(memory_bytes=None if allowed is None else allowed - run.memory))
        self._run = run

    @property
    def nodes_left(self) -> int:
        return self._run.nodes_left

    def check(self) -> None:
        self._run.check()

    def count(self, expanded: int, generated: int) -> None:
        super().count(expanded, generated)
        self._run.count(expanded, generated)

    def reserve(self, size: int) -> None:
        self._run.reserve(size)
        super().reserve(size)

    def release(self, size: int) -> None:
        self._run.release(size)
        super().release(size)


class SolutionsOnly(SubTracker):
    """For a search with a heuristic that may overestimate: the run gets its solutions, but none of its proofs."""

    def offer(self, moves: list[str]) -> None:
        super().offer(moves)
        self._run.offer(moves)
        self._run.publish()


class as_memory_allows:
    """A stage of a solver that may run out of memory without ending the run. A generator would slow down tiny runs."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if ran_out := isinstance(error, Stopped) and error.status == Status.OUT_OF_MEMORY:
            self._tracker.reproducible = False
        return ran_out


current: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


@contextmanager
def one_time() -> Iterator[Tracker]:
    """Work that later runs won't repeat, such as compiling. It doesn't count toward the current run."""
    tracker = current.get() or Tracker()
    try:
        with tracker.paused():
            yield tracker
    except (OSError, ImportError, CacheError):
        tracker.worker_fault = True
        raise


def loaded_once(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """For a function that imports something slow: only its first call does the work, which no run is charged for."""

    @cache
    def loaded() -> Loaded:
        with one_time():
            return load()

    return loaded
