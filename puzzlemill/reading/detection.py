"""Choosing the format of a text: the best fit wins, and a tie goes to the reading that is a legal puzzle."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from puzzlemill.core import registry
from puzzlemill.core.puzzle.formats import Entry, Format, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.reading.known_formats import all_formats
from puzzlemill.reading.lines import MAX_NESTING, TOO_DEEP, holds_objects
from puzzlemill.reading.readings import Reading, judge, until_refused

MIN_FIT = 0.3
_FIRST_LINES = 64
"""If just one format fits so many lines perfectly, the rest of the head is not judged, which is slower than reading."""


def choose_format(text: Text, formats: Sequence[Format], options: ReadOptions) -> Format | None:
    """None if all fit poorly. One that is asked for by name needs only a trace. Raises `Refusal` if two disagree."""
    for format in formats:
        if format.suffix and (len(formats) == 1 or text.path.endswith(format.suffix)):
            return format
    fits = [format.fit(text.head[:_FIRST_LINES]) for format in formats]
    if fits.count(1) != 1 and len(text.head) > _FIRST_LINES:
        fits = [format.fit(text.head) for format in formats]
    if max(fits) <= (0 if options.input_format else MIN_FIT):
        return None
    rivals = [format for format, fit in zip(formats, fits, strict=True) if fit == max(fits)]
    # Some lines of a JSON object may look like a grid by chance, but then not from the first.
    doubtful = max(fits) < 1 and not options.input_format and holds_objects(text.head)
    if len(rivals) == 1 and not doubtful:
        return rivals[0]
    firsts = {format: _first_puzzle(text, format, options) for format in rivals}
    readings = [Reading(partial(_legal, firsts[each]), option=f"--input-format {each.name}") for each in rivals]
    [verdict] = judge(_first_line(text), readings)
    chosen = next((format for format in rivals if firsts[format] is verdict), None)
    if chosen is None and isinstance(verdict, Refusal):
        raise verdict
    return None if doubtful and isinstance(verdict, Refusal) else chosen


def advised_format(text: Text) -> Format | None:
    """The format that is nearest to a puzzle in an unsupported form."""
    return next((each for each in all_formats() if each.advice and each.advice.applies(text.head)), None)


def unsupported(text: Text, formats: Sequence[Format]) -> Refusal:
    """The refusal of a text that is in none of the formats."""
    brackets = re.findall(r"[][(){}]", "".join(line.text for line in text.head))
    if max(accumulate(1 if bracket in "[({" else -1 for bracket in brackets), default=0) > MAX_NESTING:
        cause = TOO_DEEP
    elif len(formats) < len(all_formats()) and choose_format(text, all_formats(), ReadOptions()):
        cause = f"not in the format {' or '.join(format.name for format in formats)}, which the options ask for"
    elif (nearest := advised_format(text)) and nearest.advice:
        lines = ", ".join(f"'{line}'" for line in nearest.advice.example.splitlines())
        cause = (
            f"this looks like {nearest.advice.puzzle}, but not in a supported format; "
            f"the nearest is {nearest.name}, with lines like {lines}"
        )
    else:
        cause = f"not in a supported format of {', '.join(registry.family_names())}; see docs/formats.md"
    return Refusal(_first_line(text), cause)


def _first_puzzle(text: Text, format: Format, options: ReadOptions) -> Entry | Refusal:
    items = until_refused(format.read(text, options))
    return next((item for item in items if not isinstance(item, Line)), Refusal(None, "there is no puzzle"))


def _legal(first: Entry | Refusal) -> Entry:
    if isinstance(first, Refusal):
        raise first
    return first


def _first_line(text: Text) -> int:
    return next((line.number for line in text.head if line.text.strip()), 1)
