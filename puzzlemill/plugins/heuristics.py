"""`@puzzlemill.heuristic`: a user's function as the estimate of the built-in searches."""

import inspect
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import PuzzlemillError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.algorithms import NO_HEURISTIC
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.solver import OWN_RANKING, Value
from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import Stopped, Tracker, loaded_once
from puzzlemill.plugins.definitions import (
    Definition,
    checked_name,
    define,
    defined,
    known_families,
    require_brackets,
    summary_of,
)
from puzzlemill.plugins.guards import file_of, guarded, interrupted_by, mistake_in
from puzzlemill.plugins.plain_rules import MAX_ESTIMATE

Function = TypeVar("Function", bound=Callable[..., Any])
Estimate = Callable[[Any], float]


def heuristic(
    name: str | None = None, *, families: str | Iterable[str] | None = None, compiled: bool = False
) -> Callable[[Function], Function]:
    """Make a heuristic of `function(puzzle, state)`, which estimates the moves that are left.

    Use it as `astar:heuristic=name`, or with `bnb`, `ida` or `beam`. Their results are then never marked as proved.
    Further arguments with defaults are its parameters. A `compiled` one takes `(board, state)`, and Numba compiles it.
    """
    require_brackets("heuristic", name)
    fitting = known_families("heuristic", families)
    if compiled and (plain := [each for each in fitting if not registry.family(each).array_form]):
        raise UsageError(f"a compiled heuristic needs a built-in or a compiled family, and {plain[0]} is plain")

    def decorate(function: Function) -> Function:
        taken = {
            each.name for family in fitting or registry.family_names() for each in registry.family(family).heuristics
        }
        own_name = checked_name("heuristic", name, function, taken | {NO_HEURISTIC, OWN_RANKING})
        defaults, summary = _parameters(own_name, function, compiled), summary_of(function)

        def prepare(puzzle: Puzzle, tracker: Tracker, /, **settings: Value) -> Space:
            parameters = defaults | settings
            estimate = _checked(function, _in_plain_python(function, compiled, puzzle, parameters))
            return _space(puzzle, tracker, estimate, (function, [*parameters.values()]) if compiled else None)

        registry.register_heuristic(Heuristic(name=own_name, summary=summary, admissible=False, prepare=prepare))
        description = Description(kind="heuristic", name=own_name, summary=summary, families=fitting, defaults=defaults)
        define(description, function, file_of(function), compiled=compiled)
        return function

    return decorate


def built_in_estimate(puzzle: Puzzle, state: Any, name: str) -> float:
    """What `puzzle.estimate` calls."""
    return _spaces().built_in_estimate(puzzle, state, name)


def _parameters(name: str, function: Callable[..., Any], compiled: bool) -> dict[str, Value]:
    """A plain heuristic's `seen={}` is no parameter, and no mistake either."""
    signature = inspect.signature(function)
    try:
        given = signature.bind("puzzle", "state").arguments
    except TypeError:
        raise UsageError(f"the heuristic {name} must take (puzzle, state), then only arguments with defaults") from None
    defaults = {key: each.default for key, each in signature.parameters.items() if key not in given}
    if compiled and (others := [key for key, default in defaults.items() if not isinstance(default, int | float)]):
        raise UsageError(f"{name} is compiled, so the default of {others[0]} must be a number or a boolean")
    return {key: default for key, default in defaults.items() if isinstance(default, Value)}


def _in_plain_python(function: Any, compiled: bool, puzzle: Puzzle, parameters: Mapping[str, Value]) -> Estimate:
    if not compiled:
        return partial(guarded(function), puzzle, **parameters)
    from puzzlemill.plugins import arrays  # It loads NumPy.

    form = arrays.array_form(puzzle)
    call = partial(arrays.uncompiled, guarded(inspect.unwrap(function)), arrays.board_of(puzzle, form), **parameters)
    return lambda state: call(arrays.read_only(form.numbers_of(state)))


def _checked(function: Callable[..., Any], estimate: Estimate) -> Estimate:
    """The same, giving a whole number or `math.inf`."""

    def moves_left(state: Any) -> float:
        left: Any = estimate(state)
        is_number = isinstance(left, (int, Real))  # An int is a Real too, but far quicker to test for.
        if is_number and 0 <= left <= MAX_ESTIMATE:
            return int(left)
        if is_number and left == math.inf:
            return math.inf
        raise mistake_in(
            function,
            f"returned {reprlib.repr(left)} for the state {reprlib.repr(state)}; "
            f"a heuristic must return a number from 0 to {MAX_ESTIMATE:,}, or math.inf for a dead end",
        )

    return moves_left


def _space(puzzle: Puzzle, tracker: Tracker, estimate: Estimate | None = None, compiled: Any = None) -> Space:
    if registry.family(puzzle.family).array_form:
        return _spaces().array_space(puzzle, tracker, estimate, compiled)
    return _spaces().plain_space(puzzle, tracker, estimate)


class _Spaces(NamedTuple):
    array_space: Callable[..., Space]
    plain_space: Callable[..., Space]
    built_in_estimate: Callable[..., float]


@loaded_once
def _spaces() -> _Spaces:
    """They load Numba."""
    from puzzlemill.plugins.array_space import array_space, built_in_estimate
    from puzzlemill.plugins.plain_space import plain_space

    return _Spaces(array_space, plain_space, built_in_estimate)


ZERO = Heuristic(name=NO_HEURISTIC, summary="No estimate", admissible=True, prepare=_space)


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
        return {each.description.name: _estimates(each, puzzle, states, clock) for each in fitting} if own else None


def _estimates(heuristic: Definition, puzzle: Puzzle, states: Sequence[Any], clock: Tracker) -> list[float] | str:
    estimates: list[float] = []
    try:
        estimate = _in_plain_python(heuristic.code, heuristic.compiled, puzzle, {})
        with interrupted_by(clock.check, clock.seconds_left):
            for state in states:
                if not (isinstance(left := estimate(state), int | Real) and float(left) >= 0):
                    return f"it returned {reprlib.repr(left)}, not a number from 0 up, for {reprlib.repr(state)}"
                estimates.append(float(left))
    except Stopped:
        return f"it reached the time limit after {len(estimates):,} of {len(states):,} states"
    except PuzzlemillError as error:
        return str(error)
    return estimates
