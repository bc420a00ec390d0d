"""Checking what users pass. The command line gives text and Python gives values; both end up here."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from numbers import Integral
from typing import Any, TypeVar

from puzzlemill.core import addons, registry
from puzzlemill.core.errors import UsageError, suggestion
from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.limits import CLOCKS, LUBY, Limits
from puzzlemill.core.units import parse_bytes, parse_seconds, parse_size
from puzzlemill.reading import ReadOptions
from puzzlemill.scheduler.submitting.request import ALL_SLOTS, LIMIT_OPTIONS, Request, StoredPuzzle

Value = TypeVar("Value")
Parser = Callable[[Any], Value]
"""From what a user gave to a checked value. Raises `UsageError`."""

LARGEST = 2**62
"""Fits a database's column."""


def whole(least: int, most: int = LARGEST) -> Parser[int]:
    def parse(value: Any) -> int:
        typed = isinstance(value, str) and re.fullmatch(r" *[+-]?[0-9](_?[0-9]){0,24} *", value)
        if not (typed or (isinstance(value, Integral) and not isinstance(value, bool))):
            raise UsageError(f"{value!r} is not a whole number")
        if int(value) < least:
            raise UsageError(f"{value} is too small" + (f"; the least is {least:,}" if least > -LARGEST else ""))
        if int(value) > most:
            raise UsageError(f"{value} is too large" + (f"; the most is {most:,}" if most < LARGEST else ""))
        return int(value)

    return parse


def one_of(choices: Collection[str]) -> Parser[str]:
    def parse(value: Any) -> str:
        if text(value) not in choices:
            raise UsageError(f"{value!r} is not one of {', '.join(choices)}{suggestion(value, choices)}")
        return str(value)

    return parse


def one_or_many(parse: Parser[Value]) -> Parser[tuple[Value, ...]]:
    def parse_all(values: Any) -> tuple[Value, ...]:
        many = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
        return tuple(map(parse, values if many else [values]))

    return parse_all


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise UsageError(f"{value!r} is not text")
    return storable(value)


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{value!r} is not True or False")
    return value


def path(value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"{value!r} is not a path")
    return os.fsdecode(value)


def queue(value: Any) -> str:
    if not re.fullmatch(r"[\w-]{1,64}", text(value), re.ASCII):
        raise UsageError(f"{value!r} is not a queue name: use letters, digits, - and _")
    return str(value)


def moment(value: Any) -> datetime:
    """An age, or a date and time, which is local unless it names a zone."""
    try:
        if isinstance(value, str) and re.fullmatch(r" *[0-9.]+ ?[a-zA-Z]* *", value) and not value.isdecimal():
            value = timedelta(seconds=parse_seconds(value))
        if isinstance(value, timedelta):
            return datetime.now(UTC) - value
        return datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value).astimezone(UTC)
    except (UsageError, TypeError, ValueError, OverflowError):
        raise UsageError(f"{value!r} is not an age such as 2h or 7d, or a date such as 2026-03-01") from None


def slots(value: Any) -> int | str:
    try:
        return ALL_SLOTS if isinstance(value, str) and value == ALL_SLOTS else whole(1)(value)
    except UsageError as error:
        raise UsageError(f"{error}; give a number of slots, or {ALL_SLOTS}") from None


def slot_counts(value: Any) -> tuple[int, ...]:
    """From one number, several, or text such as `1,8,64`."""
    if counts := one_or_many(whole(1, 1_000_000))(value.split(",") if isinstance(value, str) else value):
        return counts
    raise UsageError("give at least one number of slots")


def chance(value: Any) -> float:
    with suppress(TypeError, ValueError):
        if 0 < float(value) <= 0.999999:
            return float(value)
    raise UsageError(f"{value!r} is not a chance above 0 and up to 0.999999, such as 0.95")


def node_limit(value: Any) -> int | str:
    try:
        if isinstance(value, str) and (typed := value.strip().lower()).startswith(LUBY):
            return f"{LUBY}{whole(1)(typed.removeprefix(LUBY))}"
        return whole(1)(value)
    except UsageError as error:
        raise UsageError(f"{error}; give a number of expansions, such as 50000 or {LUBY}1000") from None


