"""Which runs a request gives each puzzle."""

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.parameter_grid import split_sweep, sweep_specs
from puzzlemill.core.solver import Solver
from puzzlemill.scheduler.request import Request


class Plan:
    """A request whose solvers have been looked up. Raises `UsageError` if one is unknown."""

    def __init__(self, request: Request, catalogue: Catalogue) -> None:
        self.request, self.catalogue = request, catalogue
        specs = request.solvers or catalogue.default_solvers
        self.solvers = [catalogue.resolve(one) for spec in specs for one in self._swept(spec)]
        """Each solver that was asked for, by the families that it fits."""

    @property
    def randomised(self) -> bool:
        return any(solver.randomised for fitting in self.solvers for solver in fitting.values())

    @property
    def can_split(self) -> bool:
        known = self.catalogue.algorithms
        return any(
            known[family][solver.name].splitter and not solver.plugin
            for fitting in self.solvers
            for family, solver in fitting.items()
        )

    @property
    def families(self) -> set[str]:
        """Those that at least one solver fits."""
        return {family for fitting in self.solvers for family in fitting}

    def solvers_for(self, family: str) -> list[Solver]:
        """A solver that was named twice counts once."""
        return list({fitting[family].spec: fitting[family] for fitting in self.solvers if family in fitting}.values())

    def runs_for(self, family: str) -> int:
        once = sum(self.request.restarts if solver.randomised else 1 for solver in self.solvers_for(family))
        return once * (self.request.repeat or 1)

    def _swept(self, spec: str) -> list[str]:
        name, _ = split_sweep(spec)
        algorithms = [known[name] for known in self.catalogue.algorithms.values() if name in known]
        return sweep_specs(spec, {key for each in algorithms for key, kind in each.parameters.items() if kind.numeric})
