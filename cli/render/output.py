"""Writing records in any `--format`, streamed, and whatever else goes to `-o` or standard output."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import islice
from operator import methodcaller
from pathlib import Path
from typing import Any, TypeVar

from puzzlemill.analysis.text_table import TextTable
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, note_more, print_table
from puzzlemill.client.listing import Listing, Record, csv_lines, timestamp
from puzzlemill.core.errors import UsageError
from puzzlemill.core.system.files import Content, pieces_of, write_files, writing

R = TypeVar("R")


def print_records(
    style: str,
    fields: Sequence[str],
    found: Iterable[R],
    describe: Callable[[list[R]], TextTable],
    *,
    empty: str = "",
    most: int | None = LONGEST_TABLE,
    as_dict: Callable[[R], Mapping[str, object]] = methodcaller("as_dict"),
) -> None:
    """Every record for programs; for people, the table that `describe` makes of the first `most`, or else `empty`."""
    if style != "table":
        write_records(style, fields, map(as_dict, found))
    elif first := list(islice(found, most and most + 1)):
        print_table(describe(first[:most]))
        if most and len(first) > most:
            note_more(most)
    elif empty:
        note(empty)


def write_listing(style: str, listing: Listing[Record]) -> None:
    write_records(style, listing.fields, (record.as_dict() for record in listing))


def write_records(style: str, fields: Sequence[str], records: Iterable[Mapping[str, object]]) -> None:
    write, encode = sys.stdout.write, json.JSONEncoder(default=_plain).encode
    if style == "csv":
        sys.stdout.writelines(csv_lines(fields, records))
    elif style == "jsonl":
        for record in records:
            write(encode(record) + "\n")
    else:
        write("[")
        for number, record in enumerate(records):
            write((",\n" if number else "\n") + encode(record))
        write("\n]\n")


def deliver(content: Content, output: str | None, force: bool, *, binary: bool = False) -> None:
    """Write to the file that `-o` names, or to standard output."""
    path = None if output in (None, "-") else Path(output or "")
    if path and (path.is_file() or path.is_dir() or not path.exists()):
        write_files({path: content}, force)
        return
    with writing(path or "standard output"), open(path or sys.stdout.fileno(), "wb", closefd=bool(path)) as stream:
        if binary and stream.isatty():
            raise UsageError("a GIF can't be shown in a terminal; name a file with -o, or watch it with --play")
        stream.writelines(pieces_of(content))


def _plain(value: object) -> Any:
    if isinstance(value, Record):
        return value.as_dict()
    return timestamp(value) if isinstance(value, datetime) else str(value)
