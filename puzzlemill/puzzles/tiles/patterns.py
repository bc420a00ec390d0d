"""Builds and loads additive pattern databases that know where the blank is, at one bit an entry.

A group's distance counts only the moves of its own tiles, so the distances of a partition's groups add up. A move
changes a distance by exactly one, so bit 1 of the distance is enough to tell which way it went. Groups that are
reflections of each other, with the blank's goal region, share a database.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from math import factorial
from typing import NamedTuple

import numpy as np

from puzzlemill.puzzles.tiles.kernel import neighbours_of
from puzzlemill.puzzles.tiles.move_pruning import pruning_automaton
from puzzlemill.puzzles.tiles.pattern_index import (
    Index,
    all_sets,
    first_order,
    make_index,
    rows_of,
    set_of,
)
from puzzlemill.puzzles.tiles.pattern_layouts import Group, Layout, symmetries
from puzzlemill.search.jit import kernel
from puzzlemill.search.machine import at, count_bits, lowest_bit
from puzzlemill.search.space import Array
from puzzlemill.search.table_cache import Progress, build_pieces, load_table


class PatternDatabase(NamedTuple):
    """Says which pattern database is meant."""

    size: int
    goal_row: int


class Patterns(NamedTuple):
    index: Index  # type: ignore[assignment]
    automaton: Array
    bits: Array
    """All the databases, one after another. Each has, for each order, a bit for each row, padded to whole words."""
    spans: dict[PatternDatabase, tuple[int, int]]
    """The words of `bits` where each begins and ends."""


class _Graph(NamedTuple):
    """The moves between the rows of one group size."""

    firsts: Array
    """Where each row's moves begin in `moves`."""
    moves: Array
    """The row reached << 6 | the moved tile's place before << 3 | its place after."""
    reorderings: Array
    """For each pair of places, what such a move makes of each order."""
    orders: int
    words: int
    """The words that a row takes, at one bit for each order."""


def load_patterns(layout: Layout, progress: Progress = lambda _: None) -> Patterns:
    """The layout's tables, which are built if they are missing. `progress` hears each share that gets built."""
    sections = load_table(layout.name, lambda: _build(layout, progress))
    types = (np.int16, np.int32, np.int64, np.uint16, np.int32, np.int64, np.int64)
    *arrays, automaton, bits, starts = map(np.frombuffer, sections, types)
    index = Index(*arrays)
    return Patterns(
        index, automaton, bits, dict(zip(_databases(layout, index), pairwise(starts.tolist()), strict=True))
    )


def database_for(layout: Layout, index: Index, group: Group, blank: int) -> tuple[PatternDatabase, list[int]]:
    """The group's database, and the reflection of the board that it is looked up in."""
    return min(
        (
            PatternDatabase(
                len(group), int(rows_of(index, np.array(set_of(cells[tile] for tile in group)), cells[blank]))
            ),
            cells,
        )
        for cells in symmetries(layout.rows, layout.cols)
    )


def _databases(layout: Layout, index: Index) -> list[PatternDatabase]:
    found: set[PatternDatabase] = set()
    for partition in layout.partitions:
        (blank,) = set(range(layout.rows * layout.cols)).difference(*partition)
        found.update(database_for(layout, index, group, blank)[0] for group in partition)
    return sorted(found, reverse=True)


