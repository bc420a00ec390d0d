"""The states along a path, as a table of the last place at which each stands."""

from puzzlemill.core.solving.space import Board
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at, hash_state
from puzzlemill.search.nodes import Nodes, NodeStore, add, locate, room
from puzzlemill.search.space import QUOTA, Array, allocate


def trail_of(board: Board, tracker: Tracker, states: Array) -> Nodes:
    """Each node's depth is its state's last place in `states`."""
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
