"""Solvable tile boards of any shape and goal."""

import random

from puzzlemill.puzzles.tiles.rules import Tiles


def shuffled(seed, rows, cols, goal="blank-first"):
    rng, cells = random.Random(seed), rows * cols
    while (board := Tiles.build(rows, cols, rng.sample(range(cells), cells), goal)).obstacle():
        pass
    return board
