"""The ways of writing down sliding-tile boards."""

import re

from puzzlemill.puzzles.tiles.formats import board_lines, grid, json_lists
from puzzlemill.puzzles.tiles.formats.boards import parse_goal
from puzzlemill.reading.source import ReadOptions

FORMATS = (grid.FORMAT, board_lines.FORMAT, json_lists.FORMAT)

SOLUTION = re.compile(r"[UDLR][UDLR\s,;]*+", re.IGNORECASE)
"""Moves such as `U L D` or `ULD`."""


def check_options(options: ReadOptions) -> None:
    """Raise `UsageError` if `--goal` is neither a name nor a board."""
    parse_goal(options.goal)