def weight(value: Any) -> tuple[str, float]:
    """A pattern for sources and what their boards are worth, from `GLOB=N` or a pair."""
    try:
        pattern, worth = value.rsplit("=", 1) if isinstance(value, str) else value
        if 0 <= float(worth) < LARGEST:
            return text(path(pattern)), float(worth)
    except (TypeError, ValueError):
        pass
    raise UsageError(f"{value!r} is not a pattern with a weight of 0 or more, such as hard/*=2")


def limit(value: Any) -> int | None:
    """How many records to list. None and 0 mean all."""
    return None if value is None else checked("limit", whole(0), value) or None


def number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise UsageError(f"{value!r} is not a number") from None


def move_range(value: Any) -> tuple[int, int]:
    """From `5..40`, a pair, or one length."""
    ends = value.split("..") if isinstance(value, str) else value if isinstance(value, tuple | list) else [value]
    if len(ends) not in (1, 2):
        raise UsageError(f"{value!r} is not a range such as 5..40")
    least, most = map(whole(1, 10**6), (ends[0], ends[-1]))
    if most < least:
        raise UsageError(f"the range {least}..{most} is empty; write the smaller number first")
    return least, most


jobs = whole(1, 1024)

ADDON_PARSERS = {"plugins": addons.plugin_file, "plugins_from": addons.plugin_folder, "programs": addons.program}
"""Each also takes the `base` folder of relative paths."""
REQUEST_OPTIONS: dict[str, Parser[Any]] = {
    "paths": one_or_many(path),
    "boards": one_or_many(text),
    "solvers": one_or_many(text),
    "puzzles": one_or_many(StoredPuzzle.parse),
    **{name: one_or_many(parse) for name, parse in ADDON_PARSERS.items()},
    "trust_entrants": flag,
    "restarts": whole(1, 10**8),
    "seed": whole(-LARGEST),
    "repeat": whole(1, 10**8),
    "time_limit": parse_seconds,
    "memory_limit": parse_bytes,
    "node_limit": node_limit,
    "clock": one_of(CLOCKS),
    "slots": slots,
    "target": whole(0),
    "budget": parse_seconds,
    "name": text,
    "queue": queue,
    "priority": whole(-(2**31), 2**31),
    "rerun": flag,
}
"""But for the reading options, which the families declare."""
GENERATE_OPTIONS: dict[str, Parser[Any]] = {
    "count": whole(1, 10**6),
    "seed": whole(-LARGEST),
    "size": parse_size,
    "density": number,
    "moves": move_range,
    "min_moves": whole(1, 10**6),
    "max_moves": whole(1, 10**6),
    "hardest": flag,
    "budget": parse_seconds,
    "jobs": jobs,
    "unsolvable": whole(0, 10**6),
}


def checked(name: str, parse: Parser[Value], value: Any) -> Value:
    """The parsed value. An error names the argument."""
    try:
        return parse(value)
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or f"; choose from {', '.join(known)}"
            raise UsageError(f"there is no option {name!r}{hint}")


def reading_names() -> list[str]:
    return ["family", "input_format", "size", *(option.name for option in registry.reading_options())]


def make_request(base: Request | None = None, /, **options: Any) -> Request:
    """The default request, or `base`, with these options. None leaves an option as it is."""
    refuse_unknown(options, [*REQUEST_OPTIONS, *reading_names()])
    base = base or Request()
    given = {name: value for name, value in options.items() if value is not None}
    reading = {name: given.pop(name) for name in reading_names() if name in given}
    values = {name: checked(name, REQUEST_OPTIONS[name], value) for name, value in given.items()}
    values = {name: value for name, value in values.items() if value != ()}
    limits: Limits = replace(
        base.limits, **{field: values.pop(name) for name, field in LIMIT_OPTIONS.items() if name in values}
    )
    return replace(base, **values, limits=limits, reading=ReadOptions.of(**reading) if reading else base.reading)
