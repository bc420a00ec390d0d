"""Reading puzzles from files as people have them.

`paths` finds the files, `detection` picks one of the formats that the families supply, and `reader` joins these
steps. Refusals are yielded, not raised, so the rest is still read.
"""

from puzzlemill.core.read_options import ReadOptions
from puzzlemill.reading.known_formats import format_names
from puzzlemill.reading.puzzle_files import PuzzleFile, puzzle_file
from puzzlemill.reading.reader import read_data, read_paths
from puzzlemill.reading.source import Skipped, Source

__all__ = ["PuzzleFile", "ReadOptions", "Skipped", "Source", "format_names", "puzzle_file", "read_data", "read_paths"]
