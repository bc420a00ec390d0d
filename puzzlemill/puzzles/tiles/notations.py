"""The ways of writing a solution."""

from puzzlemill.reading.moves import direction_notation

NOTATIONS = (direction_notation(),)
