"""A connection for queries that sort or group the whole history."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from puzzlemill.models.db.database import Database


@contextmanager
def analysing(database: Database) -> Iterator[Connection]:
    """A connection that is set up for sorting and grouping the whole history."""
    with database.read() as connection:
        if not database.is_sqlite:
            connection.exec_driver_sql("SET LOCAL work_mem = '128MB'; SET LOCAL jit = off")
            yield connection
            return
        # SQLite sorts in pieces as large as its cache. Small ones fit the processor's, and threads can share them.
        usual = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
        connection.exec_driver_sql("PRAGMA threads = 2").close()
        connection.exec_driver_sql("PRAGMA cache_size = -2000")
        try:
            yield connection
        finally:
            if not connection.invalidated:
                connection.exec_driver_sql(f"PRAGMA cache_size = {usual}")
