"""Arranges a layout's tables for the compiled search: which groups a tile is in, and how each is looked up."""

from functools import cache

import numpy as np

from puzzlemill.core.tracker import one_time
from puzzlemill.puzzles.tiles.kernel import neighbours_of
from puzzlemill.puzzles.tiles.pattern_index import first_order, row_words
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
    probes, members = np.zeros((len(groups), PROBE), np.int64), np.zeros((len(groups), 4 + _LARGEST_GROUP), np.int64)
    for number, group in enumerate(groups):
        database, reflection = database_for(layout, patterns.index, group, blank)
        counts_in, size = np.zeros(MOST_PARTITIONS, np.uint8), len(group)
        counts_in[: len(partitions)] = [group in partition for partition in partitions]
        start = 64 * patterns.starts[database] - first_order(size)
        probes[number, :7] = GROUPS + number, len(reflections), start, 64 * row_words(size), *counts_in.view("<i8"), 1
        colour = sum(sum(divmod(reflection[tile], layout.cols)) for tile in group) % 2
        members[number, 1 : 4 + size] = first_order(size), colour, size, *sorted(group, key=reflection.__getitem__)
        reflections += reflection
    by_tile = [[number for number, group in enumerate(groups) if tile in group] for tile in range(cells)]
    listed, ends = [number for numbers in by_tile for number in numbers], np.cumsum([*map(len, by_tile)])
    probes = probes[listed]
    probes[ends - 1, 6] = 0
    members[:, 0] = [PROBE * listed.index(number) for number in range(len(groups))]
    guide = Guide(
        index=patterns.index,
        bits=patterns.bits,
        automaton=patterns.automaton,
        neighbours=neighbours_of(layout.rows, layout.cols),
        reflections=np.array(reflections, np.uint8),
        probes=probes.ravel(),
        first_probes=PROBE * np.concatenate([[0], ends]),
        node_words=(GROUPS + len(groups) + 7) // 8 * 8,
    )
    return guide, members
