"""Trains the ranking of tile boards: `python -m puzzlemill.puzzles.tiles.training FOLDER [STAGE...]`.

It draws boards by random walks, solves them with a narrow beam, and teaches the network to favour, in each level, the
boards whose descendants did well. A stage writes its weights to the folder, and a checkpoint that it resumes from.
"""

import math
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.tiles import network as net
from puzzlemill.puzzles.tiles.gradients import Gradient, Scratch, adam_step, add_gradient, scramble
from puzzlemill.puzzles.tiles.network import UNITS, Weights, build_network, feature_matrix, one_hot
from puzzlemill.puzzles.tiles.network_beam import Beam
from puzzlemill.search.chance import random_state
from puzzlemill.search.space import Array


class TrainingStage(NamedTuple):
    start: str | None
    """The stage whose weights this one starts from."""
    sizes: Sequence[tuple[int, int]]
    """Rows and columns. Each size gets an equal share of the steps, in this order."""
    steps: int
    boards: int
    """For each step."""
    width: int
    rate: float
    """Adam's learning rate at first."""
    cooling: float | None = None
    """The steps in which the rate would fall to nothing, in a straight line. By default, those of the stage."""
    leaders: int = 4
    horizon: int = 50
    stride: int = 2
    """One level in so many is learned from."""
    decay: float = 0.02
    seed: int = 0


_LARGE = [(8, 8), (4, 10), (10, 10), (13, 13), (3, 12), (10, 10), (16, 16), (6, 15), (9, 9), (11, 11)]
STAGES = {
    "5x5": TrainingStage(None, [(5, 5)], steps=3500, boards=5, width=200, rate=0.004, seed=1),
    "6x6": TrainingStage("5x5", [(6, 6)], steps=1000, boards=4, width=200, rate=0.003, cooling=2500, seed=2),
    "7x7-warm": TrainingStage("6x6", [(7, 7)], steps=4000, boards=5, width=200, rate=0.002, cooling=math.inf, seed=3),
    "7x7": TrainingStage("7x7-warm", [(7, 7)], steps=3000, boards=8, width=400, rate=0.002, stride=3, seed=4),
    "16x16": TrainingStage("7x7-warm", _LARGE * 6, steps=600, boards=3, width=100, rate=0.003, stride=3, seed=5),
}


class Parameters(NamedTuple):
    """`Weights` in floating point, with the pairs' terms still split into the columns of `_pair_matrix`."""

    features: Array
    outputs: Array
    pairs: Array
    conflict: Array

    def rounded(self) -> Weights:
        pairs = _pair_matrix() @ self.pairs
        units = net.WEIGHT_UNIT, net.OUTPUT_UNIT, net.SCORE_UNIT, net.SCORE_UNIT
        arrays = zip((self.features, self.outputs, pairs, self.conflict[0]), units, strict=True)
        return Weights(*(np.rint(array * unit).clip(-32767, 32767).astype(np.int16) for array, unit in arrays))


