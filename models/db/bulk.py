"""Writing thousands of rows at once, in the quickest way that each database has."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Dialect, Insert

from puzzlemill.models.clock import now
from puzzlemill.models.tables import Base

Row = Sequence[Any]
"""Numbers, text, booleans and None, in the order of the columns."""
Column = Sequence[Any]
"""The same, in the order of the rows."""
_MOST_VALUES_ROWS = 512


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
        for values, parameters in _sqlite_rows(rows):
            connection.exec_driver_sql(f"INSERT INTO {target} {values}", parameters)
        return
    with connection.connection.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:  # type: ignore[attr-defined]
        for row in rows:
            copy.write_row(row)


def intern_rows(
    connection: Connection, model: type[Base], columns: Sequence[str], rows: Sequence[Row]
) -> dict[str, int]:
    """The id of each row by its first column, `digest`. Rows that are missing are inserted."""
    if not rows:
        return {}
    table = model.__tablename__
    # Two transactions that insert in the same order can't deadlock.
    rows = sorted({row[0]: row for row in rows}.values(), key=itemgetter(0))
    digests = [row[0] for row in rows]
    insert, known = f"INSERT INTO {table} ({_listed(columns)})", f"FROM {table} WHERE digest IN"
    if connection.dialect.name == "sqlite":
        for values, parameters in _sqlite_rows(rows):
            connection.exec_driver_sql(f"{insert} {values} ON CONFLICT DO NOTHING", parameters)
        ids = f"SELECT json_group_object(digest, id) {known} (SELECT value FROM json_each(?))"
    else:
        given, lists = _postgresql_rows(connection.dialect, model, tuple(columns)), zip(*rows, strict=True)
        connection.exec_driver_sql(f"{insert} {given} ON CONFLICT DO NOTHING", (*map(_as_json, lists), len(rows)))
        ids = f"SELECT json_object_agg(digest, id)::text {known} (SELECT json_array_elements_text(%s::json))"
    return dict(json.loads(connection.exec_driver_sql(ids, (_as_json(digests),)).scalar_one()))


def update_rows(
    connection: Connection, model: type[Base], ids: Sequence[int], columns: Mapping[str, Column], *, stamp: str
) -> None:
    """Set these columns of the rows with these ids, and set the column `stamp` to one time for all of them."""
    table, dialect = model.__tablename__, connection.dialect
    given = {name: values for name, values in columns.items() if values.count(None) < len(ids)}
    emptied = [f'"{name}" = NULL' for name in columns if name not in given]  # This is quicker than sending the NULLs.
    if dialect.name == "sqlite":
        moment = connection.exec_driver_sql(f"SELECT {_now(dialect)}").scalar_one()
        changes = ", ".join([*(f'"{name}" = ?' for name in (stamp, *given)), *emptied])
        rows = list(zip([moment] * len(ids), *given.values(), ids, strict=True))
        connection.exec_driver_sql(f"UPDATE {table} SET {changes} WHERE id = ?", rows)
    else:
        changes = ", ".join([f"{stamp} = {_now(dialect)}", *(f'"{name}" = given."{name}"' for name in given), *emptied])
        source = _postgresql_rows(dialect, model, (*given, "id"))
        statement = f"UPDATE {table} SET {changes} FROM ({source}) given WHERE {table}.id = given.id"
        connection.exec_driver_sql(statement, (*map(_as_json, (*given.values(), ids)), len(ids)))


def _sqlite_rows(rows: Sequence[Row]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """VALUES clauses and their parameters. Their lengths are powers of two, so that few statements are compiled.

    `executemany` gives up the interpreter's lock for each row, and waits long to get it back from a thread that reads.
    """
    done = 0
    while done < len(rows):
        size = min(1 << (len(rows) - done).bit_length() - 1, _MOST_VALUES_ROWS)
        marks = f"({','.join('?' * len(rows[0]))})"
        yield f"VALUES {','.join([marks] * size)}", tuple(chain.from_iterable(rows[done : done + size]))
        done += size


@lru_cache(maxsize=8)
def _now(dialect: Dialect) -> str:
    return str(now().compile(dialect=dialect, compile_kwargs={"literal_binds": True}))


@lru_cache(maxsize=64)
def _postgresql_rows(dialect: Dialect, model: type[Base], columns: tuple[str, ...]) -> str:
    """A query for rows that come as a JSON parameter for each column. The driver sends an array much more slowly.

    The last parameter is their number. The planner would assume a hundred, and scan a whole table to update one.
    """
    kinds = (model.__table__.columns[column].type.compile(dialect) for column in columns)
    fields = ", ".join(f'"{column}"::{kind}' for column, kind in zip(columns, kinds, strict=True))
    lists = ", ".join(["json_array_elements_text(%s::json)"] * len(columns))
    return f"SELECT {fields} FROM ROWS FROM ({lists}) AS lists ({_listed(columns)}) LIMIT %s"


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _as_json(values: Column) -> str:
    """Without escapes for other alphabets, which a SQL_ASCII database refuses."""
    return json.dumps(values, ensure_ascii=False)
