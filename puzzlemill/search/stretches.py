"""`random-bfs`: each stretch of a random solution is replaced by a shortest path, again and again while that helps.

Twenty moves deep is beyond blind search on all but the smallest boards, so a stretch is searched with the family's
`gap` as the estimate. That gives the length that breadth-first search would.
"""

from collections.abc import Iterable
from itertools import cycle, pairwise
from typing import Any, NamedTuple

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board, Space
from puzzlemill.core.solving.tracker import SubTracker, Tracker
from puzzlemill.search.best_first import best_first
from puzzlemill.search.jit import Ints, implements
from puzzlemill.search.machine import at, equal
from puzzlemill.search.nodes import without_loops
from puzzlemill.search.space import Array, estimate, gap, is_goal, moves_like_its_board, prepare
from puzzlemill.search.walk import Walker, first_solution, new_walker, states_along


class Toward(NamedTuple):
    """A board whose goal is one state."""

    words: int
    branching: int
    board: Board
    target: Array


def random_bfs(puzzle: Puzzle, tracker: Tracker, *, window: int, nodes: int, seed: int) -> None:
    space = prepare(puzzle, tracker)
    walker = new_walker(space, seed)
    if (path := first_solution(space, tracker, walker)) is not None:
        tighten(space, tracker, walker, path, window, nodes)


def tighten(space: Space, tracker: Tracker, walker: Walker, path: Array, window: int, nodes: int) -> None:
    """Offer ever shorter versions of the path. Every other pass puts its stretches across the joints of the last."""
    searched: dict[bytes, list[int]] = {}
    idle = 0
    for offset in cycle((window, window // 2)):
        before = len(path)
        path = path[without_loops(space.board, tracker, states_along(space, tracker, walker, path))]
        tracker.offer(space.name_moves(path.tolist()))
        states, shorter = states_along(space, tracker, walker, path), []
        for first, end in pairwise([0, *range(offset, len(path), window), len(path)]):
            key = states[first].tobytes() + path[first:end].tobytes()
            if key not in searched:
                board = space.board
                goal = board if end == len(path) else Toward(board.words, board.branching, board, states[end])
                searched[key] = _shortest(goal, tracker, states[first], path[first:end].tolist(), nodes)
            shorter += searched[key]
        path = np.array(shorter, np.int16)
        idle = idle + 1 if len(path) == before else 0
        if idle == 2:
            return


def _shortest(board: Board, tracker: Tracker, start: Array, known: list[Any], nodes: int) -> list[Any]:
    def keep_codes(codes: Iterable[Any]) -> list[Any]:
        return list(codes)

    aside = SubTracker(tracker)
    aside.offer(known)
    best_first(Space(board, start, keep_codes), aside, most_nodes=nodes)
    return aside.best or []


moves_like_its_board(Toward)


@implements(is_goal, Toward)
def _is_target(toward: Toward, state: Ints) -> bool:
    return equal(state, at(toward.target, 0), toward.words)


@implements(estimate, Toward)
def _gap_to_target(toward: Toward, state: Ints) -> int:
    return gap(toward.board, state, at(toward.target, 0))
