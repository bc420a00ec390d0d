"""A solver process's tracker: it keeps the parent informed, so that killing the process loses little."""

import gc
import select
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Improvement
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.worker.process.protocol import Cancel, Kind, RunProgress, pack, read_order
from puzzlemill.worker.process.running_time import running_time
from puzzlemill.worker.process.subprocesses import Subprocesses

_REPORT_SECONDS = 0.2
_LISTEN_SECONDS = 0.03
_IMPORT_SECONDS = 0.02


class ReportingTracker(Tracker):
    def __init__(self, link: socket.socket, run: int, limits: Limits, subprocesses: Subprocesses | None) -> None:
        """Only users' code can have `subprocesses`."""
        self._link, self._run, self._subprocesses = link, run, subprocesses
        super().__init__(limits)
        self._sending = threading.RLock()  # CP-SAT offers its solutions from a thread.
        self._listened_at = self._reported_at = 0.0
        self._reported: list[str] | None = None
        self._last_point: Improvement | None = None

    def check(self) -> None:
        if (seconds := self.seconds) - self._listened_at > _LISTEN_SECONDS:
            self._listened_at = seconds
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

    def _wall_clock(self) -> float:
        return running_time()

    def _cpu_clock(self) -> float:
        return self._subprocesses.cpu_clock() if self._subprocesses else time.process_time()

    def _improved(self) -> None:
        super()._improved()
        if not self._pauses and self.improvements[-1].seconds - self._reported_at > _REPORT_SECONDS:
            self.publish()

    def _listen(self) -> None:
        """During a run the parent sends only cancels. One may be meant for an earlier run."""
        poller = select.poll()
        poller.register(self._link, select.POLLIN)
        while poller.poll(0):
            if read_order(self._link) == Cancel(self._run):
                self.cancel()

    def _send(self, kind: Kind, *fields: object) -> None:
        with self._sending:
            self._link.sendall(pack(kind, *fields))
