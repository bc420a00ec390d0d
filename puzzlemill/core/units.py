"""Times, sizes and counts, from text and to text."""

import re
from collections.abc import Mapping
from numbers import Real

from puzzlemill.core.errors import UsageError

_SECONDS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_BYTES = {"": 1, "b": 1} | {
    letter + ending: 1024**power for power, letter in enumerate("kmgt", 1) for ending in ("", "b", "ib")
}
_CENTURY = 100 * 365 * 86400


def parse_seconds(value: object) -> float:
    """From a number of seconds, or text such as `500ms`. Raises `UsageError`."""
    if seconds := _quantity(value, _SECONDS, _CENTURY):
        return seconds
    raise UsageError(f"{value!r} is not a time such as 500ms, 10s, 5m or 2h")


def parse_bytes(value: object) -> int:
    """From a number of bytes, or text such as `2GB`. Raises `UsageError`."""
    if size := int(_quantity(value, _BYTES, 2**60)):
        return size
    raise UsageError(f"{value!r} is not a size such as 500MB or 2GB")


def parse_size(value: object) -> tuple[int, int]:
    """A board's rows and columns, from a pair, one number, or text such as `3x4` and `6`. Raises `UsageError`."""
    text = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if match := re.fullmatch(r"([1-9][0-9]{0,3})(?:[x,]([1-9][0-9]{0,3}))?", text.strip().lower()):
        return int(match[1]), int(match[2] or match[1])
    raise UsageError(f"{value!r} is not a size such as 6 or 3x4 (rows, then columns)")


def _quantity(value: object, units: Mapping[str, float], most: float) -> float:
    """0 unless the value is a positive amount of at most `most`."""
    amount = 0.0
    if isinstance(value, Real) and not isinstance(value, bool):
        amount = float(value)
    elif isinstance(value, str) and (match := re.fullmatch(r"([0-9]*\.?[0-9]+) ?([a-z]*)", value.strip().lower())):
        amount = float(match[1]) * units.get(match[2], 0)
    return amount if 0 < amount <= most else 0


def seconds_option(seconds: float) -> str | float:
    """What `parse_seconds` turns into exactly this: `10s`, `500ms`, or else the number."""
    texts = (f"{seconds:.0f}s", f"{seconds * 1000:.0f}ms")
    return next((text for text in texts if _quantity(text, _SECONDS, _CENTURY) == seconds), seconds)


def bytes_option(size: int) -> str | int:
    """What `parse_bytes` turns into exactly this: `2GB`, `500MB`, or else the number."""
    return next((f"{size >> bits}{unit}" for bits, unit in ((30, "GB"), (20, "MB")) if not size % (1 << bits)), size)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def seconds_text(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 0.9995:
        return f"{seconds * 1000:.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f} ms"
    return (
        f"{seconds:.2f} s"
        if seconds < 60
        else f"{seconds / 60:.1f} min"
        if seconds < 7200
        else f"{seconds / 3600:.1f} h"
    )


def bytes_text(size: float | None) -> str:
    if size is None:
        return ""
    unit, scale = ("GB", 1 << 30) if size >= 1 << 30 else ("MB", 1 << 20) if size >= 1 << 20 else ("KB", 1 << 10)
    return f"{size / scale:.{1 if size < 10 * scale else 0}f} {unit}"


def count_text(count: float | None) -> str:
    return "" if count is None else f"{count:,.1f}".removesuffix(".0")


def puzzle_label(path: str, index: int, name: str | None) -> str:
    """Enough to find a puzzle again. The first of a file needs no number."""
    return " ".join(filter(None, [path, f"#{index}" if index > 1 or name else "", name]))
