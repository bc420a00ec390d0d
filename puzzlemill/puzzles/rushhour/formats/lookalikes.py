"""Signs of a Rush Hour board in a form that is not read."""

import re
from collections import Counter
from collections.abc import Sequence

from puzzlemill.core.puzzle.text import Line
from puzzlemill.reading.lines import content_of, holds_objects, share_of_rows

_WORDS = re.compile(r"\b(?:cars?|vehicles?|trucks?|orientation|horizontal)\b", re.IGNORECASE)
_GAP = r"""[\s,;:|"'()\[\]]"""
_FIELDS = re.compile(rf"{_GAP}*+(?:(?:[A-Za-z#*]\w{{0,9}}+|1?[0-9]){_GAP}++){{4,7}}")
_PACKED = re.compile(r"\s*+[A-Za-z](?:[0-9]{2,3}[HVhv][0-9]?|[HVhv][0-9]{3})\s*+")
"""Such as `X12H2`."""


def lists_cars(head: Sequence[Line]) -> bool:
    """Whether most lines have a name or an axis and a few small numbers, or JSON speaks of cars."""
    if holds_objects(head):
        return bool(_WORDS.search(content_of(head)))
    return share_of_rows(head, _is_car) > 0.6


def draws_cars(head: Sequence[Line]) -> bool:
    """Whether one mark is common, and several others come two or three times each, as a car's letter or number does."""
    content = "\n".join(line.text for line in head)
    cells = re.findall(r"[^\s,;|\[\]()\"']+", content)
    counts = Counter(cells if len(cells) > 2 * len(content.split("\n")) else "".join(cells))
    cars = sum(count in (2, 3) for count in counts.values())
    return 16 <= counts.total() <= 400 and cars >= max(4, len(counts) - 4) and max(counts.values()) > 3


def _is_car(text: str) -> bool:
    numbers = len(re.findall(r"\b[0-9]+\b", text))
    lettered = numbers >= 2 and bool(re.search(r"[A-Za-z]", text))
    return bool(_PACKED.fullmatch(text) or (lettered and _FIELDS.fullmatch(text + " ")))
