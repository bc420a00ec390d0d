"""How a solver process measures a run and reports to its parent, so that killing the process loses little."""

import gc
import os
import resource
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Improvement
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.core.system import process_tree
from puzzlemill.plugins.guards import uninterrupted
from puzzlemill.search.runner import Unverified, conclude
from puzzlemill.worker.process.protocol import (
    BestOfBatch,
    Burst,
    Cancel,
    Kind,
    RunProgress,
    pack,
    read_order,
    values_of,
)

_GAP_SECONDS = 0.02
"""After this long without a reading, the clock asks whether the process was suspended."""


class RunningTime:
    """A clock that stands still while the process is suspended.

    SIGCONT must be blocked, so that it stays pending and shows that there was a suspension.
    """

    def __init__(self) -> None:
        self._read_at, self._cpu_then, self._suspended = time.perf_counter(), time.process_time(), 0.0
        self._reading = threading.Lock()

    def __call__(self) -> float:
        moment = time.perf_counter()
        if moment - self._read_at <= _GAP_SECONDS:
            return moment - self._suspended
        if not self._reading.acquire(blocking=False):  # By another thread, or by the code that a signal interrupted.
            return self._read_at - self._suspended
        try:
            return self._read_after_gap(moment)
        finally:
            self._reading.release()

    def _read_after_gap(self, moment: float) -> float:
        continued = signal.SIGCONT in signal.sigpending() and signal.sigwait([signal.SIGCONT])
        cpu = time.process_time()
        if continued:
            moment = time.perf_counter()  # The suspension may have come after the first reading.
            self._suspended += max(0.0, moment - self._read_at - (cpu - self._cpu_then))
        self._read_at, self._cpu_then = moment, cpu
        return moment - self._suspended


running_time = RunningTime()


_SAMPLE_SECONDS = 0.02
_SAMPLE_COST = 0.02
"""The share of a core that measuring memory may take."""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Subprocesses:
    """The CPU time and memory of the processes that one run starts."""

    def __init__(self, baseline: int, host: int | None) -> None:
        """The user's Python code lives in the process `host`: this one, or an entrant's own. A program has none.

        `baseline` is the host's memory between runs.
        """
        self._baseline, self._host, self._alone = baseline, host, host != os.getpid()
        self._before = _ended()
        self._sample_at = time.monotonic() + _SAMPLE_SECONDS

    @property
    def left_traces(self) -> bool:
        """Whether the next run needs a fresh process: the system never lowers its figure for the largest child."""
        if self._host and self._alone:
            return self._living(fresh=True) != [self._host] or _ended() != self._before
        return process_tree.has_children() or (self._largest() > 0 if self._alone else _ended() != self._before)

    def cpu_clock(self) -> float:
        living = process_tree.cpu_seconds_of(self._living(fresh=True))
        return living + cpu_spent() - (time.process_time() if self._alone else 0)

    def memory(self, *, final: bool = False) -> int:
        """A sample of the bytes that the run holds; 0 if it is too soon for another, or it has started no process."""
        if (began := time.monotonic()) < self._sample_at and not final:
            return 0
        if not (started := [pid for pid in self._living(fresh=final) if pid != self._host]):
            return self._largest()
        cpu_began, held = time.thread_time(), process_tree.memory_of(started)
        if self._host:
            held += process_tree.memory_of([self._host]) - self._baseline
        self._sample_at = began + max(_SAMPLE_SECONDS, (time.thread_time() - cpu_began) / _SAMPLE_COST)
        return max(held, self._largest())

    def _living(self, *, fresh: bool) -> list[int]:
        if self._host and self._alone:
            return process_tree.session_members(self._host)
        return process_tree.descendants(os.getpid(), fresh=fresh) if process_tree.has_children() else []

    def _largest(self) -> int:
        """The peak of the largest child that has ended, which catches what falls between two samples.

        A child begins as a copy of this process, so a figure up to this one's own says nothing.
        """
        if not (largest := _ended().ru_maxrss):
            return 0
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        if largest * _MAXRSS_UNIT <= own * _MAXRSS_UNIT + (1 << 20):
            return 0
        return _MAXRSS_UNIT * (largest - own if self._host else largest)


def cpu_spent() -> float:
    """The CPU seconds of this process and of the children that it has waited for."""
    ended = _ended()
    return time.process_time() + ended.ru_utime + ended.ru_stime


def _ended() -> resource.struct_rusage:
    return resource.getrusage(resource.RUSAGE_CHILDREN)


_QUICK_SECONDS, _QUICK_MOVES = 0.002, 1000
_BURST_SECONDS = 0.015


class QuickRuns:
    """Runs of built-in solvers whose results are held back for a moment, and then sent as a `Burst`.

    Searching for many, and then verifying and encoding them all, keeps each step's code in the processor's caches.
    """

    def __init__(self, link: socket.socket) -> None:
        self._link, self._due = link, 0.0
        self.held: list[Unverified] = []

    def hold(self, run: Unverified) -> bool:
        """False if the run must be reported now, and by itself."""
        tracker, moment = run.tracker, time.monotonic()
        if not self.held:
            self._due = moment + _BURST_SECONDS
        is_quick = run.times[0] < _QUICK_SECONDS and len(tracker.best or ()) < _QUICK_MOVES
        if can_wait := is_quick and moment < self._due and not (run.stopped or tracker.remaining_parts):
            self.held.append(run)
        return can_wait

    def send(self) -> None:
        if self.held:
            runs, self.held = self.held, []
            self._link.sendall(pack(Kind.BURST, *Burst([values_of(conclude(*run)) for run in runs], cpu_spent())))


