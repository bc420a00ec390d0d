"""The states that a search has seen or that a path visits, numbered in order of arrival, with the way to each."""

from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.space import Board
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at, copy, equal, hash_state, prefetch
from puzzlemill.search.space import NO_MOVE, QUOTA, Array, allocate, enlarged, release_with

_FIRST_CAPACITY = 16_384
_FEW_NODES = 1024
_OTHER_BYTES = 26
"""Of a node, beside its state."""
_MOST_NODES = 1 << 30


class Nodes(NamedTuple):
    states: Array
    parents: Array
    moves: Array
    depths: Array
    slots: Array
    """Open addressing, at most half full. A slot is 0, or a hash << 32 | the node's number + 1."""
    used: Array
    """One number: how many nodes there are."""


class NodeStore:
    """Owns a search's `Nodes`, and grows them within the run's memory limit. Node 0 is the start."""

    def __init__(self, tracker: Tracker, board: Board, start: Array, *, maybe_tiny: bool = False) -> None:
        """With `maybe_tiny`, it is first full at a few nodes: zeroing more slots would cost more than such a search."""
        self._tracker, self._words = tracker, board.words
        # The first arrays are small, and are accounted for together because most searches never outgrow them.
        size = _FIRST_CAPACITY * (8 * board.words + _OTHER_BYTES)
        tracker.reserve(size)
        self.nodes = Nodes(
            np.empty(_FIRST_CAPACITY * board.words, np.int64),
            np.empty(_FIRST_CAPACITY, np.int32),
            np.empty(_FIRST_CAPACITY, np.int16),
            np.empty(_FIRST_CAPACITY, np.int32),
            np.zeros(2 * (_FEW_NODES if maybe_tiny else _FIRST_CAPACITY), np.int64),
            np.zeros(1, np.int64),
        )
        release_with(self.nodes.used, tracker, size)
        _plant(self.nodes, start)

    def __len__(self) -> int:
        return int(self.nodes.used[0])

    def grow(self) -> None:
        """Make more room, or raise `Stopped` with the nodes unharmed."""
        tracker, old = self._tracker, len(self.nodes.parents)
        if len(self.nodes.slots) < 2 * _FIRST_CAPACITY:
            self._move_slots(np.zeros(2 * _FIRST_CAPACITY, np.int64))
            return
        node_size = 8 * self._words + _OTHER_BYTES
        largest_copy = old * max(8 * self._words, 16)
        fits = old + (tracker.memory_limit - tracker.memory - largest_copy) / node_size
        capacity = int(min(old * (4 if old < 1 << 18 else 2), fits, _MOST_NODES))
        if capacity < old * 1.1:
            raise Stopped(Status.OUT_OF_MEMORY)
        for field, width in (("states", self._words), ("parents", 1), ("moves", 1), ("depths", 1)):
            self.nodes = self.nodes._replace(**{field: enlarged(tracker, getattr(self.nodes, field), capacity * width)})
            tracker.check()
        self._move_slots(allocate(tracker, 2 * capacity, zeroed=True))

    def path_to(self, node: int) -> list[int]:
        """The codes of the moves from the start."""
        codes, depths, moves, parents = [], self.nodes.depths.data, self.nodes.moves.data, self.nodes.parents.data
        while depths[node]:
            codes.append(moves[node])
            node = parents[node]
        return codes[::-1]

    def _move_slots(self, slots: Array) -> None:
        for first in range(0, len(self.nodes.slots), 1 << 22):
            _rehash(self.nodes.slots[first : first + (1 << 22)], slots)
            self._tracker.check()
        self.nodes = self.nodes._replace(slots=slots)


@inline
def room(nodes: Nodes) -> int:
    return (len(nodes.slots) >> 1) - int(nodes.used[0])


@inline
def expect(nodes: Nodes, hashed: int) -> None:
    """Start loading the slot that `locate` will read."""
    prefetch(nodes.slots, hashed * len(nodes.slots) >> 31)


@inline
def locate(nodes: Nodes, state: Ints, words: int, hashed: int) -> int:
    """The state's node or, if it is new, the complement (`~`) of the slot to give to `add`."""
    slots, slot = at(nodes.slots, 0), hashed * len(nodes.slots) >> 31
    while slots[slot]:
        node = (slots[slot] & 0xFFFFFFFF) - 1
        if slots[slot] >> 32 == hashed and equal(at(nodes.states, node * words), state, words):
            return node
        slot = slot + 1 if slot + 1 < len(nodes.slots) else 0
    return ~slot


@inline
def add(nodes: Nodes, state: Ints, words: int, hashed: int, slot: int) -> int:
    node = int(nodes.used[0])
    nodes.used[0] = node + 1
    at(nodes.slots, slot)[0] = hashed << 32 | node + 1
    copy(state, at(nodes.states, node * words), words)
    return node


@inline
def link(nodes: Nodes, node: int, parent: int, move: int, depth: int) -> None:
    at(nodes.parents, node)[0], at(nodes.moves, node)[0], at(nodes.depths, node)[0] = parent, move, depth


@inline
def plant(nodes: Nodes, start: Ints, words: int) -> None:
    """Make `start` node 0 of an empty store."""
    hashed = hash_state(start, words)
    link(nodes, add(nodes, start, words, hashed, ~locate(nodes, start, words, hashed)), 0, NO_MOVE, 0)


@kernel
def _plant(nodes: Nodes, start: Array) -> None:
    plant(nodes, at(start, 0), len(start))


@kernel
def _rehash(old: Array, slots: Array) -> None:
    """A slot's place follows from its hash alone and keeps its order, so this streams through both tables."""
    for entry in old:
        if entry:
            slot = (entry >> 32) * len(slots) >> 31
            while slots[slot]:
                slot = slot + 1 if slot + 1 < len(slots) else 0
            slots[slot] = entry


def trail_of(board: Board, tracker: Tracker, states: Array) -> Nodes:
    """The states along a path, as nodes. A node's depth is the last place of its state in `states`."""
    store, done = NodeStore(tracker, board, states[0]), 0
    while done < len(states):
        tracker.check()
        if len(store) == len(store.nodes.parents):
            store.grow()
        done = _mark(store.nodes, states.ravel(), board.words, done)
    return store.nodes


def without_loops(board: Board, tracker: Tracker, states: Array) -> Array:
    """The places of the moves that are left when every return to an earlier state is cut out."""
    kept = allocate(tracker, len(states))
    return kept[: _skip_loops(trail_of(board, tracker, states), states.ravel(), board.words, kept)]


@inline
def last_place(trail: Nodes, state: Ints, words: int) -> int:
    """-1 for a state that is not on the trail."""
    node = locate(trail, state, words, hash_state(state, words))
    return trail.depths[node] if node >= 0 else -1


@kernel
def _mark(trail: Nodes, states: Array, words: int, first: int) -> int:
    end = min(len(states) // words, first + min(QUOTA, room(trail)))
    for place in range(first, end):
        state = at(states, place * words)
        hashed = hash_state(state, words)
        node = locate(trail, state, words, hashed)
        trail.depths[node if node >= 0 else add(trail, state, words, hashed, ~node)] = place
    return end


@kernel
def _skip_loops(trail: Nodes, states: Array, words: int, kept: Array) -> int:
    place, count = last_place(trail, at(states, 0), words), 0
    while place < len(kept) - 1:
        kept[count] = place
        place, count = last_place(trail, at(states, (place + 1) * words), words), count + 1
    return count
