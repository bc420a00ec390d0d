"""Zip files and workbooks are read like folders and CSVs, in memory and within the size limit."""

import io
import tracemalloc
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from puzzlemill.core.errors import InputError
from puzzlemill.reading import ReadOptions, Skipped, Source, archives, read_paths
from tests.unit.test_reading_drawings import EXIT, LETTERS, TERRAIN
from tests.unit.test_reading_formats import COURSE, read, refusal, source

BOARD = "1 2 3/4 5 6/7 0 8\n"


def zipped(files, method=ZIP_DEFLATED):
    packed = io.BytesIO()
    with ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(*sheets, margin=0):
    book, packed = Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Tab{number}")
        for down, row in enumerate(rows, 1 + margin):
            for across, cell in enumerate(row, 1 + margin):
                sheet.cell(down, across, cell or None)
    book.save(packed)
    return packed.getvalue()


def drawn(text, empty):
    return [[cell.strip(empty) for cell in line] if " " not in line else line.split() for line in text.splitlines()]


def test_zip_in_a_folder_is_read_like_a_folder(tmp_path):
    inner = {
        "b10.txt": BOARD,
        "b2.xlsx": workbook([[1, 2], [None, 3]]),
        "__MACOSX/b2.txt": "?",
        "more.zip": zipped({"c": BOARD}),
    }
    (tmp_path / "set.zip").write_bytes(zipped(inner | {"bad.txt": "1 2\n2 0", "README.md": BOARD}))
    items = [(item.path.partition("set.zip/")[2], type(item)) for item in read_paths([str(tmp_path)], ReadOptions())]
    assert items == [
        ("__MACOSX/b2.txt", Skipped),
        ("b2.xlsx", Source),
        ("b10.txt", Source),
        ("bad.txt", InputError),
        ("more.zip/c", Source),
        ("README.md", Skipped),
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["set.zip"]


@pytest.mark.parametrize("margin", [0, 2])
@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ([line.split(",") for line in COURSE.splitlines()], COURSE),
        ([[None, 3, 1], [4, 8, 2.0], [5, 6, 7]], "0 3 1/4 8 2/5 6 7"),
        ([[8, 3, 1], [4, 7, 2], [5, 6, None]], "8 3 1/4 7 2/5 6 0"),
        ([["Week 2"], *drawn(LETTERS, ".")], LETTERS),
        (drawn(LETTERS, ""), LETTERS),
    ],
)
def test_empty_cell_of_a_sheet_is_empty(rows, text, margin):
    assert source(workbook(rows, margin=margin), "a.xlsx").puzzle == source(text).puzzle


@pytest.mark.parametrize(
    ("text", "empty"),
    [
        (TERRAIN, "-"),
        (EXIT.replace("......\n......", "C.....\nC.....").replace("2", "3"), "."),
        ("....\nXXA.\n..A.\n....", "."),
    ],
)
def test_drawn_sheet_may_leave_its_edges_empty(text, empty):
    assert source(workbook(drawn(text, empty)), "a4x4.xlsx").puzzle == source(text).puzzle


def test_each_sheet_is_a_file():
    items = read(workbook([[1, 2], [0, 3]], [["These are my notes"]], [[0, 1], [3, 2]]), "a.xlsx")
    assert [item.path for item in items] == ["a.xlsx[Tab1]", "a.xlsx[Tab3]"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a": BOARD})[:-30], "damaged"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (zipped({"a": BOARD}, ZIP_BZIP2), "unpack it first"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": BOARD})})})}), "nested deeper"),
        (zipped({"solver.py": "print(1)"}), "no puzzle"),
        (workbook(), "no puzzle"),
    ],
    ids=range(6),
)
def test_archive_that_gives_nothing_says_why(data, cause):
    assert cause in refusal(data)


def test_limit_holds_for_all_that_is_unpacked_whatever_size_is_stated(monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 2**20)
    assert "over the limit" in refusal(zipped(dict.fromkeys("abc", " " * 2**19)))
    assert "over the limit" in read(zipped(dict.fromkeys("abc", zipped({"a": " " * 2**19}))))[-1].cause
    assert "over the limit" in refusal(workbook([["a" * 30_000] * 40]))
    size = 2**24 + 1
    understated = zipped({"a": " " * size}).replace(size.to_bytes(4, "little"), (9).to_bytes(4, "little"))
    tracemalloc.start()
    try:
        assert "damaged" in refusal(understated)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("rows", "limit"),
    [
        ("".join(f'<row r="{row}"><c r="XFD{row}"><v>1</v></c></row>' for row in range(1, 200)), "2,000,000 cells"),
        ("<row>" + '<c t="s"><v>0</v></c>' * 2000 + "</row>", "32 MB of text"),
        ("<row>" + "<c/>" * 500_000 + "</row>", "400,000 XML elements"),
        ("<row>" + "<a>" * 500_000 + "</a>" * 500_000 + "</row>", "400,000 XML elements"),
        ("<row>" + " " * 2**25 + "</row>", "32 MB unpacked"),
    ],
    ids=["far", "repeated", "empty cells", "nested", "long"],
)
def test_small_workbook_that_expands_hugely_is_refused_with_its_limit(rows, limit):
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    with ZipFile(io.BytesIO(workbook([[1]]))) as ordinary:
        parts = {name: ordinary.read(name) for name in ordinary.namelist()}
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    strings = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/><Override'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].decode().replace("<Override", strings, 1)
    parts["xl/strings.xml"] = f"<sst {main}><si><t>{'a' * 30_000}</t></si></sst>"
    parts["xl/worksheets/sheet2.xml"] = f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>"
    assert f"over the limit of {limit}" in refusal(zipped(parts), "a.xlsx")