_REPORT_SECONDS = 0.2
_LISTEN_SECONDS = 0.03
_IMPORT_SECONDS = 0.02
_ASK_SECONDS = 0.25
"""For this long, a run that asks for its batch's best again gets the same answer."""


class ReportingTracker(Tracker):
    # Most runs never change these, and an object with over thirty attributes of its own is slower to use.
    has_spoken = False
    """Whether the parent has heard of this run."""
    _listened_at = _reported_at = _answered_at = 0.0
    _reported: list[str] | None = None
    _last_point: Improvement | None = None
    _answer: BestOfBatch | None = None

    def __init__(
        self, link: socket.socket, run: int, limits: Limits, subprocesses: Subprocesses | None, earlier: QuickRuns
    ) -> None:
        """Only users' code can have `subprocesses`."""
        self._link, self._run, self._subprocesses, self._earlier = link, run, subprocesses, earlier
        super().__init__(limits)
        self._sending = threading.RLock()  # CP-SAT offers its solutions from a thread.
        self._listening = threading.Lock()

    def check(self) -> None:
        if (seconds := self.seconds) - self._listened_at > _LISTEN_SECONDS:
            self._listened_at = seconds
            self._catch_up()
            self._listen()
        super().check()
        if self._subprocesses and not self._pauses and (held := self._subprocesses.memory()):
            self.peak_memory = max(self.peak_memory, held)
            super().check_memory()
        if seconds - self._reported_at > _REPORT_SECONDS:
            self.publish()

    def check_memory(self) -> None:
        if self._subprocesses:
            self.peak_memory = max(self.peak_memory, self._subprocesses.memory(final=True))
        super().check_memory()

    def publish(self) -> None:
        with self._sending:
            best, points = self.best, self.improvements[:]
            progress = RunProgress(
                seconds=self.seconds,
                cpu_seconds=self.cpu_seconds,
                peak_memory=self.peak_memory,
                expanded=self.expanded,
                generated=self.generated,
                lower_bound=self.lower_bound,
                moves=None if best is self._reported else best,
                improvements=points if points and points[-1] is not self._last_point else (),
                counters=self.counters.copy(),
            )
            self._reported, self._reported_at = best, progress.seconds
            self._last_point = points[-1] if points else None
            self._send(Kind.PROGRESS, *progress)

    def announce(self, note: str) -> None:
        self._send(Kind.NOTE, note)

    @contextmanager
    def paused(self) -> Iterator[None]:
        if self.improvements and self.improvements[-1] is not self._last_point:
            self.publish()
        self._send(Kind.PAUSE)
        try:
            with super().paused():
                began = time.process_time()
                yield
                if time.process_time() - began > _IMPORT_SECONDS:
                    gc.freeze()  # Or a full collection would walk Numba's objects at some later run's cost.
        finally:
            if not self._pauses:
                self._send(Kind.RESUME, self.seconds, self.cpu_seconds)

    def _ask_for_best(self) -> list[str] | None:
        if self._answer and self.seconds - self._answered_at > _ASK_SECONDS:
            self._answer = None
        if not (answer := self._answer):
            with uninterrupted():
                self._send(Kind.ASK)
            while not (answer := self._answer):
                with uninterrupted():
                    self._listen(_LISTEN_SECONDS)
                    self.check()
        return answer.moves

    _wall_clock = staticmethod(running_time)

    def _cpu_clock(self) -> float:
        return self._subprocesses.cpu_clock() if self._subprocesses else time.process_time()

    def _improved(self) -> None:
        super()._improved()
        if not self._pauses and self.improvements[-1].seconds - self._reported_at > _REPORT_SECONDS:
            self.publish()

    def _listen(self, seconds: float = 0) -> None:
        """During a run the parent sends only cancels and answers. One may be meant for an earlier run."""
        poller = select.poll()
        poller.register(self._link, select.POLLIN)
        poller.poll(1000 * seconds)
        if not self._listening.acquire(blocking=False):  # By another thread, or by the code that a signal interrupted.
            return
        try:
            while poller.poll(0):
                match read_order(self._link):
                    case Cancel(self._run):
                        self.cancel()
                    case BestOfBatch(self._run) as answer:
                        self._answer, self._answered_at = answer, self.seconds
        finally:
            self._listening.release()

    def _send(self, kind: Kind, *fields: object) -> None:
        with self._sending:
            self._catch_up()
            self.has_spoken = True
            self._link.sendall(pack(kind, *fields))

    def _catch_up(self) -> None:
        """Send the earlier runs' results, so that the parent knows which run is under way."""
        if self._earlier.held:
            with self._sending, super().paused():
                self._earlier.send()
