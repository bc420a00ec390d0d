"""The formats of Rush Hour. A board is written in the first that can hold it."""

from puzzlemill.puzzles.rushhour.formats import board_lines, car_objects, car_table, exit_grid, jams, letter_grid

FORMATS = (
    board_lines.FORMAT,
    car_table.COURSE,
    car_table.COURSE_XY,
    car_objects.FORMAT,
    jams.FORMAT,
    letter_grid.FORMAT,
    exit_grid.FORMAT,
)
