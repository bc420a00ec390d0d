"""Solve Rush Hour, sliding-tile and Bloxorz puzzles.

The names here are the public interface; the modules below are internal.
"""

from puzzlemill.api import load, solve
from puzzlemill.errors import IllegalMoveError, InputError, PuzzlemillError, UsageError
from puzzlemill.plugins.plugin import Run, solver
from puzzlemill.puzzles.base import Puzzle
from puzzlemill.result import Result, Status
from puzzlemill.verifying import Verdict, verify
from puzzlemill.version import __version__

__all__ = [
    "IllegalMoveError",
    "InputError",
    "Puzzle",
    "PuzzlemillError",
    "Result",
    "Run",
    "Status",
    "UsageError",
    "Verdict",
    "__version__",
    "load",
    "solve",
    "solver",
    "verify",
]
