"""Algorithms, their parameters, and the solvers that `cut:divider=2,5,10,attempts=100..500..100` stands for."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product
from typing import Any, Self

from puzzlemill.core.errors import UsageError, suggestion

MOST_SOLVERS = 1000
"""In one sweep, and in one batch."""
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


@dataclass(frozen=True)
class NumberRange:
    """Counts in decimals, so that `0.1..0.3..0.1` ends at 0.3."""

    first: Decimal
    step: Decimal
    count: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _RANGE.fullmatch(text)
        if not match or "..." in text:
            raise UsageError(f"{text} is not a range such as 2..6, or 5..50..5 in steps of 5")
        first, last, step = map(Decimal, match.groups("1"))
        if step <= 0 or last < first:
            raise UsageError(f"the range {text} is empty; write FIRST..LAST..STEP, going upwards")
        return cls(first, step, int((last - first) / step) + 1)

    def text_at(self, place: int) -> str:
        return f"{(self.first + place * self.step).normalize():f}"


def _range(text: str) -> list[str]:
    if (found := NumberRange.parse(text)).count > MOST_SOLVERS:
        raise UsageError(_too_many(found.count))
    return [found.text_at(place) for place in range(found.count)]


def _too_many(count: int) -> str:
    return f"that makes {count:,} solvers, and a sweep has at most {MOST_SOLVERS:,}; take larger steps, as in 5..50..5"


Value = int | float | str
_HUGE = 100_000
"""An upper bound this large is only a safeguard, so messages mention it only when a value exceeds it."""
OWN_RANKING = "default"
"""The `heuristic` that stands for the family's own ranking."""


@dataclass(frozen=True)
class Parameter:
    """One setting of a solver. Its type is that of its default."""

    default: Value
    help: str = ""
    choices: tuple[str, ...] = ()
    low: float = -math.inf
    high: float = math.inf

    @property
    def numeric(self) -> bool:
        return not isinstance(self.default, bool | str)

    @property
    def accepts(self) -> str:
        """The allowed values, in words."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return " or ".join(self.choices) or "text"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        if math.isinf(self.low):
            return kind
        return f"{kind} from {self.low:,}" + (f" to {self.high:,}" if self.high < _HUGE else "")

    def objection(self, text: str) -> str:
        """What a value that `parse` refused should have been."""
        too_large = self.high >= _HUGE and replace(self, high=math.inf).parse(text) is not None
        return f"at most {self.high:,}" if too_large else self.accepts + suggestion(text, self.choices)

    def parse(self, text: str) -> Value | None:
        """The value, or None if it is not allowed."""
        if isinstance(self.default, bool):
            return {"true": True, "false": False}.get(text.lower())
        if isinstance(self.default, str):
            return text if text in self.choices or not self.choices else None
        try:
            number = type(self.default)(text)
        except ValueError:
            return None
        return number if self.low <= number <= self.high and abs(number) < 2**63 else None


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """An entry of the catalogue."""

    summary: str
    entry: str = ""
    """`module:function`. It is called with the puzzle, a `Tracker`, the parameters and, if randomised, `seed`.

    A parameter named `heuristic` arrives as a `Heuristic`.
    """
    splitter: str = ""
    """`module:class` of the `Splitter` that does the same in parts, if there is one."""
    check: Callable[[Any], None] | None = None
    """Raises `UsageError` for a puzzle of its family that it can't take, so that a batch is refused at once."""
    optimal: str = "no"
    randomised: bool = False
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    version: str = "1"
    """Changed whenever results can change, so that old ones are not reused."""
    plugin: bool = False
    """Whether it is a user's function or program."""
    resumes: bool = False
    """Whether it goes on from what an earlier attempt found. Others start again, to give what their seed gives."""
    ranks: bool = False
    """Whether it ranks states by the family's `ranking`, which a user's heuristic can replace."""

    def with_heuristics(self, names: Sequence[str]) -> Self:
        """The algorithm with these further choices for its `heuristic`, if it can use one."""
        own = heuristic_parameter(OWN_RANKING) if self.ranks else self.parameters.get("heuristic")
        if own is None or not names:
            return self
        return replace(self, parameters={**self.parameters, "heuristic": heuristic_parameter(*own.choices, *names)})


@dataclass(frozen=True, kw_only=True)
class Solver:
    """An algorithm with every parameter settled."""

    name: str
    params: Mapping[str, Value]
    spec: str
    """As users write it, with the parameters that are not at their defaults."""
    version: str
    """As users see it: the algorithm's version, then `+name@version` for a user's family and a user's heuristic."""
    randomised: bool = False
    resumes: bool = False

    # Each is `name@version` if a user wrote that part, and None if it is built in.
    algorithm_plugin: str | None = None
    family_plugin: str | None = None
    heuristic_plugin: str | None = None

    @property
    def plugins(self) -> list[str]:
        """`name@version` for each plug-in that it needs."""
        return [label for label in (self.algorithm_plugin, self.family_plugin, self.heuristic_plugin) if label]

    @property
    def plugin(self) -> bool:
        """Whether any part of it is a user's code."""
        return bool(self.algorithm_plugin or self.family_plugin or self.heuristic_plugin)


def heuristic_parameter(*names: str) -> Parameter:
    """A choice of heuristic; the first is the default."""
    return Parameter(names[0], "the estimate of the moves that are left", names)


def matches(spec: str, name: str, params: Mapping[str, Value]) -> bool:
    """Whether a solver has the name that `spec` has, and one of its values for each parameter that it mentions."""
    wanted, grid = split_sweep(spec)
    return wanted == name and all(key in params and _is_among(params[key], values) for key, values in grid.items())


def _is_among(value: Value, written: Sequence[str]) -> bool:
    parameter = Parameter(value)
    return value in map(parameter.parse, numbers(written) if parameter.numeric else written)


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name of one solver, and the text of each setting."""
    name, grid = split_sweep(spec)
    if any(len(values) > 1 for values in grid.values()):
        raise UsageError(f"solver {spec}: only a batch takes a sweep; here, give each parameter one value")
    return name, {key: values[0] for key, values in grid.items()}


def settle(name: str, algorithm: Algorithm, settings: Mapping[str, str]) -> Solver:
    """The solver with these settings, and the defaults for the rest. Raises `UsageError`."""
    params = {key: parameter.default for key, parameter in algorithm.parameters.items()}
    for key, text in settings.items():
        if key not in params:
            raise UsageError(
                f"there is no parameter {key!r}; {name} takes {', '.join(params) or 'none'}{suggestion(key, params)}"
            )
        value = algorithm.parameters[key].parse(text)
        if value is None:
            raise UsageError(f"{key} must be {algorithm.parameters[key].objection(text)}")
        params[key] = value
    changed = ",".join(f"{key}={value}" for key, value in params.items() if value != algorithm.parameters[key].default)
    if algorithm.ranks and params.get("heuristic") == OWN_RANKING:
        del params["heuristic"]  # So a plain `beam` is the same solver whatever plug-ins are loaded.
    return Solver(
        name=name,
        params=params,
        spec=f"{name}:{changed}" if changed else name,
        version=algorithm.version,
        randomised=algorithm.randomised,
        resumes=algorithm.resumes,
    )
