"""The one description of a run, passed whole from the claim to the solver process and back to the result."""

from collections.abc import Sequence
from typing import NamedTuple

from puzzlemill.core.solving.parts import Part
from puzzlemill.core.solving.result import HeadStart, Improvement
from puzzlemill.core.solving.solver import Solver


class RunSpec(NamedTuple):
    """One solver on one puzzle with one seed. The ids are those of its rows."""

    id: int
    attempt: int
    puzzle_id: int
    solver_id: int
    solver: Solver
    seed: int
    family: str
    content: str
    """The puzzle's canonical form."""
    labels: str
    """The source's names for its parts."""
    head_start: HeadStart | None = None
    """With canonical moves. Only `auto` goes on from it: any other solver must give what its seed gives."""
    in_parts: bool = False
    """Whether the solver may split it, or has."""
    part: Part | None = None
    """What the slot is to do, if the run has been split. A part always goes on from the head start."""
    shared_tables: Sequence[str] = ()
    """For a solo attempt: the tables that the live workers of its queue have."""

    @property
    def shown_labels(self) -> str:
        """The labels that the solver sees. Only plug-ins get them: their authors read the names, in code and errors."""
        return self.labels if self.solver.plugin else ""


class Findings(NamedTuple):
    """What this attempt at a run has so far."""

    run: RunSpec
    moves: list[str] | None
    """Verified and canonical."""
    lower_bound: int | None
    improvements: Sequence[Improvement]
    """All of this attempt's, thinned."""