def _build(layout: Layout, progress: Progress) -> list[memoryview]:
    sizes = {len(group) for partition in layout.partitions for group in partition}
    index, neighbours = make_index(layout.rows, layout.cols, sizes), neighbours_of(layout.rows, layout.cols)
    graphs = {size: _graph(index, neighbours, size) for size in sizes}
    pieces: dict[str, Callable[[Progress], Array]] = {
        f"pruning{layout.pruning_depth}": partial(pruning_automaton, neighbours.reshape(-1, 4), layout.pruning_depth)
    }
    for size, goal_row in _databases(layout, index):
        pieces[f"group{size}-{goal_row}"] = partial(_fill, graphs[size], goal_row)
    automaton, *databases = build_pieces(layout.name, pieces, progress)
    starts = np.cumsum([0, *(len(database) // 8 for database in databases)])
    return [*(array.data for array in index), automaton, memoryview(b"".join(databases)), starts.data]


def _graph(index: Index, neighbours: Array, size: int) -> _Graph:
    every_set, sources, moves = all_sets(len(neighbours) // 4, size), [], []
    for step in np.flatnonzero(neighbours >= 0).tolist():
        blank, cell = step // 4, int(neighbours[step])
        before = every_set[every_set >> cell & ~every_set >> blank & 1 == 1]
        after = before ^ 1 << cell ^ 1 << blank
        old, new = np.bitwise_count(before & (1 << cell) - 1), np.bitwise_count(after & (1 << blank) - 1)
        sources.append(rows_of(index, before, blank))
        moves.append(rows_of(index, after, cell) << 6 | old << 3 | new)
    rows, first, orders = np.concatenate(sources), first_order(size), factorial(size)
    reorderings = index.reorderings.reshape(-1, 64)[first : first + orders].T.ravel() - first
    firsts = np.concatenate([[0], np.cumsum(np.bincount(rows))])
    return _Graph(firsts, np.concatenate(moves)[np.argsort(rows)], reorderings, orders, (orders + 63) // 64)


def _fill(graph: _Graph, goal_row: int, progress: Progress) -> Array:
    """A database, by breadth-first search from its goal, a whole level at a time."""
    rows = len(graph.firsts) - 1
    bits, level, following, seen = (np.zeros(rows * graph.words, np.int64) for _ in range(4))
    level[goal_row * graph.words] = seen[goal_row * graph.words] = 1
    depth, count = 0, 1
    while count:
        progress(count / (rows * graph.orders))
        _spread(graph, level, following, np.empty(graph.orders, np.int32))
        depth += 1
        count = _keep_new(following, seen, level, bits, -(depth >> 1 & 1))
    by_order = np.zeros(graph.orders * ((rows + 63) // 64), np.int64)
    _transpose(bits, rows, graph.words, by_order)
    return by_order


@kernel
def _transpose(by_row: Array, rows: int, words: int, by_order: Array) -> None:
    """A search meets few orders at a time, so its look-ups touch far fewer pages if each order's bits are together."""
    for row in range(rows):
        for word in range(words):
            rest = by_row[row * words + word]
            while rest:
                by_order[(word << 6 | lowest_bit(rest)) * (rows + 63 >> 6) + (row >> 6)] |= 1 << (row & 63)
                rest &= rest - 1


@kernel
def _spread(graph: _Graph, level: Array, following: Array, members: Array) -> None:
    """Add to `following` every entry that is one move from one in `level`."""
    for row in range(len(graph.firsts) - 1):
        source, orders, count = at(level, row * graph.words), at(members, 0), 0
        for word in range(graph.words):
            rest = source[word]
            while rest:
                orders[count] = word << 6 | lowest_bit(rest)
                count += 1
                rest &= rest - 1
        for index in range(graph.firsts[row], graph.firsts[row + 1] if count else 0):
            move = graph.moves[index]
            target, reordering = (
                at(following, (move >> 6) * graph.words),
                at(graph.reorderings, (move & 63) * graph.orders),
            )
            if move & 7 == move >> 3 & 7:
                for word in range(graph.words):
                    target[word] |= source[word]
            else:
                for member in range(count):
                    order = reordering[orders[member]]
                    target[order >> 6] |= 1 << (order & 63)


@kernel
def _keep_new(following: Array, seen: Array, level: Array, bits: Array, depth_bit: int) -> int:
    """Make the unseen entries of `following` the next level, and return how many they are."""
    count = 0
    for word in range(len(seen)):
        new = following[word] & ~seen[word]
        level[word] = new
        seen[word] |= new
        bits[word] |= new & depth_bit
        count += count_bits(new)
    return count