def first_parameters(seed: int) -> Parameters:
    """Distances, their squares and conflicts, with hidden units that add a little noise."""
    shape = feature_matrix(2, 2).shape[1], 1 + UNITS // 2
    features = np.random.default_rng(seed).normal(0, 0.03, shape) * _used_features(5)[:, None]
    features[:, 0] = 0
    features[:2, 0] = 4.5, 4.5
    arrays = features, np.resize([0.3, -0.3], UNITS // 2), np.zeros(_pair_matrix().shape[1]), np.array([1.75])
    return Parameters(*(array.astype(np.float32) for array in arrays))


def _used_features(side: int) -> Array:
    used: Array = feature_matrix(side, side).sum(axis=0) > 0
    return used


def train(
    stage: TrainingStage, parameters: Parameters, checkpoint: Path, say: Callable[[str], None] = print
) -> Parameters:
    """Changes the parameters in place, unless it resumes from the checkpoint."""
    first, averages = 0, [np.zeros((2, array.size), np.float32) for array in parameters]
    if checkpoint.exists():
        first, arrays, averages = pickle.loads(checkpoint.read_bytes())
        parameters = Parameters(*arrays)
    lengths, lesson = [], None
    for step in range(first, stage.steps):
        size = stage.sizes[step * len(stage.sizes) // stage.steps]
        if lesson is None or lesson.size != size:
            lesson = _Lesson(stage, size, parameters)
        lengths += lesson.solve_boards(parameters, np.random.default_rng([stage.seed, step]))
        share = min(1 - step / (stage.cooling or stage.steps), (step + 1) / 20)
        rate = stage.rate * share * math.sqrt(1 - 0.998 ** (step + 1))
        for values, slopes, (mean, square) in zip(parameters, lesson.slopes(), averages, strict=True):
            adam_step(values.ravel(), slopes.ravel(), mean, square, rate, stage.decay * (values.ndim > 1))
        if (step + 1) % max(1, stage.steps // 20) == 0 or step + 1 == stage.steps:
            checkpoint.write_bytes(pickle.dumps((step + 1, tuple(parameters), averages)))
            solved = [length for length in lengths if length]
            mean_length = sum(solved) / max(1, len(solved))
            say(f"step {step + 1}, {size}: solved {len(solved)} of {len(lengths)}, mean {mean_length:.1f}")
            lengths.clear()
    return parameters


class _Lesson:
    """Gathers gradients on boards of one size."""

    def __init__(self, stage: TrainingStage, size: tuple[int, int], parameters: Parameters) -> None:
        self.size, self._stage, cells = size, stage, math.prod(size)
        network, self._most_moves = build_network(parameters.rounded(), *size), cells * sum(size)
        self._beam = Beam(network, Tracker(), stage.width, kept=self._most_moves + 1)
        self._matrix = feature_matrix(*size).astype(np.float32).T / np.float32(net.FEATURE_UNIT)
        counts = cells**2, cells**2 * UNITS, UNITS, network.pairs.size, 1
        self._gradient = Gradient(*(np.zeros(count, np.float32) for count in counts))

    def solve_boards(self, parameters: Parameters, rng: np.random.Generator) -> list[int]:
        """The length of each solution, or 0 where the beam failed."""
        stage, cells, lengths = self._stage, math.prod(self.size), []
        network, chance = build_network(parameters.rounded(), *self.size), random_state(_seed(rng))
        scratch = Scratch(chance, np.zeros(stage.leaders, np.int64), np.zeros(stage.width), np.zeros(UNITS, np.float32))
        for array in self._gradient:
            array.fill(0)
        for _ in range(stage.boards):
            tiles = np.arange(cells)
            scramble(network.neighbours, tiles, int(cells * max(self.size) ** 2 * 2 ** rng.uniform(-1, 4)), chance)
            solved, moves = self._beam.search(network, tiles, _seed(rng), self._most_moves)
            if solved:
                levels = self._beam.levels
                add_gradient(network, levels, len(moves), stage.horizon, stage.stride, self._gradient, scratch)
            lengths.append(len(moves) * solved)
        return lengths

    def slopes(self) -> Parameters:
        terms, inputs, outputs, pairs, conflict = self._gradient
        features = np.column_stack([self._matrix @ terms.repeat(2), self._matrix @ inputs.reshape(-1, UNITS // 2)])
        return Parameters(features, outputs.reshape(2, -1).sum(axis=0), _pair_matrix().T @ pairs, conflict)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 62))


@cache
def _pair_matrix() -> Any:
    """A row for each entry of `Weights.pairs`. Its term is the sum of a fine feature and some coarser ones."""
    code, way, other = np.indices((net.CODES, 8, net.CODES)).reshape(3, -1)
    offsets = np.zeros((net.CODES, 2), np.int64)
    offsets[: net.WALL] = list(product(range(-net.REACH, net.REACH + 1), repeat=2))
    offsets[net.ARRIVED : net.ARRIVED + 4] = (-1, 0), (1, 0), (0, -1), (0, 1)
    one, step, two = offsets[code], np.array(net.AROUND)[way], offsets[other]
    arrived, tiles = (code >= net.ARRIVED) & (code < net.ARRIVED + 4), (code < net.WALL) & (other < net.WALL)
    kind, used = 2 * arrived + (other == net.WALL), ((code < net.WALL) | arrived) & (other <= net.WALL)
    views = [(one.clip(-reach, reach), two.clip(-reach, reach), used) for reach in (net.REACH, 3, 2, 1)]
    views.append(((one - two).clip(-3, 3), (two - one).clip(-3, 3), tiles))
    groups = []
    for first, second, applies in views:
        forward, backward = _least_image(first, step, second), _least_image(second, -step, first)
        names, columns = np.unique(4 * np.where(tiles, np.minimum(forward, backward), forward) + kind, False, True)
        groups.append(one_hot(len(names), columns, applies))
    return sparse.hstack(groups, format="csr").astype(np.float32)


def _least_image(*vectors: Array) -> Array:
    """For each row of three vectors, a number that only their rotations and reflections share."""
    digits, images = np.hstack(vectors), []
    for order, signs in product(([0, 1, 2, 3, 4, 5], [1, 0, 3, 2, 5, 4]), product((1, -1), repeat=2)):
        images.append(digits @ (16 ** np.array(order) * np.tile(signs, 3)))
    least: Array = np.minimum.reduce(images)
    return least


def run_stage(name: str, folder: Path) -> Parameters:
    """Train the stage, after those that it starts from, unless the folder's checkpoints show that to be done."""
    stage = STAGES[name]
    start = run_stage(stage.start, folder) if stage.start else first_parameters(stage.seed)
    parameters = train(stage, start, folder / f"{name}.checkpoint")
    np.savez_compressed(folder / f"{name}.npz", **parameters.rounded()._asdict())
    return parameters


if __name__ == "__main__":
    for stage_name in sys.argv[2:] or STAGES:
        run_stage(stage_name, Path(sys.argv[1]))
