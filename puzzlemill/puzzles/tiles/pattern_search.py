"""IDA* on pattern databases, for boards of up to 16 cells.

Table look-ups wait on memory, so the search takes a wave of nodes from its stack at a time, and starts all their
look-ups before it reads any. Every node is looked up twice: as it is, and mirrored in the main diagonal.

A node is four words. Two are *views*, plain and mirrored: the cell of each tile, four bits each, group after group.
The third has each view's distance for each group, a byte each, then the depth, the last move and the blank's cell.
The fourth has the first 32 moves; the rest of a solution comes from a short second search.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from puzzlemill.core.tracker import Tracker
from puzzlemill.puzzles.tiles.kernel import by_goal_cell, neighbours_of
from puzzlemill.puzzles.tiles.patterns import Layout, Patterns, layout_for, load_patterns, row_words
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at, count_bits, lowest_bit, prefetch, wrapping_add, wrapping_multiply
from puzzlemill.search.space import EXHAUSTED, FOUND, PAUSED, Array, Step, allocate, finish

_WAVE = 48
_QUOTA = 500_000
_FIGURES, _PATH, _NODE = 2, 3, 4
_DEPTH, _LAST, _BLANK = 48, 56, 59
_NO_MOVE = 4
_KEPT_MOVES = 32
_NIBBLES = 0x1111111111111111


class _Guide(NamedTuple):
    patterns: Patterns
    neighbours: Array
    mirror: Array
    """Each cell's place in the plain view, then in the mirrored one; the same if the goal has no such symmetry."""
    groups: Array
    """For each tile of a view: its group, where that begins in the view, its size, and the words of one of its rows."""
    longest: int


def pattern_ida(puzzle: Tiles, tracker: Tracker, most_nodes: float = math.inf) -> None:
    """Solve a solvable board optimally, from the tracker's bound on. No iteration begins after `most_nodes` nodes."""
    rows, cols, cells, directions = _orientation(puzzle.rows, puzzle.cols, puzzle.goal.index(0))
    layout = layout_for(rows, cols, cells[puzzle.goal.index(0)])
    guide = _guide(layout)
    board = [0] * len(cells)
    for cell, tile in enumerate(by_goal_cell(puzzle)):
        board[cells[cell]] = cells[tile]
    start, length = _node(guide, layout, board)
    length = max(length, tracker.lower_bound or 0)
    while True:
        tracker.raise_bound(length)
        if tracker.proved or tracker.generated > most_nodes:
            return
        if (moves := _search(tracker, guide, start, length)) is not None:
            break
        length += 2
    played = 0
    while len(moves) < length:
        for move in moves[played:]:
            blank = board.index(layout.blank)
            cell = guide.neighbours[4 * blank + move]
            board[blank], board[cell] = board[cell], board[blank]
        played = len(moves)
        rest = _search(tracker, guide, _node(guide, layout, board)[0], length - played)
        assert rest
        moves += rest
    tracker.offer_optimal([directions[move] for move in moves])


@cache
def _orientation(rows: int, cols: int, blank: int) -> tuple[int, int, list[int], str]:
    """The reflection that goals share a table by: its size, where each cell goes, and what its moves really are."""

    def reflections() -> Iterator[tuple[int, int, list[int], str]]:
        for vertical, horizontal, transposed in product(("UD", "DU"), ("LR", "RL"), (False, True)):
            cells = np.arange(rows * cols).reshape(rows, cols)[
                :: 1 if vertical == "UD" else -1, :: 1 if horizontal == "LR" else -1
            ]
            cells, directions = (cells.T, horizontal + vertical) if transposed else (cells, vertical + horizontal)
            yield len(cells), len(cells[0]), np.argsort(cells.ravel()).tolist(), directions

    return min(reflections(), key=lambda each: (each[0], each[2][blank]))


@cache
def _guide(layout: Layout) -> _Guide:
    rows, cols, blank, groups = layout
    cells = np.arange(16)
    mirrored = cells % cols * cols + cells // cols
    mirror = np.concatenate([cells, mirrored if rows == cols and mirrored[blank] == blank else cells])
    firsts = np.cumsum([0, *map(len, groups)])
    described = [
        (number, 4 * firsts[number], len(group), row_words(len(group)))
        for number, group in enumerate(groups)
        for _ in group
    ]
    return _Guide(
        load_patterns(layout), neighbours_of(rows, cols), mirror, np.array(described).ravel(), max(map(len, groups))
    )


