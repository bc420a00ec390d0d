"""The one board on which the kernels run users' code, so that they are compiled once for all plug-ins.

The rules and the heuristic are each a closure (see `pointers.py`) or plain Python:

| Family | A state | Its successors | Its estimate |
|---|---|---|---|
| Built in | As in its kernel | A closure | A closure or Python, given the state unpacked into numbers |
| A user's, compiled | Its bytes | A closure | The same |
| A user's, plain | One word, with its number | Python | In the word |

If a closure fails, Python is asked the same. It runs the same function uncompiled, and so finds the line at fault.
"""

import time
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search import space
from puzzlemill.search.jit import Ints, implements, inline, kernel
from puzzlemill.search.machine import at, copy, equal, hash_state
from puzzlemill.search.pointers import FAILED, call, call_python, empty_closure, enclose, load
from puzzlemill.search.space import Array, allocate

UNPACK = -2
"""As `after`, it asks the rules' closure to unpack the state into `numbers` and say whether it is a goal."""
NUMBER_MASK = (1 << 37) - 1
GOAL_BIT = 1 << 37
ESTIMATE_SHIFT = 38
"""A plain state's word is its estimate << ESTIMATE_SHIFT | GOAL_BIT, if it is one | the state's number."""

NO_CLOSURE = np.zeros(1, np.int64)
_EXPANDED, _GENERATED, _NEXT_CHECK = range(3)
_ANSWERS = 1 << 16
_CHECK_SECONDS, _LONGEST_STRIDE = 0.01, 256
_Method = Callable[[int], list[int]]


class CallbackBoard(NamedTuple):
    words: int
    branching: int
    rules: Array
    heuristic: Array
    """Two closures. Each has the address 0 if there is no compiled code for it."""
    expand: int
    estimate: int
    check: int
    """The addresses of these methods of a `Callbacks`. `estimate` is 0 if the search has no heuristic."""
    answers: Array
    """For a heuristic in Python: entries of a state and its estimate + 1, placed by the state's hash."""
    reply: Array
    effort: Array


class Callbacks:
    """The Python side of a board. Whatever its methods raise comes out of the search."""

    def __init__(self, tracker: Tracker, branching: int) -> None:
        self._tracker, self._branching = tracker, branching
        self._reply = np.empty(2 * branching, np.int64)
        """Where a kernel gets the list that a method returns."""
        self._effort = np.zeros(3, np.int64)
        self._counted_before = tracker.expanded, tracker.generated
        self._stride, self._checked_at = 1, 0.0

    @property
    def after(self) -> int:
        """While `expand` runs, what the search has passed to `successors`."""
        return int(self._reply[0])

    def expand(self, number: int) -> list[int]:
        """The codes of the moves from the state with this number, and then the words of the states that they reach."""
        raise NotImplementedError

    def estimate(self, _: int) -> list[int]:
        """One number, for the state that was last unpacked."""
        raise NotImplementedError

    def check(self, _: int) -> list[int]:
        """Check the limits, since users' code may be slow. Returns the expansions until the next check."""
        self._tracker.check()
        last, self._checked_at = self._checked_at, time.perf_counter()
        self._stride = min(2 * self._stride, _LONGEST_STRIDE) if self._checked_at - last < _CHECK_SECONDS else 1
        return [self._stride]

    def check_if_slow(self) -> None:
        """Before each call of a heuristic in Python, since one expansion makes many."""
        if self._stride == 1:
            self._tracker.check()

    def release(self) -> None:
        """Called when the board is no longer in use."""

    def board(
        self, words: int, rules: Array = NO_CLOSURE, heuristic: Array = NO_CLOSURE, *, estimated: bool = False
    ) -> CallbackBoard:
        expand, estimate, check = methods = [self._counting(each) for each in (self.expand, self.estimate, self.check)]
        # A kernel holds only the methods' addresses. This finalizer keeps them alive as long as the board's view lives.
        reply = self._reply.view()
        weakref.finalize(reply, lambda _: self.release(), methods)
        addresses = id(expand), id(estimate) if estimated else 0, id(check)
        answers = allocate(self._tracker, _ANSWERS * (words + 1) if estimated and not heuristic[0] else 0, zeroed=True)
        return CallbackBoard(words, self._branching, rules, heuristic, *addresses, answers, reply, self._effort)

    def _counting(self, method: _Method) -> _Method:
        """A kernel reports its effort when it returns. An exception skips that, so the rest is reported from here."""

        def called(argument: int) -> list[int]:
            try:
                return method(argument)
            except BaseException:
                tracker, (expanded, generated) = self._tracker, self._counted_before + self._effort[:_NEXT_CHECK]
                tracker.count(max(0, int(expanded) - tracker.expanded), max(0, int(generated) - tracker.generated))
                raise

        return called


