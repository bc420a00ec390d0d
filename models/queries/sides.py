"""What a comparison is between, and whether their timings can be compared."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import find_batch
from puzzlemill.models.queries.filters import solver_ids
from puzzlemill.models.tables import Run, Solver, Worker
from sqlalchemy import ColumnElement, Connection, select

from puzzlemill.core.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Side:
    name: str
    runs: ColumnElement[bool]


def find_sides(database: Database, first: str, second: str) -> tuple[Side, Side]:
    """Two batches, each a number or `last`; or two solvers."""
    are_batches = {reference == "last" or reference.isdecimal() for reference in (first, second)}
    if len(are_batches) > 1:
        raise UsageError("compare two solvers or two batches, not one of each; --batch and --solver narrow either")
    if are_batches.pop():
        one, other = find_batch(database, first), find_batch(database, second)
        if one == other:
            raise UsageError(f"both sides are batch {one}; name two different ones")
        return Side(name=f"batch {one}", runs=Run.batch_id == one), Side(
            name=f"batch {other}", runs=Run.batch_id == other
        )
    with database.read() as connection:
        ours, theirs = _solvers(connection, first), _solvers(connection, second)
    if set(ours) & set(theirs):
        raise UsageError(f"{first} and {second} take in the same solver; add the parameters that tell them apart")
    return Side(name=first, runs=Run.solver_id.in_(ours)), Side(name=second, runs=Run.solver_id.in_(theirs))


def _solvers(connection: Connection, spec: str) -> list[int]:
    """Those written just so, or else all that it matches; so `astar` can be compared with `astar:weight=2`."""
    found = list(connection.scalars(select(Solver.id).where(Solver.spec == spec))) or solver_ids(connection, (spec,))
    if not found:
        raise UsageError(f"no stored run has the solver {spec}; `puzzlemill stats` lists those that have run")
    return found


def caveats(connection: Connection, workers: Iterable[int], solvers: Iterable[int]) -> list[str]:
    """What differs among these workers and solvers that could change a timing."""
    ran, used = set(workers), set(solvers)
    machines, programs, versions = set(), set(), defaultdict(set)
    for id, host, processor, version in connection.execute(
        select(Worker.id, Worker.host, Worker.processor, Worker.version)
    ):
        if id in ran:
            machines.add(f"{host} ({processor})")
            programs.add(version)
    for id, family, name, version in connection.execute(select(Solver.id, Solver.family, Solver.name, Solver.version)):
        if id in used:
            versions[f"versions of {name} for {family}"].add(version)
    kinds = {"machines": machines, "versions of Puzzlemill": programs, **versions}
    return [f"Timings come from different {kind}: {_some(found)}." for kind, found in kinds.items() if len(found) > 1]


def _some(names: set[str], most: int = 4) -> str:
    return ", ".join(sorted(names)[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
