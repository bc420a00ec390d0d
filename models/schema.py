"""Opening a database: its schema is checked, and created if there is none."""

import secrets
from pathlib import Path

from sqlalchemy import Connection, func, insert, inspect, select, text

from models.database import IN_MEMORY, Database
from models.tables import Base, Identity
from puzzlemill.errors import ServiceError, UsageError

REVISION = "0001"
"""The newest migration. Knowing it here saves loading Alembic at every start."""
MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK_KEY = 0x70757A7A6C65


def open_database(url: str | None) -> Database:
    """The database, ready for use. Any number of processes may meet an empty one at once."""
    database = Database(url)
    if database.in_memory:
        raise UsageError("--database must name a file, as in sqlite:///runs.db; `puzzlemill solve` stores nothing")
    with database.read() as connection:
        found = revision_of(connection)
    if found is None:
        found = migrate(database)
    if found != REVISION:
        raise ServiceError(f"the database {database} has schema {found}, but this program needs {REVISION}")
    return database


def scratch_database() -> Database:
    """An empty database in memory, for runs that are not to be stored."""
    database = Database(IN_MEMORY)
    with database.write() as connection:
        Base.metadata.create_all(connection)
        connection.execute(insert(Identity).values(token=secrets.token_hex(8)))
    return database


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def migrate(database: Database) -> str | None:
    """Apply the missing migrations in one transaction, one process at a time. Returns the revision reached."""
    from alembic import command
    from alembic.config import Config

    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_LOCK_KEY)))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        return revision_of(connection)


def identity_of(database: Database) -> str:
    with database.read() as connection:
        return connection.execute(select(Identity.token)).scalar_one()
