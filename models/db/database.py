"""Connections and transactions, on SQLite and PostgreSQL."""

import math
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from sqlalchemy import URL, Connection, Engine, Row, Select, StaticPool, create_engine, exc, make_url

from puzzlemill.core.errors import PuzzlemillError, ServiceError, UsageError
from puzzlemill.models.db.cluster_file import Address, ClusterFile
from puzzlemill.models.db.sqlite import open_sqlite
from puzzlemill.models.db.urls import check_url, mask

Value = TypeVar("Value")
Columns = TypeVarTuple("Columns")

IN_MEMORY = "sqlite://"
_SWITCH_SECONDS = 5
_FREE_SPACE = "free some space, and then `puzzlemill wait` finishes any batch that was under way"
_MAKE_WRITABLE = "make the file and its folder writable, or name another with --database"
_REMEDIES: dict[int | str, str] = {
    sqlite3.SQLITE_FULL: _FREE_SPACE,
    sqlite3.SQLITE_IOERR: f"check the disk; if a quota is used up, {_FREE_SPACE}",
    sqlite3.SQLITE_READONLY: _MAKE_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _MAKE_WRITABLE,
    sqlite3.SQLITE_CORRUPT: "the file is damaged: restore a backup, or save what is left with sqlite3's .recover",
    sqlite3.SQLITE_NOTADB: "it is damaged or another kind of file: restore a backup, or name another with --database",
    sqlite3.SQLITE_BUSY: "another program holds it, such as a notebook or a paused command: close that",
    "53100": _FREE_SPACE,
    "42501": "the database user must own the database: ALTER DATABASE name OWNER TO user",
}
"""By SQLite's result code, or PostgreSQL's SQLSTATE."""
_CONNECTING_REMEDIES = {
    "too many clients": "raise PostgreSQL's max_connections, or run fewer slots",
    "Connection refused": "is PostgreSQL running there?",
}
"""By their words, because libpq gives no code when it can't connect."""
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "application_name": "puzzlemill",
    "client_encoding": "utf8",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_POSTGRESQL_BEGIN = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL jit = off"
"""One round trip. Without the timeout, a frozen process would keep its runs locked beyond their lease.

Compiling a statement on many rows takes longer than running it.
"""
_FAULTY_SQLSTATES = ("0A", "21", "22", "42", "54")
"""PostgreSQL's classes of errors for what is unsupported, miscounted, out of range, misspelt or too large."""
_NO_PRIVILEGE = "42501"


class QueryError(PuzzlemillError):
    """The database works, but refuses this statement or one of its values. Waiting won't help."""


