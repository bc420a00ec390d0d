"""The child's side: `python -m puzzlemill.worker.process SOCKET PARENT [PLUGIN...]`."""

import ctypes
import gc
import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from puzzlemill.worker.process.protocol import Chunk, Kind, Task, pack, result_fields

from puzzlemill import puzzles
from puzzlemill.core.result import Result, Status
from puzzlemill.core.solver import Solver
from puzzlemill.core.tracker import Tracker
from puzzlemill.plugins.loading import load_plugins
from puzzlemill.plugins.plugin import Plugin
from puzzlemill.search.runner import run

_REPORT_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_puzzle = lru_cache(maxsize=4)(puzzles.decode)


class ReportingTracker(Tracker):
    """Keeps the parent informed, so that killing this process loses little."""

    def __init__(self, link: socket.socket, time_limit: float, memory_limit: int) -> None:
        super().__init__(time_limit, memory_limit)
        self._link, self._reported_at, self._pauses = link, 0.0, 0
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
        self._pauses += 1
        self._link.sendall(pack(Kind.PAUSE))
        try:
            with super().paused():
                yield
                gc.freeze()  # Or a full collection would walk Numba's objects at some later run's cost.
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._link.sendall(pack(Kind.RESUME, self.seconds))


class Server:
    """Solves the chunks that arrive. SIGUSR1 cancels the run at hand and ends its chunk."""

    def __init__(self, link: socket.socket, plugins: dict[str, Plugin]) -> None:
        self._plugins = plugins
        self._link, self._tracker, self._cancelled = link, Tracker(), False
        signal.signal(signal.SIGUSR1, self._cancel)

    def serve(self) -> None:
        for line in self._link.makefile("rb"):
            self._cancelled = False
            self._solve_chunk(Chunk(*json.loads(line)[1:]))

    def _solve_chunk(self, chunk: Chunk) -> None:
        solvers = [Solver(**fields) for fields in chunk.solvers]
        for number, fields in enumerate(chunk.tasks, 1):
            task = Task(*fields)
            result = self._solve(task, solvers[task.solver], chunk)
            at_target = chunk.target is not None and result.length is not None and result.length <= chunk.target
            going_on = number < len(chunk.tasks) and not (self._cancelled or at_target)
            going_on = going_on and time.monotonic() < chunk.closes_at
            self._link.sendall(pack(Kind.RESULT, result_fields(result), going_on))
            if not going_on:
                return

    def _solve(self, task: Task, solver: Solver, chunk: Chunk) -> Result:
        puzzle = _puzzle(task.family, task.content, task.labels)
        self._tracker = ReportingTracker(self._link, chunk.time_limit, chunk.memory_limit)
        if self._cancelled:
            return Result(status=Status.CANCELLED)
        result = run(puzzle, solver, task.seed, self._tracker, self._plugins[solver.name] if solver.plugin else None)
        return replace(result, moves=puzzle.to_canonical(result.moves)) if task.labels and result.moves else result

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
    if not loaded.plugins:
        # Numba loads sooner with fewer collections, but a plug-in's garbage would count toward its memory limit.
        gc.set_threshold(50_000)
    server = Server(link, loaded.plugins)
    link.sendall(pack(Kind.READY, loaded.descriptions, loaded.errors, loaded.warnings))
    server.serve()


if __name__ == "__main__":
    main()
