"""Tables and sentences to paste into a Markdown or LaTeX document. Whatever users wrote stays text."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from puzzlemill.cli.render.table_layout import Column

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
