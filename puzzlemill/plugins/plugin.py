"""What makes a user's function a solver, and how it is run."""

import inspect
import random
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from puzzlemill.core.errors import PuzzlemillError, UsageError, WrongSolutionError
from puzzlemill.core.memory import measured
from puzzlemill.core.rules import Puzzle
from puzzlemill.core.solver import Algorithm, Catalogue, Parameter, Value, built_in
from puzzlemill.core.tracker import Tracker
from puzzlemill.core.verdict import verify
from puzzlemill.puzzles import FAMILIES
from puzzlemill.solutions.notation import moves_from_answer

_CHECK_SECONDS = 0.05
_END = object()


class Run:
    """What a solver may use of its run. Add to `expanded` and `generated` to have your effort recorded."""

    def __init__(self, tracker: Tracker, seed: int) -> None:
        self._tracker = tracker
        self.seed = seed
        self.random = random.Random(str(seed) if seed < 0 else seed)  # Python would take -1 for 1.
        self.expanded = 0
        self.generated = 0

    @property
    def seconds_left(self) -> float:
        return self._tracker.time_limit - self._tracker.seconds


class Description(TypedDict):
    """A plug-in without its code."""

    name: str
    summary: str
    families: list[str]
    randomised: bool
    defaults: dict[str, Value]
    version: str


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """A function under `@solver`. Calling it calls the function."""

    function: Callable[..., Any]
    name: str
    families: tuple[str, ...]
    randomised: bool
    takes_run: bool
    defaults: Mapping[str, Value]

    def __call__(self, *arguments: Any, **parameters: Any) -> Any:
        return self.function(*arguments, **parameters)

    def describe(self, version: str) -> Description:
        return Description(
            name=self.name,
            summary=(inspect.getdoc(self.function) or "A plug-in").partition("\n")[0].rstrip("."),
            families=list(self.families),
            randomised=self.randomised,
            defaults=dict(self.defaults),
            version=version,
        )

    def search(self, puzzle: Puzzle, tracker: Tracker, params: Mapping[str, Value], seed: int) -> None:
        run = Run(tracker, seed)
        random.setstate(run.random.getstate())
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(seed % 2**32)
        arguments = (puzzle, run) if self.takes_run else (puzzle,)
        with measured(tracker):
            if not inspect.isgeneratorfunction(self.function):
                _accept(puzzle, tracker, self._call(tracker, run, lambda: self.function(*arguments, **params)))
                return
            answers = self.function(*arguments, **params)
            while (answer := self._call(tracker, run, lambda: _next_answer(answers))) is not _END:
                _accept(puzzle, tracker, answer)

    def _call(self, tracker: Tracker, run: Run, step: Callable[[], object]) -> object:
        def check() -> None:
            tracker.expanded, tracker.generated = int(run.expanded), int(run.generated)
            tracker.check()

        try:
            check()
            with _interrupted_by(check):
                return step()
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise PuzzlemillError(described(error, inspect.getfile(inspect.unwrap(self.function)))) from error
        finally:
            tracker.expanded, tracker.generated = int(run.expanded), int(run.generated)


def solver(
    name: str | None = None, *, families: str | Iterable[str] = FAMILIES, randomised: bool = False
) -> Callable[[Callable[..., Any]], Plugin]:
    """Make a solver of `function(puzzle)` or `function(puzzle, run)`, which returns or yields lists of moves.

    Its further arguments need defaults, and become its parameters. A `randomised` one gets a run for each restart.
    """
    if callable(name):
        raise UsageError("write @puzzlemill.solver() with its brackets")
    fitting = (families,) if isinstance(families, str) else tuple(families)
    if not fitting or set(fitting) - set(FAMILIES):
        raise UsageError(f"a solver's families are among {', '.join(FAMILIES)}")

    def decorate(function: Callable[..., Any]) -> Plugin:
        own_name = name or function.__name__
        if not re.fullmatch(r"\w[\w.-]{0,63}", own_name):
            raise UsageError(f"{own_name!r} is no name for a solver: use letters, digits, - and _")
        if any(own_name in known for known in built_in().values()):
            raise UsageError(
                f'{own_name} is a built-in solver; choose another name, as in @puzzlemill.solver("my-{own_name}")'
            )
        arguments = inspect.signature(function).parameters.values()
        defaults = {each.name: each.default for each in arguments if each.default is not each.empty}
        required = len(arguments) - len(defaults)
        if required not in (1, 2) or not all(isinstance(default, Value) for default in defaults.values()):
            raise UsageError(
                f"{own_name} must take (puzzle) or (puzzle, run), then only numbers, text or booleans with defaults"
            )
        return Plugin(
            function=function,
            name=own_name,
            families=fitting,
            randomised=randomised,
            takes_run=required == 2,
            defaults=defaults,
        )

    return decorate


def with_plugins(plugins: Iterable[Description]) -> Catalogue:
    """The built-in solvers, and these."""
    catalogue = {family: dict(known) for family, known in built_in().items()}
    for plugin in plugins:
        for family in plugin["families"]:
            catalogue[family][plugin["name"]] = Algorithm(
                summary=plugin["summary"],
                randomised=plugin["randomised"],
                parameters={key: Parameter(default) for key, default in plugin["defaults"].items()},
                version=plugin["version"],
                plugin=True,
            )
    return catalogue


def described(error: BaseException, file: str) -> str:
    """The error, after the last line of the user's file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    place = f"{Path(file).name}:{lines[-1]}" if lines else Path(file).name
    return f"{place}: {error}" if isinstance(error, UsageError) else f"{place}: {type(error).__name__}: {error}"


def _next_answer(answers: Iterator[object]) -> object:
    """What a generator yields next, or returns at its end."""
    try:
        return next(answers)
    except StopIteration as end:
        return _END if end.value is None else end.value


def _accept(puzzle: Puzzle, tracker: Tracker, answer: object) -> None:
    if answer is None:
        return
    try:
        moves = moves_from_answer(puzzle, answer)
        if problem := verify(puzzle, moves).problem:
            raise WrongSolutionError(problem)
    except WrongSolutionError as error:
        tracker.best = None
        raise PuzzlemillError(f"the solution is wrong: {error}") from None
    if tracker.best is None or len(moves) < len(tracker.best):
        tracker.offer(moves)
        tracker.publish()


@contextmanager
def _interrupted_by(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` now and then in the middle of the block. Python allows that on the main thread only."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_alarm(*_: object) -> None:
        check()
        signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS)  # Only now, so that checks never nest.

    handler = signal.signal(signal.SIGALRM, on_alarm)
    timer = signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS)
    try:
        try:
            yield
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
