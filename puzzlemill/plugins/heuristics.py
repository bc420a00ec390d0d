"""`@puzzlemill.heuristic`: a user's function as the estimate of the built-in searches."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from types import ModuleType
from typing import Any, TypeVar

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import PuzzlemillError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.algorithms import NO_HEURISTIC
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.solver import OWN_RANKING
from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import Stopped, Tracker, loaded_once
from puzzlemill.plugins.definitions import checked_name, define, defined, known_families, require_brackets, summary_of
from puzzlemill.plugins.guards import file_of, guarded, interrupted_by

Function = TypeVar("Function", bound=Callable[..., Any])


@loaded_once
def _callback_space() -> Callable[[Puzzle, Tracker, Callable[[Any], int] | None], Space]:
    from puzzlemill.search.callback_space import callback_space

    return callback_space


ZERO = Heuristic(
    name=NO_HEURISTIC,
    summary="No estimate",
    admissible=True,
    prepare=lambda puzzle, tracker: _callback_space()(puzzle, tracker, None),
)


def heuristic(
    name: str | None = None, *, families: str | Iterable[str] | None = None
) -> Callable[[Function], Function]:
    """Make a heuristic of `function(puzzle, state)`, which estimates the moves that are left.

    Use it as `astar:heuristic=name`, or with `bnb`, `ida` or `beam`. Their results are then never marked as proved.
    """
    require_brackets("heuristic", name)
    fitting = known_families("heuristic", families)

    def decorate(function: Function) -> Function:
        taken = {
            each.name for family in fitting or registry.family_names() for each in registry.family(family).heuristics
        }
        own_name = checked_name("heuristic", name, function, taken | {NO_HEURISTIC, OWN_RANKING})
        try:
            inspect.signature(function).bind("puzzle", "state")
        except TypeError:
            raise UsageError(f"the heuristic {own_name} must take (puzzle, state)") from None
        summary = summary_of(function)
        registry.register_heuristic(
            Heuristic(name=own_name, summary=summary, admissible=False, prepare=_preparer(function))
        )
        define(
            Description(kind="heuristic", name=own_name, summary=summary, families=fitting), function, file_of(function)
        )
        return function

    return decorate


@dataclass(frozen=True)
class EstimateTask:
    """Asks the heuristics of a loaded file about some states, in that file's own process."""

    stored: tuple[str, str, str]
    """The puzzle's family, content and labels."""
    parents: Sequence[int]
    moves: Sequence[str]
    """State 0 is the start. Each further one is reached by its move from its parent, which is an earlier state."""
    seconds: float

    def __call__(self, module: ModuleType) -> dict[str, list[float] | str] | None:
        """By name, the estimates or the error of each that is for this family. None if the file has no heuristic."""
        families = {each.file for (kind, _), each in defined.items() if kind == "family"} - {module.__file__}
        own = [each for (kind, _), each in defined.items() if kind == "heuristic" and each.file not in families]
        puzzle = registry.decode(*self.stored)
        fitting = [each for each in own if puzzle.family in (each.description.families or [puzzle.family])]
        states = [puzzle.start]
        for parent, move in zip(self.parents, self.moves, strict=True) if fitting else ():
            states.append(puzzle.apply(states[parent], move))
        clock = Tracker(Limits(seconds=self.seconds))
        return (
            {each.description.name: _estimates(each.code, puzzle, states, clock) for each in fitting} if own else None
        )


def _estimates(function: Any, puzzle: Puzzle, states: Sequence[Any], clock: Tracker) -> list[float] | str:
    estimate, estimates = guarded(function), []
    try:
        with interrupted_by(clock.check, clock.seconds_left):
            for state in states:
                if not (isinstance(left := estimate(puzzle, state), int | Real) and float(left) >= 0):
                    return f"it returned {reprlib.repr(left)}, not a number from 0 up, for {reprlib.repr(state)}"
                estimates.append(float(left))
    except Stopped:
        return f"it reached the time limit after {len(estimates):,} of {len(states):,} states"
    except PuzzlemillError as error:
        return str(error)
    return estimates


def _preparer(function: Callable[..., int]) -> Callable[[Puzzle, Tracker], Space]:
    estimate = guarded(function)
    return lambda puzzle, tracker: _callback_space()(puzzle, tracker, lambda state: estimate(puzzle, state))
