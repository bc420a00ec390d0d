"""The steps of a submission that need no database. `verify` and `solve` take them before any database code loads."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from puzzlemill.client import options
from puzzlemill.client.experiment import changed_since, parse_versions, with_experiment
from puzzlemill.client.intake import Puzzles, with_puzzles
from puzzlemill.client.services import catalogue_of
from puzzlemill.core.system import events
from puzzlemill.core.system.resources import usable_cores
from puzzlemill.reading import Source
from puzzlemill.scheduler.settings import Settings
from puzzlemill.scheduler.submitting.request import Plan


def prepare(
    given: Mapping[str, Any], puzzles: Puzzles = (), settings: Settings | None = None
) -> tuple[Plan, list[Source], int | None]:
    """The first half of `submit`, which needs no database: check its keywords, and look up their solvers.

    Returns the plan, a source for each `Puzzle` object, and the number of local `jobs` if one was asked for.
    """
    items = options.one_or_many(lambda item: item)(puzzles)
    keywords = with_experiment(given, has_puzzles=bool(items))
    slots = None if (jobs := keywords.pop("jobs", None)) is None else options.checked("jobs", options.jobs, jobs)
    versions = options.checked("versions", parse_versions, keywords.pop("versions", {}))
    request, sources = with_puzzles(options.make_request(**keywords), items)
    plan = Plan(request, catalogue_of(request.addons, settings))
    for change in changed_since(versions, plan):
        events.warning(f"{change} Its results may differ from the experiment's.")
    if request.restarts > 1 and not plan.randomised:
        events.warning("--restarts has no effect: none of these solvers is randomised (see `puzzlemill solvers`).")
    if request.slots != 1 and request.node_limit:
        events.warning(
            "--slots has no effect: a run with a node limit is done by one slot, so that it repeats exactly."
        )
    if request.most_slots > 1 and not plan.can_split:
        events.warning("--slots has no effect: only auto and ida on tiles, and auto on Rush Hour, can split a run.")
    if request.name and (request.name.isdecimal() or request.name in ("last", "all")):
        events.warning(f"In a command, {request.name} is not read as a name; use this batch's id there.")
    return plan, sources, slots


@contextmanager
def warming_up(plan: Plan, jobs: int | None, *, runs_here: bool = True) -> Iterator[Callable[[int], None]]:
    """While this block stores a plan that then `runs_here`, its solver processes load.

    The first starts at once. Yields the function that takes how many runs are stored, and starts one for each slot.
    """
    from puzzlemill.worker.process.child import early_children

    needs_numba = runs_here and not plan.catalogue.plugins
    slots = (jobs or usable_cores()) if needs_numba else 0
    with early_children() as start:
        start(min(slots, 1))
        yield lambda runs: start(min(slots, runs))
