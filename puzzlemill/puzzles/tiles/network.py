"""The learned ranking of tile boards: its weights, and the tables that they give for a board of one shape.

The blank's goal is the top left cell, and a tile is known by its goal cell, so the blank is tile 0. A board's score,
of which less is better, is the sum of:

- a term for each tile on its cell;
- a term for each two cells that touch, chosen by their *codes*: a tile's code says where it is relative to its goal;
- a term for each linear conflict;
- one layer of rectified hidden units, whose inputs are again a sum over the tiles on their cells.

A move changes only a few terms of each sum. All of it is in integers. It is no estimate of the moves that are left:
it only compares boards that are equally far from one start.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from puzzlemill.core.solving.tracker import one_time
from puzzlemill.puzzles.tiles.kernel import neighbours_of
from puzzlemill.puzzles.tiles.rules import MAX_SIDE
from puzzlemill.search.space import Array

SCORE_UNIT, INPUT_UNIT, OUTPUT_UNIT, WEIGHT_UNIT, FEATURE_UNIT = 256, 128, 1024, 2048, 64
"""The integers that stand for 1. A board that scores 1 more than another is e times less likely to lead the way."""
UNITS = 128
"""How many hidden units there are."""
REACH = 5
"""A code tells how far a tile is from its goal, up to this many rows and columns each way."""
WALL = (2 * REACH + 1) ** 2
BLANK, ARRIVED, CODES = WALL + 1, WALL + 2, 128
"""As a neighbour the blank adds nothing. Its own terms are those of the code ARRIVED + the move that brought it."""
AROUND = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]
SHIPPED_SIDES = 5, 7, MAX_SIDE
_BIAS = 0.15
_NEAR = 7
"""Within this many rows and columns of the blank's corner, each tile has a feature of its own on each cell."""


class Weights(NamedTuple):
    features: Array
    """For each column of `feature_matrix`, its term and then its input to half of the hidden units."""
    outputs: Array
    """For that half. The other half has the same weights, and sees the board mirrored in its diagonal."""
    pairs: Array
    """For a code, a place in AROUND, and the code there."""
    conflict: Array


class Network(NamedTuple):
    """What the kernels read. `terms`, `inputs`, `codes` and `keys` are indexed by tile * cells + cell."""

    rows: int
    cols: int
    conflict: int
    coarseness: int
    """The inputs are divided by this, so that their sums on a large board fit 16 bits. The outputs are multiplied."""
    terms: Array
    inputs: Array
    outputs: Array
    pairs: Array
    codes: Array
    keys: Array
    """Random words, whose exclusive or is a board's signature."""
    neighbours: Array
    moves: Array
    """For each cell, a bit for each move that the blank has there."""
    framed: Array
    """For each cell, its index in a board that has walls around it. One wall lies between a row and the next."""
    lines: Array
    """For each cell, its row and its column."""
    orders: Array
    """For each line, rows first, and each tile: the bit of its goal's place in that line, if it is there."""


@lru_cache(maxsize=4)
def shipped_network(rows: int, cols: int) -> Network:
    """The network for this shape, from the smallest shipped weights that cover it."""
    side = next(side for side in SHIPPED_SIDES if side >= max(rows, cols))
    with one_time(), np.load(Path(__file__).with_name("weights") / f"{side}x{side}.npz") as arrays:
        return build_network(Weights(**arrays), rows, cols)


def biased(network: Network, seed: int) -> Network:
    """The network with a random extra weight on each tile's distance, so that it brings other tiles home first.

    Beams of one network that differ only in their seeds find much the same solution. Biased ones are about as good, and
    differ enough that the best of them is clearly shorter.
    """
    row, col = np.divmod(np.arange(network.rows * network.cols), network.cols)
    distances = abs(row - row[:, None]) + abs(col - col[:, None])
    weights = np.random.default_rng(seed).normal(0, _BIAS * SCORE_UNIT, (len(row), 1))
    return network._replace(terms=network.terms + (weights * distances).ravel().astype(network.terms.dtype))


