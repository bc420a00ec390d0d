"""Depth-first search with a visited set, taking the children in random order. The nodes' parents are the stack."""

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board, Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.chance import below
from puzzlemill.search.jit import kernel
from puzzlemill.search.machine import at, hash_state
from puzzlemill.search.nodes import Nodes, NodeStore, add, link, locate, room
from puzzlemill.search.space import (
    EXHAUSTED,
    FOUND,
    FULL,
    NO_MOVE,
    PAUSED,
    QUOTA,
    SPENT,
    Array,
    Step,
    finish,
    is_goal,
    prepare_blind,
    successors,
)
from puzzlemill.search.walk import Walker, new_walker


def dfs(puzzle: Puzzle, tracker: Tracker, *, seed: int) -> None:
    depth_first(prepare_blind(puzzle, tracker), tracker, seed)


def depth_first(space: Space, tracker: Tracker, seed: int) -> None:
    store, walker, top = NodeStore(tracker, space.board, space.start), new_walker(space, seed), np.zeros(1, np.int64)
    while (reason := finish(tracker, lambda most: _descend(space.board, store.nodes, walker, top, most))) == FULL:
        store.grow()
    if reason == FOUND:
        tracker.offer(space.name_moves(store.path_to(top[0])))
    else:
        tracker.unsolvable = True


@kernel
def _descend(board: Board, nodes: Nodes, walker: Walker, top: Array, most: int) -> Step:
    words, expanded, generated = board.words, 0, 0
    while generated + expanded < QUOTA:
        node = top[0]
        if is_goal(board, at(nodes.states, node * words)):
            return FOUND, expanded, generated
        if expanded == most:
            return SPENT, expanded, generated
        if not room(nodes):
            return FULL, expanded, generated
        count = successors(board, at(nodes.states, node * words), NO_MOVE, at(walker.children, 0), at(walker.moves, 0))
        expanded, generated = expanded + 1, generated + count
        choice = unseen = 0
        for index in range(count):
            child = at(walker.children, index * words)
            if locate(nodes, child, words, hash_state(child, words)) < 0:
                unseen += 1
                choice = choice if below(walker.random_state, unseen) else index
        if unseen:
            child = at(walker.children, choice * words)
            hashed = hash_state(child, words)
            top[0] = add(nodes, child, words, hashed, ~locate(nodes, child, words, hashed))
            link(nodes, top[0], node, walker.moves[choice], nodes.depths[node] + 1)
        elif node:
            top[0] = nodes.parents[node]
        else:
            return EXHAUSTED, expanded, generated
    return PAUSED, expanded, generated
