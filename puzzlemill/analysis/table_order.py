"""A batch's puzzles in the order of one column of its table of results."""

from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import select

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.labels import stored_solvers
from puzzlemill.analysis.run_columns import RunColumns, read_runs
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import Status
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.result_table import status_merit
from puzzlemill.models.tables import RunRow, SourceRow


class Order(NamedTuple):
    column: str
    """`puzzle`, `best`, or a solver's `moves` or `time`. Empty for the order of reading."""
    spec: str = ""
    descending: bool = False

    @classmethod
    def parse(cls, text: str | None) -> Self:
        """From text such as `best` or `-time:bfs`."""
        column, _, spec = (text or "").removeprefix("-").partition(":")
        if text and column not in (("moves", "time") if spec else ("puzzle", "best")):
            raise UsageError("sort must be puzzle, best, moves:SOLVER or time:SOLVER, with - in front to reverse it")
        return cls(column, spec, (text or "").startswith("-"))


def sources_in_order(database: Database, batch: int, order: Order, limit: int, offset: int) -> list[int]:
    """The ids of one page. Empty cells come last either way, and equal ones in the order of reading."""
    if order.column in ("", "puzzle"):
        columns = (SourceRow.path, SourceRow.number) if order.column else ()
        query = select(SourceRow.id).where(SourceRow.batch_id == batch)
        query = query.order_by(*(each.desc() if order.descending else each for each in columns), SourceRow.id)
        return database.scalars(query.limit(limit).offset(offset))
    column = "solve_seconds" if order.column == "time" else "length"
    key = "solver_id" if order.spec else "puzzle_id"
    runs = read_runs(database, [RunRow.batch_id == batch], ["source_id", key, column], so_far=not order.spec)
    sources, values = Groups(runs["source_id"]), runs[column]
    if order.spec:
        solvers = [id for id, each in stored_solvers(database).items() if each.spec == order.spec]
        if not (own := np.isin(runs["solver_id"], solvers)).any():
            raise UsageError(f"batch {batch} has no solver {order.spec} to sort by")
        values = np.where(own & _has_shown_status(runs, sources, own), values, np.nan)
    else:
        puzzles = Groups(runs["puzzle_id"])
        values = puzzles.min(values)[puzzles.of_row]
    keys = sources.mean(values) if order.column == "time" else sources.min(values)
    ranking = np.argsort(-keys if order.descending else keys, kind="stable")
    page: list[int] = runs["source_id"][sources.first][ranking][offset : offset + limit].tolist()
    return page


def _has_shown_status(runs: RunColumns, sources: Groups, own: Array) -> Array:
    """Which runs have the `status` of their `Cell`."""
    has = {status: runs.has_status(status) for status in sorted(Status)}
    merits = np.array([status_merit(status, sources.count(own & each)) for status, each in has.items()])
    shown: Array = np.array([*has.values()])[merits.argmax(axis=0)[sources.of_row], np.arange(len(runs))]
    return shown