def build_network(weights: Weights, rows: int, cols: int) -> Network:
    cells, coarseness = rows * cols, 1 if rows + cols <= 16 else 4
    sums = feature_matrix(rows, cols) @ weights.features.astype(np.int32)
    terms = _rescaled(sums[::2, 0] + sums[1::2, 0], SCORE_UNIT).reshape(cells, cells)
    inputs = _rescaled(sums[:, 1:], INPUT_UNIT // coarseness).astype(np.int16).reshape(cells, cells, UNITS)
    for table in (terms, inputs):
        # The blank is wherever no tile is. With its share taken off the tiles', a move changes only the tile's.
        table[1:] -= table[0]
        table[0] = table[0].sum(axis=0, dtype=table.dtype)
    return _bare_network(rows, cols)._replace(
        conflict=int(weights.conflict),
        coarseness=coarseness,
        terms=terms.ravel(),
        inputs=inputs.ravel(),
        outputs=np.tile(weights.outputs, 2) * coarseness,
        pairs=weights.pairs.ravel(),
    )


def _rescaled(sums: Array, unit: int) -> Array:
    step = WEIGHT_UNIT * FEATURE_UNIT // unit
    return np.asarray((sums + step // 2) >> step.bit_length() - 1)


@lru_cache(maxsize=16)
def _bare_network(rows: int, cols: int) -> Network:
    """The tables that don't depend on the weights."""
    cells, nothing = rows * cols, np.empty(0)
    row, col = np.divmod(np.arange(cells), cols)
    codes = code_of(row - row[:, None], col - col[:, None]).astype(np.uint8)
    keys = np.random.PCG64(0).random_raw(cells * cells).view(np.int64)
    orders = np.vstack([(row == np.arange(rows)[:, None]) << col, (col == np.arange(cols)[:, None]) << row])
    codes[0], keys[:cells], orders[:, 0] = BLANK, 0, 0
    return Network(
        rows=rows,
        cols=cols,
        conflict=0,
        coarseness=1,
        terms=nothing,
        inputs=nothing,
        outputs=nothing,
        pairs=nothing,
        codes=codes.ravel(),
        keys=keys,
        neighbours=neighbours_of(rows, cols),
        moves=(neighbours_of(rows, cols).reshape(-1, 4) >= 0) @ [1, 2, 4, 8],
        framed=(row + 1) * (cols + 1) + col + 1,
        lines=np.stack([row, rows + col], axis=-1).ravel(),
        orders=orders.ravel(),
    )


def code_of(down: Array, across: Array) -> Array:
    code: Array = (down.clip(-REACH, REACH) + REACH) * (2 * REACH + 1) + across.clip(-REACH, REACH) + REACH
    return code


@lru_cache(maxsize=2)
def feature_matrix(rows: int, cols: int) -> Any:
    """A sparse matrix with two rows for each tile on each cell: its features, and those of its mirror image.

    The columns mean the same for every shape, and a tile on its goal has no feature. So a small board is scored
    like the corner of a large one, and weights can be carried from one size to the next.
    """
    places = np.indices((rows, cols, rows, cols)).reshape(4, -1).T
    home_row, home_col, row, col = np.stack([places, places[:, [1, 0, 3, 2]]], axis=1).reshape(-1, 4).T
    down, across, side = row - home_row, col - home_col, MAX_SIDE
    blank, distance = home_row + home_col == 0, abs(down) + abs(across)
    away, heading = ~blank & (distance > 0), 3 * np.sign(down) + np.sign(across) + 4
    near = np.maximum.reduce([home_row, home_col, row, col]) < _NEAR
    groups = [
        # How many features the group has, which one applies, and its value.
        (1, 0, away * 4 * distance),
        (1, 0, away * (down**2 + across**2) // 2),
        (1, 0, blank * 64),
        (side**2, row * side + col, blank * 64),
        (2 * side, distance, away * 16),
        (WALL, code_of(down, across), away * 32),
        (side**2, home_row * side + row, away * 32),
        (side**2, home_col * side + col, away * 32),
        (9 * side**2, 9 * (row * side + col) + heading, away * 48),
        (9 * side**2, 9 * (home_row * side + home_col) + heading, away * 48),
        (_NEAR**4, near * (((home_row * _NEAR + home_col) * _NEAR + row) * _NEAR + col), (away & near) * 48),
    ]
    return sparse.hstack([one_hot(*group) for group in groups], format="csr")


def one_hot(count: int, columns: Array | int, values: Array) -> Any:
    """A sparse matrix of `count` columns, with one of the values in each row."""
    entries = values.astype(np.int32), np.broadcast_to(columns, len(values)).copy(), np.arange(len(values) + 1)
    matrix = sparse.csr_array(entries, shape=(len(values), count))
    matrix.eliminate_zeros()
    return matrix
