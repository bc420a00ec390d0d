"""Turning sources and a plan into a batch."""

import json
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, takewhile
from typing import Any, NamedTuple

from puzzlemill.core.puzzle.rules import digest_of
from puzzlemill.core.solving.solver import Solver
from puzzlemill.models import tables
from puzzlemill.models.db.bulk import intern_rows
from puzzlemill.models.db.database import Database
from puzzlemill.reading import Source
from puzzlemill.scheduler.submitting.backlog import PAGE, Backlog
from puzzlemill.scheduler.submitting.drafts import Draft, NewSource, OnStored
from puzzlemill.scheduler.submitting.request import Plan, checked

_PAGE_BYTES = 8 << 20


class _PuzzleRow(NamedTuple):
    digest: str
    family: str
    size: str
    goal: str
    content: str


_Page = list[tuple[_PuzzleRow, tuple[str, int, str | None, str, str, str | None]]]
"""Puzzles, each with the fields of `NewSource` that follow the puzzle's id."""
_Stored = tuple[int, int, str]
"""A source's id, and its puzzle's id and family."""


def submit(
    database: Database, sources: Iterable[Source], plan: Plan, progress: OnStored = lambda _: None
) -> int | None:
    """Store a batch and return its id, or None if there would be no run in it. The sources are streamed."""
    runnable = plan.families
    pages = _pages(source for source in checked(sources, plan) if source.puzzle.family in runnable)
    first = next(pages, None)
    if first is None:
        return None
    request = plan.request
    draft, abandoned = Draft(database, request, progress), threading.Event()
    backlog = Backlog(
        solvers={}, seed=request.seed, restarts=request.restarts, repeats=request.repeat or 1, reuse=request.may_reuse
    )

    def store_sources(page: _Page) -> list[_Stored]:
        with database.write() as connection:
            puzzle_ids = intern_rows(connection, tables.PuzzleRow, _PuzzleRow._fields, [puzzle for puzzle, _ in page])
            rows = [NewSource(puzzle_ids[puzzle.digest], *place) for puzzle, place in page]
            ids = draft.add_sources(connection, rows)
        return [(id, row.puzzle_id, puzzle.family) for id, row, (puzzle, _) in zip(ids, rows, page, strict=True)]

    def store_first_round(storing: Future[list[_Stored]]) -> None:
        stored = storing.result()
        for family in dict.fromkeys(family for *_, family in stored if family not in backlog.solvers):
            solvers = plan.solvers_for(family)
            ids = store_solvers(database, family, solvers)
            backlog.solvers[family] = [(id, each.randomised) for id, each in zip(ids, solvers, strict=True)]
        wanted = takewhile(lambda _: not abandoned.is_set(), stored)
        draft.add_runs(run for source in wanted for run in backlog.runs_of(0, *source))

    # While a page is read, the database takes the sources of the one before, and the runs of the one before that.
    under_way = deque[Future[None]]()
    with ThreadPoolExecutor(1) as source_writer, ThreadPoolExecutor(1) as run_writer:
        try:
            for page in chain([first], pages):
                under_way.append(run_writer.submit(store_first_round, source_writer.submit(store_sources, page)))
                if len(under_way) > 2:
                    under_way.popleft().result()
            for writing in under_way:
                writing.result()
        finally:
            abandoned.set()
            source_writer.shutdown(cancel_futures=True)
    draft.add_backlog(backlog)
    return draft.publish()


def _pages(sources: Iterable[Source]) -> Iterator[_Page]:
    page: _Page = []
    size = 0
    for source in sources:
        puzzle = source.puzzle
        content = puzzle.encode()
        row = _PuzzleRow(
            digest_of(puzzle.family, content), puzzle.family, "{}x{}".format(*puzzle.size), puzzle.goal_name, content
        )
        warnings = json.dumps(source.warnings) if source.warnings else None
        page.append((row, (source.path, source.index, source.name, source.format, puzzle.labels, warnings)))
        size += len(content)
        if len(page) == PAGE or size > _PAGE_BYTES:
            yield page
            page, size = [], 0
    if page:
        yield page


def store_solvers(database: Database, family: str, solvers: Sequence[Solver]) -> list[int]:
    """Returns their ids."""
    rows = [_solver_row(family, solver) for solver in solvers]
    with database.write() as connection:
        ids = intern_rows(connection, tables.SolverRow, list(rows[0]), [list(row.values()) for row in rows])
    return [ids[row["digest"]] for row in rows]


def _solver_row(family: str, solver: Solver) -> dict[str, Any]:
    params = json.dumps(solver.params, sort_keys=True)
    digest = digest_of(family, json.dumps([solver.name, params, solver.version, solver.plugin]))
    return {"digest": digest, "family": family, **vars(solver), "params": params, "plugin": solver.plugin}
