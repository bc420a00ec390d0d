"""`solve --trace`. The search is short, so it runs in this process, and so does the user's own heuristic."""

from collections.abc import Sequence

from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.trace import Trace
from puzzlemill.core.units import plural
from puzzlemill.plugins.loading import load_families
from puzzlemill.reading import Source
from puzzlemill.scheduler.submitting.request import Plan
from puzzlemill.search.tracing import trace


def trace_of(plan: Plan, sources: Sequence[Source], most: int) -> Trace:
    if len(sources) != 1:
        raise UsageError(f"--trace follows one puzzle, and there are {len(sources):,}; choose one with --index")
    puzzle = sources[0].puzzle
    if len(solvers := plan.solvers_for(puzzle.family)) != 1:
        raise UsageError(f"--trace follows one search, and this puzzle has {plural(len(solvers), 'solver')}")
    used = plan.catalogue.used_by(puzzle.family, solvers[0])
    load_families(each.origin for each in used if each.kind == "heuristic" and each.origin)
    return trace(puzzle, solvers[0], plan.request.seed, most)
