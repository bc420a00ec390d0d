"""The solvers that a process can run: the built-in ones, and what its plug-ins add."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError, suggestion
from puzzlemill.core.solving.algorithms import DEFAULT_SOLVER, USERS_FAMILY_ALGORITHMS
from puzzlemill.core.solving.solver import Algorithm, Parameter, Solver, Value, settle, split_spec


class Submission(NamedTuple):
    """What an entrant has, beside the folder with our copy of its files."""

    place: str
    """The folder that it was handed in as, for messages."""
    version: str
    hidden: tuple[str, ...] | None
    """How the paths begin that it may not read, even among the system's. None if it runs without a sandbox."""
    failure: str = ""
    """Why its files could not be copied."""


class Origin(NamedTuple):
    """Where a plug-in's code is on this machine."""

    kind: Literal["installed", "file", "program", "entrant"]
    location: str
    """The value of an entry point, an absolute path, or a command."""
    name: str = ""
    """What the command line calls its one solver; empty if its plug-ins name themselves."""
    submission: Submission | None = None


@dataclass(frozen=True, kw_only=True)
class Description:
    """A plug-in without its code."""

    kind: Literal["solver", "heuristic", "family"]
    name: str
    summary: str
    families: Sequence[str] = ()
    """Those that a solver or a heuristic works on; empty for all."""
    randomised: bool = False
    defaults: Mapping[str, Value] = field(default_factory=dict)
    """The parameters of a solver or a heuristic."""
    version: str = ""
    """The hash of its code."""
    origin: Origin | None = None
    """None if it was defined in this process."""
    failure: str = ""
    """Why an entrant can't be loaded. Each of its runs ends with this error."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {key: Parameter(default) for key, default in self.defaults.items()}


class Catalogue:
    def __init__(self, descriptions: Iterable[Description] = ()) -> None:
        self._described = {(each.kind, each.name): each for each in descriptions}
        own = {family.name: family.algorithms for family in registry.families() if not family.plugin}
        own |= {name: USERS_FAMILY_ALGORITHMS for kind, name in self._described if kind == "family"}
        self.algorithms: Mapping[str, Mapping[str, Algorithm]] = {
            family: self._with_plugins(family, algorithms) for family, algorithms in own.items()
        }
        """By family, then by name."""

    @property
    def plugins(self) -> list[str]:
        """`name@version` for each of the users' solvers, heuristics and families. Compare `Solver.plugins`."""
        return sorted({each.label for each in self._described.values()})

    @property
    def default_solvers(self) -> list[str]:
        """What runs when no solver is asked for: those that the command line has added, or else `auto`."""
        solvers = (each for each in self._described.values() if each.kind == "solver")
        return [each.name for each in solvers if each.origin and each.origin.kind != "installed"] or [DEFAULT_SOLVER]

    @property
    def families(self) -> list[Description]:
        """The users' own, in the order that they were loaded in."""
        return [each for each in self._described.values() if each.kind == "family"]

    @property
    def entrants(self) -> list[Description]:
        return [each for each in self._described.values() if each.origin and each.origin.submission]

    def resolve(self, spec: str) -> dict[str, Solver]:
        """The solver that `spec` means on each family that it fits. Raises `UsageError` if it fits none."""
        name, settings = split_spec(spec)
        algorithms = {family: known[name] for family, known in self.algorithms.items() if name in known}
        if not algorithms:
            names = dict.fromkeys(name for known in self.algorithms.values() for name in known)
            raise UsageError(f"unknown solver {name!r}; choose from {', '.join(names)}{suggestion(name, names)}")
        solvers, complaints = {}, dict[str, list[str]]()
        for family, algorithm in algorithms.items():
            try:
                solver = settle(name, self._with_heuristics_parameters(family, algorithm, settings), settings)
                solvers[family] = self._versioned(family, algorithm, solver)
            except UsageError as error:
                complaints.setdefault(str(error), []).append(family)
        if not solvers:
            causes = [f"{cause} (on {', '.join(families)})" for cause, families in complaints.items()]
            raise UsageError(f"solver {spec}: {'; '.join(causes if len(causes) > 1 else complaints)}")
        return solvers

    def numeric_parameters(self, name: str) -> set[str]:
        """Those of this solver, or of a heuristic that it can use, which take a range in a sweep."""
        lists = [known[name].parameters for known in self.algorithms.values() if name in known]
        if any("heuristic" in each for each in lists):
            lists += [each.parameters for each in self._described.values() if each.kind == "heuristic"]
        return {key for each in lists for key, parameter in each.items() if parameter.numeric}

    def can_run(self, family: str, solver: Solver) -> bool:
        """Whether this catalogue has the same version of the solver, and of any plug-in that it uses."""
        algorithm = self.algorithms.get(family, {}).get(solver.name)
        return algorithm is not None and self._versioned(family, algorithm, solver) == solver

    def without(self, name: str) -> Self:
        """The catalogue without the plug-ins of this name."""
        return type(self)(each for each in self._described.values() if each.name != name)

    def used_by(self, family: str, solver: Solver) -> list[Description]:
        """The plug-ins that a run needs: first any family, then any solver or heuristic."""
        own = [each for each in self._fitting("solver", family) if each.name == solver.name]
        wanted = solver.params.get("heuristic")
        own = own or [each for each in self._fitting("heuristic", family) if each.name == wanted]
        return [*(each for each in self.families if each.name == family), *own]

    def _with_plugins(self, family: str, own: Mapping[str, Algorithm]) -> dict[str, Algorithm]:
        heuristics = [each.name for each in self._fitting("heuristic", family)]
        algorithms = {name: algorithm.with_heuristics(heuristics) for name, algorithm in own.items()}
        for plugin in self._fitting("solver", family):
            algorithms[plugin.name] = Algorithm(
                summary=plugin.summary,
                randomised=plugin.randomised,
                parameters=plugin.parameters,
                version=plugin.version,
                plugin=True,
            )
        return algorithms

    def _with_heuristics_parameters(self, family: str, algorithm: Algorithm, settings: Mapping[str, str]) -> Algorithm:
        """A search also takes the parameters of the user's heuristic that the settings name."""
        named = (each for each in self._fitting("heuristic", family) if each.name == settings.get("heuristic"))
        if algorithm.plugin or not (heuristic := next(named, None)):
            return algorithm
        if both := [key for key in settings if key in heuristic.defaults and key in algorithm.parameters]:
            raise UsageError(f"the search and {heuristic.name} both have a parameter {both[0]}; rename the heuristic's")
        added = {key: each for key, each in heuristic.parameters.items() if key not in algorithm.parameters}
        return replace(algorithm, parameters={**algorithm.parameters, **added})

    def _fitting(self, kind: str, family: str) -> list[Description]:
        of_kind = (each for each in self._described.values() if each.kind == kind)
        return [each for each in of_kind if not each.families or family in each.families]

    def _versioned(self, family: str, algorithm: Algorithm, solver: Solver) -> Solver:
        """The solver with the versions that its algorithm, family and heuristic have here."""
        labels = {each.kind: each.label for each in self.used_by(family, solver)}
        return replace(
            solver,
            version="+".join([algorithm.version, *(label for kind, label in labels.items() if kind != "solver")]),
            algorithm_plugin=labels.get("solver"),
            family_plugin=labels.get("family"),
            heuristic_plugin=labels.get("heuristic"),
        )