def unpack(codec: Any, state: Ints, numbers: Ints) -> None:
    """Write the state as the numbers of its family's `ArrayForm`. A built-in family implements it for its `Codec`."""
    raise NotImplementedError


def built_in_rules(codec: Any, numbers: Array) -> Array:
    """A built-in family's rules as a closure."""
    closure = empty_closure((codec, numbers))
    _enclose_rules(codec, numbers, closure)
    return closure


@kernel
def _enclose_rules(codec: Any, numbers: Array, closure: Array) -> None:
    enclose(_rules, (codec, numbers), at(closure, 0))


@inline
def _rules(data: Any, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    codec, numbers = load(data)
    if after != UNPACK:
        return space.successors(codec.board, state, after, children, moves)
    unpack(codec, state, at(numbers, 0))
    return 1 if space.is_goal(codec.board, state) else 0


@inline
def _ask(board: CallbackBoard, method: int) -> int:
    call_python(method, 0, at(board.reply, 0))
    return at(board.reply, 0)[0]


@implements(space.successors, CallbackBoard)
def _successors(board: CallbackBoard, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    rules, effort, reply = at(board.rules, 0), at(board.effort, 0), at(board.reply, 0)
    if effort[_EXPANDED] >= effort[_NEXT_CHECK]:
        effort[_NEXT_CHECK] = effort[_EXPANDED] + _ask(board, board.check)
    count = call(rules, state, after, children, reply) if rules[0] else FAILED
    if count == FAILED:
        reply[0] = after
        count = call_python(board.expand, state[0] & NUMBER_MASK, reply) >> 1
        for index in range(count):
            children[index] = reply[count + index]
    for index in range(count):  # Some searches keep their moves in 16 bits.
        moves[index] = reply[index]
    effort[_EXPANDED] += 1
    effort[_GENERATED] += count
    return count


@implements(space.is_goal, CallbackBoard)
def _is_goal(board: CallbackBoard, state: Ints) -> bool:
    if not board.rules[0]:
        return state[0] & GOAL_BIT != 0
    answer = call(at(board.rules, 0), state, UNPACK, state, state)
    if answer == FAILED:
        _ask(board, board.expand)  # It raises.
    return answer == 1


@implements(space.estimate, CallbackBoard)
def _estimate(board: CallbackBoard, state: Ints) -> int:
    if not board.rules[0]:
        return state[0] >> ESTIMATE_SHIFT
    if not board.estimate or _is_goal(board, state):
        return 0
    if not board.heuristic[0]:
        return _recalled(board, state)
    left = call(at(board.heuristic, 0), state, 0, state, state)
    return _ask(board, board.estimate) if left == FAILED else left


@inline
def _recalled(board: CallbackBoard, state: Ints) -> int:
    """Python's estimate. A search meets most states several times, so the latest answers are kept."""
    words = board.words
    entry = at(board.answers, (hash_state(state, words) * _ANSWERS >> 31) * (words + 1))
    if not (entry[words] and equal(state, entry, words)):
        entry[words] = _ask(board, board.estimate) + 1
        copy(state, entry, words)
    return entry[words] - 1


@implements(space.gap, CallbackBoard)
def _gap(board: CallbackBoard, state: Ints, other: Ints) -> int:
    return 0


@implements(space.niche, CallbackBoard)
def _niche(board: CallbackBoard, state: Ints) -> int:
    return 0
