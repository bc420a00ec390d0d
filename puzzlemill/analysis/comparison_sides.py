"""The two sides of a comparison: which runs they are, and what makes it less than fair."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.labels import stored_solvers
from puzzlemill.analysis.measures import LENGTH, Measure
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.solver import matches, split_spec
from puzzlemill.core.units import plural, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import find_batch
from puzzlemill.models.tables import BatchRow, BatchSolverRow, WorkerRow


@dataclass(frozen=True, kw_only=True)
class Side:
    """The runs that have one of `ids` in `column`."""

    name: str
    column: str
    ids: list[int]


def find_sides(database: Database, first: str, second: str, batches: Collection[int] = ()) -> tuple[Side, Side]:
    """Two solvers, looked for in `batches` first; or else two batches, each a number, a name or `last`."""
    names = {"last", *database.scalars(select(BatchRow.name).where(BatchRow.name.in_([first, second])))}
    references = (first, second)
    are_batches = [each in names or each.isdecimal() for each in references]
    ours, theirs = solvers = [solvers_meant(database, each, batches) for each in references]
    if set(ours) & set(theirs):  # `astar` on one family may have the settings that another spells out.
        stored = stored_solvers(database)
        ours = [id for id in ours if stored[id].spec == first] or ours
        theirs = [id for id in theirs if stored[id].spec == second] or theirs
    if ours and theirs:
        if set(ours) & set(theirs):
            raise UsageError(f"{first} and {second} take in the same solver; add the parameters that tell them apart")
        return Side(name=first, column="solver_id", ids=ours), Side(name=second, column="solver_id", ids=theirs)
    for reference, is_batch, found in zip(references, are_batches, solvers, strict=True):
        if not is_batch and not found:
            raise UsageError(
                f"no stored run has the solver {reference}, and no batch has that name; "
                "`puzzlemill stats` lists the solvers, and `puzzlemill status` the batches"
            )
    if not all(are_batches):
        raise UsageError("compare two solvers or two batches, not one of each; --batch and --solver narrow either")
    one, other = (_batch_side(database, each) for each in references)
    if one.ids == other.ids:
        raise UsageError(f"both sides are batch {one.ids[0]}; name two different ones")
    return one, other


def _batch_side(database: Database, reference: str) -> Side:
    batch = find_batch(database, reference)
    named = "" if reference == "last" or reference.isdecimal() else f" ({reference})"
    return Side(name=f"batch {batch}{named}", column="batch_id", ids=[batch])


def solvers_meant(database: Database, spec: str, batches: Collection[int]) -> list[int]:
    """Those whose other parameters are at their defaults, or else all that match.

    So `astar` can be compared with `astar:weight=2`.
    """
    name = spec.partition(":")[0].strip()  # A batch's name need not be a valid spec.
    stored = stored_solvers(database).items()
    found = {id: each.spec for id, each in stored if each.name == name and matches(spec, name, each.params)}
    near = set(database.scalars(select(BatchSolverRow.solver_id).where(BatchSolverRow.batch_id.in_(batches))))
    ids = [id for id in found if id in near] or list(found)
    return [id for id in ids if split_spec(found[id])[1].keys() <= split_spec(spec)[1].keys()] or ids


def caveats(
    database: Database, runs: RunColumns, sides: tuple[Side, Side], measure: Measure, *, timed: bool
) -> Iterator[str]:
    """What differs among the runs, apart from their `side`, that could change the outcome."""
    stored = stored_solvers(database)
    for number, side in enumerate(sides):
        if len(specs := {stored[id].spec for id in _distinct(runs["solver_id"][runs["side"] == number])}) > 1:
            yield f"{side.name} pools the runs of several solvers: {_some(specs)}. --solver chooses one."
        stopped = int(np.sum((runs["side"] == number) & (runs["was_stopped"] == 1) & (runs["length"] >= 0)))
        if stopped and measure is not LENGTH:
            yield (
                f"{plural(stopped, 'run')} of {side.name} had a solution but had not finished when stopped, "
                f"which understates its {measure.noun}. --measure length compares what was found."
            )
    if dependent := int(runs["read_best"].sum()):
        yield f"Not tested: {plural(dependent, 'run')} that read run.best, and so depended on other runs."
    if runs.has_status(Status.TIMEOUT).any():
        query = select(BatchRow.time_limit).where(BatchRow.id.in_(_distinct(runs["batch_id"])))
        limits = set(map(seconds_text, database.scalars(query)))
        if len(limits) > 1:
            yield f"Some runs timed out, and the time limits differ: {_some(limits)}. --batch chooses one."
    if timed:
        yield from _timing_caveats(database, _distinct(runs["worker_id"][runs["length"] >= 0]))


def _timing_caveats(database: Database, workers: set[int]) -> list[str]:
    machines, programs = set(), set()
    for worker in database.rows(select(WorkerRow.id, WorkerRow.host, WorkerRow.processor, WorkerRow.version)):
        if worker.id in workers:
            machines.add(f"{worker.host} ({worker.processor})")
            programs.add(worker.version)
    kinds = {"machines": machines, "versions of Puzzlemill": programs}
    return [f"Timings come from different {kind}: {_some(found)}." for kind, found in kinds.items() if len(found) > 1]


def latest_versions(runs: RunColumns) -> Array:
    """Which runs are of the version of their solver that their side ran last. They have a `spec` and a `family`."""
    solvers, versions = Groups(runs["side"], runs["spec"], runs["family"]), Groups(runs["side"], runs["solver_id"])
    latest: Array = versions.max(runs["batch_id"])[versions.of_row] == solvers.max(runs["batch_id"])[solvers.of_row]
    return latest


def side_by_side(database: Database, runs: RunColumns) -> Array:
    """Which runs were done in the same batch as a run of the other side on their puzzle.

    A batch's solvers take turns, so they share the machine's load. Two batches don't: all the times of one may be a
    tenth longer, and a test over many puzzles would be sure to find that.
    """
    cells = Groups(runs["puzzle_id"], runs["timed_in"])
    shared: Array = (cells.min(runs["side"]) < cells.max(runs["side"]))[cells.of_row]
    return shared & np.isin(runs["timed_in"], database.scalars(select(BatchRow.id).where(BatchRow.takes_turns)))


def on_shared_puzzles(runs: RunColumns) -> RunColumns:
    """The runs on the puzzles that both sides ran."""
    puzzles = Groups(runs["puzzle_id"])
    return runs.take((puzzles.min(runs["side"]) < puzzles.max(runs["side"]))[puzzles.of_row])


def depends_on_load(runs: RunColumns, measure: Measure) -> bool:
    """Times do, and so does all that two solvers had reached when they were stopped."""
    stopped = (runs["was_stopped"] == 1) & (runs["length"] >= 0)
    return measure.is_clock or len(_distinct(runs["side"][stopped])) == 2


def _distinct(ids: Array) -> set[int]:
    return set(np.flatnonzero(np.bincount(ids)).tolist())


def _some(names: set[str], most: int = 4) -> str:
    return ", ".join(sorted(names)[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
