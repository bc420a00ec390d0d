"""What a family's kernel supplies, and how Python drives a compiled search.

A state is `board.words` 64-bit words. A board is a `NamedTuple`, and its class selects the family's version of the
operations below (see `jit.implements`).
"""

import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from puzzlemill.core import registry
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.space import Board, Space
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.search.jit import Ints, implements

Array = NDArray[Any]

NO_MOVE = -1
DEAD_END = 1 << 24
"""The estimate of a state from which the goal can't be reached."""

PAUSED, FULL, FOUND, EXHAUSTED, SPENT = range(5)
"""Why a kernel returned: for a check of the limits, for more room, with a solution, with nothing left to try, or
because it would have to expand more states than it may. That ends the run, so the kernel need not be resumable then."""
Step = tuple[int, int, int]
"""What a kernel returns: why, and how many states it expanded and generated."""
QUOTA = 50_000
"""About how many states a kernel generates between two checks of the limits."""


def successors(board: Board, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    """Write the successors, and the 15-bit codes of the moves to them, in a fixed order; return how many.

    With `after` as NO_MOVE, all of them. A search that meets paths of one length in that order may pass the move
    that led to `state`: moves that can't follow it on the first shortest path to anywhere are then left out.
    """
    raise NotImplementedError


def is_goal(board: Board, state: Ints) -> bool:
    raise NotImplementedError


def estimate(board: Board, state: Ints) -> int:
    """At most the number of moves that are left, or DEAD_END."""
    raise NotImplementedError


def gap(board: Board, state: Ints, other: Ints) -> int:
    """At most the number of moves from one state to the other."""
    raise NotImplementedError


def niche(board: Board, state: Ints) -> int:
    """A number under 256 that states with different prospects tend not to share. A beam spreads itself over them."""
    raise NotImplementedError


def moves_like_its_board(wrapper: type) -> None:
    """For a board that wraps another, as its field `board`, to give it a new estimate or goal."""

    @implements(successors, wrapper)
    def _successors(outer: Any, state: Ints, after: int, children: Ints, moves: Ints) -> int:
        return successors(outer.board, state, after, children, moves)


def prepare(puzzle: Puzzle, tracker: Tracker) -> Space:
    """The puzzle's search space, with its family's usual heuristic."""
    return registry.family(puzzle.family).heuristics[0].prepare(puzzle, tracker)


def prepare_blind(puzzle: Puzzle, tracker: Tracker) -> Space:
    """The same for a search that never asks for an estimate."""
    return registry.family(puzzle.family).blind.prepare(puzzle, tracker)


def allocate(tracker: Tracker, count: int, dtype: type = np.int64, *, zeroed: bool = False) -> Array:
    """An array that counts toward the run's memory for as long as it lives."""
    size = count * np.dtype(dtype).itemsize
    tracker.reserve(size)
    array: Array = np.zeros(count, dtype) if zeroed else np.empty(count, dtype)
    release_with(array, tracker, size)
    return array


_counted: dict[int, weakref.ref[Array]] = {}


def release_with(array: Array, tracker: Tracker, size: int) -> None:
    """Release these bytes when the array is freed. `weakref.finalize` does the same, in four times as long."""
    key = id(array)

    def release(_: object) -> None:
        del _counted[key]
        tracker.release(size)

    _counted[key] = weakref.ref(array, release)


def enlarged(tracker: Tracker, array: Array, count: int) -> Array:
    larger = allocate(tracker, count, array.dtype.type)
    larger[: len(array)] = array
    return larger


def steps(tracker: Tracker, step: Callable[[int], Step]) -> Iterator[int]:
    """Call a resumable kernel again and again, within the limits, and yield why it returned each time.

    It is given the most states that it may expand.
    """
    while True:
        tracker.check()
        reason, expanded, generated = step(tracker.nodes_left)
        tracker.count(expanded, generated)
        if reason == SPENT:
            raise Stopped(Status.GAVE_UP)
        yield reason


def finish(tracker: Tracker, step: Callable[[int], Step]) -> int:
    """Call a resumable kernel until it returns for another reason than a pause."""
    return next(reason for reason in steps(tracker, step) if reason != PAUSED)
