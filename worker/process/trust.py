"""What the worker believes of a solver process that runs users' code.

That code could have changed anything in its process. So its solutions are replayed here, and if it is a solver or a
heuristic, no bound or proof is taken from it. Our own search under a user's rules may prove what those rules imply.
"""

from dataclasses import replace
from itertools import groupby

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import fault_of
from puzzlemill.core.solving.result import ANSWERS, UNFINISHED, Improvement, Result, Status
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.scheduler.running.run_spec import RunSpec
from puzzlemill.search.runner import conclude, inspect_start
from puzzlemill.worker.process.protocol import RunProgress


def trusted_result(run: RunSpec, result: Result) -> Result:
    if not run.solver.plugin:
        return result
    try:
        fault = result.moves is not None and fault_of(registry.decode(run.family, run.content), result.moves)
        if fault:
            return Result(status=Status.ERROR, error=fault)
        return replace(result if _may_prove(run) else _without_claims(run, result), complete=False)
    except PuzzlemillError as failure:
        return Result(status=Status.ERROR, error=str(failure))


def trusted_progress(run: RunSpec, progress: RunProgress) -> RunProgress:
    points = trusted_improvements(run, [Improvement(*point) for point in progress.improvements])
    return progress if _may_prove(run) else progress._replace(lower_bound=None, improvements=points)


def trusted_improvements(run: RunSpec, points: list[Improvement]) -> list[Improvement]:
    if _may_prove(run):
        return points
    by_length = groupby(points, lambda point: point.length)
    return [next(alike)._replace(lower_bound=None) for length, alike in by_length if length is not None]


def _may_prove(run: RunSpec) -> bool:
    return not (run.solver.algorithm_plugin or run.solver.heuristic_plugin)


def _without_claims(run: RunSpec, result: Result) -> Result:
    """The result with only those proofs that a look at the puzzle gives here."""
    seen = Result(status=Status.GAVE_UP)
    if result.optimal or result.status == Status.UNSOLVABLE:
        puzzle, tracker = registry.decode(run.family, run.content), Tracker()
        inspect_start(puzzle, tracker)
        seen = conclude(puzzle, tracker, None)
    details = {name: value for name, value in result.details.items() if name != "proved_by"}
    if (moves := seen.moves if seen.optimal else result.moves) is not None:
        status = Status.SOLVED
    else:
        status = seen.status if result.status in (*ANSWERS, *UNFINISHED) else result.status
    return replace(
        result,
        status=status,
        moves=moves,
        optimal=seen.optimal,
        lower_bound=seen.lower_bound,
        details=seen.details | details,
    )
