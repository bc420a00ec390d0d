"""IDA* on pattern databases, in parts that can be searched anywhere and in any order.

An *iteration* looks for a solution of at most `bound` moves. A part, `Subtrees`, is that bound and some move prefixes,
and stands for every path that begins with one of them. It is plain data, which JSON can hold.

    search = PatternSearch(puzzle, layout)            # see `pattern_layouts.ready_layout`
    part = search.iteration(tracker.lower_bound)      # the whole of the next iteration
    outcome = search.explore(part, tracker, seconds=3, pieces=8)

`explore` ends in one of three ways:

    outcome.moves is a list     a solution. It is optimal if the iteration's bound was a proved lower bound
    outcome.rest has parts      the allowance ran out. These hold exactly what is still to be searched
    neither                     the part is done, and holds no solution

When every part of an iteration is done, `bound + 2` is a lower bound, since all solutions have the same parity.
`explore` adds its nodes to the tracker and obeys the tracker's limits, but offers it no solution and no bound. If the
tracker stops it, the part is still to be done.

However an iteration without a solution is cut, its parts' nodes add up to the same number. Taking a part up costs a
replay of its prefixes, which is not counted. The parts of one iteration may be searched with different layouts, since
none prunes the first shortest solution. `solve` is the loop over all this in one process.
"""

import math
import time
from functools import cache
from math import factorial
from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.tracker import Tracker, one_time
from puzzlemill.puzzles.tiles import pattern_kernel as wave
from puzzlemill.puzzles.tiles.kernel import by_goal_cell, neighbours_of
from puzzlemill.puzzles.tiles.pattern_index import first_order
from puzzlemill.puzzles.tiles.pattern_layouts import Layout, standard_reflection
from puzzlemill.puzzles.tiles.patterns import database_for, load_patterns
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.space import FOUND, PAUSED, Array, allocate, steps

_QUOTA = 250_000
_LARGEST_GROUP = 8
_MOST_MOVES = 32 * (wave.GROUPS - wave.PATH)
_FIGURES_AND_PATH = np.arange(wave.FIGURES, wave.GROUPS)
_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)


class Subtrees(NamedTuple):
    bound: int
    prefixes: list[str]
    """Moves from the start, such as "ULLD". The whole iteration has one prefix, which is empty."""


class SubtreeOutcome(NamedTuple):
    moves: list[str] | None
    rest: list[Subtrees]


