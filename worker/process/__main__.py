"""The child's side: `python -m puzzlemill.worker.process SOCKET PARENT [PLUGIN...]`."""

import ctypes
import gc
import os
import pickle
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from puzzlemill.scheduler.run_spec import RunSpec
from puzzlemill.worker.process.protocol import Chunk, Kind, pack

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.limits import Limits
from puzzlemill.core.result import Result, Status
from puzzlemill.core.tracker import Tracker
from puzzlemill.plugins.loading import load_plugins
from puzzlemill.plugins.solvers import SolverPlugin
from puzzlemill.search.runner import run

_REPORT_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_puzzle = lru_cache(maxsize=4)(registry.decode)


class ReportingTracker(Tracker):
    """Keeps the parent informed, so that killing this process loses little."""

    def __init__(self, link: socket.socket, limits: Limits) -> None:
        super().__init__(limits)
        self._link, self._reported_at = link, 0.0
        self._reported: list[str] | None = None

    def check(self) -> None:
        super().check()
        if self.seconds - self._reported_at > _REPORT_SECONDS:
            self.publish()

    def publish(self) -> None:
        news = None if self.best is self._reported else self.best
        self._reported, self._reported_at = self.best, self.seconds
        self._link.sendall(pack(Kind.PROGRESS, self.expanded, self.generated, self.lower_bound, news))

    def announce(self, note: str) -> None:
        self._link.sendall(pack(Kind.NOTE, note))

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._link.sendall(pack(Kind.PAUSE))
        try:
            with super().paused():
                yield
                gc.freeze()  # Or a full collection would walk Numba's objects at some later run's cost.
        finally:
            if not self._pauses:
                self._link.sendall(pack(Kind.RESUME, self.seconds))


class Server:
    """Solves the chunks that arrive. SIGUSR1 cancels the run at hand and ends its chunk."""

    def __init__(self, link: socket.socket, plugins: dict[str, SolverPlugin]) -> None:
        self._plugins = plugins
        self._link, self._tracker, self._cancelled = link, Tracker(), False
        signal.signal(signal.SIGUSR1, self._cancel)

    def serve(self) -> None:
        chunks = self._link.makefile("rb")
        while chunks.peek(1):
            self._cancelled = False
            self._solve_chunk(pickle.load(chunks))

    def _solve_chunk(self, chunk: Chunk) -> None:
        for number, spec in enumerate(chunk.runs, 1):
            result = self._solve(spec, chunk.limits)
            at_target = chunk.target is not None and result.length is not None and result.length <= chunk.target
            going_on = number < len(chunk.runs) and not (self._cancelled or at_target)
            going_on = going_on and time.monotonic() < chunk.closes_at
            self._link.sendall(pack(Kind.RESULT, vars(result), going_on))
            if not going_on:
                return

    def _solve(self, spec: RunSpec, limits: Limits) -> Result:
        try:
            puzzle = _puzzle(spec.family, spec.content, spec.shown_labels)
        except PuzzlemillError as error:
            return Result(status=Status.ERROR, error=str(error))
        self._tracker = ReportingTracker(self._link, limits)
        if self._cancelled:
            return Result(status=Status.CANCELLED)
        plugin = self._plugins.get(spec.solver.name)
        result = run(puzzle, spec.solver, spec.seed, self._tracker, plugin.search if plugin else None)
        if spec.shown_labels and result.moves:
            return replace(result, moves=puzzle.to_canonical(result.moves))
        return result

    def _cancel(self, *_: object) -> None:
        self._cancelled = True
        self._tracker.cancel()


def _die_with(parent: int) -> None:
    """Linux sees to it even if a solver hangs in compiled code; elsewhere a thread watches."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
    else:

        def watch() -> None:
            while os.getppid() == parent:
                time.sleep(0.5)
            os.killpg(0, signal.SIGKILL)

        threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    link = socket.socket(fileno=int(sys.argv[1]))
    link.set_inheritable(False)
    _die_with(int(sys.argv[2]))
    loaded = load_plugins(sys.argv[3:])
    if not loaded.descriptions:
        # Numba loads sooner with fewer collections, but a plug-in's garbage would count toward its memory limit.
        gc.set_threshold(50_000)
    server = Server(link, loaded.solvers)
    link.sendall(pack(Kind.READY, list(map(vars, loaded.descriptions)), loaded.errors, loaded.warnings))
    server.serve()


if __name__ == "__main__":
    main()
