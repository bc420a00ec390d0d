"""What a query returns, and its records as CSV. Unlike `records`, this file loads no database library."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from types import NoneType
from typing import TYPE_CHECKING, Generic, TypeVar

from puzzlemill.core.safe_text import as_text
from puzzlemill.models.queries.record import Record, timestamp

if TYPE_CHECKING:
    import pandas

__all__ = ["Listing", "Record", "csv_lines", "timestamp"]

Item = TypeVar("Item", bound=Record, covariant=True)


class Listing(Generic[Item]):
    """Records, streamed from the database each time that you iterate."""

    def __init__(self, fields: Sequence[str], read: Callable[[], Iterable[Item]]) -> None:
        self.fields, self._read = list(fields), read

    def __iter__(self) -> Iterator[Item]:
        return iter(self._read())

    def __repr__(self) -> str:
        return f"<Listing of {', '.join(self.fields)}; use list(...) or .dataframe()>"

    def dataframe(self) -> "pandas.DataFrame":
        """A row for each record, and a column for each field."""
        import pandas

        rows = [record.as_dict() for record in self]
        frame = pandas.DataFrame(rows, columns=self.fields)
        for name in self.fields:
            values = [row[name] for row in rows]
            if set(map(type, values)) == {int, NoneType}:  # As floats, a length would be 21.0 and a large seed wrong.
                frame[name] = pandas.array(values, dtype="Int64")
        return frame


class _Echo:
    """A file for which `writerow` returns its line."""

    def write(self, line: str) -> str:
        return line


def csv_lines(fields: Sequence[str], records: Iterable[Mapping[str, object]]) -> Iterator[str]:
    line = csv.writer(_Echo(), lineterminator="\n").writerow
    yield line(fields)
    for record in records:
        yield line([_cell(record[field]) for field in fields])


def _cell(value: object) -> object:
    """The value as a cell that no spreadsheet runs."""
    if value is None or isinstance(value, int | float):
        return str(value).lower() if isinstance(value, bool) else value
    if isinstance(value, dict):
        value = json.dumps(value) if value else ""
    elif isinstance(value, list | tuple):
        value = " ".join(map(str, value))
    return as_text(timestamp(value) if isinstance(value, datetime) else str(value))
