"""The compiled part of the beam that the network ranks. A board's score is worked out from its parent's.

A node is a run of bytes: the inputs of the hidden units, the blank's cell, the tile of each cell, and the code of
each framed cell. Only the chosen candidates become nodes. Old levels keep a link of four bytes a node: the parent's
index times 4, plus the move. Boards that were chosen are remembered by a signature, which a newer one may replace.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from puzzlemill.puzzles.tiles.kernel import extend_run
from puzzlemill.puzzles.tiles.network import (
    ARRIVED,
    BLANK,
    CODES,
    INPUT_UNIT,
    OUTPUT_UNIT,
    SCORE_UNIT,
    UNITS,
    WALL,
    Network,
)
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import (
    at,
    bit_length,
    count_bits,
    lowest_bit,
    prefetch,
    shift_down,
)
from puzzlemill.search.space import EXHAUSTED, FOUND, FULL, PAUSED, QUOTA, SPENT, Array, Step
from puzzlemill.search.vectors import Vector, load_line, loader, rectified_dot, store

BLANK_AT, TILES_AT = 2 * UNITS, 2 * UNITS + 1
DEPTH, WIDTH, RECORD_DEPTH, _RECORD, _SIZE, _EXPANDED, _CANDIDATES, _GOAL = range(8)
"""The places in `Levels.counts`. The record is the best score so far. The width may be lowered between calls."""
_OUTPUT_SHIFT = (INPUT_UNIT * OUTPUT_UNIT // SCORE_UNIT).bit_length() - 1
_NOISE = SCORE_UNIT // 4 - 1
"""The bits of a signature that are added to a score, so that each seed takes its own way."""
PATIENCE = 200
"""A beam has stalled when this many levels have brought no better score."""
RANKS, AHEAD = 256, 8
"""The steps in which a level's scores are sorted, and how many nodes ahead memory is asked for."""

_load_units = loader(UNITS)
signed = cast(Callable[[int], int], np.int64)
"""For a byte, which Numba would otherwise widen to an unsigned word."""


class Candidates(NamedTuple):
    links: Array
    scores: Array
    sums: Array
    """The part of the score that children inherit: the terms of the tiles, their pairs and the conflicts."""
    signatures: Array


class Levels(NamedTuple):
    """`nodes`, `scores` and `links` have a row for each level, and start over at the first when they run out.

    Level 0 has no links. A level that is not full has -1 after its last link.
    """

    nodes: Array
    scores: Array
    links: Array
    sums: Array
    signatures: Array
    seen: Array
    ranks: Array
    counts: Array


def node_bytes(network: Network) -> int:
    used = TILES_AT + network.rows * network.cols + (network.rows + 2) * (network.cols + 1) + 1
    return (used + 63) // 64 * 64


def plant(network: Network, levels: Levels, tiles: Array, seed: int) -> None:
    """Make the board the only node of level 0."""
    cells = np.arange(len(tiles))
    root, entries = levels.nodes[0, 0], tiles * len(tiles) + cells
    root[:BLANK_AT] = network.inputs.reshape(-1, UNITS)[entries].sum(axis=0, dtype=np.int16).view(np.uint8)
    root[BLANK_AT:], root[BLANK_AT], root[TILES_AT + cells] = WALL, tiles.argmin(), tiles
    root[TILES_AT + len(tiles) + network.framed] = network.codes[entries]
    signature = np.random.PCG64(seed % (1 << 64)).random_raw(1).view(np.int64)[0]
    goal = signature ^ np.bitwise_xor.reduce(network.keys[entries] ^ network.keys[:: len(tiles) + 1])
    levels.seen[:], levels.sums[0], levels.signatures[0], levels.counts[:] = 0, 0, signature, 0
    levels.counts[[WIDTH, _RECORD, _SIZE, _GOAL]] = len(levels.sums), 1 << 31, 1, goal


