"""Monte Carlo tree search with UCB1.

Each state stands in the tree once, and a subtree with nothing left to try is closed, so the search can't go round in
circles. Few rollouts reach a goal, so one is rewarded by how far it brought the estimate down. The first goal that
the tree or a rollout reaches ends the search.
"""

import math
from typing import NamedTuple

import numpy as np

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.chance import below
from puzzlemill.search.jit import inline, kernel
from puzzlemill.search.machine import at, copy, hash_state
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
    enlarged,
    estimate,
    finish,
    is_goal,
    prepare,
    successors,
)
from puzzlemill.search.walk import Walker, new_walker, stumble

_VISITS, _REWARD, _FIRST_CHILD, _CHILDREN, _OPEN_CHILDREN, _FIELDS = range(6)
_FULL_REWARD = 1 << 20
_CLOSED = -1
"""In place of a node's visits."""


class _Search(NamedTuple):
    exploration: float
    rollout: Array
    """The moves of the rollout at hand."""
    ending: Array
    """Of a solution: its last node in the tree, and how many moves of the rollout follow."""


def mcts(puzzle: Puzzle, tracker: Tracker, *, exploration: float, rollout: int, seed: int) -> None:
    space = prepare(puzzle, tracker)
    store, walker = NodeStore(tracker, space.board, space.start), new_walker(space, seed)
    tree = allocate(tracker, _FIELDS * len(store.nodes.parents), zeroed=True)
    search = _Search(exploration, np.empty(rollout, np.int64), np.zeros(2, np.int64))

    def step(most: int) -> Step:
        return _iterate(space.board, store.nodes, tree, walker, search, most)

    while (reason := finish(tracker, step)) == FULL:
        store.grow()
        tree = enlarged(tracker, tree, _FIELDS * len(store.nodes.parents))
    if reason == FOUND:
        node, more = search.ending
        tracker.offer(space.name_moves(store.path_to(node) + search.rollout[:more].tolist()))
    else:
        tracker.unsolvable = True


@kernel
def _iterate(board: Board, nodes: Nodes, tree: Array, walker: Walker, search: _Search, most: int) -> Step:
    scale, expanded, generated, work = estimate(board, at(nodes.states, 0)) + 1, 0, 0, 0
    while work < QUOTA:
        if tree[_VISITS] == _CLOSED:
            return EXHAUSTED, expanded, generated
        if room(nodes) < board.branching:
            return FULL, expanded, generated
        node, before = 0, generated
        while tree[node * _FIELDS + _CHILDREN]:
            node = _select(tree, node, search.exploration, walker)
        work += nodes.depths[node] + 1
        if tree[node * _FIELDS + _VISITS]:
            if expanded == most:
                return SPENT, expanded, generated
            expanded, generated = expanded + 1, generated + _expand(board, nodes, tree, walker, node)
            if not tree[node * _FIELDS + _CHILDREN]:
                _close(nodes, tree, node)
                continue
            node = _select(tree, node, search.exploration, walker)
        copy(at(nodes.states, node * board.words), at(walker.state, 0), board.words)
        longest = min(len(search.rollout), most - expanded)
        least, length, seen = _roll_out(board, walker, search.rollout, longest)
        expanded, generated = expanded + length, generated + seen
        if is_goal(board, at(walker.state, 0)):
            search.ending[0], search.ending[1] = node, length
            return FOUND, expanded, generated
        if length == longest < len(search.rollout):
            return SPENT, expanded, generated
        _back_up(nodes, tree, node, _FULL_REWARD * scale // (scale + least))
        work += generated - before
    return PAUSED, expanded, generated


@inline
def _select(tree: Array, node: int, exploration: float, walker: Walker) -> int:
    """An unvisited child at random, or else the open child with the highest upper confidence bound."""
    parent, best, best_score = at(tree, node * _FIELDS), 0, -1.0
    spread, offset = exploration * math.sqrt(math.log(parent[_VISITS])), below(walker.random_state, parent[_CHILDREN])
    for index in range(parent[_CHILDREN]):
        child = parent[_FIRST_CHILD] + (index + offset) % parent[_CHILDREN]
        visits = tree[child * _FIELDS + _VISITS]
        if not visits:
            return child
        if visits != _CLOSED:
            score = tree[child * _FIELDS + _REWARD] / (_FULL_REWARD * visits) + spread / math.sqrt(visits)
            if score > best_score:
                best, best_score = child, score
    return best


@inline
def _expand(board: Board, nodes: Nodes, tree: Array, walker: Walker, node: int) -> int:
    words, parent = board.words, at(tree, node * _FIELDS)
    count = successors(board, at(nodes.states, node * words), NO_MOVE, at(walker.children, 0), at(walker.moves, 0))
    parent[_FIRST_CHILD] = nodes.used[0]
    for index in range(count):
        state = at(walker.children, index * words)
        hashed = hash_state(state, words)
        found = locate(nodes, state, words, hashed)
        if found < 0 and estimate(board, state) < DEAD_END:
            child = add(nodes, state, words, hashed, ~found)
            link(nodes, child, node, walker.moves[index], nodes.depths[node] + 1)
            for field in range(_FIELDS):
                tree[child * _FIELDS + field] = 0
    parent[_CHILDREN] = parent[_OPEN_CHILDREN] = nodes.used[0] - parent[_FIRST_CHILD]
    return count


@inline
def _close(nodes: Nodes, tree: Array, node: int) -> None:
    while not tree[node * _FIELDS + _OPEN_CHILDREN]:
        tree[node * _FIELDS + _VISITS] = _CLOSED
        if not node:
            return
        node = nodes.parents[node]
        tree[node * _FIELDS + _OPEN_CHILDREN] -= 1


@inline
def _roll_out(board: Board, walker: Walker, moves: Array, longest: int) -> tuple[int, int, int]:
    """Returns the least estimate on the way, the number of moves, and how many states were generated."""
    state, length, generated = at(walker.state, 0), 0, 0
    least = estimate(board, state)
    while length < longest and not is_goal(board, state):
        moves[length], count = stumble(board, walker)
        if not count:
            break
        least, length, generated = min(least, estimate(board, state)), length + 1, generated + count
    return least, length, generated


@inline
def _back_up(nodes: Nodes, tree: Array, node: int, reward: int) -> None:
    while True:
        tree[node * _FIELDS + _VISITS] += 1
        tree[node * _FIELDS + _REWARD] += reward
        if not node:
            return
        node = nodes.parents[node]
