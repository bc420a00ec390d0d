"""Boards of our own with known properties."""

import random
from pathlib import Path

from puzzlemill.puzzles.tiles.rules import Tiles

ONE_MOVE = "1 2 3/4 5 6/7 0 8"
UNSOLVABLE = "2 1 3/4 5 6/7 8 0"


def shuffled_line(seed, side=3):
    """A solvable tile board for the usual goal, on one line."""
    rng = random.Random(seed)
    while (board := Tiles.build(side, side, rng.sample(range(side * side), side * side))).obstacle():
        pass
    return " ".join(map(str, board.tiles))


def easy_boards(count):
    """A file's worth of 3x3 boards."""
    return "".join(shuffled_line(seed) + "\n" for seed in range(count))


ENDLESS = shuffled_line(0, side=6)
"""No exact search finishes this."""

PLUGINS = ("--plugin", Path(__file__).with_name("plugins.py"))
WITH_PLUGINS = ("--board", ONE_MOVE, *PLUGINS)
