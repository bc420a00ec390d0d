"""Sweeps: the solvers that `cut:divider=2,5,10,attempts=100..500..100` stands for."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import product

from puzzlemill.core.errors import UsageError

MOST_SOLVERS = 1000
"""In one sweep."""
_NUMBER = r"\s*([+-]?(?:[0-9]{1,20}|[0-9]{0,20}\.[0-9]{1,20})(?:e[+-]?[0-9]{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:\.\.{_NUMBER})?")


def split_sweep(spec: str) -> tuple[str, dict[str, list[str]]]:
    """The name, and each parameter's values as they are written."""
    if not isinstance(spec, str):
        raise UsageError(f"a solver is written as text, such as 'astar:weight=2', not as {type(spec).__name__}")
    name, _, rest = spec.partition(":")
    grid: dict[str, list[str]] = {}
    for item in filter(str.strip, rest.split(",")):
        key, equals, value = map(str.strip, item.partition("="))
        if equals and key not in grid:
            grid[key] = [value]
        elif grid and not equals:
            grid[next(reversed(grid))].append(key)
        else:
            raise UsageError(f"solver {spec}: write each parameter once, as in astar:heuristic=manhattan,weight=1,2")
    return name.strip(), grid


def sweep_specs(spec: str, numeric: Iterable[str]) -> list[str]:
    """A spec for every combination; the last parameter changes fastest. The `numeric` parameters take ranges."""
    name, written = split_sweep(spec)
    try:
        grid: Mapping[str, Sequence[str]] = written | {key: numbers(written[key]) for key in numeric if key in written}
    except UsageError as error:
        raise UsageError(f"solver {spec}: {error}") from None
    if (count := math.prod(map(len, grid.values()))) > MOST_SOLVERS:
        raise UsageError(f"solver {spec}: {_too_many(count)}")
    settings = product(*([f"{key}={value}" for value in values] for key, values in grid.items()))
    return [f"{name}:{','.join(chosen)}" if chosen else name for chosen in settings]


def numbers(values: Iterable[str]) -> list[str]:
    """The values, with each range written out."""
    return [number for value in values for number in (_range(value) if ".." in value else [value])]


def _range(text: str) -> list[str]:
    """Counts in decimals, so that `0.1..0.3..0.1` ends at 0.3."""
    match = _RANGE.fullmatch(text)
    if not match or "..." in text:
        raise UsageError(f"{text} is not a range such as 2..6, or 5..50..5 in steps of 5")
    first, last, step = map(Decimal, match.groups("1"))
    if step <= 0 or last < first:
        raise UsageError(f"the range {text} is empty; write FIRST..LAST..STEP, going upwards")
    if (count := int((last - first) / step) + 1) > MOST_SOLVERS:
        raise UsageError(_too_many(count))
    return [f"{(first + place * step).normalize():f}" for place in range(count)]


def _too_many(count: int) -> str:
    return f"that makes {count:,} solvers, and a sweep has at most {MOST_SOLVERS:,}; take larger steps, as in 5..50..5"
