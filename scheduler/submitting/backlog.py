"""A batch's later rounds: the restarts and repeats that have no rows yet.

A round is one pass over all the sources with one seed. Going seed by seed gives every puzzle its share of a budget.
Most batches store every round before they are published. A huge one stores a page whenever its queue is empty.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, Select, false, func, select, update

from puzzlemill.core.solving.result import Status
from puzzlemill.models.db.bulk import insert_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_STOPPED, has_runs
from puzzlemill.models.tables import BatchRow, PuzzleRow, RunRow, SourceRow
from puzzlemill.scheduler.cancel import at_target
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.scheduler.submitting.reuse import Reuse

PAGE = 2000
"""Rows to a transaction."""
_PAGES_AT_ONCE = 20
_MOST_AT_ONCE = 10 * PAGE
"""A page of sources is cut short at this many runs. Under a large sweep it would have millions."""


class NewRun(NamedTuple):
    source_id: int
    puzzle_id: int
    solver_id: int
    seed: int


@dataclass(kw_only=True)
class Backlog:
    """What the rounds are made of, and how far they have been stored."""

    solvers: dict[str, list[tuple[int, bool]]]
    """By family: each solver's id, and whether it takes a seed."""
    seed: int
    """Of the first restart."""
    restarts: int
    repeats: int
    reuse: bool
    round: int = 1
    after_source: int = 0
    """The round goes on with the source after this one."""
    position: int = 0
    """Of the next run in the queue."""

    @property
    def rounds(self) -> int:
        return self.restarts * self.repeats

    @property
    def seeded_families(self) -> list[str]:
        return [family for family, solvers in self.solvers.items() if any(seeded for _, seeded in solvers)]

    def runs_of(self, round: int, source: int, puzzle: int, family: str, *, with_seeded: bool = True) -> list[NewRun]:
        """A source's runs in a round. A solver that takes no seed runs only in the first round of each repeat."""
        restart = round % self.restarts
        return [
            NewRun(source, puzzle, solver, self.seed + restart if seeded else 0)
            for solver, seeded in self.solvers[family]
            if (with_seeded if seeded else restart == 0)
        ]

    def count_from(self, round: int, family: str) -> int:
        """How many runs a source has in this round and the later ones."""
        rounds = self.rounds - round
        return sum(rounds if seeded else rounds // self.restarts for _, seeded in self.solvers[family])

    def without_restarts(self) -> Self:
        """Only the repeats of the solvers that take no seed."""
        return replace(
            self,
            solvers={family: [(id, False) for id, seeded in own if not seeded] for family, own in self.solvers.items()},
            restarts=1,
            round=math.ceil(self.round / self.restarts),
            after_source=0 if self.round % self.restarts else self.after_source,
        )


def runs_left(connection: Connection, batch: int, backlog: Backlog) -> int:
    if backlog.round >= backlog.rounds:
        return 0
    passed = func.count().filter(SourceRow.id <= backlog.after_source)
    families = (
        _sources(batch).with_only_columns(PuzzleRow.family, func.count() - passed, passed).group_by(PuzzleRow.family)
    )
    return sum(
        ahead * backlog.count_from(backlog.round, family) + behind * backlog.count_from(backlog.round + 1, family)
        for family, ahead, behind in connection.execute(families)
    )


def next_runs(connection: Connection, batch: int, backlog: Backlog, target: int | None) -> tuple[list[NewRun], int]:
    """Move the backlog on by about a page. Returns the runs to store, and how many a reached target has cancelled."""
    reached = false() if target is None else at_target(batch, SourceRow.puzzle_id, target)

    @cache
    def sources_after(source: int) -> Sequence[Any]:
        page = _sources(batch).add_columns(reached).where(SourceRow.id > source).order_by(SourceRow.id).limit(PAGE)
        return connection.execute(page).all()

    runs, cancelled, visited = list[NewRun](), 0, 0
    while backlog.round < backlog.rounds and max(visited, len(runs)) < PAGE:
        sources = sources_after(backlog.after_source)
        for source, puzzle, family, is_reached in sources:
            planned = backlog.runs_of(backlog.round, source, puzzle, family)
            wanted = (
                backlog.runs_of(backlog.round, source, puzzle, family, with_seeded=False) if is_reached else planned
            )
            runs += wanted
            cancelled += len(planned) - len(wanted)
            if len(runs) >= _MOST_AT_ONCE:
                backlog.after_source = source
                return runs, cancelled
        visited += len(sources)
        if len(sources) == PAGE:
            backlog.after_source = sources[-1].id
        else:
            backlog.round, backlog.after_source = backlog.round + 1, 0
    return runs, cancelled


def insert_runs(connection: Connection, batch: int, runs: Sequence[NewRun], first_position: int) -> list[int]:
    """Returns their positions. Their ids are in the order given."""
    positions = _take_turns(runs, first_position, random.Random(f"{batch} {first_position}"))
    rows = [(batch, position, "queued", 0, *run) for position, run in zip(positions, runs, strict=True)]
    insert_rows(connection, RunRow, ("batch_id", "position", "status", "attempts", *NewRun._fields), rows)
    return positions


def _take_turns(runs: Sequence[NewRun], first: int, chance: random.Random) -> list[int]:
    """Positions at which the solvers meet one puzzle in a random order, and the next in the reverse of it.

    The first to meet a puzzle warms the caches for the others, so a fixed order would make it look slower.
    """
    if len({run.solver_id for run in runs}) == 1:
        return list(range(first, first + len(runs)))
    positions, order, mirror = list[int](), list[int](), False
    for size in _solvers_per_visit(runs):
        start = first + len(positions)
        if mirror and len(order) == size:
            order, mirror = [size - 1 - place for place in order], False
        else:
            order, mirror = chance.sample(range(size), size) if start and size > 1 else [*range(size)], True
        positions += [start + place for place in order]
    return positions


def _solvers_per_visit(runs: Sequence[NewRun]) -> list[int]:
    """How many runs each source has in each round."""
    sizes, source, solvers = list[int](), None, set[int]()
    for run in runs:
        if run.source_id != source or run.solver_id in solvers:
            source, solvers = run.source_id, set()
            sizes.append(0)
        solvers.add(run.solver_id)
        sizes[-1] += 1
    return sizes


def refill(database: Database, batch: int) -> None:
    """Store more of the backlog if the queue is empty. Reuse may finish a whole page, so it can take several."""
    waiting = select(BatchRow).where(BatchRow.id == batch, BatchRow.backlog_runs > 0, ~IS_STOPPED)
    for _ in range(_PAGES_AT_ONCE):
        with database.write() as connection:
            row = connection.execute(waiting.with_for_update(key_share=True)).first()
            if row is None or connection.scalar(select(has_runs(batch, Status.QUEUED))):
                return
            _store_page(connection, row)


def _store_page(connection: Connection, batch: Any) -> None:
    backlog, left, request = Backlog(**batch.backlog), batch.backlog_runs, Request.from_row(batch)
    if request.target is not None and _all_at_target(connection, batch.id, backlog, request.target):
        backlog = backlog.without_restarts()
        left = runs_left(connection, batch.id, backlog)
    runs, cancelled = next_runs(connection, batch.id, backlog, request.target)
    insert_runs(connection, batch.id, runs, backlog.position)
    if backlog.reuse:
        Reuse(batch.id, request).answer(connection, backlog.position)
    backlog.position += len(runs)
    left -= len(runs) + cancelled
    moved_on = update(BatchRow).where(BatchRow.id == batch.id)
    connection.execute(moved_on.values(backlog=asdict(backlog) if left else None, backlog_runs=left))


def _all_at_target(connection: Connection, batch: int, backlog: Backlog, target: int) -> bool:
    families = backlog.seeded_families
    short_of_it = _sources(batch).where(PuzzleRow.family.in_(families), ~at_target(batch, SourceRow.puzzle_id, target))
    return bool(families) and not connection.scalar(select(short_of_it.exists()))


def _sources(batch: int) -> Select[int, int, str]:
    sources = select(SourceRow.id, SourceRow.puzzle_id, PuzzleRow.family).where(SourceRow.batch_id == batch)
    return sources.join_from(SourceRow, PuzzleRow, PuzzleRow.id == SourceRow.puzzle_id)
