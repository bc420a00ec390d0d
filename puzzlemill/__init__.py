"""Solve Rush Hour, sliding-tile and Bloxorz puzzles.

The names here are the public interface; the modules below are internal.
"""

from puzzlemill.api import load, solve
from puzzlemill.core.errors import IllegalMoveError, InputError, PuzzlemillError, UsageError
from puzzlemill.core.result import Result, Status
from puzzlemill.core.rules import Puzzle
from puzzlemill.core.verdict import Verdict, verify
from puzzlemill.core.version import __version__
from puzzlemill.plugins.plugin import Run, solver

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
