"""The search space of a family in plain Python. Python holds the states, and gives the kernels a word for each."""

import gc
import math
import reprlib
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.plugins.guards import PluginError, mistake_in, raise_with_line
from puzzlemill.plugins.plain_rules import MAX_BRANCHING, check_spelling, is_hashable
from puzzlemill.search.callback_space import ESTIMATE_SHIFT, GOAL_BIT, NUMBER_MASK, Callbacks
from puzzlemill.search.space import DEAD_END, Array

MAX_MOVE_NAMES = 1 << 15
"""The most different moves that one search may meet, because the kernels keep a move's code in 15 bits."""
_MOVE_LISTS = 1024
_INDEX_BYTES = 110
"""What a state's word, its dictionary entry and its list entry take."""
_SAMPLE = 4
_COLLECTION_THRESHOLD = 100_000
"""At Python's own, the garbage collector would go through the states so often that it took a quarter of the time."""
_LEAST_GARBAGE = 20_000
"""States are not freed until this many more have come, or a quarter of those that were kept."""


def plain_space(puzzle: Puzzle, tracker: Tracker, estimate: Callable[[Any], float] | None = None) -> Space:
    """The estimate gives a whole number or `math.inf`. It is asked once about each state that is held and no goal."""
    states = _States(puzzle, tracker, estimate)
    start = np.array([states.start], np.int64)
    return Space(states.board(1), start, states.moves.names, reversible=False, forget=states.forget)


def bfs(puzzle: Puzzle, tracker: Tracker) -> None:
    """It expands what the kernel would. It needs only the dictionary of states, so a kernel would just slow it."""
    states = _States(puzzle, tracker, None)
    try:
        states.search_breadth_first()
    finally:
        states.release()


