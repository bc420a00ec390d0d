"""A board's *cluster* is all the states that its cars can reach, also by way of solved ones."""

import numpy as np

from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.rushhour.kernel import lay_out
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.search.bfs import spread
from puzzlemill.search.jit import kernel
from puzzlemill.search.machine import at
from puzzlemill.search.nodes import Nodes, NodeStore, plant
from puzzlemill.search.space import EXHAUSTED, Array


def cluster_distances(puzzle: RushHour, tracker: Tracker, most_states: int) -> NodeStore | None:
    """List the cluster, then search back from its solved states. None if it has more than about `most_states`.

    A node's depth is its distance from the goal, so the last is the hardest. There are none if the board is unsolvable.
    """
    lot, start = lay_out(puzzle)
    endless, store = lot._replace(goal=-1), NodeStore(tracker, lot, start)
    if list(spread(endless, tracker, store, most_states))[-1][0] != EXHAUSTED:
        return None
    states = store.nodes.states[: len(store) * lot.words].reshape(-1, lot.words)
    _restart(store.nodes, states[states[:, 0] & 15 == lot.goal].ravel(), lot.words)
    if len(store):
        list(spread(endless, tracker, store, np.inf))
    return store


@kernel
def _restart(nodes: Nodes, states: Array, words: int) -> None:
    """Empty the store, and make these states its first nodes."""
    nodes.used[0] = 0
    for slot in range(len(nodes.slots)):
        nodes.slots[slot] = 0
    for first in range(0, len(states), words):
        plant(nodes, at(states, first), words)
