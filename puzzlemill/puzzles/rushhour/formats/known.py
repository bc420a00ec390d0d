"""The formats of Rush Hour. A board is written in the first that can hold it."""

from puzzlemill.puzzles.rushhour.formats import board_lines, course, course_xy, exit_grid, jams, letter_grid

FORMATS = (board_lines.FORMAT, course.FORMAT, course_xy.FORMAT, jams.FORMAT, letter_grid.FORMAT, exit_grid.FORMAT)
