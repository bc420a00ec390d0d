"""How the entries of a pattern database are numbered.

An entry stands for a *row* (the cells that a group takes, and the region of the other cells that the blank is in) and
an *order* (which tile is on which of those cells). A *set* has a bit for each taken cell and, from bit 25 on, their
number less one. A tile's *place* is how many taken cells come before its own.
"""

from collections.abc import Collection, Iterable
from itertools import combinations, permutations
from math import factorial
from typing import NamedTuple

import numpy as np

from puzzlemill.search.space import Array

SIZE_SHIFT = 25
LOW_BITS = 12
LOW_MASK = (1 << LOW_BITS) - 1
FIRST_ROW_SHIFT = 36


class Index(NamedTuple):
    lows: Array
    highs: Array
    """A set's number is the sum of what `lows` has for its low bits and `highs` for the others."""
    regions: Array
    """Two words for each set: four bits for each cell, with the number of its region, then the set's first row."""
    reorderings: Array
    """At order << 6 | old << 3 | new, the order after the tile in the place `old` has moved to the place `new`."""


def make_index(rows: int, cols: int, sizes: Collection[int]) -> Index:
    """The index for groups of these sizes. Each size has its own rows, numbered from 0."""
    by_size = [all_sets(rows * cols, size) for size in sorted(sizes)]
    lows, counts = np.zeros(1 << LOW_BITS, np.int16), np.bitwise_count(np.arange(1 << LOW_BITS))
    for count in range(LOW_BITS + 1):
        lows[counts == count] = np.arange((counts == count).sum())
    highs = np.searchsorted(np.concatenate(by_size), np.arange(0, max(sizes) << SIZE_SHIFT, 1 << LOW_BITS))
    regions = np.concatenate([_regions(rows, cols, sets) for sets in by_size])
    reorderings = np.concatenate([_reorderings(size) for size in range(1, max(sizes) + 1)])
    return Index(lows, highs.astype(np.int32), regions, reorderings)


def set_of(cells: Iterable[int]) -> int:
    taken = sum(1 << cell for cell in cells)
    return taken.bit_count() - 1 << SIZE_SHIFT | taken


def all_sets(cells: int, size: int) -> Array:
    return np.sort([set_of(taken) for taken in combinations(range(cells), size)])


def rows_of(index: Index, sets: Array, blank: int) -> Array:
    numbers = 2 * (index.highs[sets >> LOW_BITS] + index.lows[sets & LOW_MASK])
    region = index.regions[numbers + (blank >> 4)] >> 4 * (blank & 15) & 15
    return np.asarray((index.regions[numbers + 1] >> FIRST_ROW_SHIFT) + region)


def first_order(size: int) -> int:
    """The orders of all sizes are numbered in one run. A size's first order has every tile in its goal's place."""
    return sum(factorial(smaller) for smaller in range(1, size))


def _regions(rows: int, cols: int, sets: Array) -> Array:
    board, first_col = (1 << rows * cols) - 1, sum(1 << row * cols for row in range(rows))
    words, counts, free = np.zeros((len(sets), 2), np.int64), np.zeros_like(sets), board & ~sets
    while free.any():
        region, grown = np.zeros_like(free), free & -free
        while (grown != region).any():
            region = grown
            sideways = region << 1 & ~first_col | (region & ~first_col) >> 1
            grown = (region | sideways | region << cols | region >> cols) & free
        for cell in range(rows * cols):
            words[:, cell >> 4] |= (region >> cell & 1) * counts << 4 * (cell & 15)
        counts, free = counts + (region != 0), free & ~region
    words[:, 1] |= np.cumsum(counts) - counts << FIRST_ROW_SHIFT
    return words.ravel()


def _rank(places: Array) -> Array:
    """The number of each line's order: over the tiles t, t! times how many earlier tiles are in later places."""
    terms = [factorial(tile) * (places[:, :tile] > places[:, tile, None]).sum(axis=1) for tile in range(len(places.T))]
    return np.asarray(np.sum(terms, axis=0))


def _reorderings(size: int) -> Array:
    places = np.array(list(permutations(range(size))))
    places = places[np.argsort(_rank(places))]
    table = np.zeros((len(places), 8, 8), np.uint16)
    for old, new in np.ndindex(size, size):
        moved = np.where(places == old, new + (0.5 if new > old else -0.5), places)
        table[:, old, new] = first_order(size) + _rank(moved)
    return table.ravel()
