"""The ways of writing down Rush Hour boards."""

import re

from puzzlemill.puzzles.rushhour.formats import board_lines, course, course_xy

FORMATS = (course_xy.FORMAT, course.FORMAT, board_lines.FORMAT)

SOLUTION = re.compile(r"\W*+car\W++move\b.*|(?:[a-z]\w*+(?:[+-]|[,;] ?[+-]?)\d++[\s,;]*+)++", re.IGNORECASE | re.DOTALL)
"""A `car,move` table, or moves such as `A+2`."""
