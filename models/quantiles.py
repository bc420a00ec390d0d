"""The median and the 90th percentile as one SQL aggregate. SQLite has none, so it is given one."""

import json
import math
import sqlite3
from typing import Any, cast

from sqlalchemy import JSON, ColumnElement, Connection, SQLColumnExpression, func, literal_column

_SHARES = (0.5, 0.9)
_LONGEST_PLAIN_SORT = 20_000


def median_and_p90(connection: Connection, values: SQLColumnExpression[Any]) -> ColumnElement[Any]:
    """A list of the two, interpolated as NumPy and pandas do; null if there are no values."""
    if connection.dialect.name == "sqlite":
        return func.median_and_p90(values, type_=JSON).filter(values.is_not(None))
    return func.percentile_cont(literal_column(f"ARRAY{list(_SHARES)}::float8[]")).within_group(values)


def teach_sqlite(connection: Connection) -> None:
    """Also adds `ln`, which SQLite is built without on some systems."""
    driver = cast(sqlite3.Connection, connection.connection.driver_connection)
    if connection.info.get("taught"):
        return
    driver.create_aggregate("median_and_p90", 1, cast(Any, _Quantiles))
    try:
        driver.execute("SELECT ln(1)").close()
    except sqlite3.OperationalError:
        driver.create_function("ln", 1, lambda value: value and math.log(value), deterministic=True)
    connection.info["taught"] = True


class _Quantiles:
    """Holds one group's values at a time."""

    def __init__(self) -> None:
        self._values: list[float] = []
        self.step = self._values.append

    def finalize(self) -> str:
        if len(self._values) > _LONGEST_PLAIN_SORT:
            import numpy

            return json.dumps(numpy.quantile(numpy.array(self._values, dtype=float), _SHARES).tolist())
        self._values.sort()
        return json.dumps([self._at(share * (len(self._values) - 1)) for share in _SHARES])

    def _at(self, rank: float) -> float:
        below, above = self._values[math.floor(rank)], self._values[math.ceil(rank)]
        return below + (above - below) * (rank % 1)
