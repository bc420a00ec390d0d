"""Doing a claimed run or part in this process, as a solver process would."""

import json
from functools import partial

from puzzlemill.core import registry
from puzzlemill.core.solving.parts import Split
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.runner import in_parts, run, take_head_start


def do(spec, limits):
    """The result, and what is left to do."""
    puzzle, tracker = registry.decode(spec.family, spec.content), Tracker(limits)
    if spec.head_start and spec.part:
        take_head_start(puzzle, tracker, spec.head_start)
    result = run(puzzle, spec.solver, spec.seed, tracker, partial(in_parts, spec.part, spec.shared_tables))
    return result, tracker.remaining_parts and Split(*json.loads(json.dumps(tracker.remaining_parts)))
