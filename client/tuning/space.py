"""The settings that a sweep stands for, however many they are. None is written out until it is asked for."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.solver import OWN_RANKING, NumberRange, Parameter, Solver, Value, split_sweep

Point = tuple[int, ...]
"""A setting, as its place on each axis."""
_MOST_VALUES = 10**15
"""Optuna computes in floats, which can't tell more places apart."""


class Axis:
    """The values of one parameter. Numbers stand in rising order, so that neighbours are alike."""

    def __init__(self, written: Sequence[str], *, numeric: bool) -> None:
        self.numeric = numeric
        self._pieces = [NumberRange.parse(text) if numeric and ".." in text else text for text in written]
        if numeric:
            self._pieces.sort(key=lambda piece: float(piece if isinstance(piece, str) else piece.first))
        self.count = sum(map(_count, self._pieces))
        if self.count > _MOST_VALUES:
            raise UsageError(f"{','.join(written)} has more than {_MOST_VALUES:,} values; take larger steps")

    @property
    def steps_from_zero(self) -> int | None:
        """For one range of positive numbers, how many of its steps lie below it."""
        piece, *others = self._pieces
        if others or isinstance(piece, str) or piece.first <= 0:
            return None
        return min(math.ceil(piece.first / piece.step), _MOST_VALUES)

    def text_at(self, place: int) -> str:
        for piece in self._pieces:
            if place < _count(piece):
                return piece if isinstance(piece, str) else piece.text_at(place)
            place -= _count(piece)
        raise IndexError(place)

    def place_of(self, value: Value) -> int | None:
        start = 0
        for piece in self._pieces:
            within = 0 if isinstance(piece, str) else round((Decimal(value) - piece.first) / piece.step)
            if 0 <= within < _count(piece) and Parameter(value).parse(self.text_at(start + within)) == value:
                return start + within
            start += _count(piece)
        return None


class SettingSpace:
    """A sweep on one family. Raises `UsageError` if it has a value that the solver refuses, or only one setting."""

    def __init__(self, sweep: str, catalogue: Catalogue, family: str) -> None:
        self._catalogue, self.family = catalogue, family
        self._name, written = split_sweep(sweep)
        first = self._solver(_first_values(written))
        self.axes = {
            key: self._checked_axis(key, written, numeric=Parameter(first.params.get(key, "")).numeric)
            for key, values in written.items()
            if len(values) > 1 or (".." in values[0] and Parameter(first.params.get(key, "")).numeric)
        }
        self.size = math.prod(axis.count for axis in self.axes.values())
        if self.size == 1:
            raise UsageError(
                f"solver {sweep}: give values to choose among, as in cut:divider=2..50,attempts=10,100,1000; "
                "`puzzlemill solvers` lists the parameters"
            )
        self._fixed = {key: values[0] for key, values in written.items() if key not in self.axes}
        self.defaults = self._solver(self._fixed)
        """A parameter that was given one value has that value here too."""

    def setting(self, point: Point) -> Solver:
        chosen = {key: axis.text_at(place) for (key, axis), place in zip(self.axes.items(), point, strict=True)}
        return self._solver(self._fixed | chosen)

    def point_of(self, spec: str, params: Mapping[str, Value]) -> Point | None:
        """None unless that solver is one of these settings."""
        values = {"heuristic": OWN_RANKING, **params}
        places = [axis.place_of(values[key]) if key in values else None for key, axis in self.axes.items()]
        point = tuple(place for place in places if place is not None)
        return point if len(point) == len(places) and self.setting(point).spec == spec else None

    def _checked_axis(self, key: str, written: Mapping[str, list[str]], *, numeric: bool) -> Axis:
        """A range's first two values show whether its steps are allowed, and its last whether its length is."""
        for text in written[key]:
            samples = [text]
            if numeric and ".." in text:
                found = NumberRange.parse(text)
                samples = [found.text_at(place) for place in (0, min(1, found.count - 1), found.count - 1)]
            for sample in samples:
                self._solver(_first_values(written) | {key: sample})
        return Axis(written[key], numeric=numeric)

    def _solver(self, settings: Mapping[str, str]) -> Solver:
        spec = _spec(self._name, settings)
        if solver := self._catalogue.resolve(spec).get(self.family):
            return solver
        raise UsageError(f"{spec} does not fit {self.family}")


def families_fitting(sweep: str, catalogue: Catalogue) -> list[str]:
    """Those that its first setting runs on."""
    name, written = split_sweep(sweep)
    return list(catalogue.resolve(_spec(name, _first_values(written))))


def _first_values(written: Mapping[str, list[str]]) -> dict[str, str]:
    """A value that only looks like a range, such as a path with `..` in it, stays as it is."""
    found = {key: values[0] for key, values in written.items()}
    for key, text in found.items():
        if ".." in text and Parameter(0.0).parse(text.partition("..")[0]) is not None:
            found[key] = NumberRange.parse(text).text_at(0)
    return found


def _spec(name: str, settings: Mapping[str, str]) -> str:
    return f"{name}:{','.join(f'{key}={value}' for key, value in settings.items())}".removesuffix(":")


def _count(piece: NumberRange | str) -> int:
    return 1 if isinstance(piece, str) else piece.count
