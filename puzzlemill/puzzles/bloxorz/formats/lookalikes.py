"""Signs of a Bloxorz stage in a form that is not read."""

import re
from collections import Counter
from collections.abc import Sequence

from puzzlemill.core.puzzle.text import Line
from puzzlemill.reading.lines import content_of, holds_objects, words_in

_WORDS = re.compile(r"bloxorz|switch|bridge|fragile|teleport", re.IGNORECASE)
_CELL = re.compile(r"[^\s,;|\[\](){}\"']+")


def draws_stage(head: Sequence[Line]) -> bool:
    """Whether two marks fill most of a grid, as floor and void do, and a rare one could be the goal."""
    if holds_objects(head) and _WORDS.search(content_of(head)):
        return True
    lines = [_CELL.findall(line.text) for line in head if not words_in(line.text)]
    rows = [cells if len(cells) > 3 else list("".join(cells)) for cells in lines]
    rows = [row for row in rows if len(row) > 4]
    counts = Counter(cell for row in rows for cell in row)
    if len(rows) < 3 or not 3 <= len(counts) <= 16 or {"@", "$"} <= counts.keys():  # Those two mark Sokoban.
        return False
    common = sum(count for _, count in counts.most_common(2))
    rare = sum(count in (2, 3) for count in counts.values()) < 4 and min(counts.values()) <= len(rows) / 3
    return rare and common > 0.7 * counts.total()
