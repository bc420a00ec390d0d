"""The ways of writing down Rush Hour boards."""

import re

from puzzlemill.puzzles.rushhour.formats import board_lines, course, course_xy, exit_grid, jams, letter_grid

FORMATS = (course_xy.FORMAT, course.FORMAT, board_lines.FORMAT, jams.FORMAT, letter_grid.FORMAT, exit_grid.FORMAT)

SOLUTION = re.compile(
    r"(?:[^\n]*+\n){0,5}?\W*+(?:car\W++move|move\W++car)\b.*|(?:[a-z]\w*+(?:[+-]|[,;] ?[+-]?)\d++[\s,;]*+)++",
    re.IGNORECASE | re.DOTALL,
)
"""A `car,move` table, or moves such as `A+2`."""
