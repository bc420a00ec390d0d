"""Option values with units."""

import re
from datetime import UTC, datetime, timedelta

import click

_SECONDS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_BYTES = {"b": 1} | {
    letter + ending: 1024**power for power, letter in enumerate("kmgt", 1) for ending in ("", "b", "ib")
}
_CENTURY = 100 * 365 * 86400


def _quantity(text: str, units: dict[str, float] | dict[str, int], most: float) -> float | None:
    match = re.fullmatch(r"([0-9]*\.?[0-9]+) ?([a-z]*)", text.strip().lower())
    amount = float(match[1]) * units.get(match[2], 0) if match else 0
    return amount if 0 < amount <= most else None


def duration(text: str) -> float:
    if seconds := _quantity(str(text), _SECONDS, _CENTURY):
        return seconds
    raise click.BadParameter(f"{text!r} is not a time such as 500ms, 10s, 5m or 2h")


def memory_size(text: str) -> int:
    if size := int(_quantity(text, {"": 1, **_BYTES}, 2**60) or 0):
        return size
    raise click.BadParameter(f"{text!r} is not a size such as 500MB or 2GB")


def board_size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"([1-9][0-9]{0,3})(?:[x,]([1-9][0-9]{0,3}))?", text.strip().lower()):
        return int(match[1]), int(match[2] or match[1])
    raise click.BadParameter(f"{text!r} is not a size such as 6 or 3x4 (rows, then columns)")


def moment(text: str) -> datetime:
    """An age, or a date and time, which is local unless it names a zone."""
    if not text.isdecimal() and (seconds := _quantity(text, _SECONDS, _CENTURY)):
        return datetime.now(UTC) - timedelta(seconds=seconds)
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not an age such as 2h or 7d, or a date such as 2026-03-01") from None


def queue(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,64}", text, re.ASCII):
        raise click.BadParameter(f"{text!r} is not a queue name: use letters, digits, - and _")
    return text


def queues(text: str) -> list[str]:
    return [queue(name) for name in text.split(",")]


def slot_range(text: str) -> tuple[int, int]:
    """The most and the fewest slots, given in either order; one number is the most."""
    if match := re.fullmatch(r"([0-9]{1,3})(?:, ?([0-9]{1,3}))?", text):
        fewest, most = sorted((int(match[1]), int(match[2] or 1)))
        if most:
            return most, fewest
    raise click.BadParameter(f"{text!r} is not two numbers such as 8,1")


def storable(text: str) -> str:
    """Text that any database takes, whatever bytes the shell passed."""
    return text.encode(errors="replace").decode()
