"""A search space for any plain-Python rules: the compiled kernels call back into Python for a state's successors.

Python keeps every state that it has generated, and gives the kernels one word for each:

    the state's number << 26 | its estimate << 1 | whether it is a goal

So even `ida`, `beam` and random walks use more memory the longer they run. It counts toward the run's limit.
"""

import gc
import math
import reprlib
import sys
import weakref
from collections.abc import Callable, Iterable
from numbers import Real
from types import FunctionType, ModuleType
from typing import Any, Generic, NamedTuple

import numpy as np

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import Rules, State
from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements, numba
from puzzlemill.search.space import DEAD_END, Array

MAX_BRANCHING = 1024
"""The most legal moves that one state may have."""
MAX_MOVE_NAMES = 1 << 15
"""The most different moves that one search may meet, because the kernels keep a move's code in 15 bits."""
MAX_ESTIMATE = 1_000_000

NUMBER_SHIFT = 26
_BLOCK = 128
"""Memory is reserved for this many states at a time, going by the size of the first of them."""
_INDEX_BYTES = 100
"""What a state's word, its dictionary entry and its list entry take."""


class CallbackBoard(NamedTuple):
    words: int
    branching: int
    expand: int
    """The address of an `_Expander`. It is data, so one compiled kernel serves every family."""
    reply: Array
    """Where the expander writes each successor's word and then its move's code. It finds `after` there first."""


def callback_space(puzzle: Rules[State], tracker: Tracker, estimate: Callable[[State], float] | None = None) -> Space:
    """The puzzle's search space. Whatever the rules, the estimate or the tracker raise comes out of the search.

    The estimate is asked once about each state that is no goal. A fraction is rounded down, and `math.inf` marks a
    dead end. The searches take it to be admissible, so the caller must drop their proofs if it may not be.
    """
    expander = _Expander(puzzle, tracker, estimate)
    # A kernel holds only the expander's address. This finalizer keeps it alive for as long as the board's view lives.
    reply = expander.reply.view()
    weakref.finalize(reply, expander.release)
    board = CallbackBoard(1, MAX_BRANCHING, id(expander), reply)
    return Space(board, np.array([expander.word_of(puzzle.start)], np.int64), expander.name_moves, reversible=False)


