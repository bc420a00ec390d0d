"""The ways of writing down Bloxorz stages."""

import re

from puzzlemill.core.errors import UsageError
from puzzlemill.puzzles.bloxorz.formats import judge, terrain, testcase
from puzzlemill.reading.lines import quoted
from puzzlemill.reading.source import ReadOptions

FORMATS = (testcase.FORMAT, terrain.FORMAT, judge.FORMAT)

_CELL = r"[\[(]\s*+-?\d++\s*+,\s*+-?\d++\s*+[\])]"
SOLUTION = re.compile(rf"(?:[12]?[UDLR][\s,;]*+)++|\[?\s*+(?:\[\s*+{_CELL}\s*+,\s*+{_CELL}\s*+\][\s,]*+)++\]?")
"""Moves such as `U 1L`, or the path form."""


def check_options(options: ReadOptions) -> None:
    """Raise `UsageError` if `--split` is wrong. `any` is the default: a split button fires however the block lies."""
    if options.split not in (None, "any", "upright"):
        raise UsageError(f"--split is {quoted(str(options.split))}; it must be any or upright")