class PatternSearch:
    """The search of one solvable board."""

    def __init__(self, puzzle: Tiles, layout: Layout) -> None:
        self.layout, home = layout, puzzle.goal.index(0)
        _, _, reflected, self._directions = standard_reflection(puzzle.rows, puzzle.cols, home)
        self._guide, groups = _guide_for(layout, reflected[home])
        board, cells = bytearray(32), [0] * 32
        for cell, tile in zip(reflected, by_goal_cell(puzzle), strict=True):
            board[cell], cells[reflected[tile]] = reflected[tile] * (tile != home), cell
        blank, estimates = cells[reflected[home]], np.zeros(2, np.int64)
        self._start = np.zeros(self._guide.node_words, np.int64)
        self._start[wave.BOARD : wave.SLACK] = np.frombuffer(board, "<i8")
        self._start[wave.FIGURES] = blank << wave.STATE | blank
        self._start[wave.WATCHED] = -1
        wave.measure(self._guide, groups, np.array(cells), blank, self._start, estimates)
        self._estimates = estimates.tobytes()
        self.estimate = max(self._estimates)
        """A lower bound, with the parity that all solutions have."""
        self.unfinished = self.iteration(None)
        """What `solve` has left of the iteration that it is in."""
        self.sizes = [0]
        """The nodes that `solve` has generated in each iteration, up to that one."""

    def solve(self, tracker: Tracker, most_nodes: float = math.inf) -> None:
        """Prove an optimum, going on from the tracker's solution and bound, or pause after `most_nodes` more nodes."""
        last_node = tracker.generated + most_nodes
        if self.unfinished.bound < (tracker.lower_bound or 0):
            self.unfinished, self.sizes = self.iteration(tracker.lower_bound), [0]
        tracker.raise_bound(self.unfinished.bound)
        while not tracker.proved and tracker.generated < last_node:
            before = tracker.generated
            moves, rest = self.explore(self.unfinished, tracker, nodes=last_node - before, pieces=1)
            self.sizes[-1] += tracker.generated - before
            if moves is not None:
                tracker.offer(moves)
            elif rest:
                self.unfinished = rest[0]
            else:
                self.unfinished = self.iteration(self.unfinished.bound + 2)
                self.sizes.append(0)
                tracker.raise_bound(self.unfinished.bound)

    def iteration(self, lower_bound: int | None) -> Subtrees:
        """The whole search for a solution of the least length that this bound and the estimate leave possible."""
        bound = max(self.estimate, lower_bound or 0)
        return Subtrees(bound + (bound - self.estimate) % 2, [""])

    def explore(
        self, part: Subtrees, tracker: Tracker, *, nodes: float = math.inf, seconds: float = math.inf, pieces: int = 2
    ) -> SubtreeOutcome:
        """Search the part until about `nodes` nodes are generated, or `seconds` have passed; it always gets further.

        What is left comes back as up to `pieces` parts, which share its large and its small prefixes evenly.
        """
        if part.bound < self.estimate or not self.estimate:
            return SubtreeOutcome(None if self.estimate else [], [])
        bound = part.bound - (part.bound - self.estimate) % 2
        frontier = self._frontier(bound, part.prefixes, tracker)
        last_node, deadline = tracker.generated + nodes, time.perf_counter() + seconds

        def step(most: int) -> tuple[int, int, int]:
            return wave.advance(self._guide, frontier, int(max(1, min(_QUOTA, last_node - tracker.generated))), most)

        for reason in steps(tracker, step):
            if reason != PAUSED or tracker.generated >= last_node or time.perf_counter() >= deadline:
                break
        if reason == FOUND:
            return SubtreeOutcome(list(self._paths(frontier, 1)[0]), [])
        left = sorted(self._paths(frontier, frontier.sizes[0]), key=len) if reason == PAUSED else []
        return SubtreeOutcome(
            None, [Subtrees(part.bound, left[first::pieces]) for first in range(min(pieces, len(left)))]
        )

    def _frontier(self, bound: int, prefixes: list[str], tracker: Tracker) -> wave.Frontier:
        """A copy of the start for each prefix, with that as its given moves."""
        # The stack stays sorted by depth, and a wave takes all nodes of a depth before it makes any more of them.
        words, count = self._guide.node_words, len(prefixes)
        capacity = 1 + count + 3 * wave.WAVE * (bound + 2)
        pool = allocate(tracker, (capacity + 1) * words)
        pool = pool[-pool.ctypes.data % 64 // 8 :]  # Nodes begin on cache lines.
        nodes = pool[words : (count + 1) * words].reshape(count, words)
        nodes[:] = self._start
        slack = bytes([128 + (bound - estimate) // 2 for estimate in self._estimates])
        nodes[:, wave.SLACK : wave.WATCHED] = np.frombuffer(slack, "<i8")
        if any(prefixes):
            nodes[:, wave.FIGURES] |= np.array([len(prefix) for prefix in prefixes]) << wave.GIVEN
            nodes[:, wave.PATH : wave.GROUPS] = self._packed(prefixes)
        stack, free = np.arange(words, capacity * words, words), np.arange((capacity - 1) * words, 0, -words)
        children, rounds = 4 * wave.WAVE + 1, wave.MOST_PARTITIONS
        return wave.Frontier(
            pool=pool,
            stack=stack,
            free=free,
            sizes=np.array([count, len(free) - count]),
            children=np.empty(children * wave.CHILD, np.int64),
            survivors=np.empty(children, np.int64),
            lookups=np.empty(children * rounds * wave.LOOKUP, np.int64),
        )

    def _packed(self, prefixes: list[str]) -> Array:
        text = "".join(prefix.ljust(_MOST_MOVES, self._directions[0]) for prefix in prefixes).encode()
        codes = np.frombuffer(text.translate(bytes.maketrans(self._directions.encode(), bytes(range(4)))), np.uint8)
        return np.asarray((codes.reshape(len(prefixes), -1, 4) << _SHIFTS).sum(axis=2, dtype=np.uint8).view("<i8"))

    def _paths(self, frontier: wave.Frontier, count: int) -> list[str]:
        """The moves that lead to the first nodes of the stack, and on through any that they are given."""
        nodes = frontier.pool[frontier.stack[:count, None] + _FIGURES_AND_PATH]
        lengths = [max(figures >> wave.DEPTH & 255, figures >> wave.GIVEN & 255) for figures in nodes[:, 0].tolist()]
        text = _quartets(self._directions).take(nodes[:, 1:].view(np.uint8)).tobytes().decode()
        return [text[line * _MOST_MOVES : line * _MOST_MOVES + length] for line, length in enumerate(lengths)]


@cache
def _quartets(directions: str) -> Array:
    """The four moves that each byte of a path stands for."""
    return np.array(["".join(directions[byte >> shift & 3] for shift in range(0, 8, 2)) for byte in range(256)], "S4")


@cache
def _guide_for(layout: Layout, blank: int) -> tuple[wave.Guide, Array]:
    """The layout's tables as the kernel needs them for a goal with the blank on this cell, and the groups of tiles."""
    with one_time():
        return _arrange(layout, blank)


def _arrange(layout: Layout, blank: int) -> tuple[wave.Guide, Array]:
    patterns, partitions, cells = load_patterns(layout), layout.partitions_for(blank), layout.rows * layout.cols
    # The groups that count in the most partitions are the likeliest to cut a node off, so they are looked up first.
    groups = list(dict.fromkeys(group for partition in partitions for group in partition))
    groups.sort(key=lambda group: -sum(group in partition for partition in partitions))
    reflections: list[int] = []
    probes, members = (
        np.zeros((len(groups), wave.PROBE), np.int64),
        np.zeros((len(groups), 3 + _LARGEST_GROUP), np.int64),
    )
    for number, group in enumerate(groups):
        database, reflection = database_for(layout, patterns.index, group, blank)
        counts_in, size = np.zeros(wave.MOST_PARTITIONS, np.uint8), len(group)
        counts_in[: len(partitions)] = [group in partition for partition in partitions]
        begin, end = patterns.spans[database]
        order_bits = 64 * (end - begin) // factorial(size)
        start = 64 * begin - first_order(size) * order_bits
        probes[number, :5] = len(reflections), start, order_bits, *counts_in.view("<i8")
        colour = sum(sum(divmod(reflection[tile], layout.cols)) for tile in group) % 2
        members[number, : 3 + size] = first_order(size), colour, size, *sorted(group, key=reflection.__getitem__)
        reflections += reflection
    of_tile = np.array([sum(1 << n for n, group in enumerate(groups) if tile in group) for tile in range(cells)])
    of_partitions = np.zeros((2, 256), np.int64)
    for number, partition in enumerate(partitions):
        of_partitions[number // 8] |= (np.arange(256) >> number % 8 & 1) * sum(1 << groups.index(g) for g in partition)
    guide = wave.Guide(
        index=patterns.index,
        bits=patterns.bits,
        automaton=patterns.automaton,
        neighbours=neighbours_of(layout.rows, layout.cols),
        reflections=np.array(reflections, np.uint8),
        probes=probes.ravel(),
        groups_of_tile=of_tile,
        groups_of_partitions=of_partitions.ravel(),
        goal=np.array([cell if blank != cell < cells else 0 for cell in range(32)], np.uint8).view("<i8"),
        goal_blank=blank,
        node_words=(wave.GROUPS + len(groups) + 7) // 8 * 8,
    )
    return guide, members
