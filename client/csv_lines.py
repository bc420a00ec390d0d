"""Records as CSV, for `--format csv` and for the web page's downloads."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from puzzlemill.core.safe_text import as_text
from puzzlemill.models.queries.record import timestamp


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
