"""Opening a database: its schema is checked, and created if there is none."""

import glob
import logging
import secrets
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, func, insert, inspect, select, text

from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.models.db.cluster_file import Address
from puzzlemill.models.db.database import IN_MEMORY, Database, data_folder
from puzzlemill.models.tables import Base, IdentityRow

REVISION = "0003"
"""The newest migration; they are numbered in order. Knowing it here saves loading Alembic at every start."""
MIGRATIONS = Path(__file__).parents[1] / "migrations"
_LOCK_KEY = 0x70757A7A6C65


def open_database(url: Address | None, *, upgrade: bool = False) -> Database:
    """The database, ready for use. Any number of processes may meet an empty one at once.

    An older SQLite file is upgraded after a copy is saved. A server is shared, so it is upgraded only if asked.
    """
    database = Database(url)
    if database.in_memory:
        raise UsageError("--database must name a file, as in sqlite:///runs.db; `puzzlemill solve` stores nothing")
    if database.file:
        _make_private(database.file)
    with database.read() as connection:
        found = revision_of(connection)
    if found is None or (found < REVISION and (upgrade or database.is_sqlite)):
        found = _migrate(database)
    if found != REVISION:
        database.close()
        remedy = "stop its workers and run: puzzlemill db upgrade" if found < REVISION else "install a newer Puzzlemill"
        raise ServiceError(f"the database {database} has schema {found}, but this program has {REVISION}; {remedy}")
    return database


def scratch_database() -> Database:
    """An empty database in memory, for runs that are not to be stored."""
    database = Database(IN_MEMORY)
    with database.write() as connection:
        Base.metadata.create_all(connection)
        connection.execute(insert(IdentityRow).values(token=secrets.token_hex(8)))
    return database


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def migrate_to(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _make_private(file: Path) -> None:
    """A new file is for its owner alone, and so is the data folder, which earlier releases left open to everyone.

    SQLite gives its journal the file's mode. Nothing else may open the file: closing it would drop SQLite's locks.
    """
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ServiceError(f"can't create the folder of the database {file}: {error.strerror}") from error
    with suppress(OSError):  # It exists, or else SQLite reports why it can't.
        file.touch(0o600, exist_ok=False)
    if file.parent == data_folder():
        for path in (file.parent, *file.parent.glob(f"{glob.escape(file.name)}*")):
            with suppress(OSError):  # Some file systems have no modes.
                path.chmod(path.stat().st_mode & 0o700)


def _migrate(database: Database) -> str:
    """Apply the missing migrations in one transaction, one process at a time. Returns the revision reached."""
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_LOCK_KEY)))
        found = revision_of(connection)
        if found is not None and found >= REVISION:
            return found
        if found is None and (taken := set(inspect(connection).get_table_names()) & set(Base.metadata.tables)):
            raise ServiceError(f"the database {database} has another program's table {min(taken)}; use an empty one")
        if found is not None and database.file:
            _save_copy(database.file, found)
        migrate_to(connection, REVISION)
    return REVISION


def _save_copy(file: Path, revision: str) -> None:
    copy = file.with_name(f"{file.name}.schema-{revision}.bak")
    copy.touch(0o600)
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    logging.getLogger("puzzlemill").warning("Upgrading the database. A copy of it as it was is in %s", copy)


def identity_of(database: Database) -> str:
    with database.read() as connection:
        return connection.execute(select(IdentityRow.token)).scalar_one()
