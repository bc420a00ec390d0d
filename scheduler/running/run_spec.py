"""What passes between the scheduler and a solver process: a run, its checkpoints, and its outcome."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from puzzlemill.core.solving.parts import Part, Split
from puzzlemill.core.solving.result import Findings, Improvement, Result, Status
from puzzlemill.core.solving.solver import Solver

MAX_ATTEMPTS = 3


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
    """The source's names for the puzzle's pieces. They may be left out if the solver is not shown them."""
    head_start: Findings | None = None
    """What earlier attempts found. Only a solver that `resumes` goes on from it."""
    in_parts: bool = False
    """Whether the solver may split it, or has."""
    part: Part | None = None
    """What the slot is to do, if the run has been split. A part always goes on from the head start."""
    shared_tables: Sequence[str] = ()
    """For a run that may be split: the tables that the live workers of its queue have."""
    node_limit: int | None = None

    @property
    def shown_labels(self) -> str:
        """The labels that the solver sees. Only plug-ins get them: their authors read the names, in code and errors."""
        return self.labels if self.solver.plugin else ""


class Checkpoint(NamedTuple):
    """What this attempt at a run has found so far. Its moves are verified and canonical."""

    run: RunSpec
    findings: Findings
    improvements: Sequence[Improvement] = ()
    """All of this attempt's, thinned."""


class Fate(StrEnum):
    """What becomes of a leased run or part. The values are the events in a worker's log."""

    FINISHED = "finished"
    SPLIT = "split"
    PART_DONE = "part done"
    HANDED_BACK = "handed back"
    """It is free to be claimed again, and the attempt is not counted."""
    LOST = "attempt lost"
    """The same, but the attempt is counted."""


class Outcome(NamedTuple):
    """How an attempt at a run or a part ended. Its moves are verified and canonical."""

    run: RunSpec
    result: Result
    lost: bool = False
    """Whether the solver process died, which may be no fault of the run's."""
    worker_fault: bool = False
    """Whether the error lies with this machine, such as a full disk, so that another worker should do the run."""
    interrupted: bool = False
    """Whether the slot broke it off, as when its worker shuts down."""
    improvements: Sequence[Improvement] = ()
    """Thinned; none for a short run."""
    remaining_parts: Split | None = None
    """The parts that take its place, if a run was split or a part is done."""

    @classmethod
    def broken_off(cls, run: RunSpec) -> "Outcome":
        return cls(run, Result(status=Status.CANCELLED), interrupted=True)

    @property
    def is_final(self) -> bool:
        """Whether the result stands. If not, only its findings are kept, and another attempt follows."""
        return not (self.interrupted or self.worker_fault or (self.lost and may_try_again(self.run.attempt)))

    @property
    def fate(self) -> Fate:
        """A part that is not done always goes back, even if its result ends its run, so that a retry can go on."""
        if self.remaining_parts:
            return Fate.PART_DONE if self.run.part else Fate.SPLIT
        if self.is_final and not self.run.part:
            return Fate.FINISHED
        return Fate.LOST if self.lost else Fate.HANDED_BACK


def may_try_again(lost_attempt: int) -> bool:
    """Whether a run or a part gets another attempt after this one, whose process or worker has died."""
    return lost_attempt < MAX_ATTEMPTS


def stored_findings(moves: str | None, lower_bound: int | None) -> Findings | None:
    """The findings in these columns of a run's row, if there are any."""
    if moves is None:
        return None if lower_bound is None else Findings(None, lower_bound)
    return Findings(moves.split(), lower_bound)
