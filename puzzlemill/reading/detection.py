"""Choosing the format of a text: the best fit wins, and a tie goes to the reading that is a legal puzzle."""

import re
from collections.abc import Sequence
from itertools import accumulate

from puzzlemill.core.format import Entry, Format, Refusal
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Text
from puzzlemill.reading.known_formats import format_names
from puzzlemill.reading.lines import MAX_NESTING, TOO_DEEP

MIN_FIT = 0.3


def best_fitting(text: Text, formats: Sequence[Format], options: ReadOptions) -> list[Format]:
    """The formats that share the best fit; none if that is poor. A format asked for by name needs only a trace."""
    for format in formats:
        if format.suffix and (len(formats) == 1 or text.path.endswith(format.suffix)):
            return [format]
    fits = [format.fit(text.head) for format in formats]
    enough = 0 if options.input_format else MIN_FIT
    return [format for format, fit in zip(formats, fits, strict=True) if fit == max(fits) and fit > enough]


def settle(text: Text, rivals: Sequence[Format], options: ReadOptions) -> Format:
    """The one to use of formats that fit equally, judged by the first puzzle. Raises `Refusal` if they disagree."""
    if len(rivals) == 1:
        return rivals[0]
    legal: dict[Format, Entry] = {}
    failed_at: dict[Format, int] = {}
    for format in rivals:
        first = _first_item(text, format, options)
        if isinstance(first, Entry):
            legal[format] = first
        else:
            failed_at[format] = first.line or 0
    if not legal:
        return max(failed_at, key=failed_at.__getitem__)
    if len({entry.puzzle for entry in legal.values()}) > 1:
        choices = " or ".join(f"--input-format {format.name}" for format in legal)
        raise Refusal(_first_line(text), f"this can be read as different puzzles; choose with {choices}")
    return next(iter(legal))


def unrecognised(text: Text, formats: Sequence[Format]) -> Refusal:
    """The refusal of a text that none of the formats fits."""
    brackets = re.findall(r"[][(){}]", "".join(line.text for line in text.head))
    if max(accumulate(1 if bracket in "[({" else -1 for bracket in brackets), default=0) > MAX_NESTING:
        return Refusal(_first_line(text), TOO_DEEP)
    cause = "not in a supported format"
    if len(formats) < len(format_names()):
        cause = f"not in the format {' or '.join(format.name for format in formats)}, which the options ask for"
    return Refusal(_first_line(text), f"{cause}; the supported formats are {', '.join(format_names())}")


def _first_item(text: Text, format: Format, options: ReadOptions) -> Entry | Refusal:
    try:
        return next(format.read(text, options), Refusal(None, "there is no puzzle"))
    except Refusal as refusal:
        return refusal


def _first_line(text: Text) -> int:
    return next((line.number for line in text.head if line.text.strip()), 1)
