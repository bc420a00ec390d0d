"""Arranges a layout's tables for the compiled search: which groups a tile is in, and how each is looked up."""

from functools import cache
from math import factorial

import numpy as np

from puzzlemill.core.solving.tracker import one_time
from puzzlemill.puzzles.tiles.kernel import neighbours_of
from puzzlemill.puzzles.tiles.pattern_index import first_order
from puzzlemill.puzzles.tiles.pattern_kernel import GROUPS, MOST_PARTITIONS, PROBE, Guide
from puzzlemill.puzzles.tiles.pattern_layouts import Layout
from puzzlemill.puzzles.tiles.patterns import database_for, load_patterns
from puzzlemill.search.space import Array

_LARGEST_GROUP = 8


@cache
def guide_for(layout: Layout, blank: int) -> tuple[Guide, Array]:
    """The guide for a goal with the blank on this cell, and its groups as `measure` takes them."""
    with one_time():
        return _arrange(layout, blank)


def _arrange(layout: Layout, blank: int) -> tuple[Guide, Array]:
    patterns, partitions, cells = load_patterns(layout), layout.partitions_for(blank), layout.rows * layout.cols
    # The groups that count in the most partitions are the likeliest to cut a node off, so they are looked up first.
    groups = list(dict.fromkeys(group for partition in partitions for group in partition))
    groups.sort(key=lambda group: -sum(group in partition for partition in partitions))
    reflections: list[int] = []
    probes, members = np.zeros((len(groups), PROBE), np.int64), np.zeros((len(groups), 3 + _LARGEST_GROUP), np.int64)
    for number, group in enumerate(groups):
        database, reflection = database_for(layout, patterns.index, group, blank)
        counts_in, size = np.zeros(MOST_PARTITIONS, np.uint8), len(group)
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
    guide = Guide(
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
        node_words=(GROUPS + len(groups) + 7) // 8 * 8,
    )
    return guide, members
