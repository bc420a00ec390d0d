"""Writing to programs: JSON, JSON lines and CSV, streamed."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from puzzlemill.core.safe_text import as_text


def export(style: str, fields: Sequence[str], records: Iterable[Mapping[str, object]]) -> None:
    write, encode = sys.stdout.write, json.JSONEncoder(default=_plain).encode
    if style == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(fields)
        writer.writerows([spreadsheet_cell(record[field]) for field in fields] for record in records)
    elif style == "jsonl":
        for record in records:
            write(encode(record) + "\n")
    else:
        write("[")
        for number, record in enumerate(records):
            write((",\n" if number else "\n") + encode(record))
        write("\n]\n")


def spreadsheet_cell(value: object) -> object:
    """The value as a cell that no spreadsheet runs."""
    if value is None or isinstance(value, int | float):
        return str(value).lower() if isinstance(value, bool) else value
    if isinstance(value, dict):
        value = json.dumps(value) if value else ""
    return as_text(" ".join(map(str, value)) if isinstance(value, list | tuple) else _plain(value))


def _plain(value: object) -> str:
    return value.isoformat(timespec="milliseconds") if isinstance(value, datetime) else str(value)
