"""A search space that Python explores, for work that must see each state: tracing a search, or checking a heuristic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.space import Board, Space
from puzzlemill.search.jit import kernel
from puzzlemill.search.machine import at
from puzzlemill.search.space import NO_MOVE, Array, estimate, is_goal, successors


class Edge(NamedTuple):
    parent: int
    child: int
    code: int
    """Of the move."""


class StateGraph:
    """Numbers the states in order of arrival, from 0 for the start."""

    def __init__(self, space: Space) -> None:
        self.space, self._states = space, [space.start.tobytes()]
        self._numbers = {self._states[0]: 0}
        self.arrivals = [Edge(0, 0, NO_MOVE)]
        """For each state, the edge by which it was first reached."""

    def __len__(self) -> int:
        return len(self._states)

    def packed(self, numbers: Sequence[int]) -> Array:
        """These states, as a kernel takes them."""
        return np.frombuffer(b"".join(map(self._states.__getitem__, numbers)), np.int64).copy()

    def expand(self, numbers: Sequence[int], after: int = NO_MOVE) -> list[Edge]:
        """The moves from these states, in the order that a search meets them. `after` is as for `successors`."""
        board = self.space.board
        children, codes, parents = (np.empty(len(numbers) * board.branching * n, np.int64) for n in (board.words, 1, 1))
        count = _expand_all(board, self.packed(numbers), after, children, codes, parents)
        states, edges = children[: count * board.words].view(f"V{8 * board.words}").tolist(), []
        for state, parent, code in zip(states, parents[:count].tolist(), codes[:count].tolist(), strict=True):
            edges.append(edge := Edge(numbers[parent], self._numbers.setdefault(state, len(self._states)), code))
            if edge.child == len(self._states):
                self._states.append(state)
                self.arrivals.append(edge)
        return edges

    def rate(self, numbers: Sequence[int], board: Board | None = None) -> tuple[Array, Array]:
        """These states' estimates, and which are goals. `board` is the same puzzle's, with another heuristic."""
        return rate_states(board or self.space.board, self.packed(numbers))

    def move_of(self, edge: Edge) -> str:
        return self.space.name_moves([edge.code])[0]

    def moves_to(self, number: int) -> list[str]:
        codes = []
        while number:
            number, _, code = self.arrivals[number]
            codes.append(code)
        return self.space.name_moves(reversed(codes))


def rate_states(board: Board, states: Array) -> tuple[Array, Array]:
    """The estimates of these packed states, and which are goals."""
    count = len(states) // board.words
    estimates, goals = np.empty(count, np.int64), np.empty(count, bool)
    _rate_all(board, states, estimates, goals)
    return estimates, goals


@kernel
def _expand_all(board: Board, states: Array, after: int, children: Array, codes: Array, parents: Array) -> int:
    words, count = board.words, 0
    for parent in range(len(states) // words):
        found = successors(board, at(states, parent * words), after, at(children, count * words), at(codes, count))
        for _ in range(found):
            parents[count] = parent
            count += 1
    return count


@kernel
def _rate_all(board: Board, states: Array, estimates: Array, goals: Array) -> None:
    for number in range(len(estimates)):
        state = at(states, number * board.words)
        estimates[number], goals[number] = estimate(board, state), is_goal(board, state)
