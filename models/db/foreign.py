"""Reading a database without changing it: no upgrade, no backup file, no switch of SQLite's journal."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    DateTime,
    MetaData,
    NullPool,
    Text,
    create_engine,
    func,
    select,
    type_coerce,
)

from puzzlemill.core.errors import UsageError
from puzzlemill.models.db.cluster_file import Address
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import REVISION, migrate_to, revision_of

_PAGE = 2000
_WAL_VERSIONS = b"\2\2"


class ForeignDatabase(Database):
    def __init__(self, url: Address | None) -> None:
        if str(url).startswith("sqlite:///") and not Path(file := str(url).removeprefix("sqlite:///")).is_file():
            raise UsageError(f"there is no file {file}")
        super().__init__(url)
        if self.file:
            uri = f"{self.file.resolve().as_uri()}?{_traceless_mode(self.file.resolve())}"
            self.engine = create_engine(
                "sqlite://",
                creator=lambda: sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None),
                poolclass=NullPool,
            )

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection that sees the database as it is now, whatever others go on to write."""
        with self.read() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("PRAGMA query_only = ON")
                connection.exec_driver_sql("BEGIN")
            else:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield connection


@contextmanager
def at_current_schema(database: ForeignDatabase) -> Iterator[Connection]:
    """A snapshot of the database, to be read at leisure.

    A temporary copy stands in for one with an older schema, and for a SQLite file, whose writers wait for a reader.
    """
    with TemporaryDirectory() as folder, closing(Database(f"sqlite:///{folder}/copy.db")) as copy:
        with database.snapshot() as connection:
            revision = _known_revision(database, connection)
            if revision == REVISION and not database.is_sqlite:
                yield connection
                return
            if database.is_sqlite:
                with closing(sqlite3.connect(Path(folder, "copy.db"))) as target:
                    connection.connection.backup(target)
            else:
                with copy.write() as writing:
                    migrate_to(writing, revision)
                    _copy_tables(connection, writing)
        if revision < REVISION:
            with copy.write() as writing:
                migrate_to(writing, REVISION)
        with copy.read() as reading:
            yield reading


def _known_revision(database: Database, connection: Connection) -> str:
    revision = revision_of(connection)
    if revision is None:
        raise UsageError(f"{database} is not a Puzzlemill database")
    if revision > REVISION:
        raise UsageError(f"{database} has schema {revision}, but this program has {REVISION}; install a newer one")
    return revision


def portable(connection: Connection, column: ColumnElement[Any]) -> ColumnElement[Any]:
    """The column as a plain value that both databases take in bulk: JSON as text, and times as SQLite has them."""
    kind = getattr(column.type, "impl", column.type)
    value: ColumnElement[Any]
    if connection.dialect.name == "sqlite":
        value = type_coerce(column, Text) if isinstance(kind, DateTime | JSON) else column
    elif isinstance(kind, DateTime):
        value = func.to_char(func.timezone("UTC", column), "YYYY-MM-DD HH24:MI:SS.US")
    else:
        value = column.cast(Text) if isinstance(kind, JSON) else column
    return value.label(column.name)


def _traceless_mode(file: Path) -> str:
    """For a file that an earlier release left in WAL mode.

    SQLite leaves a WAL's files behind if it opens read-only, and empties a WAL that it finds if it doesn't.
    """
    if file.with_name(f"{file.name}-wal").exists():
        return "mode=ro"
    if os.access(file, os.W_OK) and os.access(file.parent, os.W_OK):
        return "mode=rw"
    with suppress(OSError), file.open("rb") as header:
        if header.read(20)[18:] == _WAL_VERSIONS:
            return "immutable=1"  # It takes no locks, but there is no other way without a WAL's files.
    return "mode=ro"


def _copy_tables(source: Connection, sqlite: Connection) -> None:
    """Between two databases of one schema."""
    schema = MetaData()
    schema.reflect(sqlite)
    for table in schema.sorted_tables:
        sqlite.execute(table.delete())
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        insert = f"INSERT INTO {table.name} ({names}) VALUES ({', '.join('?' * len(table.columns))})"
        rows = select(*(portable(source, column) for column in table.columns)).execution_options(yield_per=_PAGE)
        for page in source.execute(rows).partitions():
            sqlite.exec_driver_sql(insert, list(map(tuple, page)))
