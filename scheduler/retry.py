"""Trying again. A run keeps its one result, so the new tries make a batch of their own."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Batch, Run, Solver, Source
from puzzlemill.scheduler.drafts import PAGE, Draft, NewRun, NewSource
from puzzlemill.scheduler.request import Request
from puzzlemill.scheduler.submit import store_solver
from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.orm import aliased

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.result import ANSWERS, UNFINISHED, Status


def request_of(database: Database, batch: int) -> Request:
    with database.read() as connection:
        return Request.from_row(connection.execute(select(Batch).where(Batch.id == batch)).one())


def retry(database: Database, batch: int, request: Request, catalogue: Catalogue) -> int | None:
    """A batch of this one's runs that ended without an answer, under the new request; None if there are none."""

    @cache
    def current(solver_id: int) -> int:
        """Today's version of the solver, if there is one here; else the old one, which a worker may have."""
        with database.read() as connection:
            family, spec = connection.execute(select(Solver.family, Solver.spec).where(Solver.id == solver_id)).one()
        try:
            return store_solver(database, family, catalogue.resolve(spec)[family])
        except (UsageError, KeyError):
            return solver_id

    draft, new_ids = None, dict[int, int]()
    for page in _unanswered(database, batch, request.target):
        draft = draft or Draft(database, request)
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
