"""The learned ranking of tile boards, and its trainer."""

from itertools import product

import numpy as np
import pytest

from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.tiles import network as net
from puzzlemill.puzzles.tiles import training
from puzzlemill.puzzles.tiles.network_beam import Beam
from puzzlemill.puzzles.tiles.network_kernel import TILES_AT
from tests.support.shuffled import shuffled


def conflicts(homes):
    """In one line, given the goal places of the tiles that belong to it."""
    longest = []
    for place, home in enumerate(homes):
        longest.append(
            1 + max((run for run, other in zip(longest, homes[:place], strict=True) if other < home), default=0)
        )
    return len(homes) - max(longest, default=0)


def score_from_scratch(network, tiles, move):
    rows, cols, pairs = network.rows, network.cols, network.pairs.reshape(net.CODES, 8, net.CODES).astype(int)
    entries, grid = tiles * len(tiles) + np.arange(len(tiles)), tiles.reshape(rows, cols)
    inputs = network.inputs.reshape(len(tiles) ** 2, -1)[entries].sum(axis=0, dtype=np.int16).astype(int)
    score = network.terms[entries].sum() + (inputs.clip(0) @ network.outputs >> 9)
    codes = np.pad(network.codes[entries].reshape(rows, cols), 1, constant_values=net.WALL)
    for row, col, (way, (down, across)) in product(range(rows), range(cols), enumerate(net.AROUND)):
        code, other = codes[row + 1, col + 1], codes[row + 1 + down, col + 1 + across]
        if code == net.BLANK:
            score += pairs[net.ARRIVED + move, way, other]
        elif way < 4 or other == net.WALL:
            score += pairs[code, way, other]
    lines = [[tile % cols for tile in grid[row] if tile and tile // cols == row] for row in range(rows)]
    lines += [[tile // cols for tile in grid[:, col] if tile and tile % cols == col] for col in range(cols)]
    return score + network.conflict * sum(map(conflicts, lines))


@pytest.mark.parametrize("size", [(5, 5), (4, 5)])
def test_scores_kept_move_by_move_are_those_of_the_whole_board(size):
    network, board = net.shipped_network(*size), shuffled(1, *size)
    beam = Beam(network, Tracker(), 8, kept=2000)
    _, moves = beam.search(network, np.array(board.tiles), 0, 1999)
    gaps = set()
    for depth in range(1, len(moves), 3):
        tiles = beam.levels.nodes[depth, 0, TILES_AT:][: len(board.tiles)].astype(int)
        gaps.add(beam.levels.scores[depth, 0] - score_from_scratch(network, tiles, beam.levels.links[depth - 1, 0] % 4))
    assert len(moves) > 60
    assert max(gaps) - min(gaps) < net.SCORE_UNIT // 4, "only the seed's noise may differ"


def test_training_improves_the_ranking_and_resumes_to_the_same_weights(tmp_path):
    def total_length(parameters):
        network = net.build_network(parameters.rounded(), 5, 5)
        beam = Beam(network, Tracker(), 30)
        return sum(len(beam.search(network, np.array(shuffled(seed, 5, 5).tiles), 0, 999)[1]) for seed in range(30))

    stage = training.TrainingStage(None, ((5, 5),), steps=40, boards=6, width=30, rate=0.01)
    trained = training.train(stage, training.first_parameters(0), tmp_path / "whole")
    assert total_length(trained) < 0.93 * total_length(training.first_parameters(0))

    def interrupt(line):
        if line.startswith("step 20,"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train(stage, training.first_parameters(0), tmp_path / "halves", interrupt)
    resumed = training.train(stage, training.first_parameters(0), tmp_path / "halves")
    assert all(map(np.array_equal, resumed, trained))
