"""A* and least-cost branch and bound.

Both expand the open node with the least moves so far plus estimate. A* ends when it takes a goal from the open list.
Branch and bound notes a goal as soon as it generates one, and from then on discards whatever can't beat it.
"""

import math

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board, Heuristic, Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at, hash_state
from puzzlemill.search.nodes import Nodes, NodeStore, add, expect, link, locate, room
from puzzlemill.search.space import (
    DEAD_END,
    EXHAUSTED,
    FOUND,
    FULL,
    NO_MOVE,
    PAUSED,
    QUOTA,
    SPENT,
    Array,
    Step,
    allocate,
    enlarged,
    estimate,
    is_goal,
    steps,
    successors,
)

# An open node's key is its cost in 1/_UNIT moves, above _DEEPEST less its depth: of equal costs the deepest is first.
_UNIT, _DEPTH_BITS = 1000, 22
_DEEPEST = (1 << _DEPTH_BITS) - 1
_CEILING, _GOAL = range(2)


def astar(puzzle: Puzzle, tracker: Tracker, *, heuristic: Heuristic, weight: float) -> None:
    best_first(heuristic.prepare(puzzle, tracker), tracker, weight=weight)


def branch_and_bound(puzzle: Puzzle, tracker: Tracker, *, heuristic: Heuristic) -> None:
    best_first(heuristic.prepare(puzzle, tracker), tracker, bounding=True)


def best_first(
    space: Space, tracker: Tracker, *, weight: float = 1, bounding: bool = False, most_nodes: float = math.inf
) -> None:
    """Look for a solution that is shorter than the tracker's best, giving up after about `most_nodes` nodes."""
    board, factor = space.board, round(weight * _UNIT)
    store, heap = NodeStore(tracker, board, space.start), allocate(tracker, 8192)
    heap[:4] = 1, 0, _DEEPEST, 0
    found = np.array([DEAD_END if tracker.best is None else len(tracker.best), 0])
    children, moves = np.empty(board.branching * board.words, np.int64), np.empty(board.branching, np.int64)

    def step(most: int) -> Step:
        return _expand(board, store.nodes, heap, factor, bounding, found, children, moves, most)

    for reason in steps(tracker, step):
        if reason == FOUND:
            tracker.offer(space.name_moves(store.path_to(found[_GOAL])))
        if reason == EXHAUSTED or (reason == FOUND and not bounding and factor == _UNIT):
            tracker.unsolvable = tracker.best is None
            tracker.raise_bound(len(tracker.best or ()))
            return
        if heap[0]:
            tracker.raise_bound(min(found[_CEILING], (heap[2] >> _DEPTH_BITS) // factor))
        if (reason == FOUND and not bounding) or len(store) >= most_nodes:
            return
        if reason == FULL and len(heap) // 2 - 1 - heap[0] < board.branching:
            heap = enlarged(tracker, heap, 2 * len(heap))
        elif reason == FULL:
            store.grow()


@kernel
def _expand(
    board: Board,
    nodes: Nodes,
    heap: Array,
    factor: int,
    bounding: bool,
    found: Array,
    children: Array,
    moves: Array,
    most: int,
) -> Step:
    words, expanded, generated = board.words, 0, 0
    while generated < QUOTA:
        if not heap[0] or (factor == _UNIT and heap[2] >> _DEPTH_BITS >= found[_CEILING] * _UNIT):
            return EXHAUSTED, expanded, generated
        if min(room(nodes), _heap_room(heap)) < board.branching:
            return FULL, expanded, generated
        key, node = _pop(heap)
        state, depth = at(nodes.states, node * words), nodes.depths[node] + 1
        if depth - 1 != _DEEPEST - (key & _DEEPEST):
            continue
        if is_goal(board, state):
            found[_CEILING], found[_GOAL] = depth - 1, node
            return FOUND, expanded, generated
        if expanded == most:
            return SPENT, expanded, generated
        count, ceiling = successors(board, state, NO_MOVE, at(children, 0), at(moves, 0)), found[_CEILING]
        expanded, generated = expanded + 1, generated + count
        for index in range(count):
            expect(nodes, hash_state(at(children, index * words), words))
        for index in range(count):
            child, left = _improve(board, nodes, children, index, depth, found[_CEILING])
            if child >= 0:
                link(nodes, child, node, moves[index], depth)
                _push(heap, (depth * _UNIT + left * factor) << _DEPTH_BITS | _DEEPEST - depth, child)
                if bounding and left == 0 and is_goal(board, at(children, index * words)):
                    found[_CEILING], found[_GOAL] = depth, child
        if found[_CEILING] < ceiling:
            return FOUND, expanded, generated
    return PAUSED, expanded, generated


@inline
def _improve(board: Board, nodes: Nodes, children: Array, index: int, depth: int, ceiling: int) -> tuple[int, int]:
    """The child's node and estimate; node -1 if it was reached as soon before, or can't stay under the ceiling."""
    child = at(children, index * board.words)
    hashed = hash_state(child, board.words)
    node = locate(nodes, child, board.words, hashed)
    if node >= 0 and nodes.depths[node] <= depth:
        return -1, 0
    left = estimate(board, child)
    if depth + left >= ceiling:
        return -1, 0
    return (node if node >= 0 else add(nodes, child, board.words, hashed, ~node)), left


# The open list is a binary min-heap of (key, item) pairs in one array. Word 0 is its size; pair i, counted from 1, is
# at words 2i and 2i+1.


@inline
def _heap_room(heap: Ints) -> int:
    return len(heap) // 2 - 1 - heap[0]


@inline
def _push(heap: Ints, key: int, item: int) -> None:
    heap[0] += 1
    _lift(at(heap, 0), heap[0], key, item)


@inline
def _pop(heap: Ints) -> tuple[int, int]:
    pairs = at(heap, 0)
    least, size = (pairs[2], pairs[3]), pairs[0] - 1
    pairs[0], hole = size, 1
    while 2 * hole <= size:
        child = 2 * hole + (2 * hole < size and pairs[4 * hole + 2] < pairs[4 * hole])
        pairs[2 * hole], pairs[2 * hole + 1] = pairs[2 * child], pairs[2 * child + 1]
        hole = child
    _lift(pairs, hole, pairs[2 * size + 2], pairs[2 * size + 3])
    return least


@inline
def _lift(pairs: Ints, hole: int, key: int, item: int) -> None:
    while hole > 1 and key < pairs[hole & ~1]:
        pairs[2 * hole], pairs[2 * hole + 1] = pairs[hole & ~1], pairs[hole | 1]
        hole >>= 1
    pairs[2 * hole], pairs[2 * hole + 1] = key, item