class _States(Callbacks):
    """Generates successors for the kernels, and numbers the states in order of arrival."""

    def __init__(self, puzzle: Puzzle, tracker: Tracker, estimate: Callable[[Any], float] | None) -> None:
        super().__init__(tracker, MAX_BRANCHING)
        self._puzzle, self._estimate, self.moves = puzzle, estimate, _MoveCodes(puzzle)
        rules = [_unguarded(method) for method in (puzzle.legal_moves, puzzle.apply, puzzle.is_goal)]
        self._rules: list[Any] = [*rules, self.moves.in_order]
        self.start = GOAL_BIT if puzzle.is_goal(puzzle.start) else self._rating(puzzle.start)
        self._words: dict[Any, Any] = {puzzle.start: self.start}
        self._new, self._first_new = [puzzle.start], 0
        """The states that have come since `forget` last freed some, and the number of the first of them."""
        self._old: dict[int, Any] = {}
        """Those that it has kept, by number."""
        self._reserved = self._state_bytes = self._sampled_at = 0
        self._threshold = gc.get_threshold()[0]
        gc.set_threshold(self._threshold and max(self._threshold, _COLLECTION_THRESHOLD))

    def expand(self, number: int) -> list[int]:
        """A search's time goes here, so it calls the user's functions bare, and looks for mistakes afterwards."""
        legal_moves, apply, is_goal, in_order = self._rules
        words, new, first = self._words, self._new, self._first_new
        state = new[number - first] if number >= first else self._old[number]
        number = first + len(new)
        try:
            moves, codes = in_order(*legal_moves(state))
            reply: list[int] = codes.copy()
            for move in moves:
                child = apply(state, move)
                word = words.setdefault(child, number)
                if word == number:
                    if child is None:
                        raise TypeError
                    if is_goal(child):
                        word = words[child] = number | GOAL_BIT
                    elif self._estimate:
                        word = words[child] = number | self._rating(child)
                    new.append(child)
                    number += 1
                reply.append(word)
        except (Exception, SystemExit) as error:
            self._blame(error, state)
        return reply

    def search_breadth_first(self) -> None:
        """The new states are the queue, and in place of a word each has its parent."""
        tracker, queue = self._tracker, self._new
        done = depth = level_end = check_at = 0
        while done < len(queue):
            if done == level_end:
                depth, level_end = depth + 1, len(queue)
                tracker.raise_bound(depth)
            if done == check_at:
                check_at += self.check(0)[0]
            if not (count := min(check_at - done, level_end - done, tracker.nodes_left)):
                raise Stopped(Status.GAVE_UP)
            if self._reach_goal(queue[done : done + count]):
                tracker.offer_optimal(self._moves_to(queue[-1], depth))
                return
            done += count
        tracker.unsolvable = True

    def _reach_goal(self, states: list[Any]) -> bool:
        """Add these states' children to the queue, as far as the first goal."""
        (legal_moves, apply, is_goal, in_order), parents, queue = self._rules, self._words, self._new
        expanded = generated = 0
        try:
            for state in states:
                expanded += 1
                for move in in_order(*legal_moves(state))[0]:
                    generated += 1
                    if (child := apply(state, move)) not in parents:
                        if child is None:
                            raise TypeError
                        parents[child] = state
                        queue.append(child)
                        if is_goal(child):
                            return True
        except (Exception, SystemExit) as error:
            self._blame(error, state)
        finally:
            self._tracker.count(expanded, generated)
        return False

    def _moves_to(self, state: Any, depth: int) -> list[str]:
        puzzle, moves = self._puzzle, []
        for _ in range(depth):
            child, state = state, self._words[state]
            moves.append(min(move for move in puzzle.legal_moves(state) if puzzle.apply(state, move) == child))
        return moves[::-1]

    def check(self, _: int) -> list[int]:
        arrived = self._first_new + len(self._new)
        if arrived - self._sampled_at > len(self._words) // 16 and len(self._new) > _SAMPLE:
            self._sampled_at, self._state_bytes = arrived, _INDEX_BYTES + self._latest_size()
        self._account()
        return super().check(_)

    def forget(self, *needed: Array, recent: int = 0) -> None:
        old = self._old
        if len(self._new) < max(_LEAST_GARBAGE, len(old) // 4):
            return
        old.update(enumerate(self._new, self._first_new))
        self._new, self._first_new = [], self._first_new + len(self._new)
        held = np.fromiter(old, np.int64, len(old))
        unneeded = np.isin(held, np.concatenate([*needed, [self.start]]) & NUMBER_MASK, invert=True)
        for number in held[unneeded & (held < self._first_new - recent)].tolist():
            del self._words[old.pop(number)]
        self._account()

    def release(self) -> None:
        self._words.clear()
        self._account()
        if self._threshold < _COLLECTION_THRESHOLD:  # Else it was another search, or the user, that raised it.
            gc.set_threshold(self._threshold)

    def _rating(self, state: Any) -> int:
        self.check_if_slow()
        left = self._estimate(state) if self._estimate else 0
        return (DEAD_END if left == math.inf else int(left)) << ESTIMATE_SHIFT

    def _blame(self, error: BaseException, state: Any) -> NoReturn:
        """Expand the state again by the guarded rules. A wrong answer is then blamed on the function that gave it."""
        if isinstance(error, PluginError | MemoryError):
            raise error
        puzzle = self._puzzle
        for move in sorted(check_spelling(puzzle.legal_moves, move) for move in puzzle.legal_moves(state)):
            if not is_hashable(child := puzzle.apply(state, move)):
                raise mistake_in(puzzle.apply, f"must return a hashable state, not {reprlib.repr(child)}")
            puzzle.is_goal(child)
        raise_with_line(error, puzzle.apply)

    def _latest_size(self) -> int:
        """The mean size of the objects that the latest states hold, and that those before them don't."""
        shared = _parts([self._puzzle.start, *self._new[-2 * _SAMPLE : -_SAMPLE]])
        own = (part for address, part in _parts(self._new[-_SAMPLE:]).items() if address not in shared)
        return sum(map(sys.getsizeof, own)) // _SAMPLE

    def _account(self) -> None:
        size = self._state_bytes * len(self._words)
        self._tracker.reserve(size - self._reserved)
        self._reserved = size


class _MoveCodes:
    """Numbers the moves in order of arrival."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._source, self._codes = puzzle.legal_moves, dict[str, int]()
        self.in_order = lru_cache(_MOVE_LISTS)(self._in_order)

    def names(self, codes: Iterable[int]) -> list[str]:
        names = list(self._codes)
        return [names[code] for code in codes]

    def _in_order(self, *moves: str) -> tuple[list[str], list[int]]:
        """The moves and their codes. Sorted, so that a seed gives the same run even if they come from a set."""
        ordered, codes = sorted(moves), self._codes
        for move in ordered:
            if move not in codes:
                codes[check_spelling(self._source, move)] = len(codes)
        if len(moves) > MAX_BRANCHING:
            raise mistake_in(self._source, f"gives {len(moves):,} moves for one state; the limit is {MAX_BRANCHING:,}")
        if len(codes) > MAX_MOVE_NAMES:
            raise mistake_in(self._source, f"gives more than the limit of {MAX_MOVE_NAMES:,} different moves")
        return ordered, [codes[move] for move in ordered]


def _unguarded(method: Any) -> Any:
    return MethodType(method.unguarded, method.__self__) if hasattr(method, "unguarded") else method


def _parts(wholes: list[object]) -> dict[int, object]:
    """The data that can be reached from these objects, by address."""
    found: dict[int, object] = {}
    while wholes:
        part = wholes.pop()
        if id(part) not in found and not isinstance(part, type | ModuleType | FunctionType):
            found[id(part)] = part
            wholes += gc.get_referents(part)
    return found
