"""`load` and `solve`, as `import puzzlemill` offers them."""

import math
import os
import warnings

from puzzlemill.core.errors import InputError, UsageError
from puzzlemill.core.memory import fair_share
from puzzlemill.core.result import Result
from puzzlemill.core.rules import Puzzle
from puzzlemill.core.solver import resolve
from puzzlemill.core.tracker import Tracker
from puzzlemill.plugins.plugin import Plugin, with_plugins
from puzzlemill.search.runner import run


def load(
    path: str | os.PathLike[str],
    *,
    family: str | None = None,
    input_format: str | None = None,
    size: tuple[int, int] | None = None,
    red: str | None = None,
    goal: str | None = None,
    split: str | None = None,
) -> list[Puzzle]:
    """The puzzles of a file or folder. The options are the command line's; the first refusal raises `InputError`."""
    from puzzlemill.reading import ReadOptions, Source, read_paths

    options = ReadOptions(family=family, input_format=input_format, size=size, red=red, goal=goal, split=split)
    puzzles = []
    for item in read_paths([os.fspath(path)], options):
        if isinstance(item, InputError):
            raise item
        if isinstance(item, Source):
            puzzles.append(item.puzzle)
            for warning in item.warnings:
                warnings.warn(f"{item.path}: {warning}", stacklevel=2)
    return puzzles


def solve(
    puzzle: Puzzle,
    solver: str | Plugin = "auto",
    *,
    seed: int = 0,
    time_limit: float | None = 60,
    memory_limit: int | None = None,
) -> Result:
    """Run a solver in this process: a built-in one, written as on the command line, or a function of your own.

    The limits are in seconds and bytes.
    """
    plugin = solver if isinstance(solver, Plugin) else None
    name = solver if isinstance(solver, str) else solver.name
    fitting = resolve(name, with_plugins([plugin.describe("")]) if plugin else None)
    if puzzle.family not in fitting:
        raise UsageError(f"solver {name} works on {', '.join(fitting)}, not on {puzzle.family}")
    tracker = Tracker(math.inf if time_limit is None else time_limit, memory_limit or fair_share(1))
    return run(puzzle, fitting[puzzle.family], seed, tracker, plugin)
