"""The median and the 90th percentile as one SQL aggregate. SQLite has none, so it is given one."""

import json
import math
import sqlite3
from typing import Any, cast

from sqlalchemy import JSON, BigInteger, ColumnElement, Connection, SQLColumnExpression, func, literal_column

_SHARES = (0.5, 0.9)
_LONGEST_PLAIN_TEXT = 100_000
"""Beyond this, NumPy repays the time that it takes to load."""


def median_and_p90(connection: Connection, values: SQLColumnExpression[Any], scale: int = 1) -> ColumnElement[Any]:
    """A list of the two, interpolated as NumPy and pandas do; null if there are no values.

    SQLite passes a group's values as one text of whole numbers, which saves a call into Python for each.
    `scale` is the factor that makes them whole.
    """
    if connection.dialect.name == "sqlite":
        whole = values if scale == 1 else (values * scale).cast(BigInteger)
        return func.median_and_p90(func.group_concat(whole), scale, type_=JSON)
    return func.percentile_cont(literal_column(f"ARRAY{list(_SHARES)}::float8[]")).within_group(values)


def teach_sqlite(connection: Connection) -> None:
    """Also adds `ln`, which SQLite is built without on some systems."""
    driver = cast(sqlite3.Connection, connection.connection.driver_connection)
    if connection.info.get("taught"):
        return
    driver.create_function("median_and_p90", 2, _quantiles, deterministic=True)
    try:
        driver.execute("SELECT ln(1)").close()
    except sqlite3.OperationalError:
        driver.create_function("ln", 1, lambda value: value and math.log(value), deterministic=True)
    connection.info["taught"] = True


def _quantiles(numbers: str | None, scale: int) -> str | None:
    if numbers is None:
        return None
    if len(numbers) > _LONGEST_PLAIN_TEXT:
        import numpy

        found = numpy.quantile(numpy.fromstring(numbers, numpy.int64, sep=","), _SHARES).tolist()
    else:
        ordered = sorted(map(int, numbers.split(",")))
        found = [_at(ordered, share * (len(ordered) - 1)) for share in _SHARES]
    return json.dumps([value / scale for value in found])


def _at(ordered: list[int], rank: float) -> float:
    below, above = ordered[math.floor(rank)], ordered[math.ceil(rank)]
    return below + (above - below) * (rank % 1)
