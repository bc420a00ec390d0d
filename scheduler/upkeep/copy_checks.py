"""What another database's results must pass before they are stored here."""

from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, case, select, true
from sqlalchemy.orm import aliased

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import fault_of
from puzzlemill.core.solving.result import Status
from puzzlemill.models.tables import PuzzleRow, RunRow, SolverRow
from puzzlemill.scheduler.running.record import LONG_SOLUTION

CHECKED = (RunRow.id, RunRow.status, RunRow.length, RunRow.moves, PuzzleRow.family, PuzzleRow.content)
_STATUSES = frozenset(map(str, Status))
_ABOVE_ANY_LENGTH = 2**31 - 1
_decode = lru_cache(maxsize=64)(registry.decode)


class UnfitBatchError(PuzzlemillError):
    """A batch is not copied, because of one of its runs."""


def check_run(run: int, *result: Any) -> None:
    """Takes the values of `CHECKED`. Raises `UnfitBatchError`."""
    if fault := _fault(*result):
        raise UnfitBatchError(f"run {run}: {fault}")


def check_proofs(connection: Connection, batch: int) -> None:
    """Proofs can't be replayed, but a verified solution may refute one. Users' families are left out: rules change."""
    other = aliased(RunRow)
    claimed = case(
        (RunRow.status == Status.UNSOLVABLE.value, _ABOVE_ANY_LENGTH),
        (RunRow.optimal == true(), RunRow.length),
        else_=RunRow.lower_bound,
    )
    shorter = select(other.id).where(other.puzzle_id == RunRow.puzzle_id, other.length < claimed).exists()
    solvers = (
        select(SolverRow.spec)
        .join(RunRow, RunRow.solver_id == SolverRow.id)
        .where(RunRow.batch_id == batch, ~SolverRow.plugin)
    )
    if refuted := connection.scalar(solvers.where(shorter).limit(1)):
        raise UnfitBatchError(f"a run of {refuted} claims a proof that a known solution refutes")


def _fault(status: str, length: int | None, moves: str | None, family: str, content: str) -> str | None:
    if status not in _STATUSES:
        return f"{status!r} is not a status"
    if moves is None:
        has_none = length is None and status != Status.SOLVED
        return None if has_none or (length or 0) > LONG_SOLUTION else "its solution is missing"
    if not registry.knows(family):
        return f"its solution can't be verified; name the file of the family {family} with --plugin"
    try:
        puzzle = _decode(family, content)
    except (PuzzlemillError, ValueError, TypeError, LookupError):
        return "its puzzle is damaged"
    steps = moves.split()
    return fault_of(puzzle, steps) or (None if len(steps) == length else f"it has {len(steps)} moves, not {length}")
