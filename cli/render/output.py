"""Writing records in any `--format`, streamed, and files that appear whole or not at all."""

import filecmp
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from itertools import islice
from operator import methodcaller
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from puzzlemill.analysis.text_table import TextTable
from puzzlemill.cli.render.pipes import writing
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, note_more, print_table
from puzzlemill.client.listing import Listing, Record, csv_lines, timestamp
from puzzlemill.core.errors import UsageError

Content = str | bytes | Iterable[bytes]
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
        stream.writelines(_parts(content))


def write_files(contents: Mapping[Path, Content], force: bool) -> None:
    """Write all the files, or none if one holds something else. A link is replaced, never written through."""
    if folder := next((path for path in contents if path.is_dir()), None):
        raise UsageError(f"{folder} is a folder, so no file can take its name")
    with ExitStack() as cleanup:

        @cache
        def draft_folder(parent: Path) -> Path:
            existing = next(folder for folder in (parent, *parent.parents) if folder.exists())
            return Path(cleanup.enter_context(TemporaryDirectory(prefix=".puzzlemill-", dir=existing)))

        changed = {}
        for path, content in contents.items():
            with writing(path), (draft := draft_folder(path.parent) / path.name).open("xb") as file:
                file.writelines(_parts(content))
            if not (path.is_file() and filecmp.cmp(draft, path, shallow=False)):
                changed[path] = draft
        in_the_way = [path for path in changed if path.is_symlink() or path.exists()]
        if in_the_way and not force:
            others = f" (as do {len(in_the_way) - 1:,} more)" if len(in_the_way) > 1 else ""
            raise UsageError(
                f"{in_the_way[0]} exists with other content{others}; nothing was written. --force replaces it"
            )
        for path, draft in changed.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(path)


def _parts(content: Content) -> Iterable[bytes]:
    return [content.encode()] if isinstance(content, str) else [content] if isinstance(content, bytes) else content


def _plain(value: object) -> Any:
    if isinstance(value, Record):
        return value.as_dict()
    return timestamp(value) if isinstance(value, datetime) else str(value)
