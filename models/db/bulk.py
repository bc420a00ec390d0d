"""Writing thousands of rows at once, in the quickest way that each database has."""

import json
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Dialect, Insert

from puzzlemill.models.clock import now
from puzzlemill.models.tables import Base

Row = Sequence[Any]
"""Numbers, text, booleans and None, in the order of the columns."""


def insert_row(connection: Connection, statement: Insert) -> int:
    """Insert one row and return its id. SQLite has RETURNING only from 3.35."""
    key = connection.execute(statement).inserted_primary_key
    assert key is not None
    return int(key[0])


def insert_rows(connection: Connection, model: type[Base], columns: Sequence[str], rows: Sequence[Row]) -> None:
    """Insert the rows; they get their ids in this order."""
    if not rows:
        return
    target = f"{model.__tablename__} ({_listed(columns)})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({_marks(columns)})", list(map(tuple, rows)))
        return
    with connection.connection.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:  # type: ignore[attr-defined]
        for row in rows:
            copy.write_row(row)


def intern_rows(
    connection: Connection, model: type[Base], columns: Sequence[str], rows: Sequence[Row]
) -> dict[str, int]:
    """The id of each row by its first column, `digest`. Rows that are missing are inserted."""
    table = model.__tablename__
    # Two transactions that insert in the same order can't deadlock.
    rows = sorted({row[0]: row for row in rows}.values(), key=itemgetter(0))
    digests = [row[0] for row in rows]
    insert = f"INSERT INTO {table} ({_listed(columns)})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            f"{insert} VALUES ({_marks(columns)}) ON CONFLICT DO NOTHING", list(map(tuple, rows))
        )
        wanted = "SELECT value FROM json_each(?)"
    else:
        given = _postgresql_rows(connection.dialect, model, columns)
        connection.exec_driver_sql(f"{insert} {given} ON CONFLICT DO NOTHING", (_as_json(rows), len(rows)))
        wanted = "SELECT json_array_elements_text(%s::json)"
    query = f"SELECT digest, id FROM {table} WHERE digest IN ({wanted})"
    return dict(map(tuple, connection.exec_driver_sql(query, (json.dumps(digests),)).all()))


def update_rows(
    connection: Connection, model: type[Base], columns: Sequence[str], rows: Sequence[Row], *, stamp: str
) -> None:
    """Set these columns, and the column `stamp` to the time. Each row has the columns' values, then the id."""
    statement = _update_statement(connection.dialect, model, tuple(columns), stamp)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(statement, list(map(tuple, rows)))
    else:
        connection.exec_driver_sql(statement, (_as_json(rows), len(rows)))


@lru_cache(maxsize=16)
def _update_statement(dialect: Dialect, model: type[Base], columns: tuple[str, ...], stamp: str) -> str:
    table, moment = model.__tablename__, now().compile(dialect=dialect, compile_kwargs={"literal_binds": True})
    start = f"UPDATE {table} SET {stamp} = {moment}, ({_listed(columns)})"
    if dialect.name == "sqlite":
        return f"{start} = ({_marks(columns)}) WHERE id = ?"
    values = ", ".join(f'given."{column}"' for column in columns)
    given = _postgresql_rows(dialect, model, [*columns, "id"])
    return f"{start} = ROW({values}) FROM ({given}) given WHERE {table}.id = given.id"


def _postgresql_rows(dialect: Dialect, model: type[Base], columns: Sequence[str]) -> str:
    """A query for the rows in one JSON parameter, which the driver sends much sooner than an array per column.

    The second parameter is their number. The planner would assume a hundred, and scan a whole table to update one.
    """
    kinds = [model.__table__.columns[column].type.compile(dialect) for column in columns]
    fields = (f'(item->>{at})::{kinds[at]} AS "{column}"' for at, column in enumerate(columns))
    return f"SELECT {', '.join(fields)} FROM jsonb_array_elements(%s::jsonb) item LIMIT %s"


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _marks(columns: Sequence[str]) -> str:
    return ", ".join("?" * len(columns))


def _as_json(rows: Sequence[Row]) -> str:
    """Without escapes for other alphabets, which a SQL_ASCII database refuses."""
    return json.dumps(rows, ensure_ascii=False)
