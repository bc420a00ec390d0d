"""Turning sources and a plan into a batch."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, takewhile
from threading import Event
from typing import NamedTuple

from puzzlemill.models import tables
from puzzlemill.models.db.bulk import intern_rows
from puzzlemill.models.db.database import Database
from puzzlemill.scheduler.drafts import PAGE, Draft, NewRun, NewSource
from puzzlemill.scheduler.plan import Plan

from puzzlemill.core.rules import digest_of
from puzzlemill.core.solver import Solver
from puzzlemill.reading import Source

_PAGE_BYTES = 8 << 20
_SOLVER_COLUMNS = ("digest", "family", "name", "params", "spec", "version", "randomised", "plugin")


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


def submit(database: Database, sources: Iterable[Source], plan: Plan) -> int | None:
    """Store a batch and return its id, or None if there would be no run in it. The sources are streamed."""
    runnable = plan.families
    pages = _pages(source for source in sources if source.puzzle.family in runnable)
    first = next(pages, None)
    if first is None:
        return None
    draft, abandoned = Draft(database, plan.request), Event()

    @cache
    def solver_ids(family: str) -> list[tuple[int, bool]]:
        return [(store_solver(database, family, solver), solver.randomised) for solver in plan.solvers_for(family)]

    def store_sources(page: _Page) -> list[_Stored]:
        with database.write() as connection:
            puzzle_ids = intern_rows(connection, tables.Puzzle, _PuzzleRow._fields, [puzzle for puzzle, _ in page])
            rows = [NewSource(puzzle_ids[puzzle.digest], *place) for puzzle, place in page]
            ids = draft.add_sources(connection, rows)
        return [(id, row.puzzle_id, puzzle.family) for id, row, (puzzle, _) in zip(ids, rows, page, strict=True)]

    def store_runs(storing: Future[list[_Stored]]) -> None:
        stored = storing.result()
        draft.add_runs(
            NewRun(source_id, puzzle_id, solver_id, seed if randomised else 0)
            for seed, everyone in takewhile(lambda _: not abandoned.is_set(), plan.rounds())
            for source_id, puzzle_id, family in stored
            for solver_id, randomised in solver_ids(family)
            if randomised or everyone
        )

    # While a page is read, the database takes the sources of the one before, and the runs of the one before that.
    under_way = deque[Future[None]]()
    with ThreadPoolExecutor(1) as source_writer, ThreadPoolExecutor(1) as run_writer:
        try:
            for page in chain([first], pages):
                under_way.append(run_writer.submit(store_runs, source_writer.submit(store_sources, page)))
                if len(under_way) > 2:
                    under_way.popleft().result()
            for writing in under_way:
                writing.result()
        finally:
            abandoned.set()
            source_writer.shutdown(cancel_futures=True)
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


def store_solver(database: Database, family: str, solver: Solver) -> int:
    params = json.dumps(solver.params, sort_keys=True)
    digest = digest_of(family, json.dumps([solver.name, params, solver.version, solver.plugin]))
    row = (digest, family, solver.name, params, solver.spec, solver.version, solver.randomised, solver.plugin)
    with database.write() as connection:
        return intern_rows(connection, tables.Solver, _SOLVER_COLUMNS, [row])[digest]
