"""Laying out a table as text: fitted to a terminal, or in Markdown or LaTeX, where what users wrote stays text.

In a terminal, columns are cut, wrapped between words, or continued in a second block. Rich only draws the result:
its own layout cuts numbers and drops columns when a table is too wide.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.text import Text

GAP = 2
_NARROWEST_CUT = 10
_BREAKS = (re.compile(r"(?<= )(?![ %]|(?:m?s|min|h|[KMG]B)\b)"), re.compile(r"(?<=[ /])|(?<=[,:])(?=[^\d ])"))
"""Where a line may end: between words, but not before a unit; or else also between folders and between parameters."""


@dataclass(kw_only=True)
class Column:
    title: str
    cells: list[Text]
    kind: str
    """That of its `TextCell`s."""
    width: int = 0

    @property
    def right(self) -> bool:
        return self.kind == "number"

    @property
    def optional(self) -> bool:
        return self.kind == "aside"

    @property
    def full_width(self) -> int:
        return max([cell_len(self.title), *(cell.cell_len for cell in self.cells)])

    def least_width(self, breaks: re.Pattern[str]) -> int:
        """That of its longest word. A title may wrap even if the cells may not."""
        texts = {cell.plain for cell in self.cells}
        wraps = self.kind in ("phrase", "filename")
        words = [word for text in texts for word in breaks.split(text)] if wraps else texts
        return max(cell_len(word.rstrip()) for word in (*breaks.split(self.title), *words))

    def drop_common_folder(self) -> str:
        """If this is a column of paths, take off the folder that they all begin with, and return it."""
        if self.kind != "filename":
            return ""
        paths = [re.split(r" #\d", cell.plain)[0].split("/")[:-1] for cell in self.cells if cell.plain]
        shared = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
        folder = "".join(f"{names[0]}/" for names in shared)
        self.cells = [Text(cell.plain.removeprefix(folder), cell.style) for cell in self.cells]
        return folder


def fit(columns: Sequence[Column], room: int) -> list[list[Column]]:
    """The columns with their widths, in as few blocks as fit the room. Each block begins with the first column."""
    sized = [replace(column, width=column.full_width) for column in columns]
    for column in reversed(sized):
        if column.optional and (excess := _excess(sized, room)) > 0:
            column.width -= excess
            if column.width < _NARROWEST_CUT:
                sized = [other for other in sized if other is not column]
    return [_narrowed(block, room) for block in _blocks(sized, room)]


def wrap(text: str, width: int) -> str:
    """The text in lines of this width. Only a word that is longer than a line is divided."""
    lines = [""]
    for piece in _pieces(text, width, _BREAKS):
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def _pieces(text: str, width: int, breaks: Sequence[re.Pattern[str]]) -> list[str]:
    if cell_len(text.rstrip()) <= width:
        return [text]
    if not breaks:
        return chop_cells(text, width)
    return [piece for part in breaks[0].split(text) for piece in _pieces(part, width, breaks[1:])]


def _excess(columns: Sequence[Column], room: int) -> int:
    return sum(column.width + GAP for column in columns) - GAP - room


def _blocks(columns: Sequence[Column], room: int) -> Iterator[list[Column]]:
    if _excess(columns, room) <= 0:
        yield list(columns)
        return
    first, *others = columns
    block = [first]
    for column in others:
        if len(block) > 1 and sum(each.least_width(_BREAKS[-1]) + GAP for each in (*block, column)) - GAP > room:
            yield block
            block = [first]
        block.append(column)
    yield block


def _narrowed(block: Sequence[Column], room: int) -> list[Column]:
    """Take from the widest column, a character at a time, using each kind of break only if the one before fails."""
    columns = [replace(column) for column in block]
    for breaks in (*_BREAKS, None):
        if _excess(columns, room) <= 0:
            break
        least = [(column, column.least_width(breaks) if breaks else 1) for column in columns]
        while _excess(columns, room) > 0 and (spare := [column for column, width in least if column.width > width]):
            max(spare, key=lambda column: column.width).width -= 1
    return columns


_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$]")
_LATEX = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        # After the end of a row, LaTeX would take these for its arguments.
        **{special: f"{{{special}}}" for special in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "±": r"$\pm$",
        "∞": r"$\infty$",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "…": r"\dots{}",
    }
)


class Markup(NamedTuple):
    table: Callable[[Sequence[Column]], list[str]]
    sentence: Callable[[str], str]


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text)


def _markdown_sentence(text: str) -> str:
    """A paragraph of its own, which can't be taken for a heading or a list."""
    return re.sub(r"^(?=[#+=-])", r"\\", _markdown_text(text.strip())) + "\n" if text else ""


def _markdown_table(columns: Sequence[Column]) -> list[str]:
    titles, *rows = _aligned(columns, _markdown_text)
    rule = ["-" * (cell_len(title) - 1) + ":-"[not column.right] for title, column in zip(titles, columns, strict=True)]
    return [f"| {' | '.join(row)} |" for row in (titles, rule, *rows)]


def _latex_text(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", text.translate(_LATEX))


def _latex_table(columns: Sequence[Column]) -> list[str]:
    """A page is narrow, so the optional columns are left out."""
    columns = [column for column in columns if not column.optional]
    titles, *rows = (" & ".join(row) + r" \\" for row in _aligned(columns, _latex_text))
    sides = "".join("r" if column.right else "l" for column in columns)
    return [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", titles, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]


def _aligned(columns: Sequence[Column], escape: Callable[[str], str]) -> list[tuple[str, ...]]:
    """The titles and then the rows, escaped, and padded so that the source is readable too."""
    padded = []
    for column in columns:
        texts = [escape(text) for text in (column.title, *(cell.plain for cell in column.cells))]
        width = max(3, *map(cell_len, texts))
        spaces = ((text, " " * (width - cell_len(text))) for text in texts)
        padded.append([space + text if column.right else text + space for text, space in spaces])
    return list(zip(*padded, strict=True))


MARKUPS = {
    "markdown": Markup(_markdown_table, _markdown_sentence),
    "latex": Markup(_latex_table, lambda text: f"% {text}" if text else ""),
}
