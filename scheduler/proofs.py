"""Withdrawing false proofs. A proof can't be replayed, but a verified solution that it rules out refutes it.

The proof is taken out of its run's row, so no query has to allow for it, and pruning the solution can't bring it back.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, ScalarSelect, case, delete, func, select, text, true, update
from sqlalchemy.orm import aliased

from puzzlemill.core.solving.result import UNFINISHED, Findings, Status
from puzzlemill.core.system import events
from puzzlemill.models.queries.cautions import false_proof_note
from puzzlemill.models.tables import HAS_PROOF, ImprovementRow, PartRow, RunRow, SolverRow, SourceRow, SplitRow

_ABOVE_ANY_LENGTH = 2**31 - 1
_other, _rules, _own_rules = aliased(RunRow), aliased(SolverRow), aliased(SolverRow)


def refutation_of(run: Any) -> ScalarSelect[str | None]:
    """The shortest stored moves, under the same rules, that the run's proof rules out. `run` is `runs` or an alias."""
    claimed = case(
        (run.status == Status.UNSOLVABLE.value, _ABOVE_ANY_LENGTH),
        (run.optimal == true(), run.length),
        else_=run.lower_bound,
    )
    rules = func.coalesce(select(_rules.family_plugin).where(_rules.id == _other.solver_id).scalar_subquery(), "")
    own = select(_own_rules.family_plugin).where(_own_rules.id == run.solver_id).correlate(run).scalar_subquery()
    shorter = select(_other.moves).where(_other.puzzle_id == run.puzzle_id, _other.length < claimed)
    verified = shorter.where(_other.moves.is_not(None), rules == func.coalesce(own, ""))
    return verified.order_by(_other.length).limit(1).correlate(run).scalar_subquery()


def withdraw_false_proofs(connection: Connection, batches: Sequence[int]) -> None:
    """From the finished runs, of any batch, on these batches' puzzles. Each keeps its solution, and gets an error."""
    for run in _refuted_runs(connection, batches):
        unsolvable, bound = run.status == Status.UNSOLVABLE, run.length if run.optimal else run.lower_bound
        error = Findings(run.shorter.split(), bound, unsolvable).contradiction
        left = {"status": Status.ERROR if unsolvable else run.status, "optimal": False, "lower_bound": None}
        connection.execute(update(RunRow).where(RunRow.id == run.id).values(**left, complete=False, error=error))
        connection.execute(update(ImprovementRow).where(ImprovementRow.run_id == run.id).values(lower_bound=None))
        for table in (SplitRow, PartRow):  # A retry must not go on from them.
            connection.execute(delete(table).where(table.run_id == run.id))
        events.warning(false_proof_note(run.id, str(error)))


def _refuted_runs(connection: Connection, batches: Sequence[int]) -> Iterator[Any]:
    """Puzzle by puzzle. PostgreSQL may not have seen the new proofs yet, and would plan a join for next to none."""
    moves = refutation_of(RunRow)
    query = select(RunRow.id, RunRow.status, RunRow.optimal, RunRow.length, RunRow.lower_bound, moves.label("shorter"))
    refuted = query.where(text(f"({HAS_PROOF})"), RunRow.status.not_in(UNFINISHED), moves.is_not(None))
    puzzle = select(SourceRow.puzzle_id).where(SourceRow.batch_id.in_(batches)).distinct().subquery().c.puzzle_id
    first = refuted.with_only_columns(RunRow.id).where(RunRow.puzzle_id == puzzle).limit(1).scalar_subquery()
    for id in connection.scalars(select(puzzle).where(first.is_not(None)).order_by(puzzle)).all():
        yield from connection.execute(refuted.where(RunRow.puzzle_id == id).order_by(RunRow.id)).all()
