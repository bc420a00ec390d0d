"""One beam search that the network ranks: its memory, its pace, and the way back from its last level."""

import math

import numpy as np

from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.tiles.network import Network
from puzzlemill.puzzles.tiles.network_kernel import (
    AHEAD,
    DEPTH,
    RANKS,
    RECORD_DEPTH,
    WIDTH,
    Candidates,
    Levels,
    advance,
    node_bytes,
    plant,
)
from puzzlemill.search.space import FOUND, FULL, PAUSED, Array, Step, allocate, steps

_LINK_ROWS = 16
_LEAST_SEEN = 1 << 12


class Beam:
    """With `kept`, that many levels stay in `levels` after a search, for the trainer."""

    def __init__(self, network: Network, tracker: Tracker, width: int, kept: int | None = None) -> None:
        self._tracker, rows, size = tracker, kept or 2, node_bytes(network)
        nodes = allocate(tracker, rows * width * size + 64, np.uint8)
        kinds = np.int32, np.int32, np.int32, np.int64
        self._candidates = Candidates(*(allocate(tracker, 3 * width + 1 + AHEAD, kind) for kind in kinds))
        self.levels = Levels(
            nodes=nodes[-nodes.ctypes.data % 64 :][: len(nodes) - 64].reshape(rows, width, size),
            scores=allocate(tracker, rows * width, np.int32).reshape(rows, width),
            links=allocate(tracker, (kept or _LINK_ROWS) * width, np.int32).reshape(-1, width),
            sums=allocate(tracker, width, np.int32),
            signatures=allocate(tracker, width),
            seen=allocate(tracker, max(_LEAST_SEEN, 4 * width), np.int32),
            ranks=np.empty(RANKS, np.int64),
            counts=np.empty(8, np.int64),
        )

    def search(
        self, network: Network, tiles: Array, seed: int, most_moves: int, seconds: float = math.inf
    ) -> tuple[bool, list[int]]:
        """Whether the goal was reached; and the moves to it, or else to the level with the best score.

        Given `seconds`, the beam narrows as much as it must to end by then.
        """
        tracker, levels, links = self._tracker, self.levels, [self.levels.links]
        left, expanded = tracker.seconds_left, tracker.expanded
        plant(network, levels, tiles, seed)

        def step(most: int) -> Step:
            return advance(network, levels, self._candidates, most_moves, most)

        for reason in steps(tracker, step):
            if reason == FULL:
                links.append(allocate(tracker, levels.links.size, np.int32).reshape(levels.links.shape))
                levels = levels._replace(links=links[-1])
            elif reason != PAUSED:
                break
            if seconds < math.inf and (spent := left - tracker.seconds_left) > 0:
                self._narrow((tracker.expanded - expanded) * (seconds / spent - 1), most_moves)
        moves = _moves_to(links, levels.counts.item(DEPTH))
        return (True, moves) if reason == FOUND else (False, moves[: levels.counts[RECORD_DEPTH]])

    def _narrow(self, nodes: float, most_moves: int) -> None:
        """Share the nodes among the levels to come. The last get fewer: they matter less, and may not be needed."""
        counts, width = self.levels.counts, len(self.levels.sums)
        shares = max(0.9 * most_moves - counts[DEPTH], (most_moves - counts[DEPTH]) / 2, 4)
        counts[WIDTH] = min(max(nodes / shares, math.sqrt(width)), width)


def widest(network: Network, memory: float, moves: int) -> float:
    """The width at which a search of so many moves fills `memory` bytes."""
    nodes, candidates, links, seen = 2 * (node_bytes(network) + 4) + 12, 3 * 20, 4 * (moves + _LINK_ROWS), 4 * 4
    return (memory - 8 * _LEAST_SEEN) / (nodes + candidates + links + seen)


def _moves_to(links: list[Array], depth: int) -> list[int]:
    """The way to the first node of a level."""
    moves, node = [], 0
    for level in reversed(range(depth)):
        block, row = divmod(level, len(links[0]))
        node, move = divmod(links[block].item(row, node), 4)
        moves.append(move)
    return moves[::-1]
