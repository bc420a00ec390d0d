"""The ways of writing a solution."""

from puzzlemill.solutions.move_lists import direction_notation

NOTATIONS = (direction_notation(),)
