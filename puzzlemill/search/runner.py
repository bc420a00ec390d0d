"""Runs one solver on one puzzle in this process, and verifies what it finds."""

import pkgutil
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import Puzzle, fault_of
from puzzlemill.core.solving.parts import Part, PartKind, Split, Splitter
from puzzlemill.core.solving.result import Findings, Result, Status, StoppedBy
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.solving.tracker import SolutionsOnly, Stopped, Tracker, current, one_time

Search = Callable[[Puzzle, Tracker, Solver, int], None]
"""Runs a solver with a seed, and reports what it finds to the tracker."""
_SLOW_TO_VERIFY = 50_000
STOPPED_BY: dict[Status | None, StoppedBy] = {
    Status.TIMEOUT: StoppedBy.TIME,
    Status.OUT_OF_MEMORY: StoppedBy.MEMORY,
    Status.GAVE_UP: StoppedBy.NODES,
    Status.CANCELLED: StoppedBy.CANCEL,
}


class Unverified(NamedTuple):
    """A run that has just ended: the arguments of `conclude`."""

    puzzle: Puzzle
    tracker: Tracker
    stopped: Status | None
    error: str | None
    times: tuple[float, float]


def run(puzzle: Puzzle, solver: Solver, seed: int, tracker: Tracker, search: Search | None = None) -> Result:
    """The result of the run. A limit or a failure of the solver is a status, not an exception.

    `search` is the code of a solver that is not built in.
    """
    return conclude(*run_unverified(puzzle, solver, seed, tracker, search))


def run_unverified(puzzle: Puzzle, solver: Solver, seed: int, tracker: Tracker, search: Search | None) -> Unverified:
    token = current.set(tracker)
    stopped, error = None, None
    tracker.reproducible &= not solver.plugin
    tracker.subject = solver.name, puzzle.family
    try:
        _search(puzzle, solver, seed, tracker, search or _built_in)
    except Stopped as stop:
        stopped = stop.status
    except MemoryError:
        stopped = Status.OUT_OF_MEMORY
    except PuzzlemillError as failure:
        stopped, error = Status.ERROR, str(failure)
    except Exception as failure:
        stopped, error = Status.ERROR, f"{type(failure).__name__}: {failure}"
    finally:
        current.reset(token)
    return Unverified(puzzle, tracker, stopped, error, (tracker.seconds, tracker.cpu_seconds))


def conclude(
    puzzle: Puzzle,
    tracker: Tracker,
    stopped: Status | None,
    error: str | None = None,
    times: tuple[float, float] | None = None,
) -> Result:
    """The result of a run that has ended with this tracker. Its solution is verified here.

    `times` are its seconds and CPU seconds, unless it has ended just now.
    """
    (seconds, cpu_seconds), moves = times or (tracker.seconds, tracker.cpu_seconds), tracker.best
    if moves is not None and len(moves) > _SLOW_TO_VERIFY:
        tracker.publish()
    if moves is not None and (fault := fault_of(puzzle, moves)):
        moves, stopped, error = None, Status.ERROR, fault
    if contradiction := Findings(moves, tracker.lower_bound, tracker.unsolvable).contradiction:
        return Result(status=Status.ERROR, error=contradiction, solve_seconds=seconds, cpu_seconds=cpu_seconds)
    if moves is not None:
        status = Status.SOLVED
    else:
        status = stopped or (Status.UNSOLVABLE if tracker.unsolvable else Status.GAVE_UP)
    if status == Status.UNSOLVABLE:
        tracker.credit_prover()
    optimal = moves is not None and tracker.proved
    return Result(
        status=status,
        moves=moves,
        optimal=optimal,
        lower_bound=None if status == Status.UNSOLVABLE else len(moves or ()) if optimal else tracker.lower_bound,
        complete=stopped is None and tracker.reproducible,
        expanded=tracker.expanded if "expanded" in tracker.counted else None,
        generated=tracker.generated if "generated" in tracker.counted else None,
        solve_seconds=seconds,
        cpu_seconds=cpu_seconds,
        peak_memory_bytes=tracker.peak_memory,
        details=tracker.counters | tracker.details,
        error=error,
        stopped_by=STOPPED_BY.get(stopped),
    )


def take_head_start(puzzle: Puzzle, tracker: Tracker, start: Findings) -> None:
    """Go on from what an earlier attempt, or another part, has found."""
    if start.moves is not None and not fault_of(puzzle, start.moves):
        tracker.offer(start.moves)
    if start.lower_bound is not None:
        tracker.raise_bound(start.lower_bound)
    tracker.reproducible = not tracker.improvements


def in_parts(
    part: Part | None, shared_tables: Sequence[str], puzzle: Puzzle, tracker: Tracker, solver: Solver, seed: int
) -> None:
    """A `Search` that does one part of a run. Without a part, it starts the run and splits it if it takes long."""
    if not (entry := registry.family(puzzle.family).algorithms[solver.name].splitter):
        _built_in(puzzle, tracker, solver, seed)
        return
    splitter: Splitter = _function(entry)(puzzle, tracker, **_arguments(puzzle, solver, seed))
    if part is None:
        tracker.remaining_parts = splitter.split(shared_tables)
    elif part.kind == PartKind.COMBINE:
        tracker.remaining_parts = splitter.combine(part)
    else:
        tracker.remaining_parts = Split(splitter.do(part))


def inspect_start(puzzle: Puzzle, tracker: Tracker) -> None:
    """Answer a puzzle that needs no search: it is solved already, or plainly unsolvable."""
    if puzzle.is_goal(puzzle.start):
        tracker.prover = "inspection"
        tracker.offer_optimal([])
    elif obstacle := puzzle.obstacle():
        tracker.prover = registry.family(puzzle.family).obstacle_test
        tracker.unsolvable, tracker.details["note"] = True, obstacle


def _search(puzzle: Puzzle, solver: Solver, seed: int, tracker: Tracker, search: Search) -> None:
    """A user's solver must see for itself that there is no solution. Only then do we look whether that is plain."""
    if solver.algorithm_plugin and not puzzle.is_goal(puzzle.start):
        search(puzzle, tracker, solver, seed)
        if tracker.details.get("claim") == Status.UNSOLVABLE:
            inspect_start(puzzle, tracker)
        return
    inspect_start(puzzle, tracker)
    if not tracker.proved:
        tracker.prover = solver.name
        search(puzzle, tracker, solver, seed)
    elif not solver.algorithm_plugin:  # A user's solver may be one that never counts.
        tracker.count(0, 0)


def _built_in(puzzle: Puzzle, tracker: Tracker, solver: Solver, seed: int) -> None:
    arguments = _arguments(puzzle, solver, seed)
    if "heuristic" in arguments and not arguments["heuristic"].admissible:
        tracker = SolutionsOnly(tracker)
    _function(registry.family(puzzle.family).algorithms[solver.name].entry)(puzzle, tracker, **arguments)


def _arguments(puzzle: Puzzle, solver: Solver, seed: int) -> dict[str, Any]:
    arguments = registry.search_arguments(puzzle.family, solver)
    return arguments | {"seed": seed} if solver.randomised else arguments


@cache
def _function(entry: str) -> Callable[..., Any]:
    with one_time():
        function: Callable[..., Any] = pkgutil.resolve_name(entry)
    return function
