"""Entrants as solvers. This is the solver process's side: it starts them in the sandbox, times them and verifies."""

import json
import os
import pickle
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import IO, Any, NoReturn

import psutil

from puzzlemill.core import registry
from puzzlemill.core.addons import NAME
from puzzlemill.core.catalogue import Description, Origin
from puzzlemill.core.errors import PuzzlemillError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle, fault_of
from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.peak_memory import measured
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.solver import Solver, Value
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.core.system import process_tree
from puzzlemill.core.system.resources import core_of
from puzzlemill.plugins.entrants.inside import Inside, Task, withhold_solvers
from puzzlemill.plugins.entrants.languages import BUILD, EXECUTABLE, PYTHON, Recipe, recipe_for
from puzzlemill.plugins.entrants.sandbox import NO_SANDBOX, NoSandboxError, Sandbox
from puzzlemill.plugins.guards import StillLoading
from puzzlemill.plugins.loading import Loaded
from puzzlemill.plugins.programs import Program
from puzzlemill.solutions.solution_files import MAX_SOLUTION_BYTES

_CHECK_SECONDS, _GRACE_SECONDS = 0.02, 1
_LONGEST_TEXT = 4000
_MOST_VALUES, _LONGEST_VALUE = 32, 256 << 10
_OWN_DETAILS = ("claim", "legal_moves", "note", "expanded", "generated")
"""The only ones that an entrant may set: pages show details beside our own findings."""
_LEFTOVER_BYTES = 4 << 20
_NONSENSE = (TypeError, ValueError, LookupError, AttributeError, RecursionError)


def prepare() -> None:
    """Import what entrants may use, since the sandbox hides our files. A keeper does this once for all of them."""
    import_module("puzzlemill.reading")
    import_module("puzzlemill.plugins.compiled_rules")
    for family in registry.families():
        family.formats()
        family.notations()
    with suppress(Exception):  # Without a sandbox, each entrant that needs one then fails to load.
        import_module("puzzlemill.plugins.entrants.confinement").prepare()


def load_entrant(origin: Origin, task: Task | None, seconds: float) -> Loaded:
    """Its solver, in a fresh copy of its files. With a task, only that is run, and its result is the `answer`."""
    assert origin.submission
    loaded, place = Loaded(version=origin.submission.version), origin.submission.place
    try:
        folder = Path(tempfile.gettempdir(), "files")
        shutil.copytree(origin.location, folder)
        recipe = recipe_for(folder)
        if recipe.language == PYTHON:
            search: Any = PythonEntrant(origin, folder, recipe.main, task, seconds)
            loaded.answer = search.answer
        elif task:
            raise UsageError(f"it is written in {recipe.language}, not in Python")
        else:
            search = CompiledEntrant(origin, folder, recipe, seconds)
        if not task:
            loaded.searches[origin.name] = search
            loaded.add(replace(search.description, summary=f"{recipe.language}: {recipe.main}"), origin.location)
    except NoSandboxError:
        loaded.error = NO_SANDBOX
    except (PuzzlemillError, OSError) as error:
        loaded.error = str(error) if str(error).startswith(place) else f"{place}: {error}"
    return loaded