class _Expander(Generic[State]):
    """Generates successors for the kernels, and numbers the states and moves in order of arrival."""

    def __init__(self, puzzle: Rules[State], tracker: Tracker, estimate: Callable[[State], float] | None) -> None:
        self._puzzle, self._tracker, self._estimate = puzzle, tracker, estimate
        self.reply = np.empty(2 * MAX_BRANCHING, np.int64)
        self._states: list[State] = []
        self._words: dict[State, int] = {}
        self._codes: dict[str, int] = {}
        self._reserved = 0
        self._reported = self._expanded = self._generated = 0

    def __call__(self, word: int) -> int:
        """Write the state's successors to `reply`, and return how many there are.

        A kernel reports its effort when it returns. An exception skips that, so the effort since the tracker's count
        last changed is reported from here.
        """
        if self._reported != self._tracker.expanded:
            self._reported, self._expanded, self._generated = self._tracker.expanded, 0, 0
        try:
            count = self._expand(self._states[word >> NUMBER_SHIFT])
        except BaseException:
            self._tracker.count(self._expanded, self._generated)
            raise
        self._expanded += 1
        self._generated += count
        return count

    def word_of(self, state: State, parent: State | None = None) -> int:
        try:
            word = self._words.get(state)
        except TypeError as error:
            raise self._error(f"a state must be hashable, such as a tuple, not {reprlib.repr(state)}") from error
        if word is None:
            rating = 1 if self._puzzle.is_goal(state) else self._moves_left(state) << 1
            if len(self._states) % _BLOCK == 1:  # Not the start, which has no parent to compare with.
                self._reserve(_BLOCK * (_INDEX_BYTES + _unshared_bytes(state, parent)))
            word = self._words[state] = len(self._states) << NUMBER_SHIFT | rating
            self._states.append(state)
        return word

    def name_moves(self, codes: Iterable[int]) -> list[str]:
        names = list(self._codes)
        return [names[code] for code in codes]

    def release(self) -> None:
        self._tracker.release(self._reserved)

    def _expand(self, state: State) -> int:
        reply: list[int] = []
        for move in self._legal_moves(state):
            self._tracker.check()
            reply += self.word_of(self._puzzle.apply(state, move), state), self._code_of(move)
        self.reply[: len(reply)] = reply
        return len(reply) // 2

    def _legal_moves(self, state: State) -> list[str]:
        """Sorted, so that a seed gives the same run even if the rules take their moves from a set."""
        self._tracker.check()
        moves = list(self._puzzle.legal_moves(state))
        if len(moves) > MAX_BRANCHING:
            raise self._error(f"a state has {len(moves):,} legal moves; the built-in solvers allow {MAX_BRANCHING:,}")
        if not all(isinstance(move, str) for move in moves):
            raise self._error(f"legal_moves must return strings, not {reprlib.repr(moves)}")
        return sorted(moves)

    def _code_of(self, move: str) -> int:
        code = self._codes.setdefault(move, len(self._codes))
        if code >= MAX_MOVE_NAMES:
            raise self._error(
                f"the built-in solvers allow {MAX_MOVE_NAMES:,} different moves, and this puzzle has more"
            )
        return code

    def _moves_left(self, state: State) -> int:
        left = self._estimate(state) if self._estimate else 0
        is_number = isinstance(left, (int, Real))  # An int is a Real too, but far quicker to test for.
        if not is_number or not (0 <= left <= MAX_ESTIMATE or left == math.inf):
            raise self._error(
                f"the heuristic returned {reprlib.repr(left)} for the state {reprlib.repr(state)}; "
                f"it must return a number from 0 to {MAX_ESTIMATE:,}, or math.inf for a dead end"
            )
        return DEAD_END if left == math.inf else int(left)

    def _reserve(self, size: int) -> None:
        self._tracker.reserve(size)
        self._reserved += size

    def _error(self, cause: str) -> PuzzlemillError:
        return PuzzlemillError(f"{self._puzzle.family}: {cause}")


def _unshared_bytes(state: object, parent: object) -> int:
    """The size of the objects that the state holds and its parent doesn't."""
    shared = _parts(parent)
    return sum(sys.getsizeof(part) for address, part in _parts(state).items() if address not in shared)


def _parts(whole: object) -> dict[int, object]:
    """The data that can be reached from an object, by address."""
    found: dict[int, object] = {}
    waiting = [whole]
    while waiting:
        part = waiting.pop()
        if id(part) not in found and not isinstance(part, type | ModuleType | FunctionType):
            found[id(part)] = part
            waiting += gc.get_referents(part)
    return found


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _call_python(typing: Any, address: Any, argument: Any) -> Any:
    """Call the Python object at `address` with an integer, for an integer. An exception unwinds the kernel.

    A ctypes callback would not do: it prints an exception and lets the kernel carry on.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        boxed = python.long_from_longlong(args[1])
        returned = python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), [boxed])
        python.decref(boxed)
        with builder.if_then(numba.core.cgutils.is_null(builder, returned), likely=False):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        result = python.long_as_longlong(returned)
        python.decref(returned)
        python.gil_release(gil)
        return result

    return numba.int64(numba.int64, numba.int64), emit


@implements(space.successors, CallbackBoard)
def _successors(board: CallbackBoard, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    board.reply[0] = after
    count: int = _call_python(board.expand, state[0])
    for index in range(count):
        children[index], moves[index] = board.reply[2 * index], board.reply[2 * index + 1]
    return count


@implements(space.is_goal, CallbackBoard)
def _is_goal(board: CallbackBoard, state: Ints) -> bool:
    return state[0] & 1 == 1


@implements(space.estimate, CallbackBoard)
def _estimate(board: CallbackBoard, state: Ints) -> int:
    return (state[0] & (1 << NUMBER_SHIFT) - 1) >> 1


@implements(space.gap, CallbackBoard)
def _gap(board: CallbackBoard, state: Ints, other: Ints) -> int:
    return 0


@implements(space.niche, CallbackBoard)
def _niche(board: CallbackBoard, state: Ints) -> int:
    return 0
