"""The series of figures that a batch's plots are drawn from."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Run, Solver, Source
from sqlalchemy import and_, case, func, select, true

from puzzlemill.core.result import UNFINISHED, Status

Times = dict[int, float | None]
"""By source, the mean seconds of the runs that solved it; None if none did."""
_TRIED = Run.status.not_in([*UNFINISHED, Status.CANCELLED])


@dataclass(kw_only=True)
class Restarts:
    """One randomised solver on one source. A seed that was repeated counts once."""

    count: int = 0
    lengths: Counter[int] = field(default_factory=Counter)
    records: list[tuple[int, int]] = field(default_factory=list)
    """In order of seed, each restart that beat all before it: its number from 1, and its length."""

    def add(self, length: int | None) -> None:
        self.count += 1
        if length is not None:
            self.lengths[length] += 1
            if not self.records or length < self.records[-1][1]:
                self.records.append((self.count, length))


class RestartedSource(NamedTuple):
    source: str
    number: int
    name: str | None
    solvers: dict[str, Restarts]


def solve_times(database: Database, batch: int) -> dict[str, Times]:
    """By solver. A source that a solver has not tried, or has proved unsolvable, is left out."""
    seconds = func.avg(case((Run.status == Status.SOLVED, Run.solve_seconds))).label("seconds")
    means = (
        select(Run.source_id, Run.solver_id, seconds)
        .where(Run.batch_id == batch, _TRIED, Run.status != Status.UNSOLVABLE)
        .group_by(Run.source_id, Run.solver_id)
        .subquery()
    )
    query = select(Solver.spec, means.c.source_id, means.c.seconds).join(Solver, Solver.id == means.c.solver_id)
    times = defaultdict[str, Times](dict)
    with database.read() as connection:
        for spec, source, mean in connection.execution_options(yield_per=5000).execute(query):
            times[spec][source] = mean
    return dict(sorted(times.items()))


def restarted_sources(database: Database, batch: int, most: int) -> tuple[list[RestartedSource], int]:
    """The first sources that a randomised solver has solved from several seeds, and how many such there are."""
    with database.read() as connection:
        specs = dict(connection.execute(select(Solver.id, Solver.spec).where(Solver.randomised == true())).all())
        restart = and_(Run.batch_id == batch, Run.solver_id.in_(specs), _TRIED)
        solved = select(Run.source_id).where(restart, Run.length.is_not(None)).group_by(Run.source_id, Run.solver_id)
        sources = sorted(set(connection.scalars(solved.having(func.min(Run.seed) < func.max(Run.seed)))))
        places = select(Source.id, Source.path, Source.number, Source.name).where(Source.id.in_(sources[:most]))
        found = {
            source: RestartedSource(path, number, name, defaultdict(Restarts))
            for source, path, number, name in connection.execute(places.order_by(Source.id))
        }
        seeds = (Run.source_id, Run.solver_id, Run.seed)
        query = select(*seeds, func.min(Run.length)).where(restart, Run.source_id.in_(found)).group_by(*seeds)
        for source, solver, _, length in connection.execution_options(yield_per=5000).execute(query.order_by(*seeds)):
            found[source].solvers[specs[solver]].add(length)
    return list(found.values()), len(sources)