@kernel
def advance(network: Network, levels: Levels, candidates: Candidates, most_moves: int, most: int) -> Step:
    """Expand level after level. FULL asks for a new array of links. A goal is left as the first link of its level."""
    counts, expanded, generated = levels.counts, 0, 0
    while generated < QUOTA:
        depth, first, before = counts[DEPTH], counts[_EXPANDED], counts[_CANDIDATES]
        if first < counts[_SIZE]:
            if expanded == most:
                return SPENT, expanded, generated
            _expand(network, levels, candidates, min(counts[_SIZE], first + min(QUOTA // 4, most - expanded)))
            expanded, generated = expanded + counts[_EXPANDED] - first, generated + counts[_CANDIDATES] - before
            if counts[_EXPANDED] == counts[_SIZE] and depth and depth % len(levels.links) == 0:
                return FULL, expanded, generated
        elif depth >= most_moves or depth > counts[RECORD_DEPTH] + PATIENCE:
            return EXHAUSTED, expanded, generated
        else:
            reason = _select(levels, candidates)
            if reason != PAUSED:
                return reason, expanded, generated
    return PAUSED, expanded, generated


@inline
def _expand(network: Network, levels: Levels, candidates: Candidates, end: int) -> None:
    """Make the level's nodes up to `end` from their parents, and score their children."""
    (kept, width, size), depth, count = levels.nodes.shape, levels.counts[DEPTH], levels.counts[_CANDIDATES]
    nodes, parents = at(levels.nodes, depth % kept * width * size), at(levels.nodes, (depth - 1) % kept * width * size)
    links, cells = at(levels.links, (depth - 1) % len(levels.links) * width), network.rows * network.cols
    neighbours, keys = at(network.neighbours, 0), at(network.keys, 0)
    for index in range(levels.counts[_EXPANDED], end):
        node, allowed = at(nodes, index * size), 15
        if depth:
            later = at(parents, (links[min(index + AHEAD, end - 1)] >> 2) * size)
            for byte in range(0, 6 * 64, 64):
                prefetch(later, byte)
                prefetch(node, AHEAD * size + byte)
            _make_child(network, at(parents, (links[index] >> 2) * size), links[index] & 3, node, size)
            allowed ^= 1 << (links[index] & 3 ^ 1)
        blank = signed(node[BLANK_AT])
        moves = at(network.moves, 0)[blank] & allowed
        while moves:
            move, moves = lowest_bit(moves), moves & moves - 1
            cell = neighbours[4 * blank + move]
            entry = signed(node[TILES_AT + cell]) * cells
            signature = at(levels.signatures, 0)[index] ^ keys[entry + cell] ^ keys[entry + blank]
            at(candidates.links, 0)[count], at(candidates.signatures, 0)[count] = 4 * index + move, signature
            at(candidates.sums, 0)[count] = at(levels.sums, 0)[index]
            at(candidates.scores, 0)[count] = signature & _NOISE
            _score_move(network, node, blank, cell, move, at(candidates.sums, count), at(candidates.scores, count))
            count += 1
    levels.counts[_EXPANDED], levels.counts[_CANDIDATES] = end, count


@inline
def _make_child(network: Network, parent: Ints, move: int, child: Ints, size: int) -> None:
    cells, blank, framed = network.rows * network.cols, signed(parent[BLANK_AT]), at(network.framed, 0)
    cell = at(network.neighbours, 0)[4 * blank + move]
    tile, codes = signed(parent[TILES_AT + cell]), at(child, TILES_AT + cells)
    store(child, _inputs_after(network, parent, tile * cells + cell, tile * cells + blank))
    for byte in range(BLANK_AT, size, 64):
        store(at(child, byte), load_line(at(parent, byte)))
    child[BLANK_AT], child[TILES_AT + cell], child[TILES_AT + blank] = cell, 0, tile
    codes[framed[cell]], codes[framed[blank]] = BLANK, at(network.codes, 0)[tile * cells + blank]


@inline
def _inputs_after(network: Network, node: Ints, old: int, new: int) -> Vector:
    without = _load_units(node) - _load_units(at(network.inputs, old * UNITS))
    return without + _load_units(at(network.inputs, new * UNITS))


@inline
def _score_move(network: Network, node: Ints, blank: int, cell: int, move: int, total: Ints, score: Ints) -> None:
    """Update the inherited `total` for the tile's move from `cell` to `blank`, and add the child's score to `score`.

    Each part is stored as soon as it is known. Otherwise LLVM puts off the sums, and runs out of registers.
    """
    cells, tiles, framed = network.rows * network.cols, at(node, TILES_AT), at(network.framed, 0)
    tile, lines = signed(tiles[cell]), at(network.lines, move >> 1)
    old, new, line = tile * cells + cell, tile * cells + blank, lines[2 * tile]
    hidden = rectified_dot(_inputs_after(network, node, old, new), _load_units(at(network.outputs, 0)))
    score[0] += hidden >> _OUTPUT_SHIFT
    source, target = at(tiles, cells + framed[cell]), at(tiles, cells + framed[blank])
    code, new_code = signed(source[0]), signed(at(network.codes, 0)[new])
    total[0] += at(network.terms, 0)[new] - at(network.terms, 0)[old] - _around(network, source, code)
    source[0], target[0] = BLANK, new_code
    total[0] += _around(network, target, new_code)
    score[0] += _around(network, source, ARRIVED + move)
    source[0], target[0] = code, BLANK
    entering = signed(line == lines[2 * blank]) - signed(line == lines[2 * cell])
    if entering:
        tiles[blank] = tile
        total[0] += entering * network.conflict * _adds_conflict(network, tiles, line, tile)
        tiles[blank] = 0
    score[0] += total[0]


@inline
def _around(network: Network, place: Ints, code: int) -> int:
    """The terms of `code` with the eight codes around `place`."""
    terms, above, below = at(network.pairs, code * 8 * CODES), at(place, -network.cols - 2), at(place, network.cols)
    total = at(terms, 3 * CODES)[place[-1]] + at(terms, 4 * CODES)[place[1]]
    for col in range(3):
        total += at(terms, col * CODES)[above[col]] + at(terms, (5 + col) * CODES)[below[col]]
    return total


@inline
def _adds_conflict(network: Network, tiles: Ints, line: int, tile: int) -> bool:
    """Whether the line's longest run of tiles that are in order is as long without this one."""
    cell, step, length = line_cells(network, line)
    orders, tails, tails_without = at(network.orders, line * network.rows * network.cols), 0, 0
    while length:
        bit = orders[tiles[cell]]
        tails, tails_without = extend_run(tails, bit), extend_run(tails_without, bit & ~orders[tile])
        cell, length = cell + step, length - 1
    return count_bits(tails) == count_bits(tails_without)


@inline
def line_cells(network: Network, line: int) -> tuple[int, int, int]:
    """The first cell, the step to the next, and how many there are."""
    rows, cols = network.rows, network.cols
    return (line * cols, 1, cols) if line < rows else (line - rows, cols, rows)


@inline
def _select(levels: Levels, candidates: Candidates) -> int:
    """Start the next level with the best candidates that are new. Returns PAUSED if the search goes on."""
    counts, width, depth = levels.counts, len(levels.sums), levels.counts[DEPTH]
    links = at(levels.links, depth % len(levels.links) * width)
    scores, signatures = at(candidates.scores, 0), at(candidates.signatures, 0)
    least, most, goal, count = 1 << 31, -1 << 31, counts[_GOAL], counts[_CANDIDATES]
    for index in range(count):
        least, most = min(least, scores[index]), max(most, scores[index])
        if signatures[index] == goal:
            links[0], counts[DEPTH] = candidates.links[index], depth + 1
            return FOUND
    new_scores, seen, size = at(levels.scores, (depth + 1) % len(levels.scores) * width), at(levels.seen, 0), 0
    for index in range(_keep_best(candidates, count, counts[WIDTH], least, most, at(levels.ranks, 0))):
        prefetch(seen, shift_down(signatures[index + AHEAD], 33) * len(levels.seen) >> 31)
        slot, mark = shift_down(signatures[index], 33) * len(levels.seen) >> 31, signatures[index] & 0x7FFFFFFF
        links[size], new_scores[size] = at(candidates.links, 0)[index], scores[index]
        at(levels.sums, 0)[size], at(levels.signatures, 0)[size] = at(candidates.sums, 0)[index], signatures[index]
        size, seen[slot] = size + (seen[slot] != mark), mark
    if not size:
        return EXHAUSTED
    if size < width:
        links[size] = -1
    if least < counts[_RECORD]:
        counts[_RECORD], counts[RECORD_DEPTH] = least, depth + 1
    counts[DEPTH], counts[_SIZE], counts[_EXPANDED], counts[_CANDIDATES] = depth + 1, size, 0, 0
    return PAUSED


@inline
def _keep_best(candidates: Candidates, count: int, wanted: int, least: int, most: int, ranks: Ints) -> int:
    """Move the best to the front, in their order, and return how many. Scores that share a rank count as equal."""
    links, scores = at(candidates.links, 0), at(candidates.scores, 0)
    sums, signatures = at(candidates.sums, 0), at(candidates.signatures, 0)
    shift, wanted, last, kept = bit_length((most - least) // RANKS), min(wanted, count), 0, 0
    for rank in range(RANKS):
        ranks[rank] = 0
    for index in range(count):
        ranks[scores[index] - least >> shift] += 1
    while ranks[last] < wanted:
        wanted, last = wanted - ranks[last], last + 1
    for index in range(count):
        rank = scores[index] - least >> shift
        links[kept], scores[kept] = links[index], scores[index]
        sums[kept], signatures[kept] = sums[index], signatures[index]
        kept, wanted = kept + (rank < last + (wanted > 0)), wanted - (rank == last)
    return kept
