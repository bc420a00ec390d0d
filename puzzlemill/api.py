"""`load`, `parse` and `solve`, as `import puzzlemill` offers them."""

import math
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, overload

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import InputError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle, require_puzzle
from puzzlemill.core.solving.algorithms import DEFAULT_SOLVER
from puzzlemill.core.solving.limits import DEFAULT_SECONDS, MOST_NODES, Limits
from puzzlemill.core.solving.result import Result
from puzzlemill.core.solving.trace import MOST_EXPANSIONS, Expansion, Trace
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.core.system.resources import fair_share
from puzzlemill.plugins.definitions import defined
from puzzlemill.plugins.solvers import SolverPlugin
from puzzlemill.search.runner import run


@dataclass(frozen=True, kw_only=True)
class TracedResult(Result):
    """A result, with the first expansions of its search."""

    _puzzle: Puzzle = field(repr=False)
    _trace: Trace = field(repr=False)

    @property
    def trace(self) -> list[Expansion]:
        return self._trace.expansions

    def tree_svg(self) -> str:
        from puzzlemill.drawing.tree import tree_svg

        return tree_svg(self._puzzle, self._trace)


def load(path: str | os.PathLike[str], **options: Any) -> list[Puzzle]:
    """The puzzles of a file or folder. The first one that is refused raises `InputError`.

    The options are the command line's: `family`, `input_format`, `size`, `red`, `metric`, `goal` and `split`.
    """
    from puzzlemill.reading import ReadOptions, read_paths

    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"load takes the path of a file or folder, not {type(path).__name__}")
    return _puzzles(read_paths([os.fsdecode(path)], ReadOptions.of(**options)))


def parse(text: str, **options: Any) -> list[Puzzle]:
    """The puzzles in a string, as `load` would read them from a file."""
    from puzzlemill.reading import ReadOptions, read_data

    if not isinstance(text, str | bytes):
        raise UsageError(f"parse takes the text of a puzzle, not {type(text).__name__}; load takes a path")
    return _puzzles(read_data(text, "<text>", ReadOptions.of(**options)))


@overload
def solve(
    puzzle: Puzzle,
    solver: str,
    *,
    trace: int,
    seed: int = ...,
    time_limit: float | str | None = ...,
    memory_limit: int | str | None = ...,
    node_limit: int | None = ...,
) -> TracedResult: ...
@overload
def solve(
    puzzle: Puzzle,
    solver: str | SolverPlugin = ...,
    *,
    seed: int = ...,
    time_limit: float | str | None = ...,
    memory_limit: int | str | None = ...,
    node_limit: int | None = ...,
) -> Result: ...
def solve(
    puzzle: Puzzle,
    solver: str | SolverPlugin = DEFAULT_SOLVER,
    *,
    seed: int = 0,
    time_limit: float | str | None = DEFAULT_SECONDS,
    memory_limit: int | str | None = None,
    node_limit: int | None = None,
    trace: int | None = None,
) -> Result:
    """Run a solver in this process: a built-in one, written as on the command line, or a function of your own.

    The limits are seconds and bytes, or text such as `5s` and `1GB`. The memory limit defaults to most of what is free.
    `node_limit` is the most expansions. With `trace`, the result also has that many of the search's first ones.
    """
    require_puzzle(puzzle)
    if not isinstance(seed, Integral):
        raise UsageError(f"seed must be a whole number, not {seed!r}")
    if node_limit is not None and not (isinstance(node_limit, Integral) and 1 <= node_limit <= MOST_NODES):
        raise UsageError(f"node_limit must be a whole number of 1 or more, not {node_limit!r}")
    if trace is not None and not (isinstance(trace, Integral) and 1 <= trace <= MOST_EXPANSIONS):
        raise UsageError(f"trace must be a whole number from 1 to {MOST_EXPANSIONS:,}, not {trace!r}")
    descriptions, search = [each.description for each in list(defined.values())], None
    if isinstance(solver, SolverPlugin):
        descriptions.append(solver.description)
        solver, search = solver.description.name, solver.search
    elif callable(solver):
        raise UsageError("put @puzzlemill.solver() above the function")
    fitting = Catalogue(descriptions).resolve(solver)
    if puzzle.family not in fitting:
        raise UsageError(f"solver {solver} works on {', '.join(fitting)}, not on {puzzle.family}")
    chosen, limits = fitting[puzzle.family], _limits(time_limit, memory_limit)
    limits = replace(limits, nodes=node_limit and int(node_limit))
    if trace is None:
        return run(puzzle, chosen, int(seed), Tracker(limits), search)
    from puzzlemill.search import tracing

    found = tracing.trace(puzzle, chosen, int(seed), trace)
    return TracedResult(**vars(run(puzzle, chosen, int(seed), Tracker(limits))), _puzzle=puzzle, _trace=found)


def _limits(time_limit: float | str | None, memory_limit: int | str | None) -> Limits:
    """Unlike a batch, this takes any number of seconds, such as what is left until a deadline that has passed."""
    limits = Limits.parse(None, None if memory_limit in (0, math.inf) else memory_limit)
    if memory_limit != math.inf and limits.memory_bytes is None:
        limits = limits.with_default_memory(fair_share(1))
    if isinstance(time_limit, Real) and not math.isnan(time_limit):
        return replace(limits, seconds=float(time_limit))
    return replace(limits, seconds=Limits.parse(time_limit, None).seconds)


def _puzzles(items: Iterable[object]) -> list[Puzzle]:
    from puzzlemill.reading import Source

    puzzles = []
    for item in items:
        if isinstance(item, InputError):
            raise item
        if isinstance(item, Source):
            puzzles.append(item.puzzle)
            for warning in item.warnings:
                warnings.warn(f"{item.path}: {warning}", stacklevel=3)
    return puzzles
