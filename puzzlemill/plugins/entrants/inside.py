"""What runs in the sandbox beside a Python entrant's code. That code can change it, so nothing here is trusted.

It sends one JSON list a line: `["failed", error]` or `["loaded", answer]`, and then for each run any number of
`["counts", expanded, generated, counters]`, `["moves", moves]` and `["best"]`, which gets an answer, and one
`["ended", status, error, withdrawn, details]`.
"""

import json
import pickle
import socket
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NoReturn

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError, UsageError
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.core.system.resources import move_to
from puzzlemill.plugins.guards import StillLoading, breaks_waits, described, interrupted_by
from puzzlemill.plugins.loading import one_solver
from puzzlemill.plugins.solvers import SolverPlugin, given_name

Task = Callable[[ModuleType], Any]
"""A function of ours that gets an entrant's module, and returns plain data."""
_REFUSAL = "Puzzlemill's solvers can't be called from an entrant"
_TRACEBACK_LINES = 12


def withhold_solvers() -> None:
    """The sandbox makes our files unreadable. This only gives a clear error, and drops the test for unsolvability."""

    def refuse(*_: object, **__: object) -> NoReturn:
        raise UsageError(_REFUSAL)

    class Finder:
        def find_spec(self, name: str, *_: object) -> None:
            if name.startswith("puzzlemill."):
                raise ModuleNotFoundError(f"{name}: {_REFUSAL}")

    sys.meta_path.insert(0, Finder())
    for module in ("puzzlemill", "puzzlemill.api"):
        vars(sys.modules[module])["solve"] = refuse
    for family in registry.families():
        family.rules.obstacle = lambda _: None  # type: ignore[method-assign,assignment]


class Inside:
    def __init__(self, link: socket.socket, folder: Path, main: Path) -> None:
        self._link, self._folder, self._file = link, folder, folder / main

    def serve(self, name: str, task: Task | None, seconds: float) -> None:
        """Load it within these seconds. Answer with the task's result, or else describe its solver and run it."""
        deadline = time.monotonic() + seconds

        def check() -> None:
            if time.monotonic() > deadline:
                raise StillLoading(seconds)

        given_name.set(name)
        breaks_waits.set(False)
        try:
            with interrupted_by(check, seconds):
                module = self._run_file()
                if task:
                    self.send("loaded", task(module))
                    return
                plugin = one_solver(module)
        except BaseException as error:
            self.send("failed", described(error, str(self._file)) + self._own_lines(error))
            return
        self.send("loaded", vars(plugin.description))
        with self._link.makefile("rb") as orders, suppress(EOFError):
            while True:
                core, *order = pickle.load(orders)
                move_to(core)
                self._solve(plugin, orders, *order)

    def send(self, *message: object) -> None:
        self._link.sendall(json.dumps(message).encode() + b"\n")

    def _run_file(self) -> ModuleType:
        """As a script that may also be part of a package, and import from the folders above it."""
        folders = [each for each in self._file.parents if each.is_relative_to(self._folder)]
        sys.path[:0], sys.argv[:] = map(str, folders), [str(self._file)]
        sys.dont_write_bytecode = True
        module = sys.modules["puzzlemill_entrant"] = ModuleType("puzzlemill_entrant")
        package = [each.name for each in reversed(folders[:-1]) if (each / "__init__.py").exists()]
        module.__file__, module.__package__ = str(self._file), ".".join(package)
        exec(compile(self._file.read_bytes(), self._file, "exec"), vars(module))
        return module

    def _solve(
        self,
        plugin: SolverPlugin,
        orders: IO[bytes],
        stored: tuple[str, str, str],
        limits: Limits,
        *solver_and_seed: Any,
    ) -> None:
        tracker, status, error = _Forwarder(limits, self.send, orders), None, None
        try:
            plugin.search(registry.decode(*stored), tracker, *solver_and_seed)
        except Stopped as stop:
            status = stop.status
        except MemoryError:
            status = Status.OUT_OF_MEMORY
        except PuzzlemillError as failure:
            status, error = Status.ERROR, str(failure) + self._own_lines(failure.__cause__)
        tracker.check()
        self.send("ended", status, error, tracker.best is None, tracker.details)

    def _own_lines(self, error: BaseException | None) -> str:
        """The traceback's lines that are in the entrant's files."""
        frames = traceback.extract_tb(error.__traceback__) if error else traceback.StackSummary()
        own = [frame for frame in frames if frame.filename.startswith(f"{self._folder}/")][-_TRACEBACK_LINES:]
        return "".join(
            f"\n  {Path(frame.filename).relative_to(self._folder)}:{frame.lineno} in {frame.name}: {frame.line}"
            for frame in own
        )


class _Forwarder(Tracker):
    """Passes solutions and counts on. It never stops the run: the solver process does, by its own clocks."""

    def __init__(self, limits: Limits, send: Callable[..., None], answers: IO[bytes]) -> None:
        super().__init__(limits)
        self._send, self._answers, self._counts = send, answers, (0, 0, self.counters.copy())

    def check(self) -> None:
        if (counts := (self.expanded, self.generated, self.counters.copy())) != self._counts:
            self._counts = counts
            self._send("counts", *counts)

    def _ask_for_best(self) -> list[str] | None:
        self._send("best")
        moves: list[str] | None = pickle.load(self._answers)
        return moves

    def _improved(self) -> None:
        self._send("moves", self.best)
