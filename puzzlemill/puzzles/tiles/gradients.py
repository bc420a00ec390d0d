"""The trainer's kernels: drawing boards, the gradient of one finished beam, and Adam's step."""

import math
from typing import Any, NamedTuple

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
from puzzlemill.puzzles.tiles.network_kernel import TILES_AT, Levels, line_cells, signed
from puzzlemill.search.chance import below
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at, count_bits
from puzzlemill.search.space import Array

_FINE = 1 << 30


class Gradient(NamedTuple):
    """Of the loss, by the entries of the network's tables."""

    terms: Array
    inputs: Array
    outputs: Array
    pairs: Array
    conflict: Array


class Scratch(NamedTuple):
    chance: Array
    leaders: Array
    odds: Array
    units: Array


@kernel
def scramble(neighbours: Array, tiles: Array, steps: int, chance: Array) -> None:
    """A random walk from the goal."""
    blank = 0
    for _ in range(steps):
        cell = neighbours[4 * blank + below(chance, 4)]
        if cell >= 0:
            tiles[blank], tiles[cell], blank = tiles[cell], 0, cell


@kernel
def add_gradient(
    network: Network, levels: Levels, length: int, horizon: int, stride: int, gradient: Gradient, scratch: Scratch
) -> None:
    """The loss is the cross-entropy between a level's softmax and its leaders: the ancestors of later good boards.

    Leaders are followed back from the goal. About every `horizon` levels, each is drawn anew from the softmax.
    """
    leaders, chance = scratch.leaders, scratch.chance
    for index in range(len(leaders)):
        leaders[index] = levels.links[length - 1, 0] >> 2
    for depth in range(length - 1, 0, -1):
        size, teaches = _add_up_odds(levels, depth, scratch.odds), below(chance, stride) == 0
        for index in range(len(leaders)):
            leader, rival = leaders[index], _draw(scratch.odds, size, chance)
            for side in range(2 if teaches and leader != rival else 0):
                node = rival if side else leader
                move, board = levels.links[depth - 1, node] & 3, levels.nodes[depth, node]
                _add_hidden(network, board, 1 - 2 * side, gradient, scratch.units)
                _add_linear(network, at(board, TILES_AT), move, 1 - 2 * side, gradient)
            leaders[index] = levels.links[depth - 1, leader if below(chance, horizon) else rival] >> 2


@inline
def _add_up_odds(levels: Levels, depth: int, odds: Array) -> int:
    """Fill `odds` with the running total of the level's softmax, unscaled. Returns the level's size."""
    size, total = 0, 0.0
    while size < len(odds) and levels.links[depth - 1, size] >= 0:
        total += math.exp((levels.scores[depth, 0] - levels.scores[depth, size]) / SCORE_UNIT)
        odds[size], size = total, size + 1
    return size


@inline
def _draw(odds: Array, size: int, chance: Array) -> int:
    drawn, passed = odds[size - 1] * below(chance, _FINE) / _FINE, 0
    for index in range(size - 1):
        passed += odds[index] <= drawn
    return passed


@inline
def _add_hidden(network: Network, node: Array, sign: int, gradient: Gradient, units: Array) -> None:
    cells, inputs = network.rows * network.cols, node.view(np.int16)
    by_input = np.float32(sign * network.coarseness / INPUT_UNIT)
    by_output = np.float32(sign / network.coarseness / OUTPUT_UNIT)
    for unit in range(UNITS):
        gradient.outputs[unit] += by_input * np.float32(max(inputs[unit], 0))
        units[unit] = by_output * np.float32(network.outputs[unit] * (inputs[unit] > 0))
    for cell in range(cells):
        row: Any = at(gradient.inputs, (signed(node[TILES_AT + cell]) * cells + cell) * UNITS)
        for unit in range(UNITS):
            row[unit] += units[unit]


@inline
def _add_linear(network: Network, tiles: Ints, move: int, sign: int, gradient: Gradient) -> None:
    cells, pairs = network.rows * network.cols, at(gradient.pairs, 0)
    for line in range(network.rows + network.cols):
        gradient.conflict[0] += sign * _conflicts_in(network, tiles, line)
    for cell in range(cells):
        gradient.terms[signed(tiles[cell]) * cells + cell] += sign
        place = at(tiles, cells + network.framed[cell])
        code = signed(place[0]) if place[0] != BLANK else ARRIVED + move
        for way in range(8):
            square = way + (way > 3)
            other = signed(place[(square // 3 - 1) * (network.cols + 1) + square % 3 - 1])
            # Two tiles that touch count once.
            pairs[(code * 8 + way) * CODES + other] += sign * ((way < 4) | (other == WALL) | (code >= ARRIVED))


@inline
def _conflicts_in(network: Network, tiles: Ints, line: int) -> int:
    first, step, length = line_cells(network, line)
    orders, present, tails = at(network.orders, line * network.rows * network.cols), 0, 0
    for index in range(length):
        bit = orders[tiles[first + index * step]]
        present, tails = present | bit, extend_run(tails, bit)
    return count_bits(present) - count_bits(tails)


@kernel
def adam_step(values: Array, gradient: Array, mean: Array, square: Array, rate: float, decay: float) -> None:
    """All are flat arrays of 32-bit floats. `rate` includes the correction for the averages' start at zero."""
    single = np.float32
    for index in range(len(values)):
        slope = gradient[index]
        # The tiny addends keep the averages of unused weights out of the slow, denormal range.
        mean[index] += single(0.1) * (slope + single(1e-20) - mean[index])
        square[index] += single(0.002) * (slope * slope + single(1e-20) - square[index])
        step = mean[index] / (np.sqrt(square[index]) + single(0.1))
        values[index] -= single(rate) * (step + single(decay) * values[index])
