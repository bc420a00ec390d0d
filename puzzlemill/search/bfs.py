"""Breadth-first search. The nodes, in order of arrival, are the queue."""

import math
from collections.abc import Iterator

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board, Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.jit import inline, kernel
from puzzlemill.search.machine import at, hash_state
from puzzlemill.search.nodes import Nodes, NodeStore, add, expect, link, locate, room
from puzzlemill.search.space import (
    EXHAUSTED,
    FOUND,
    FULL,
    PAUSED,
    QUOTA,
    SPENT,
    Array,
    Step,
    estimate,
    is_goal,
    prepare_blind,
    steps,
    successors,
)

_WAVE = 128
"""Children are gathered until there are this many, so that their slots load from memory side by side."""


def bfs(puzzle: Puzzle, tracker: Tracker) -> None:
    breadth_first(prepare_blind(puzzle, tracker), tracker)


def breadth_first(space: Space, tracker: Tracker, *, most_nodes: float = math.inf) -> None:
    """Search until there is an answer, or about `most_nodes` nodes."""
    store = NodeStore(tracker, space.board, space.start, maybe_tiny=True)
    for reason, depth in spread(space.board, tracker, store, most_nodes):
        if reason == FOUND:
            tracker.offer_optimal(space.name_moves(store.path_to(len(store) - 1)))
        elif reason == EXHAUSTED:
            tracker.unsolvable = True
        else:
            tracker.raise_bound(depth + 1)


def any_within(space: Space, tracker: Tracker, bound: int, most_nodes: float) -> bool | None:
    """Whether a solution has at most `bound` moves; if so, a shortest is offered. None if it takes more nodes to tell.

    Only the states that the estimate leaves within the bound are kept.
    """
    store = NodeStore(tracker, space.board, space.start)
    reason, _ = list(spread(space.board, tracker, store, most_nodes, bound))[-1]
    if reason == FOUND:
        tracker.offer_optimal(space.name_moves(store.path_to(len(store) - 1)))
    return reason == FOUND if reason in (FOUND, EXHAUSTED) else None


def spread(
    board: Board, tracker: Tracker, store: NodeStore, most_nodes: float, bound: int | None = None
) -> Iterator[tuple[int, int]]:
    """Search from the store's nodes. Yields why the kernel returned, and the depth that it is expanding."""
    head, wave = np.zeros(1, np.int64), np.empty((3 + board.words) * (_WAVE + board.branching), np.int64)
    for reason in steps(tracker, lambda most: _expand(board, store.nodes, head, wave, bound, most)):
        yield reason, store.nodes.depths.item(min(head.item(), len(store) - 1))
        if reason in (FOUND, EXHAUSTED) or len(store) >= most_nodes:
            return
        if reason == FULL:
            store.grow()


@kernel
def _expand(board: Board, nodes: Nodes, head: Array, wave: Array, bound: int | None, most: int) -> Step:
    """Expand nodes from `head[0]` on. A goal that is found is the last node. `wave` is scratch."""
    if board.words == 1:  # The compiler makes a copy for this case, without the loops over words.
        return _expand_in_waves(board, nodes, head, wave, bound, most)
    return _expand_in_waves(board, nodes, head, wave, bound, most)


@inline
def _expand_in_waves(board: Board, nodes: Nodes, head: Array, wave: Array, bound: int | None, most: int) -> Step:
    words, first, generated, size = board.words, head[0], 0, _WAVE + board.branching
    moves, parents, hashes, states = at(wave, 0), at(wave, size), at(wave, 2 * size), at(wave, 3 * size)
    while generated < QUOTA:
        node, end, count = head[0], min(nodes.used[0], first + most), 0
        if node == nodes.used[0]:
            return EXHAUSTED, node - first, generated
        if node == end:
            return SPENT, most, generated
        if room(nodes) < size:
            return FULL, node - first, generated
        while count < _WAVE and node < end:
            state, children = at(nodes.states, node * words), at(states, count * words)
            for _ in range(successors(board, state, nodes.moves[node], children, at(moves, count))):
                parents[count], hashes[count] = node, hash_state(at(states, count * words), words)
                expect(nodes, hashes[count])
                count += 1
            node += 1
        head[0] = node
        for index in range(count):
            child, parent = at(states, index * words), parents[index]
            found = locate(nodes, child, words, hashes[index])
            depth = at(nodes.depths, parent)[0] + 1
            if found < 0 and (bound is None or depth + estimate(board, child) <= bound):
                new = add(nodes, child, words, hashes[index], ~found)
                link(nodes, new, parent, moves[index], depth)
                if is_goal(board, child):
                    return FOUND, parent + 1 - first, generated + index + 1
        generated += count
    return PAUSED, head[0] - first, generated
