"""Many runs in a few rows."""

from typing import NamedTuple

from sqlalchemy import Double, case, cast, func, select, true

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.tables import RunRow, SolverRow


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
    with database.read() as connection:
        query = (
            select(*groups, *figures)
            .join(SolverRow, SolverRow.id == RunRow.solver_id)
            .where(*conditions(connection, filters))
        )
        return list(map(SolverTally._make, connection.execute(query.group_by(*groups).order_by(*groups))))
