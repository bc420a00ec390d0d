"""SQL's GROUP BY for NumPy arrays. NaN is a missing value, which every figure leaves out."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_LARGE_GROUP = 100


class Groups:
    """Rows with equal keys, which are whole numbers. The groups are numbered in the order of their keys."""

    def __init__(self, *keys: Array) -> None:
        combined, span = np.zeros(len(keys[0]), np.int64), 1
        for given in keys:
            key, width = given, int(given.max(initial=0)) + 1
            if key.min(initial=0) < 0 or span * width >= 2**62:
                combined, key = _numbered(combined), _numbered(given)
                span = width = len(combined)
            combined *= width
            combined += key
            span *= width
        self.of_row = _numbered(combined)
        """Each row's group."""
        self.sizes = np.bincount(self.of_row)

    @cached_property
    def first(self) -> NDArray[np.intp]:
        """Each group's first row."""
        first = np.full(len(self), len(self.of_row))
        np.minimum.at(first, self.of_row, np.arange(len(self.of_row)))
        return first

    def __len__(self) -> int:
        return len(self.sizes)

    def count(self, condition: Array) -> Array:
        return np.bincount(self.of_row[condition], minlength=len(self))

    def sum(self, values: Array) -> Array:
        return np.bincount(self.of_row, np.where(np.isnan(values), 0, values), len(self))

    def mean(self, values: Array) -> Array:
        return divided(self.sum(values), self.count(~np.isnan(values)))

    def deviation(self, values: Array) -> Array:
        """The sample's standard deviation."""
        squares = self.sum((values - self.mean(values)[self.of_row]) ** 2)
        deviations: Array = np.sqrt(divided(squares, self.count(~np.isnan(values)) - 1))
        return deviations

    def min(self, values: Array) -> Array:
        least = np.full(len(self), np.nan)
        np.fmin.at(least, self.of_row, values.astype(float, copy=False))
        return least

    def max(self, values: Array) -> Array:
        return -self.min(-values)

    def median(self, values: Array) -> Array:
        return values[self.first] if len(self) == len(values) else self.quantiles(values, [0.5])[0]

    def quantiles(self, values: Array, shares: Sequence[float]) -> list[Array]:
        """Interpolated as NumPy and pandas do. One that touches an infinite value is infinite."""
        ordered, starts = self._sorted(values), np.cumsum(self.sizes) - self.sizes
        last = np.maximum(self.count(~np.isnan(values)) - 1, 0)
        found = []
        for place in (last * share for share in shares):
            below, above = (ordered[starts + rounded(place).astype(int)] for rounded in (np.floor, np.ceil))
            with np.errstate(invalid="ignore"):
                found.append(np.where(np.isinf(above), above, below + (above - below) * (place % 1)))
        return found

    def ranks(self, values: Array) -> Array:
        """Each row's place in its group, from 0, in the order of the values."""
        places = np.empty(len(values), np.int64)
        places[self._order(values)] = np.arange(len(values)) - np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes)
        return places

    def _sorted(self, values: Array) -> Array:
        """The values in their `_order`. Large groups are sorted one by one, which is several times as fast."""
        if len(values) < _LARGE_GROUP * len(self):
            ordered: Array = values[self._order(values)]
            return ordered
        ordered = values[self._by_group]
        for own in np.split(ordered, np.cumsum(self.sizes)):
            own.sort()
        return ordered

    @cached_property
    def _by_group(self) -> Array:
        return np.argsort(self.of_row.astype(np.min_scalar_type(len(self))), kind="stable")

    def _order(self, values: Array) -> Array:
        """The rows by group, and then by value. This takes a third of the time of `lexsort`."""
        by_value = np.argsort(np.where(np.isnan(values), np.inf, values))  # NaN would put NumPy on a slow path.
        missing = np.isnan(values)[by_value]
        keys = (2 * self.of_row[by_value] + missing).astype(np.min_scalar_type(2 * len(self)))
        order: Array = by_value[np.argsort(keys, kind="stable")]
        return order


def divided(above: Array, below: Array) -> Array:
    """NaN unless the divisor is positive."""
    quotients: Array = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
    return quotients


def finite(value: Any) -> float | None:
    """A figure for a record: JSON has no NaN and no infinity."""
    return float(value) if -np.inf < value < np.inf else None


def whole(value: Any) -> int | None:
    return int(value) if -np.inf < value < np.inf else None


def _numbered(key: Array) -> Array:
    """0 for the lowest value, 1 for the next, and so on. Small values need no sorting."""
    if key.min(initial=0) < 0 or key.max(initial=0) > 8 * len(key):
        return np.unique(key, return_inverse=True)[1]
    numbers: Array = np.cumsum(np.bincount(key) > 0)
    numbers -= 1
    return numbers[key]
