"""Trying again. A run keeps its one result, so the new tries make a batch of their own."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Batch, Run, Solver, Source
from puzzlemill.scheduler.drafts import PAGE, Draft, NewRun, NewSource
from puzzlemill.scheduler.request import Terms
from puzzlemill.scheduler.submit import store_solver
from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.orm import aliased

from puzzlemill.core.errors import UsageError
from puzzlemill.core.result import ANSWERS, UNFINISHED, Status
from puzzlemill.core.solver import Catalogue, resolve


def retry(database: Database, batch: int, catalogue: Catalogue, changes: Mapping[str, Any]) -> int | None:
    """A batch of this one's runs that ended without an answer, with changed `Terms`; None if there are none."""
    with database.read() as connection:
        old = connection.execute(select(Batch).where(Batch.id == batch)).one()
    kept = {key: getattr(old, key) for key in ("queue", "priority", "time_limit", "memory_limit", "target")}
    terms = Terms(name=f"retry of {batch}", reuse=False, **{**kept, **changes})

    @cache
    def current(solver_id: int) -> int:
        """Today's version of the solver, if there is one here; else the old one, which a worker may have."""
        with database.read() as connection:
            family, spec = connection.execute(select(Solver.family, Solver.spec).where(Solver.id == solver_id)).one()
        try:
            return store_solver(database, family, resolve(spec, {family: catalogue[family]})[family])
        except (UsageError, KeyError):
            return solver_id

    draft, new_ids = None, dict[int, int]()
    for page in _unanswered(database, batch, old.target):
        draft = draft or Draft(database, terms)
        if sources := {row.source_id: NewSource._make(row[4:]) for row in page if row.source_id not in new_ids}:
            with database.write() as connection:
                new_ids.update(zip(sources, draft.add_sources(connection, list(sources.values())), strict=True))
        draft.add_runs(
            [NewRun(new_ids[row.source_id], row.puzzle_id, current(row.solver_id), row.seed) for row in page]
        )
    return draft.publish() if draft else None


def _unanswered(database: Database, batch: int, target: int | None) -> Iterator[Sequence[Row[*tuple[Any, ...]]]]:
    """Restarts that were cancelled because their puzzle reached the target are not missed."""
    source = [getattr(Source, column) for column in NewSource._fields]
    runs = select(Run.position, Run.source_id, Run.solver_id, Run.seed, *source).join(
        Source, Source.id == Run.source_id
    )
    for status in (status for status in Status if status not in (*ANSWERS, *UNFINISHED)):
        wanted: list[ColumnElement[bool]] = [Run.batch_id == batch, Run.status == status]
        if status == Status.CANCELLED and target is not None:
            other = aliased(Run)
            reached = select(other.puzzle_id).where(other.batch_id == batch, other.length <= target)
            wanted.append(
                Run.puzzle_id.not_in(reached) | Run.solver_id.in_(select(Solver.id).where(~Solver.randomised))
            )
        after = -1
        while True:
            with database.read() as connection:
                page = connection.execute(
                    runs.where(*wanted, Run.position > after).order_by(Run.position).limit(PAGE)
                ).all()
            if not page:
                break
            yield page
            after = page[-1].position
