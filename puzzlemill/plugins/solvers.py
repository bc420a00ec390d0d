"""`@puzzlemill.solver`: a user's function as a solver."""

import inspect
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from typing import Any

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import PuzzlemillError, UsageError, WrongSolutionError
from puzzlemill.core.puzzle.rules import Puzzle, verify
from puzzlemill.core.solving.peak_memory import measured
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.solver import Solver, Value
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.plugins.definitions import checked_name, known_families, require_brackets, summary_of
from puzzlemill.plugins.guards import described, file_of, interrupted_by
from puzzlemill.plugins.run import NodeLimitedRun, Run, report_counts
from puzzlemill.solutions.notation import moves_from_answer

_MOST_LEGAL_MOVES = 2000
_END = object()
given_name: ContextVar[str] = ContextVar("given_name", default="")
"""While a file loads whose solver the command line has named: that name, which replaces the file's own."""


@dataclass(frozen=True, kw_only=True)
class SolverPlugin:
    """A function under `@solver`. Calling it calls the function."""

    function: Callable[..., Any]
    description: Description
    takes_run: bool

    def __call__(self, *arguments: Any, **parameters: Any) -> Any:
        return self.function(*arguments, **parameters)

    def search(self, puzzle: Puzzle, tracker: Tracker, solver: Solver, seed: int) -> None:
        seed, params = seed if solver.randomised else 0, solver.params
        run = (NodeLimitedRun if tracker.limits.nodes else Run)(puzzle, tracker, seed)
        random.setstate(run.random.getstate())
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(seed % 2**32)
        arguments = (puzzle, run) if self.takes_run else (puzzle,)
        with measured(tracker) as check_memory:

            def next_answer(step: Callable[[], object]) -> object:
                answer = self._call(tracker, run, step)
                check_memory()
                return answer

            if not inspect.isgeneratorfunction(self.function):
                _accept(puzzle, tracker, next_answer(lambda: self.function(*arguments, **params)))
                return
            answers = self.function(*arguments, **params)
            while (answer := next_answer(lambda: _next_yielded(answers))) is not _END:
                if _accept(puzzle, tracker, answer):
                    tracker.publish()

    def _call(self, tracker: Tracker, run: Run, step: Callable[[], object]) -> object:
        def check() -> None:
            report_counts(run, tracker)
            tracker.check()

        try:
            check()
            with interrupted_by(check, tracker.seconds_left):
                return step()
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise PuzzlemillError(described(error, file_of(self.function))) from error
        finally:
            report_counts(run, tracker)


def solver(
    name: str | None = None, *, families: str | Iterable[str] | None = None, randomised: bool = False
) -> Callable[[Callable[..., Any]], SolverPlugin]:
    """Make a solver of `function(puzzle)` or `function(puzzle, run)`, which returns or yields lists of moves.

    Its further arguments need defaults, and become its parameters. A `randomised` one gets a run for each restart.
    """
    require_brackets("solver", name)
    fitting = known_families("solver", families)

    def decorate(function: Callable[..., Any]) -> SolverPlugin:
        own_name = checked_name("solver", given_name.get() or name, function, built_in_solvers())
        arguments = inspect.signature(function).parameters.values()
        defaults = {each.name: each.default for each in arguments if each.default is not each.empty}
        required = len(arguments) - len(defaults)
        if given_name.get():  # An entrant's `seen=None` is no parameter, and no mistake either.
            defaults = {key: default for key, default in defaults.items() if isinstance(default, Value)}
        if required not in (1, 2) or not all(isinstance(default, Value) for default in defaults.values()):
            raise UsageError(
                f"{own_name} must take (puzzle) or (puzzle, run), then only numbers, text or booleans with defaults"
            )
        description = Description(
            kind="solver",
            name=own_name,
            summary=summary_of(function),
            families=fitting,
            randomised=randomised,
            defaults=defaults,
        )
        return SolverPlugin(function=function, description=description, takes_run=required == 2)

    return decorate


def built_in_solvers() -> set[str]:
    return {name for family in registry.families() for name in family.algorithms}


def note_claim(tracker: Tracker, answer: str) -> bool:
    """Whether the answer says that there is no solution. If so, that is noted as a claim, and proves nothing."""
    if claimed := answer.strip().lower() == Status.UNSOLVABLE:
        tracker.details["claim"] = Status.UNSOLVABLE.value
    return claimed


def note_legal_moves(tracker: Tracker, moves: Sequence[str]) -> None:
    """Keep the start of a wrong solution, so that it can be replayed up to the mistake."""
    if 0 < len(moves) <= _MOST_LEGAL_MOVES:
        tracker.details["legal_moves"] = " ".join(moves)


def _next_yielded(answers: Iterator[object]) -> object:
    """What a generator yields next, or returns at its end."""
    try:
        return next(answers)
    except StopIteration as end:
        return _END if end.value is None else end.value


def _accept(puzzle: Puzzle, tracker: Tracker, answer: object) -> bool:
    """Whether the answer is the best so far."""
    if answer is None or (isinstance(answer, str) and note_claim(tracker, answer)):
        return False
    try:
        moves = moves_from_answer(puzzle, answer)
        if problem := (verdict := verify(puzzle, moves)).problem:
            raise WrongSolutionError(problem, list(islice(puzzle.single_moves(moves), verdict.length)))
    except WrongSolutionError as error:
        tracker.best = None
        note_legal_moves(tracker, error.moves)
        raise PuzzlemillError(f"the solution is wrong: {error}") from None
    tracker.offer(moves)
    return tracker.best is moves
