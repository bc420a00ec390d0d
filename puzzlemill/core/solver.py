"""The catalogue of solvers, and the meaning of `name:key=value,key=value`. Nothing here loads Numba."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from puzzlemill.core.errors import UsageError
from puzzlemill.puzzles import FAMILIES, family_module

Value = int | float | str


@dataclass(frozen=True)
class Parameter:
    """One setting of a solver. Its type is that of its default."""

    default: Value
    help: str = ""
    choices: tuple[str, ...] = ()
    low: float = -math.inf
    high: float = math.inf

    @property
    def accepts(self) -> str:
        """The allowed values, in words."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return " or ".join(self.choices) or "text"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return kind if math.isinf(self.high) else f"{kind} from {self.low:,} to {self.high:,}"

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
    """`module:function`. It is called with the puzzle, a `Tracker`, the parameters and, if randomised, `seed`."""
    optimal: str = "no"
    randomised: bool = False
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    version: str = "1"
    """Changed whenever results can change, so that old ones are not reused."""
    plugin: bool = False


@dataclass(frozen=True, kw_only=True)
class Solver:
    """An algorithm with every parameter settled."""

    name: str
    params: Mapping[str, Value]
    spec: str
    """As users write it, with the parameters that are not at their defaults."""
    version: str
    randomised: bool = False
    plugin: bool = False


Catalogue = Mapping[str, Mapping[str, Algorithm]]
"""Algorithms by family, then by name."""


def heuristic(*choices: str) -> Parameter:
    """A choice of estimate; the first is the default."""
    return Parameter(choices[0], "the estimate of the moves that are left", choices)


def common_algorithms(estimate: Parameter) -> dict[str, Algorithm]:
    """The algorithms that work on any family, given its choice of estimates."""
    weight = Parameter(1.0, "the factor on the estimate", low=1, high=100)
    return {
        "auto": Algorithm(
            summary="The best known strategy for the puzzle",
            entry="puzzlemill.search.auto:auto",
            optimal="when it says so",
        ),
        "bfs": Algorithm(summary="Breadth-first search", entry="puzzlemill.search.bfs:bfs", optimal="yes"),
        "astar": Algorithm(
            summary="A*",
            entry="puzzlemill.search.best_first:astar",
            optimal="at weight 1",
            parameters={"heuristic": estimate, "weight": weight},
        ),
        "bnb": Algorithm(
            summary="Least-cost branch and bound",
            entry="puzzlemill.search.best_first:branch_and_bound",
            optimal="yes",
            parameters={"heuristic": estimate},
        ),
        "ida": Algorithm(
            summary="Iterative-deepening A* with a transposition table",
            entry="puzzlemill.search.ida:ida",
            optimal="yes",
            parameters={"heuristic": estimate},
        ),
        "dfs": _randomised("Depth-first search with a visited set", "dfs:dfs"),
        "mcts": _randomised(
            "Monte Carlo tree search with UCB1",
            "mcts:mcts",
            exploration=Parameter(0.25, "the constant of UCB1; rewards go from 0 to 1", low=0, high=100),
            rollout=Parameter(20, "the most moves in a rollout", low=0, high=100_000),
        ),
        "beam": _randomised(
            "Beam search",
            "beam:beam",
            width=Parameter(10_000, "the states kept at each depth", low=1, high=100_000_000),
        ),
        "random": _randomised("Random legal moves until solved", "walk:random"),
        "cut": _randomised(
            "A random solution whose parts are shortened by random tries",
            "cut:cut",
            divider=Parameter(10, "the number of parts", low=1, high=1_000_000),
            attempts=Parameter(1000, "the tries for each part", low=1, high=1_000_000_000),
        ),
        "random-bfs": _randomised(
            "A random solution whose stretches are replaced by shortest paths",
            "stretches:random_bfs",
            window=Parameter(20, "the moves in a stretch", low=2, high=10_000),
            nodes=Parameter(60_000, "a stretch stays if its search needs more", low=1, high=1_000_000_000),
        ),
    }


def _randomised(summary: str, entry: str, **parameters: Parameter) -> Algorithm:
    return Algorithm(summary=summary, entry=f"puzzlemill.search.{entry}", randomised=True, parameters=parameters)


@cache
def built_in() -> Catalogue:
    return {family: family_module(family, "solvers").ALGORITHMS for family in FAMILIES}


def resolve(spec: str, catalogue: Catalogue | None = None) -> dict[str, Solver]:
    """The solver that `spec` means on each family that it fits. Raises `UsageError` if it fits none."""
    catalogue = catalogue or built_in()
    name, settings = _split(spec)
    algorithms = {family: known[name] for family, known in catalogue.items() if name in known}
    if not algorithms:
        names = dict.fromkeys(name for known in catalogue.values() for name in known)
        raise UsageError(f"unknown solver {name!r}; choose from {', '.join(names)}")
    solvers, complaints = {}, dict[str, list[str]]()
    for family, algorithm in algorithms.items():
        try:
            solvers[family] = _settle(name, algorithm, settings)
        except UsageError as error:
            complaints.setdefault(str(error), []).append(family)
    if not solvers:
        causes = [f"{cause} (on {', '.join(families)})" for cause, families in complaints.items()]
        raise UsageError(f"solver {spec}: {'; '.join(causes if len(causes) > 1 else complaints)}")
    return solvers


def matches(spec: str, name: str, params: Mapping[str, Value]) -> bool:
    """Whether a solver has the name that `spec` has, and the parameters that it mentions."""
    wanted, settings = _split(spec)
    return wanted == name and all(
        key in params and Parameter(params[key]).parse(text) == params[key] for key, text in settings.items()
    )


def _split(spec: str) -> tuple[str, dict[str, str]]:
    name, _, rest = spec.partition(":")
    settings: dict[str, str] = {}
    for setting in filter(str.strip, rest.split(",")):
        key, equals, value = map(str.strip, setting.partition("="))
        if not equals or key in settings:
            raise UsageError(f"solver {spec}: write each parameter once, as in astar:heuristic=manhattan,weight=2")
        settings[key] = value
    return name.strip(), settings


def _settle(name: str, algorithm: Algorithm, settings: Mapping[str, str]) -> Solver:
    params = {key: parameter.default for key, parameter in algorithm.parameters.items()}
    for key, text in settings.items():
        if key not in params:
            raise UsageError(f"there is no parameter {key!r}; {name} takes {', '.join(params) or 'none'}")
        value = algorithm.parameters[key].parse(text)
        if value is None:
            raise UsageError(f"{key} must be {algorithm.parameters[key].accepts}")
        params[key] = value
    changed = ",".join(f"{key}={value}" for key, value in params.items() if value != algorithm.parameters[key].default)
    return Solver(
        name=name,
        params=params,
        spec=f"{name}:{changed}" if changed else name,
        version=algorithm.version,
        randomised=algorithm.randomised,
        plugin=algorithm.plugin,
    )
