"""What formats share about single lines: decoration, comments, titles and fields."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath

from puzzlemill.core.puzzle.formats import Refusal
from puzzlemill.core.puzzle.text import Line

SEPARATORS = "\t;,|"
MAX_ROW_LENGTH = 8192
"""No line of a 16x16 board comes near this, so a longer one is refused without being parsed."""
MAX_NESTING = 20
TOO_DEEP = f"brackets are nested deeper than the limit of {MAX_NESTING}"
HOPELESS_ROWS = 5000
"""At a board of so many rows the file is given up, rather than searched for the board's end."""
SHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|REF|VALUE|NUM|NULL|SPILL|CALC)!)")
"""A spreadsheet's error value. It stands where a cell should, so it starts no comment."""

_DECORATION = re.compile(r"""[-=+_*~`:|,;"'\[\](){}\s\u2010-\u2015\u2500-\u257f]*+""")
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"\b[^\W\d_][^\W\d_A-Z]{2,}\b")
_REMARK = re.compile(r'[\s"]*#+(?:\s|$)')
_COMMENT = re.compile(rf"(?!{SHEET_ERROR.pattern})#")
_NUMBER = re.compile(r"[+-]?\d{1,9}(?:\.\d{0,9}|,0{1,2})?(?:[Ee]\+0\d)?")
_OBJECT = re.compile(r"""\{\s*+["'][^"'\n]*+["']\s*+:""")
_SIZE_IN_NAME = re.compile(r"(?<![0-9])([1-9][0-9]?)x([1-9][0-9]?)(?![0-9])", re.IGNORECASE)
_TITLE_WEIGHT = 1 / 4


def is_decoration(text: str) -> bool:
    """Whether the line is empty, an empty row of a spreadsheet, a drawn rule or a lone bracket."""
    return bool(_DECORATION.fullmatch(text))


def is_remark(text: str) -> bool:
    """Whether the line starts with `# `, which no board row does."""
    return bool(_REMARK.match(text))


def without_comment(text: str) -> str:
    """The line up to its `#`, for the formats in which that starts a comment."""
    comment = _COMMENT.search(text) if "#" in text else None
    return text[: comment.start()] if comment else text


def whole_number(field: str) -> int | None:
    """The number, also as a spreadsheet may have formatted it: `2.0`, `2,00` or `2E+00`."""
    if not _NUMBER.fullmatch(field):
        return None
    number = float(field.replace(",", "."))
    return int(number) if number.is_integer() else None


def could_be_title(text: str) -> bool:
    """Whether a line that does not resemble a board row may be dropped."""
    return bool(_LETTER.search(text))


def words_in(text: str) -> list[str]:
    """The words of ordinary language; `AAB` and `Sooo` are not."""
    return [word for word in _WORD.findall(text) if len(set(word[1:])) > 1]


def share_of_rows(head: Iterable[Line], is_row: Callable[[str], bool]) -> float:
    """How much of the text is board rows, from 0 to 1. Titles count a little against it, and remarks not at all."""
    rows, others = 0, 0.0
    for _, text in head:
        if is_decoration(text) or is_remark(text):
            continue
        if is_row(text):
            rows += 1
        else:
            others += _TITLE_WEIGHT if words_in(text) else 1
    return rows / (rows + others) if rows else 0


def content_of(head: Sequence[Line]) -> str:
    """The lines as one text, without comments."""
    return "\n".join(without_comment(line.text) for line in head)


def holds_objects(head: Sequence[Line]) -> bool:
    """Whether the text has JSON objects."""
    return bool(_OBJECT.search(content_of(head)))


def size_in_name(path: str) -> tuple[int, int] | None:
    """The rows and columns in a file name such as `board6x6.csv`."""
    match = _SIZE_IN_NAME.search(PurePath(path).name)
    return (int(match[1]), int(match[2])) if match else None


def split_fields(text: str, separator: str) -> list[str]:
    """The fields of a CSV row, unquoted and trimmed. A separator of one space stands for any run of spaces."""
    if separator != "\t":
        text = text.replace("\t", " ").strip()
    fields = _split(text[:MAX_ROW_LENGTH], separator)
    if fields and separator in fields[0] and not any(fields[1:]):
        return _split(fields[0], separator)  # A spreadsheet took the whole row for one cell.
    return fields


def quoted(text: str) -> str:
    """A short, printable excerpt for a message."""
    text = text.strip()
    return repr(text if len(text) <= 30 else text[:27] + "...")


def given_up(line: int, cause: str) -> Refusal:
    """The refusal to raise where the next puzzle is too far off to look for."""
    return Refusal(line, f"{cause}; the rest of the file is not read")


def _split(text: str, separator: str) -> list[str]:
    return [field.strip() for field in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
