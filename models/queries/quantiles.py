"""The median and the 90th percentile as one SQL aggregate. SQLite has none, so it is given one."""

import json
import math
import sqlite3
import statistics
from typing import Any, cast

from sqlalchemy import JSON, BigInteger, ColumnElement, Connection, SQLColumnExpression, func, literal_column

_SHARES = (0.5, 0.9)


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
    import numpy

    # NumPy sorts a large group sooner, but its own `quantile` is slow to call for each of many small ones.
    ordered = numpy.sort(numpy.fromstring(numbers, numpy.int64, sep=",")).tolist()
    deciles = statistics.quantiles(ordered * 2 if len(ordered) == 1 else ordered, n=10, method="inclusive")
    return json.dumps([deciles[round(10 * share) - 1] / scale for share in _SHARES])
