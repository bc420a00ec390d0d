"""The texts in a zip file or an Excel workbook. They are unpacked into memory, within the size limit of one file."""

import csv
import io
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO, NoReturn
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.formats import Refusal
from puzzlemill.core.puzzle.text import MAX_FILE_BYTES, Text
from puzzlemill.core.safe_text import storable
from puzzlemill.reading.detection import judge_name
from puzzlemill.reading.paths import natural_order
from puzzlemill.reading.source import Skipped

_SIGNATURES = (b"PK\3\4", b"PK\5\6")
_DEEPEST = 3
_ENCRYPTED = 1
MAX_WORKBOOK_BYTES = 32 * 2**20
MAX_WORKBOOK_ELEMENTS = 400_000
"""Of XML, in which a filled cell is two. Each takes openpyxl some microseconds and some hundred bytes."""
MAX_WORKBOOK_CELLS = 2_000_000
"""With the empty cells before a row's last one."""


def texts_in(content: IO[bytes], path: str) -> Iterator[Text | InputError | Skipped]:
    """The file's own text, or else that of each member or sheet, as `week2.zip/a.txt` or `week2.xlsx[Sheet2]`."""
    return _Unpacker().texts(content, path, 0)


class _Unpacker:
    def __init__(self) -> None:
        self._room = MAX_FILE_BYTES
        """Archives within an archive share it."""

    def texts(self, content: IO[bytes], path: str, depth: int) -> Iterator[Text | InputError | Skipped]:
        content.seek(0)
        if content.read(4) not in _SIGNATURES:
            yield Text(content, path)
            return
        try:
            if depth == _DEEPEST:
                raise Refusal(None, f"zip files are nested deeper than the limit of {_DEEPEST}; unpack this one")
            with ZipFile(content) as archive:
                self._reserve(sum(member.file_size for member in archive.infolist()))
                is_workbook = "xl/workbook.xml" in archive.namelist()
                yield from self._sheets(archive, path) if is_workbook else self._members(archive, path, depth)
        except Refusal as refusal:
            yield InputError(path, None, refusal.cause)
        except (BadZipFile, NotImplementedError, ValueError) as error:
            yield InputError(path, None, f"the zip file is damaged: {error}")

    def _members(self, archive: ZipFile, path: str, depth: int) -> Iterator[Text | InputError | Skipped]:
        if {"mimetype", "[Content_Types].xml"}.intersection(archive.namelist()):
            yield Skipped(path=path, reason="a document")
            return
        for member in sorted(archive.infolist(), key=lambda member: natural_order(member.filename)):
            if member.filename.endswith("/"):
                continue
            inner, folders = f"{path}/{storable(member.filename)}", PurePosixPath(member.filename).parent.parts
            if reason := "hidden" if "hidden" in map(judge_name, folders) else judge_name(member.filename):
                yield Skipped(path=inner, reason=reason)
                continue
            try:
                yield from self.texts(io.BytesIO(_unpacked(archive, member)), inner, depth + 1)
            except Refusal as refusal:
                yield InputError(inner, None, refusal.cause)

    def _sheets(self, archive: ZipFile, path: str) -> list[Text]:
        """Each sheet that holds anything, as a CSV with the same row numbers."""
        from openpyxl import load_workbook

        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise _too_large(f"{MAX_WORKBOOK_BYTES >> 20} MB unpacked")
        budget = _WorkbookBudget()
        checked = io.BytesIO()  # openpyxl itself would unpack a part past the size that it states.
        with ZipFile(checked, "w") as copy:
            for name in set(archive.namelist()):
                part = _unpacked(archive, archive.getinfo(name))
                budget.count_elements(part)
                copy.writestr(name, part)
        tables = {}
        try:
            with warnings.catch_warnings(action="ignore"):
                for sheet in load_workbook(checked, read_only=True, data_only=True).worksheets:
                    sheet.reset_dimensions()
                    tables[sheet.title] = self._csv(sheet.iter_rows(values_only=True), budget)
        except Refusal:
            raise
        except Exception as error:  # openpyxl has no error class of its own.
            raise Refusal(None, f"the workbook is damaged: {error}") from None
        filled = {title: table for title, table in tables.items() if table}
        return [Text(io.BytesIO(filled[title]), f"{path}[{title}]" if len(filled) > 1 else path) for title in filled]

    def _csv(self, rows: Iterator[Sequence[object]], budget: "_WorkbookBudget") -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        for row in rows:
            budget.count_row(row)
            self._reserve(writer.writerow(cell.replace("\n", " ") if isinstance(cell, str) else cell for cell in row))
        return text.getvalue().encode("utf-8-sig", "replace") if text.getvalue().strip(',"\r\n') else b""

    def _reserve(self, size: int) -> None:
        if size > self._room:
            raise Refusal(None, f"unpacked, the file is over the limit of {MAX_FILE_BYTES >> 20} MB; split it")
        self._room -= size


class _WorkbookBudget:
    """Refuses a workbook before it is expanded: a few kilobytes can stand for gigabytes of cells."""

    def __init__(self) -> None:
        self._elements = self._cells = self._characters = 0

    def count_elements(self, part: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._count_element
        parser.EntityDeclHandler = self._refuse_entity
        with suppress(expat.ExpatError):  # A picture, or damage that openpyxl will report.
            parser.Parse(part, True)

    def count_row(self, row: Sequence[object]) -> None:
        self._cells += len(row) or 1
        self._characters += sum(len(cell) for cell in row if isinstance(cell, str))
        if self._cells > MAX_WORKBOOK_CELLS:
            raise _too_large(f"{MAX_WORKBOOK_CELLS:,} cells, empty ones included")
        if self._characters > MAX_WORKBOOK_BYTES:
            raise _too_large(f"{MAX_WORKBOOK_BYTES >> 20} MB of text")

    def _count_element(self, *_: object) -> None:
        self._elements += 1
        if self._elements > MAX_WORKBOOK_ELEMENTS:
            raise _too_large(f"{MAX_WORKBOOK_ELEMENTS:,} XML elements (a filled cell is two)")

    def _refuse_entity(self, *_: object) -> NoReturn:
        raise Refusal(None, "the workbook is damaged: it defines XML entities")


def _too_large(limit: str) -> Refusal:
    return Refusal(None, f"the workbook is over the limit of {limit}; save its sheets as CSV")


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    """The member, up to its stated size. Rare compression methods are refused: `zipfile` can't limit their output."""
    if member.flag_bits & _ENCRYPTED or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Refusal(None, "it is packed with a password or an unusual method; unpack it first")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except (BadZipFile, EOFError, zlib.error) as error:
        raise Refusal(None, f"the zip file is damaged: {error}") from None