def _node(guide: _Guide, layout: Layout, board: list[int]) -> tuple[Array, int]:
    """The board as a node, and its estimate."""
    tiles, blank = [tile for group in layout.groups for tile in group], board.index(layout.blank)
    node = np.zeros(_NODE, np.int64)
    for view, mirror in enumerate(guide.mirror.reshape(2, 16).tolist()):
        node[view] = sum(mirror[board.index(mirror[tile])] << 4 * slot for slot, tile in enumerate(tiles))
    node[_FIGURES] = blank << _BLANK | _NO_MOVE << _LAST
    goal = sum(tile << 4 * slot for slot, tile in enumerate(tiles))
    return node, _measure(guide, node, goal, layout.blank, np.empty(16, np.int64))


def _search(tracker: Tracker, guide: _Guide, start: Array, bound: int) -> list[int] | None:
    """The first moves of a solution of this length, if there is one."""
    stack, top = allocate(tracker, 4 * _WAVE * (bound + 2) * _NODE), np.ones(1, np.int64)
    stack[:_NODE], entries = start, np.empty(8 * _WAVE, np.int64)
    wave = np.empty((4 * _WAVE + 1) * _NODE, np.int64)
    if finish(tracker, lambda: _advance(guide, stack, top, wave, entries, bound)) != FOUND:
        return None
    return [int(stack[_PATH]) >> 2 * move & 3 for move in range(min(bound, _KEPT_MOVES))]


@inline
def _tile_on(view: int, cell: int) -> int:
    """The first nibble of the view that equals the cell."""
    others = view ^ wrapping_multiply(cell, _NIBBLES)
    return lowest_bit(wrapping_add(others, -_NIBBLES) & ~others & _NIBBLES << 3) >> 2


@inline
def _entry(guide: _Guide, view: int, tile: int, blank: int) -> int:
    """The bit of the table for the tile's group. Every group takes the same steps, so that no branch is missed."""
    group = at(guide.groups, 4 * tile)
    cells, taken, order, weight = view >> group[1], 0, 0, 1
    for member in range(8):
        if member < guide.longest:
            bit = (member < group[2]) << (cells >> 4 * member & 15)
            order += weight * count_bits(taken & bit - (bit != 0))
            taken, weight = taken | bit, weight * (member + 1)
    row = at(guide.patterns.rows, taken << 4)[blank]
    return (at(guide.patterns.starts, 0)[group[0]] + row * group[3]) * 64 + order


@inline
def _bit(guide: _Guide, entry: int) -> int:
    return at(guide.patterns.bits, entry >> 6)[0] >> (entry & 63) & 1


@inline
def _estimate(figures: int, view: int) -> int:
    return (figures >> 24 * view & 0xFFFFFF) * 0x10101 >> 16 & 255


