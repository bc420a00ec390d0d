"""The runs that figures are made from.

If batch 2 reused a run of batch 1, `stats` counts that work once. With `--batch 2` it counts for batch 2.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.quantiles import teach_sqlite
from puzzlemill.models.tables import Run
from sqlalchemy import ColumnElement, Connection, Select, SQLColumnExpression, func, select


@contextmanager
def analysing(database: Database) -> Iterator[Connection]:
    """A connection that is set up for sorting and grouping the whole history."""
    with database.read() as connection:
        if not database.is_sqlite:
            connection.exec_driver_sql("SET LOCAL work_mem = '128MB'; SET LOCAL jit = off")
            yield connection
            return
        teach_sqlite(connection)
        # SQLite sorts in pieces as large as its cache. Small ones fit the processor's, and threads can share them.
        usual = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
        connection.exec_driver_sql("PRAGMA threads = 2").close()
        connection.exec_driver_sql("PRAGMA cache_size = -2000")
        try:
            yield connection
        finally:
            if not connection.invalidated:
                connection.exec_driver_sql(f"PRAGMA cache_size = {usual}")


def counted_once(
    runs: Select[*tuple[Any, ...]],
    where: Sequence[ColumnElement[bool]],
    within: Sequence[SQLColumnExpression[Any]] = (),
) -> list[Select[*tuple[Any, ...]]]:
    """Two queries to be united: the matching originals, and one copy of each original that does not match.

    Runs that differ in something of `within`, an expression on `runs`, never stand for each other.
    """
    scopes: list[ColumnElement[Any]] = [scope.label(f"scope_{number}") for number, scope in enumerate(within)]
    copies = select(Run.id, Run.reused_from, *scopes).where(Run.reused_from.is_not(None), *where).subquery()
    same = [scope == copies.c[label.name] for scope, label in zip(within, scopes, strict=True)]
    original = select(Run.id).where(Run.id == copies.c.reused_from, *where, *same).correlate(copies)
    stand_ins = select(func.min(copies.c.id)).where(~original.exists()).group_by(*list(copies.c)[1:])
    return [runs.where(*where, Run.reused_from.is_(None)), runs.where(Run.id.in_(stand_ins))]
