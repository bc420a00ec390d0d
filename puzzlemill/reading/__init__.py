"""Reading puzzles from files as people have them.

`paths` finds the files and `archives` opens those that hold others. `detection` picks one of the formats that the
families supply. The format proposes `readings` of each block, which the rules judge. `reader` joins these steps, and
reports the lines that are left over. Refusals are yielded, not raised, so the rest is still read.
"""

from puzzlemill.core.puzzle.formats import ReadOptions
from puzzlemill.reading.detection import format_names
from puzzlemill.reading.puzzle_files import PuzzleFile, puzzle_file
from puzzlemill.reading.reader import read_data, read_paths
from puzzlemill.reading.source import RefusedPuzzle, Skipped, Source

__all__ = [
    "PuzzleFile",
    "ReadOptions",
    "RefusedPuzzle",
    "Skipped",
    "Source",
    "format_names",
    "puzzle_file",
    "read_data",
    "read_paths",
]