@kernel
def _measure(guide: _Guide, node: Array, goal: int, home: int, region: Array) -> int:
    """Fill in the node's distances, and return its estimate."""
    for view in range(2):
        blank = guide.mirror[16 * view + (node[_FIGURES] >> _BLANK)]
        for tile in range(len(guide.groups) // 4):
            if guide.groups[4 * tile + 1] == 4 * tile:
                distance = _distance(guide, node[view], blank, goal, home, tile, region)
                node[_FIGURES] |= distance << 24 * view + 8 * guide.groups[4 * tile]
    return max(_estimate(node[_FIGURES], 0), _estimate(node[_FIGURES], 1))


@inline
def _distance(guide: _Guide, view: int, blank: int, goal: int, home: int, first: int, region: Array) -> int:
    """Walk the group that begins with tile `first` down to its goal, and count the moves."""
    end, target = first + guide.groups[4 * first + 2], _entry(guide, goal, first, home)
    odd = distance = 0
    for tile in range(first, end):
        odd ^= _colour(guide, view >> 4 * tile & 15) ^ _colour(guide, goal >> 4 * tile & 15)
    while _entry(guide, view, first, blank) != target:
        bit = _bit(guide, _entry(guide, view, first, blank))
        view, blank = _step_down(guide, view, blank, first, end, bit if odd else 1 - bit, region)
        odd, distance = 1 - odd, distance + 1
    return distance


@inline
def _colour(guide: _Guide, cell: int) -> int:
    """The cell's colour on a chessboard: the parity of its way to the top left corner."""
    colour = 0
    while cell:
        cell, colour = max(guide.neighbours[4 * cell], guide.neighbours[4 * cell + 2]), 1 - colour
    return colour


@inline
def _step_down(guide: _Guide, view: int, blank: int, first: int, end: int, bit: int, region: Array) -> tuple[int, int]:
    """The view and the blank after a move of the group to an entry with this bit."""
    region[0], size, seen, index = blank, 1, 1 << blank, 0
    while index < size:
        for move in range(4):
            cell = guide.neighbours[4 * region[index] + move]
            if cell < 0 or seen >> cell & 1:
                continue
            tile = first + _tile_on(view >> 4 * first, cell)
            if tile >= end:
                region[size], size, seen = cell, size + 1, seen | 1 << cell
            else:
                moved = view ^ (cell ^ region[index]) << 4 * tile
                if _bit(guide, _entry(guide, moved, first, cell)) == bit:
                    return moved, cell
        index += 1
    return view, blank


@kernel
def _advance(guide: _Guide, stack: Array, top: Array, wave: Array, entries: Array, bound: int) -> Step:
    """Go on with the search of the `top[0]` nodes of the stack. A goal that is found is put at its bottom."""
    expanded = generated = 0
    while top[0] and generated < _QUOTA:
        parents = min(top[0], _WAVE)
        top[0] -= parents
        free = at(stack, top[0] * _NODE)
        count = _branch(guide, free, parents, at(wave, 0))
        expanded, generated = expanded + parents, generated + count
        count = _sift(guide, at(wave, 0), count, at(entries, 0), 0, bound, at(wave, 0))
        count = _sift(guide, at(wave, 0), count, at(entries, 0), 1, bound, free)
        top[0] += count
        for index in range(count):
            if free[index * _NODE + _FIGURES] & 0xFFFFFF == 0:
                stack[_PATH] = free[index * _NODE + _PATH]
                return FOUND, expanded, generated
    return PAUSED if top[0] else EXHAUSTED, expanded, generated


@inline
def _branch(guide: _Guide, parents: Ints, count: int, wave: Ints) -> int:
    """Write the children with their blanks moved; their views and distances are still their parents'."""
    children = 0
    for index in range(count):
        parent = at(parents, index * _NODE)
        plain, mirrored, figures, path = parent[0], parent[1], parent[_FIGURES], parent[_PATH]
        neighbours, last, depth = (
            at(guide.neighbours, 4 * (figures >> _BLANK)),
            figures >> _LAST & 7,
            figures >> _DEPTH & 255,
        )
        deeper, digit = (figures & (1 << _LAST) - 1) + (1 << _DEPTH), (depth < _KEPT_MOVES) << (2 * depth & 63)
        for move in range(4):
            child = at(wave, children * _NODE)
            child[0], child[1], child[_PATH] = plain, mirrored, path | wrapping_multiply(move, digit)
            child[_FIGURES] = deeper | move << _LAST | neighbours[move] << _BLANK
            children += (neighbours[move] >= 0) & (move != last ^ 1)
    return children


@inline
def _sift(guide: _Guide, wave: Ints, count: int, entries: Ints, view: int, bound: int, kept: Ints) -> int:
    """Bring one view of each child up to date, and keep the children that it leaves within the bound."""
    mirror, neighbours = at(guide.mirror, 16 * view), at(guide.neighbours, 0)
    for index in range(count):
        child = at(wave, index * _NODE)
        blank, move = child[_FIGURES] >> _BLANK, child[_FIGURES] >> _LAST & 3
        cell, target = mirror[blank], mirror[neighbours[4 * blank + (move ^ 1)]]
        tile = _tile_on(child[view], cell)
        child[view] ^= (cell ^ target) << 4 * tile
        entries[2 * index] = _entry(guide, child[view], tile, cell)
        entries[2 * index + 1] = 24 * view + 8 * at(guide.groups, 4 * tile)[0]
        prefetch(guide.patterns.bits, entries[2 * index] >> 6)
    survivors = 0
    for index in range(count):
        child, target_node, byte = at(wave, index * _NODE), at(kept, survivors * _NODE), entries[2 * index + 1]
        rises = ((child[_FIGURES] >> byte) + 1 >> 1 & 1) == _bit(guide, entries[2 * index])
        figures = child[_FIGURES] + (2 * rises - 1 << byte)
        target_node[0], target_node[1], target_node[_FIGURES], target_node[_PATH] = (
            child[0],
            child[1],
            figures,
            child[_PATH],
        )
        survivors += (figures >> _DEPTH & 255) + _estimate(figures, view) <= bound
    return survivors
