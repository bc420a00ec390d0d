"""Tracks one run: its limits, its effort, and the best solution and bound that it has so far."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from puzzlemill.core.limits import UNLIMITED, Limits
from puzzlemill.core.result import Status

Loaded = TypeVar("Loaded")


class Stopped(BaseException):
    """Ends a solver from outside. It is no `Exception`, so that a solver's own handlers let it pass."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status


class Tracker:
    """A solver reports here, and calls `check` often. Subclasses may pass the news on."""

    def __init__(self, limits: Limits = UNLIMITED) -> None:
        self.limits = limits
        self.best: list[str] | None = None
        self.lower_bound: int | None = None
        self.unsolvable = False
        self.details: dict[str, int | str] = {}
        self.expanded = self.generated = 0
        self.memory = self.peak_memory = 0
        self.cancelled = False
        self.cut_short = False
        """Set by a solver that carries on, more weakly, after meeting a limit."""
        self._began, self._cpu_began = time.perf_counter(), time.process_time()
        self._pauses = 0

    @property
    def memory_limit(self) -> float:
        return math.inf if self.limits.memory_bytes is None else self.limits.memory_bytes

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    @property
    def cpu_seconds(self) -> float:
        return time.process_time() - self._cpu_began

    @property
    def proved(self) -> bool:
        """Whether nothing is left to find out."""
        return self.unsolvable or (self.best is not None and len(self.best) <= (self.lower_bound or 0))

    def check(self) -> None:
        """Raise `Stopped` if the run is cancelled or out of time."""
        if self.cancelled:
            raise Stopped(Status.CANCELLED)
        if self.seconds >= self.limits.seconds and not self._pauses:
            raise Stopped(Status.TIMEOUT)

    def cancel(self) -> None:
        """Make the next `check` stop the run. A signal handler may call this."""
        self.cancelled = True

    def offer(self, moves: list[str]) -> None:
        """Keep this solution if it is the shortest so far."""
        if self.best is None or len(moves) < len(self.best):
            self.best = moves

    def raise_bound(self, length: int) -> None:
        """Note the proof that no solution is shorter than `length`."""
        self.lower_bound = max(self.lower_bound or 0, int(length))

    def offer_optimal(self, moves: list[str]) -> None:
        self.offer(moves)
        self.raise_bound(len(moves))

    def count(self, expanded: int, generated: int) -> None:
        self.expanded += expanded
        self.generated += generated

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
            self._began, self._cpu_began = time.perf_counter() - seconds, time.process_time() - cpu_seconds
            self._pauses -= 1


class SubTracker(Tracker):
    """For a search on the side: its findings are its own, but its cost and its limits are the run's."""

    def __init__(self, run: Tracker) -> None:
        allowed = run.limits.memory_bytes
        super().__init__(Limits(memory_bytes=None if allowed is None else allowed - run.memory))
        self._run = run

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


@contextmanager
def as_memory_allows(tracker: Tracker) -> Iterator[None]:
    """A stage of a solver that may run out of memory without ending the run."""
    try:
        yield
    except Stopped as stop:
        if stop.status != Status.OUT_OF_MEMORY:
            raise
        tracker.cut_short = True


current: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


@contextmanager
def one_time() -> Iterator[Tracker]:
    """Work that later runs won't repeat, such as compiling. It doesn't count toward the current run."""
    tracker = current.get() or Tracker()
    with tracker.paused():
        yield tracker


def loaded_once(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """For a function that imports something slow: only its first call does the work, which no run is charged for."""

    @cache
    def loaded() -> Loaded:
        with one_time():
            return load()

    return loaded
