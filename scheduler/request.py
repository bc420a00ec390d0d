"""What a submission asks for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from puzzlemill.scheduler.settings import DEFAULT_QUEUE

from puzzlemill.core.solver import Solver


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What holds for a whole batch. Times are in seconds, sizes in bytes."""

    name: str | None = None
    queue: str = DEFAULT_QUEUE
    priority: int = 0
    time_limit: float = 60.0
    memory_limit: int | None = None
    target: int | None = None
    budget: float | None = None
    reuse: bool = True


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Which runs each puzzle gets."""

    solvers: Sequence[Mapping[str, Solver]]
    """Each solver that was asked for, by the families that it fits."""
    restarts: int = 1
    seed: int = 0
    repeat: int = 1

    @property
    def randomised(self) -> bool:
        return any(solver.randomised for fitting in self.solvers for solver in fitting.values())

    def solvers_for(self, family: str) -> list[Solver]:
        """A solver that was named twice counts once."""
        return list({fitting[family].spec: fitting[family] for fitting in self.solvers if family in fitting}.values())

    def runs_for(self, family: str) -> int:
        return self.repeat * sum(self.restarts if solver.randomised else 1 for solver in self.solvers_for(family))

    def rounds(self) -> Iterator[tuple[int, bool]]:
        """A seed for each pass over the puzzles, and whether the solvers that take none run in it too.

        Going seed by seed lets every puzzle have its share of a budget.
        """
        for _ in range(self.repeat):
            for restart in range(self.restarts if self.randomised else 1):
                yield self.seed + restart, restart == 0