class PythonEntrant:
    """Its code lives in a process of its own, which is suspended between runs. Calling this does one run."""

    def __init__(self, origin: Origin, folder: Path, main: Path, task: Task | None, seconds: float) -> None:
        assert origin.submission
        self._folder, self._place, self._main = folder, origin.submission.place, main
        self._sandbox = Sandbox(folder, (folder / main).parent, origin.submission.hidden)
        self._link, theirs = socket.socketpair()
        self._link.settimeout(_GRACE_SECONDS)
        self._lines: deque[bytearray] = deque()
        self._unread, self._ended = bytearray(), False
        with theirs:
            self.pid = os.fork() or self._become_entrant(origin, Inside(theirs, folder, main), theirs, task, seconds)
        try:
            self._sandbox.admit(self.pid)
            self.answer = self._await_loading(seconds)
            self.description = _description(origin.name, {} if task else self.answer)
            self._threads, self._memory = self._thread_count(), process_tree.private_memory(self.pid)
        except BaseException:
            self.close()
            raise
        os.killpg(self.pid, signal.SIGSTOP)

    def __call__(self, puzzle: Puzzle, tracker: Tracker, solver: Solver, seed: int) -> None:
        order = core_of(os.getpid()), (puzzle.family, puzzle.encode(), puzzle.labels), tracker.limits, solver, seed
        try:
            with measured(tracker, self.pid) as check_memory:
                self._sandbox.renew_starts()
                os.killpg(self.pid, signal.SIGCONT)
                self._link.sendall(pickle.dumps(order))
                status, error = self._follow(puzzle, tracker, check_memory)
                os.killpg(self.pid, signal.SIGSTOP)
        except BaseException as failure:
            self.close()
            if isinstance(failure, (*_NONSENSE, OSError)):
                raise PuzzlemillError("its process sent nonsense, or did not listen") from None
            raise
        if status in (Status.OUT_OF_MEMORY, Status.GAVE_UP):
            raise Stopped(Status(status))
        if status:
            raise PuzzlemillError(self._shown(error))

    @property
    def spoiled(self) -> bool:
        """Whether it has ended, or has kept threads or memory, which would change the next run's figures."""
        grown = process_tree.private_memory(self.pid) > self._memory + _LEFTOVER_BYTES
        return self._ended or grown or self._thread_count() > self._threads

    def close(self) -> int:
        """End it and all that it has started. Returns its exit code, the first time."""
        if self._ended:
            return 0
        self._ended = True
        for kill in (os.killpg, os.kill):
            with suppress(ProcessLookupError, PermissionError):
                kill(self.pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        process_tree.end_descendants()
        return code

    def _become_entrant(
        self, origin: Origin, inside: Inside, link: socket.socket, task: Task | None, seconds: float
    ) -> NoReturn:
        try:
            process_tree.signal_at_parents_death(signal.SIGKILL)
            self._sandbox.enter(self._folder)
            os.closerange(3, link.fileno())
            os.closerange(link.fileno() + 1, 1 << 16)
            if origin.submission and origin.submission.hidden is not None:
                withhold_solvers()
            inside.serve(origin.name, task, seconds)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _await_loading(self, seconds: float) -> Any:
        check = _deadline(seconds + _GRACE_SECONDS, f"{self._place}/{self._main}: {StillLoading(seconds)}")
        try:
            kind, answer = self._receive(check)
        except _NONSENSE:
            raise PuzzlemillError("its process sent nonsense") from None
        if kind != "loaded":
            raise PuzzlemillError(self._shown(answer))
        return answer

    def _follow(self, puzzle: Puzzle, tracker: Tracker, check_memory: Callable[[], None]) -> tuple[Any, Any]:
        """Take what the run reports until it ends. Returns how it says that it has ended."""

        def check() -> None:
            tracker.check()
            check_memory()

        while True:
            match self._receive(check):
                case ["counts", expanded, generated, dict(counters)]:
                    for counter, count in (("expanded", expanded), ("generated", generated)):
                        if count:
                            tracker.take_count(counter, count)
                    tracker.counters = {}
                    for name, total in counters.items():
                        tracker.add_to_counter(name, total)
                case ["best"]:
                    self._link.sendall(pickle.dumps(tracker.best_of_batch()))
                case ["moves", list(moves)] if all(isinstance(move, str) for move in moves):
                    if fault := fault_of(puzzle, moves):
                        tracker.best = None
                        raise PuzzlemillError(fault)
                    tracker.offer(moves)
                case ["ended", status, error, withdrawn, dict(details)]:
                    tracker.best = None if withdrawn else tracker.best
                    tracker.details |= _storable_values({key: details[key] for key in _OWN_DETAILS if key in details})
                    return status, error
                case _:
                    raise ValueError

    def _receive(self, check: Callable[[], None]) -> Any:
        """Its next message, which counts only if `check` passes after it has arrived."""
        while not self._lines:
            if not self._sandbox.wait([self._link], _CHECK_SECONDS):
                # In this order, since it may have sent its last message and ended after that wait.
                if self._has_exited() and not self._sandbox.wait([self._link], 0):
                    raise self._death()
            elif not (data := self._link.recv(1 << 16)):
                time.sleep(0.001)
                if self._has_exited():
                    raise self._death()
            else:
                self._unread += data
                if b"\n" in data:
                    *lines, self._unread = self._unread.split(b"\n")
                    self._lines += lines
                if len(self._unread) > 2 * MAX_SOLUTION_BYTES:
                    raise PuzzlemillError("its answer is too long")
            check()
        return json.loads(self._lines.popleft())

    def _has_exited(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        return True

    def _death(self) -> PuzzlemillError:
        ending = process_tree.ending_of(self.close())
        return PuzzlemillError(f"{self._place}/{self._main}: the solver process {ending}")

    def _thread_count(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self.pid).num_threads()
        return 0

    def _shown(self, text: object) -> str:
        """With the paths that the files were handed in under."""
        return storable(str(text).replace(str(self._folder), self._place)[:_LONGEST_TEXT])


class CompiledEntrant(Program):
    """A program that starts in the sandbox. What the compiler makes is kept with the submission, for later loads."""

    def __init__(self, origin: Origin, folder: Path, recipe: Recipe, seconds: float) -> None:
        assert origin.submission
        if not (folder / BUILD).exists():
            _compile(recipe, folder, Sandbox(folder, folder, origin.submission.hidden), seconds)
            shutil.copytree(folder / BUILD, Path(origin.location, BUILD))
        super().__init__(Origin("program", shlex.join([*recipe.run, "{puzzle}"]), origin.name))
        self._sandbox = Sandbox(folder, (folder / recipe.main).parent, origin.submission.hidden)

    @property
    def changed(self) -> bool:
        """If so, the next run gets a fresh copy of the files."""
        return self._sandbox.overfull

    def _start(self, words: list[str], puzzle: Path, stdin: IO[bytes]) -> subprocess.Popen[bytes]:
        return _start(self._sandbox, words, puzzle.parent, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def _wait(self, streams: Sequence[IO[bytes]], seconds: float) -> list[IO[bytes]]:
        return self._sandbox.wait(streams, seconds)


def _start(sandbox: Sandbox, words: Sequence[str], readable: Path, **streams: Any) -> subprocess.Popen[bytes]:
    try:
        # The solver process has no other thread.
        process = subprocess.Popen(words, preexec_fn=lambda: sandbox.enter(readable), **streams)  # noqa: PLW1509
    except subprocess.SubprocessError:
        raise NoSandboxError from None
    except OSError:
        sandbox.admit(0)  # It had entered, but could not run the command.
        raise
    sandbox.admit(process.pid)
    return process


def _compile(recipe: Recipe, folder: Path, sandbox: Sandbox, seconds: float) -> None:
    compiler, check = recipe.compile[0], _deadline(seconds, f"it is still compiling after {seconds:g} s")
    if not shutil.which(compiler):
        raise UsageError(f"it is written in {recipe.language}, and this machine has no {compiler} to compile it")
    (folder / BUILD).mkdir()
    with tempfile.TemporaryFile() as messages:
        process = _start(sandbox, recipe.compile, folder, stdout=messages, stderr=messages)
        try:
            while process.poll() is None:
                sandbox.wait([], _CHECK_SECONDS / 4)
                check()
        finally:
            process_tree.end_descendants()
        if process.returncode:
            messages.seek(0)
            raise UsageError(f"it does not compile:\n{messages.read(_LONGEST_TEXT).decode(errors='replace').strip()}")
    with suppress(FileNotFoundError):
        (folder / EXECUTABLE).chmod(0o700)  # The linker was not allowed to.


def _deadline(seconds: float, message: str) -> Callable[[], None]:
    end = time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() > end:
            raise PuzzlemillError(message)

    return check


def _description(name: str, told: Any) -> Description:
    """Of what an entrant says about its solver, only what has the right form."""
    try:
        defaults = {key: value for key, value in told.get("defaults", {}).items() if isinstance(value, Value)}
        return Description(
            kind="solver",
            name=name,
            summary="",
            families=[family for family in registry.family_names() if family in told.get("families", ())],
            randomised=told.get("randomised") is True,
            defaults=_storable_values(defaults),
        )
    except _NONSENSE:
        raise PuzzlemillError("its process sent nonsense") from None


def _storable_values(values: dict[str, Any]) -> dict[str, Any]:
    """The first few values that any database can store."""
    return {
        key: storable(value[:_LONGEST_VALUE]) if isinstance(value, str) else value
        for key, value in list(values.items())[:_MOST_VALUES]
        if NAME.fullmatch(key)
        if isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63)
    }
