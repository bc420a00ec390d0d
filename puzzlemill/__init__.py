"""Solve Rush Hour, sliding-tile and Bloxorz puzzles.

The names here are the public interface; the modules below are internal.
"""

from typing import TYPE_CHECKING

from puzzlemill import puzzles as _built_in  # noqa: F401 - registers the built-in families
from puzzlemill.api import load, parse, solve
from puzzlemill.core.errors import IllegalMoveError, InputError, PuzzlemillError, ServiceError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle, Verdict, verify
from puzzlemill.core.solving.result import Result, Status
from puzzlemill.core.version import __version__
from puzzlemill.plugins.families import family
from puzzlemill.plugins.heuristics import heuristic
from puzzlemill.plugins.run import Run
from puzzlemill.plugins.solvers import solver

if TYPE_CHECKING:
    from puzzlemill.client.connection import connect
    from puzzlemill.client.services import start_cluster

UNSOLVABLE = Status.UNSOLVABLE
"""What a solver returns to say that its puzzle has no solution."""

__all__ = [
    "UNSOLVABLE",
    "IllegalMoveError",
    "InputError",
    "Puzzle",
    "PuzzlemillError",
    "Result",
    "Run",
    "ServiceError",
    "Status",
    "UsageError",
    "Verdict",
    "__version__",
    "connect",
    "family",
    "heuristic",
    "load",
    "parse",
    "solve",
    "solver",
    "start_cluster",
    "verify",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    """`connect` and `start_cluster` are imported on first use, because the job system is slow to load."""
    if name == "connect":
        from puzzlemill.client.connection import connect

        return connect
    if name == "start_cluster":
        from puzzlemill.client.services import start_cluster

        return start_cluster
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
