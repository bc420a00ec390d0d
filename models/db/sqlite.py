"""Connections to SQLite, which keep the file whole by itself and hold it no longer than they must.

WAL mode is never used: it damages a file that two hosts share, and keeps committed results in a second file. The price
is that nobody can commit while a query reads, so no query may be left half read.
"""

import sqlite3
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVarTuple
from weakref import WeakSet

from sqlalchemy import Connection, Row, Select, column, insert, label, select, table

Columns = TypeVarTuple("Columns")

_BUSY_SECONDS = 120
_SETTINGS = ("journal_mode = DELETE", "synchronous = EXTRA", "foreign_keys = ON", "cache_size = -8192")


def open_sqlite(file: Path | None) -> sqlite3.Connection:
    """None is a database in memory."""
    options: dict[str, Any] = {"timeout": _BUSY_SECONDS, "isolation_level": None, "check_same_thread": False}
    connection = sqlite3.connect(file or ":memory:", factory=_FileConnection if file else sqlite3.Connection, **options)
    try:
        for setting in _SETTINGS:
            connection.execute(f"PRAGMA {setting}").close()
    except sqlite3.Error:
        connection.close()
        raise
    return connection


class _FileConnection(sqlite3.Connection):
    """Ends its half-read queries when SQLAlchemy gives it back with a rollback, or closes it after an interrupt."""

    @cached_property
    def _cursors(self) -> WeakSet[sqlite3.Cursor]:
        return WeakSet()

    def cursor(self, *arguments: Any, **options: Any) -> Any:
        self._cursors.add(cursor := super().cursor(*arguments, **options))
        return cursor

    def rollback(self) -> None:
        self._end_queries()
        super().rollback()

    def close(self) -> None:
        self._end_queries()
        super().close()

    def _end_queries(self) -> None:
        while self._cursors:
            self._cursors.pop().close()


def streamed(connection: Connection, query: Select[*Columns]) -> Iterator[Row[*Columns]]:
    """The query's rows, for a reader that may be slow. This must be the last use of the connection.

    From a SQLite file, the rows are first copied to a temporary table, and reading that holds up no writer.
    """
    if connection.dialect.name == "sqlite" and connection.engine.url.database:
        selected = query.selected_columns
        spool = table("spool", *(column(f"c{place}", each.type) for place, each in enumerate(selected)))
        connection.detach()  # It is then closed, and not used again, which removes the table.
        connection.exec_driver_sql(f"CREATE TEMP TABLE spool ({', '.join(spool.c.keys())})")
        connection.execute(insert(spool).from_select(list(spool.c), query))
        query = select(*map(label, selected.keys(), spool.c)).order_by(column("rowid"))
    with connection.execute(query.execution_options(yield_per=500)) as rows:
        yield from rows
