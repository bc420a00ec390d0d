"""Breadth-first search. The nodes, in order of arrival, are the queue."""

import math
from typing import NamedTuple

import numpy as np

from puzzlemill.puzzles.base import Puzzle
from puzzlemill.search.jit import kernel
from puzzlemill.search.machine import at, hash_state
from puzzlemill.search.nodes import Nodes, NodeStore, add, expect, link, locate, room
from puzzlemill.search.space import (
    EXHAUSTED,
    FOUND,
    FULL,
    PAUSED,
    QUOTA,
    Array,
    Board,
    Space,
    Step,
    is_goal,
    prepare,
    steps,
    successors,
)
from puzzlemill.tracker import Tracker

_WAVE = 32
"""Children are gathered until there are this many, so that their slots load from memory side by side."""


class _Wave(NamedTuple):
    children: Array
    moves: Array
    parents: Array
    hashes: Array


def bfs(puzzle: Puzzle, tracker: Tracker) -> None:
    breadth_first(prepare(puzzle, tracker, "none"), tracker)


def breadth_first(space: Space, tracker: Tracker, *, most_nodes: float = math.inf) -> None:
    """Search until there is an answer, or about `most_nodes` nodes."""
    board, start, name_moves, _ = space
    store, head = NodeStore(tracker, board, start), np.zeros(1, np.int64)
    wave = _Wave(*(np.empty((_WAVE + board.branching) * width, np.int64) for width in (board.words, 1, 1, 1)))
    for reason in steps(tracker, lambda: _expand(board, store.nodes, head, wave)):
        if reason == FOUND:
            tracker.offer_optimal(name_moves(store.path_to(len(store) - 1)))
            return
        if reason == EXHAUSTED:
            tracker.unsolvable = True
            return
        tracker.raise_bound(store.nodes.depths[min(head[0], len(store) - 1)] + 1)
        if len(store) >= most_nodes:
            return
        if reason == FULL:
            store.grow()


@kernel
def _expand(board: Board, nodes: Nodes, head: Array, wave: _Wave) -> Step:
    """Expand nodes from `head[0]` on. A goal that is found is the last node."""
    words, first, generated = board.words, head[0], 0
    moves, parents, hashes = at(wave.moves, 0), at(wave.parents, 0), at(wave.hashes, 0)
    while generated < QUOTA:
        node, count = head[0], 0
        if node == nodes.used[0]:
            return EXHAUSTED, node - first, generated
        if room(nodes) < len(wave.moves):
            return FULL, node - first, generated
        while count < _WAVE and node < nodes.used[0]:
            state, children = at(nodes.states, node * words), at(wave.children, count * words)
            for _ in range(successors(board, state, nodes.moves[node], children, at(moves, count))):
                parents[count], hashes[count] = node, hash_state(at(wave.children, count * words), words)
                expect(nodes, hashes[count])
                count += 1
            node += 1
        head[0] = node
        for index in range(count):
            child, parent = at(wave.children, index * words), parents[index]
            found = locate(nodes, child, words, hashes[index])
            if found < 0:
                new = add(nodes, child, words, hashes[index], ~found)
                link(nodes, new, parent, moves[index], at(nodes.depths, parent)[0] + 1)
                if is_goal(board, child):
                    return FOUND, parent + 1 - first, generated + index + 1
        generated += count
    return PAUSED, head[0] - first, generated
