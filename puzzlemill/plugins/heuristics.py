"""`@puzzlemill.heuristic`: a user's function as the estimate of the built-in searches."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.algorithms import NO_HEURISTIC
from puzzlemill.core.solving.solver import OWN_RANKING
from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import Tracker, loaded_once
from puzzlemill.plugins.definitions import checked_name, define, known_families, require_brackets, summary_of
from puzzlemill.plugins.guards import file_of, guarded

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


def _preparer(function: Callable[..., int]) -> Callable[[Puzzle, Tracker], Space]:
    estimate = guarded(function)
    return lambda puzzle, tracker: _callback_space()(puzzle, tracker, lambda state: estimate(puzzle, state))
