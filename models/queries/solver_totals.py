"""What many runs of one solver add up to: in all, and on each puzzle."""

import json
import re
import statistics
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import Double, case, cast, func, select, true

from puzzlemill.core.solving.solver import split_spec
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.tables import BatchRow, RunRow, SolverRow, SourceRow


def solver_order(database: Database) -> dict[str, int]:
    """Each stored spec's place in a listing. Numbers sort as numbers: `cut` comes between dividers of 5 and 20."""
    keys: dict[str, list[Any]] = {}
    for spec, params in database.rows(select(SolverRow.spec, SolverRow.params).order_by(SolverRow.id)):
        name, written = split_spec(spec)
        settings = [  # A default that is text may differ between families, so it sorts as nothing.
            (key, 0, _natural(value if key in written else "")) if isinstance(value, str) else (key, 1, value)
            for key, value in json.loads(params).items()
        ]
        keys.setdefault(spec, [_natural(name), settings, spec])
    return {spec: place for place, spec in enumerate(sorted(keys, key=keys.__getitem__))}


def _natural(text: str) -> list[str | int]:
    """Sorts `team2` before `team10`."""
    return [int(piece) if place % 2 else piece for place, piece in enumerate(re.split(r"([0-9]{1,18})", text))]


class SolverTally(NamedTuple):
    family: str
    spec: str
    status: str
    runs: int
    optimal: int | None
    mean_length: float | None
    seconds: float | None


def by_solver(database: Database, filters: Filters) -> list[SolverTally]:
    figures = (
        func.count(),
        func.nullif(func.count(case((RunRow.optimal == true(), 1))), 0),
        cast(func.avg(RunRow.length), Double),
        func.sum(RunRow.solve_seconds),
    )
    groups = (SolverRow.family, SolverRow.spec, RunRow.status)
    query = select(*groups, *figures).join(SolverRow, SolverRow.id == RunRow.solver_id)
    query = query.where(*conditions(database, filters)).group_by(*groups)
    tallies, order = list(map(SolverTally._make, database.rows(query))), solver_order(database)
    return sorted(tallies, key=lambda each: (each.family, order[each.spec], each.status))


@dataclass(frozen=True, kw_only=True)
class Spread:
    """The lengths that one solver's runs reached on one source."""

    source_id: int
    solver_id: int
    source: str
    index: int
    name: str | None
    spec: str
    runs: int
    lengths: dict[int, int]
    """How many runs ended at each length, shortest first."""
    best_seed: int | None
    """The lowest seed that reached the best."""
    best_run: int | None

    @property
    def solved(self) -> int:
        return sum(self.lengths.values())

    @property
    def best(self) -> int | None:
        return min(self.lengths, default=None)

    @property
    def worst(self) -> int | None:
        return max(self.lengths, default=None)

    @property
    def median(self) -> float | None:
        return median_of(self.lengths)

    @property
    def share_at_best(self) -> float:
        """Of the solved runs."""
        return self.lengths[min(self.lengths)] / self.solved


def median_of(lengths: dict[int, int]) -> float | None:
    """From how many runs ended at each length."""
    return statistics.median(Counter(lengths).elements()) if lengths else None


def spreads(database: Database, batch: int) -> list[Spread]:
    """One for each source and solver; none unless some solver ran more than once on a source."""
    groups = (RunRow.source_id, RunRow.solver_id, RunRow.length)
    figures = (func.count().label("runs"), func.min(RunRow.seed).label("seed"), func.min(RunRow.id).label("run"))
    counted = select(*groups, *figures).where(RunRow.batch_id == batch).group_by(*groups).subquery()
    query = (
        select(counted, SourceRow.path, SourceRow.number, SourceRow.name, SolverRow.spec, SolverRow.randomised)
        .join(SourceRow, SourceRow.id == counted.c.source_id)
        .join(SolverRow, SolverRow.id == counted.c.solver_id)
        .order_by(counted.c.source_id, counted.c.solver_id, counted.c.length.nulls_last())
    )
    found, planned = [], _planned_runs(database, batch)
    with database.read() as connection:
        for _, group in groupby(connection.execute(query), lambda row: (row.source_id, row.solver_id)):
            best, *others = group
            found.append(
                Spread(
                    source_id=best.source_id,
                    solver_id=best.solver_id,
                    source=best.path,
                    index=best.number,
                    name=best.name,
                    spec=best.spec,
                    runs=max(sum(row.runs for row in (best, *others)), planned[best.randomised]),
                    lengths={row.length: row.runs for row in (best, *others) if row.length is not None},
                    best_seed=best.seed if best.randomised and best.length is not None else None,
                    best_run=None if best.length is None else best.run,
                )
            )
    order = solver_order(database)
    found.sort(key=lambda each: (each.source_id, order[each.spec]))
    return found if any(spread.runs > 1 for spread in found) else []


def _planned_runs(database: Database, batch: int) -> dict[bool, int]:
    """How many runs a source was to get, by whether the solver takes a seed. A huge batch has no rows for some."""
    asked = database.scalar(select(BatchRow.request).where(BatchRow.id == batch))
    options = asked["options"] if asked and not asked["retry"] else {}
    repeats = options.get("repeat") or 1
    return {False: repeats, True: repeats * options.get("restarts", 1)}
