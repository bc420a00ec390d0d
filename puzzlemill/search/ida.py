"""Iterative-deepening A* with a transposition table.

The table holds the least depth at which each state was met and, in place of a parent, the bound of the iteration
that last met it there. When it can't grow any more, the search goes on without adding to it.
"""

import math
from typing import NamedTuple

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.space import Board, Heuristic, Space
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at, hash_state
from puzzlemill.search.nodes import Nodes, NodeStore, add, link, locate, room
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
    estimate,
    is_goal,
    steps,
    successors,
)

_TABLE_SHARE = 0.5
"""The table stops growing at this share of the memory limit, which leaves room for deeper stacks."""


class _Stack(NamedTuple):
    """Level d holds the states at depth d that are children of the one being tried at level d - 1."""

    children: Array
    moves: Array
    counts: Array
    tried: Array
    cursor: Array
    """The current level, and the least cost that was over the bound."""


def ida(puzzle: Puzzle, tracker: Tracker, *, heuristic: Heuristic, table: float = math.inf) -> None:
    space = heuristic.prepare(puzzle, tracker)
    board, store, bound = space.board, NodeStore(tracker, space.board, space.start), tracker.lower_bound or 1
    while bound < DEAD_END:
        tracker.raise_bound(bound)
        if tracker.proved:
            return
        stack = _new_stack(tracker, board, space.start, bound)
        if _iterate(tracker, space, store, stack, bound, table):
            levels = np.arange(1, stack.cursor[0] + 1)
            codes = stack.moves[levels * board.branching + stack.tried[levels] - 1]
            tracker.offer_optimal(space.name_moves(codes.tolist()))
            return
        bound = int(stack.cursor[1])
    tracker.unsolvable = True


def _new_stack(tracker: Tracker, board: Board, start: Array, bound: int) -> _Stack:
    levels = bound + 2
    children = allocate(tracker, levels * board.branching * board.words)
    moves = allocate(tracker, levels * board.branching)
    counts, tried = np.ones(levels, np.int64), np.zeros(levels, np.int64)
    children[: board.words], moves[0] = start, NO_MOVE
    return _Stack(children, moves, counts, tried, np.array([0, DEAD_END]))


def _iterate(tracker: Tracker, space: Space, store: NodeStore, stack: _Stack, bound: int, table: float) -> bool:
    growing = True
    # Only a user's family has a `table`. Python may hold its states, and more of those come than the arrays show.
    growth = 2 if table == math.inf else 4
    for reason in steps(tracker, lambda most: _descend(space.board, store.nodes, stack, bound, growing, most)):
        if reason in (FOUND, EXHAUSTED):
            break
        space.forget(store.nodes.states[: len(store)], stack.children)
        if reason == FULL:
            fits = growth * tracker.memory < tracker.memory_limit * _TABLE_SHARE
            growing = len(store) < table and fits and _grew(store)
            tracker.reproducible &= growing  # With more memory, it would expand fewer states.
    return reason == FOUND


def _grew(store: NodeStore) -> bool:
    try:
        store.grow()
    except Stopped as stop:
        if stop.status != Status.OUT_OF_MEMORY:
            raise
        return False
    return True


@kernel
def _descend(board: Board, nodes: Nodes, stack: _Stack, bound: int, growing: bool, most: int) -> Step:
    words, level, expanded, generated, reason = board.words, stack.cursor[0], 0, 0, PAUSED
    counts, tried = at(stack.counts, 0), at(stack.tried, 0)
    while generated < QUOTA:
        while level >= 0 and tried[level] == counts[level]:
            level -= 1
        if level < 0 or (growing and not room(nodes)):
            reason = EXHAUSTED if level < 0 else FULL
            break
        index = level * board.branching + tried[level]
        tried[level] += 1
        state = at(stack.children, index * words)
        left = estimate(board, state)
        if level + left > bound:
            stack.cursor[1] = min(stack.cursor[1], level + left)
        elif left == 0 and is_goal(board, state):
            reason = FOUND
            break
        elif _first_visit(nodes, state, words, level, bound):
            if expanded == most:
                return SPENT, expanded, generated
            level += 1
            children, moves = (
                at(stack.children, level * board.branching * words),
                at(stack.moves, level * board.branching),
            )
            counts[level], tried[level] = successors(board, state, stack.moves[index], children, moves), 0
            expanded, generated = expanded + 1, generated + counts[level]
    stack.cursor[0] = level
    return reason, expanded, generated


@inline
def _first_visit(nodes: Nodes, state: Ints, words: int, depth: int, bound: int) -> bool:
    hashed = hash_state(state, words)
    node = locate(nodes, state, words, hashed)
    if node < 0:
        if not room(nodes):
            return True
        node = add(nodes, state, words, hashed, ~node)
    elif nodes.depths[node] < depth or (nodes.depths[node] == depth and nodes.parents[node] == bound):
        return False
    link(nodes, node, bound, NO_MOVE, depth)
    return True