class Database:
    """A database that threads may share. Whatever keeps it from being used is raised as `ServiceError`."""

    def __init__(self, url: Address | None) -> None:
        """`None` is the SQLite file in the user's data folder."""
        self._cluster = url if isinstance(url, ClusterFile) else None
        self.url = _parse("postgresql://" if self._cluster else str(url)) if url else _default_url()
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.file = (
            Path(self.url.database) if self.is_sqlite and self.url.database not in (None, "", ":memory:") else None
        )
        self.in_memory = self.is_sqlite and not self.file
        self.longest_call = math.inf
        """Seconds after which a call to PostgreSQL is given up, even if the server says that it is at work on it."""
        if self.is_sqlite:
            self.engine = _sqlite_engine(self.url, self.file)
        else:
            from puzzlemill.models.db.postgresql import postgresql_engine

            self.engine = postgresql_engine(self.url, lambda: self.longest_call, self._cluster)
        # SQLite has one writer at a time, and waiting here is quicker than its own polling.
        self._write_lock: AbstractContextManager[object] = threading.RLock() if self.is_sqlite else nullcontext()
        self._read_lock = self._write_lock if self.in_memory else nullcontext()

    def __str__(self) -> str:
        return str(
            self.file or self._cluster or mask(self.url.set(query={}).render_as_string().replace("+psycopg", ""))
        )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._read_lock, self._connection() as connection:
            yield connection

    @contextmanager
    def glance(self) -> Iterator[Connection]:
        """`read` without a transaction, which saves two round trips. Streaming and SET LOCAL need one."""
        with self.read() as connection:
            yield connection if self.is_sqlite else connection.execution_options(isolation_level="AUTOCOMMIT")

    def rows(self, query: Select[*Columns]) -> Sequence[Row[*Columns]]:
        with self.glance() as connection:
            return connection.execute(query).all()

    def scalars(self, query: Select[Value]) -> list[Value]:
        with self.glance() as connection:
            return list(connection.scalars(query))

    def scalar(self, query: Select[Value]) -> Value | None:
        with self.glance() as connection:
            return connection.scalar(query)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction, committed unless the block raises."""
        with self.single() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else _POSTGRESQL_BEGIN)
            yield connection

    @contextmanager
    def single(self) -> Iterator[Connection]:
        """For one statement that commits itself, which saves the round trips of a transaction."""
        with self._write_lock, self.glance() as connection:
            yield connection

    def close(self) -> None:
        """Close idle connections. The next use opens new ones."""
        self.engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except exc.IntegrityError:
            raise
        except (exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            original = getattr(error, "orig", error)
            cause = str(original).strip().partition("\n")[0]
            if _is_faulty(original):
                raise QueryError(mask(f"the database {self} refused a statement: {cause}")) from error
            advice = f"; {remedy}" if (remedy := _remedy(original)) else ""
            raise ServiceError(mask(f"can't use the database {self}: {cause}{advice}")) from error


def data_folder() -> Path:
    """Where the default database is."""
    import platformdirs

    return platformdirs.user_data_path("puzzlemill")


def retry_while(
    passing: Callable[[BaseException], bool], action: Callable[[], Value], *, seconds: float, pause: float = 0.01
) -> Value:
    """Call `action` again for as long as it fails with a passing error, but for at most `seconds`."""
    try:
        return action()
    except Exception as error:
        if not passing(error):
            raise
    from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random  # Few commands get this far.

    retrying = Retrying(
        retry=retry_if_exception(passing),
        stop=stop_after_delay(seconds),
        wait=wait_random(pause / 2, pause * 1.5),
        reraise=True,
    )
    return retrying(action)


def _code(error: BaseException) -> int | str | None:
    """SQLite's primary result code, or PostgreSQL's SQLSTATE."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    return getattr(error, "sqlstate", None)


def _remedy(error: BaseException) -> str | None:
    if code := _code(error):
        return _REMEDIES.get(code)
    return next((remedy for words, remedy in _CONNECTING_REMEDIES.items() if words in str(error)), None)


def _is_faulty(error: BaseException) -> bool:
    """Whether the statement is to blame for a driver's error, and not the database."""
    if isinstance(error, sqlite3.Error):
        return _code(error) in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_RANGE)
    from psycopg import DataError, ProgrammingError

    if state := _code(error):
        return str(state).startswith(_FAULTY_SQLSTATES) and state != _NO_PRIVILEGE
    return isinstance(error, DataError | ProgrammingError)


def _default_url() -> URL:
    return URL.create("sqlite", database=str(data_folder() / "puzzlemill.db"))


def _parse(text: str) -> URL:
    check_url(text, "--database", ("sqlite", "postgresql", "postgres"))
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise UsageError("--database is not like sqlite:///runs.db or postgresql://user:password@host/name") from None
    if url.get_backend_name() == "sqlite":
        if "uri" in url.query:
            raise UsageError("--database takes a plain path for SQLite, as in sqlite:///runs.db")
        return url.set(drivername="sqlite")
    return url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **url.query})


def _sqlite_engine(url: URL, file: Path | None) -> Engine:
    def connect() -> sqlite3.Connection:
        # A file leaves WAL mode only when nobody else has it open, and that doesn't wait for the busy timeout.
        return retry_while(
            lambda error: _code(error) == sqlite3.SQLITE_BUSY, lambda: open_sqlite(file), seconds=_SWITCH_SECONDS
        )

    pool: dict[str, Any] = {"max_overflow": -1, "pool_use_lifo": True} if file else {"poolclass": StaticPool}
    return create_engine(url, creator=connect, **pool)
