"""A run that is split: what its parts add to it, and what becomes of it.

Such a run has no lease; each of its parts has. It is `running` while a slot holds a part, and else `queued`. Whoever
changes a part then locks the run as a `SplitRun`, and saves that. All the run's slots take turns at this lock, so it is
held for few statements.
"""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from puzzlemill.core.solving import parts
from puzzlemill.core.solving.parts import PartKind, Work
from puzzlemill.core.solving.result import ANSWERS, UNFINISHED, Findings, Improvement, Result, Status, StoppedBy
from puzzlemill.models.db.bulk import insert_rows
from puzzlemill.models.tables import ImprovementRow, PartRow, RunRow, SplitRow
from puzzlemill.scheduler.cancel import RELEASED, ended_as, error_text
from puzzlemill.scheduler.running.run_spec import stored_findings
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.search.runner import STOPPED_BY

_SUMS = ("expanded", "generated", "cpu_seconds")
_EFFORT = (*_SUMS, "solve_seconds", "peak_memory_bytes")
_OF_RUN = ("status", "moves", "length", "lower_bound", "details", "error", *_EFFORT)
_ITERATION = ("required_table", "state", "seconds", "iteration_began", "nodes", "expected_nodes")
_OF_SPLIT = (*_ITERATION, "earlier_cpu_seconds", "ending", "held", "waiting", "free")

SHORTEST_SECONDS, LONGEST_SECONDS = 0.25, 8.0
"""How long a part may last."""
_SECONDS_A_SLOT = 0.03
"""A part lasts at least this long for each busy slot, because they all take turns at the run's lock."""
_PARTS_A_SLOT, _SPARE_PARTS = 1.5, 4
"""Parts are cut until there are this many, so that a slot which finishes one finds another."""
_TURNS_LEFT = 4
"""Each slot should get this many more parts before the iteration ends."""
_LEAST_LEFT = 0.08
"""An iteration may outgrow its estimate, so at least this share of its nodes is taken to be still to come."""

# These statements are built once: building one costs more than running it.
LOCKING = (
    select(SplitRow, *(getattr(RunRow, name) for name in _OF_RUN))
    .join(RunRow, RunRow.id == SplitRow.run_id)
    .where(RunRow.status.in_(UNFINISHED))
    .with_for_update()
)
_LOCK = LOCKING.where(SplitRow.run_id == bindparam("run"))
SET_RUN = update(RunRow).where(RunRow.id == bindparam("run"))
SET_SPLIT = update(SplitRow).where(SplitRow.run_id == bindparam("run"))
_COUNT = select(
    func.count(PartRow.lease),
    func.count() - func.count(PartRow.lease),
    func.count().filter(PartRow.kind != PartKind.EXTRA),
    func.coalesce(func.sum(PartRow.cpu_seconds), 0.0),
).where(PartRow.run_id == bindparam("run"))


@dataclass(kw_only=True)
class SplitRun:
    """The rows of a split and its run, while a transaction has them locked. `models.tables` explains the fields."""

    run_id: int
    batch_id: int
    status: str
    moves: str | None
    length: int | None
    lower_bound: int | None
    details: str | None
    error: str | None
    expanded: int
    generated: int
    cpu_seconds: float
    solve_seconds: float
    peak_memory_bytes: int
    required_table: str | None
    state: str
    seconds: float
    earlier_cpu_seconds: float
    iteration_began: float
    nodes: int
    expected_nodes: int | None
    ending: str | None
    held: int
    waiting: int
    free: int
    wakes_slots: bool = False
    """After `save`: whether there was no part to claim, and now there are more than one slot can take."""

    @classmethod
    def lock(cls, connection: Connection, run: int) -> Self:
        return cls(**connection.execute(_LOCK, {"run": run}).one()._asdict())

    @property
    def has_ended(self) -> bool:
        return self.status not in UNFINISHED

    def add_effort(self, result: Result, moment: float) -> None:
        """Add up counts and CPU time, and move the run's clock on to `moment`, when the part ended."""
        for name in _SUMS:
            setattr(self, name, getattr(self, name) + (getattr(result, name) or 0))
        passed, details = max(0.0, moment - self.seconds), json.loads(self.details or "{}") | result.details
        self.seconds, self.solve_seconds = self.seconds + passed, self.solve_seconds + passed
        self.peak_memory_bytes = max(self.peak_memory_bytes, result.peak_memory_bytes)
        self.details = json.dumps(details | {"parts": details.get("parts", 0) + 1})

    def add_findings(self, connection: Connection, moment: float, found: Findings) -> None:
        """Keep a shorter solution or a stronger proof, from which later parts start. A failed run takes no proofs."""
        known = stored_findings(self.moves, self.lower_bound) or Findings()
        found = Findings(found.moves) if self.ending == Status.ERROR else found
        best, contradiction = found.merge(known._replace(unsolvable=self.ending == Status.UNSOLVABLE))
        if contradiction:
            self.fail(contradiction)
        elif best.unsolvable:
            self.ending = Status.UNSOLVABLE
        if (best.length, best.lower_bound) != (self.length, self.lower_bound):
            self.moves = None if best.moves is None else " ".join(best.moves)
            self.length, self.lower_bound = best.length, best.lower_bound
            *_, cpu_under_way = connection.execute(_COUNT, {"run": self.run_id}).one()
            last, last_cpu = last_improved(connection, self.run_id)
            cpu_seconds = max(self.earlier_cpu_seconds + self.cpu_seconds + cpu_under_way, last_cpu)
            point = Improvement(max(moment, last), self.length, self.lower_bound, cpu_seconds)
            connection.execute(insert(ImprovementRow).values(run_id=self.run_id, **point._asdict()))

    def add_ending(self, result: Result) -> None:
        """If a part fails or reaches a limit, so does its run."""
        if result.error:
            self.fail(result.error)
        elif result.stopped_by in (StoppedBy.TIME, StoppedBy.MEMORY) and not self.ending:
            self.ending = Status.TIMEOUT if result.stopped_by == StoppedBy.TIME else Status.OUT_OF_MEMORY

    def fail(self, error: str) -> None:
        self.ending, self.error = Status.ERROR, error_text(error)

    def begin_iteration(self, connection: Connection, split: parts.Split) -> None:
        """The extras are queued first, because a solution may make the other parts unnecessary."""
        self.required_table, self.state, self.iteration_began = split.table, json.dumps(split.state), self.seconds
        self.nodes, self.expected_nodes = split.nodes, split.expected_nodes
        add_parts(connection, self.batch_id, self.run_id, PartKind.EXTRA, split.extras)
        add_parts(connection, self.batch_id, self.run_id, PartKind.ITERATION, split.parts)

    def save(self, connection: Connection, request: Request) -> None:
        """Decide what comes next. This is the only place where an iteration, or the run, is found to be over."""
        key = {"run": self.run_id}
        self.held, self.waiting, in_iteration, cpu_under_way = connection.execute(_COUNT, key).one()
        if not in_iteration:
            add_parts(connection, self.batch_id, self.run_id, PartKind.COMBINE, [json.loads(self.state)])
            self.waiting += 1
        if self.length is not None and self.length == self.lower_bound:
            self.ending = Status.SOLVED
        elif not self.ending and self._is_out_of_time(request, cpu_under_way):
            self.ending = Status.TIMEOUT
        free = 0 if self.ending else min(self.waiting, request.most_slots - self.held)
        self.wakes_slots, self.free = free > 1 and not self.free, free
        self.status = Status.RUNNING if self.held else Status.QUEUED
        connection.execute(SET_SPLIT, key | {name: getattr(self, name) for name in _OF_SPLIT})
        connection.execute(SET_RUN, key | {name: getattr(self, name) for name in _OF_RUN})
        if self.ending and not self.held:
            self._end(connection, Status(self.ending))

    def part_size(self, slots: int) -> tuple[float, int]:
        """How long the part that is being claimed may last, and into how many pieces to cut its rest."""
        work, count = self._work_left(), self.held + self.waiting
        worthwhile = work / max(SHORTEST_SECONDS, _SECONDS_A_SLOT * slots)
        wanted = min(_PARTS_A_SLOT * slots + _SPARE_PARTS, max(_SPARE_PARTS, worthwhile))
        pieces = 1 + math.ceil(max(0, wanted - count) / (self.held + 1))
        is_awaited = count <= min(wanted, slots)  # With no part in reserve, slots may be waiting for the pieces.
        seconds = 0 if is_awaited else work / slots / _TURNS_LEFT
        return min(max(seconds, SHORTEST_SECONDS, _SECONDS_A_SLOT * self.held), LONGEST_SECONDS), pieces

    def _work_left(self) -> float:
        """The CPU seconds until the iteration ends. Without an estimate, half of what the run has used."""
        if not (self.expected_nodes and self.generated):
            return self.cpu_seconds / 2
        nodes = max(self.expected_nodes - self.nodes, _LEAST_LEFT * self.nodes)
        return nodes * self.cpu_seconds / self.generated

    def _is_out_of_time(self, request: Request, cpu_under_way: float) -> bool:
        limits = request.limits
        out_of_cpu = limits.clock == "cpu" and self.cpu_seconds + cpu_under_way >= limits.seconds
        return out_of_cpu or self.solve_seconds >= limits.wall_seconds

    def _end(self, connection: Connection, ending: Status) -> None:
        bound = None if ending == Status.UNSOLVABLE else self.lower_bound
        ended = ended_as(ending) | {"stopped_by": STOPPED_BY.get(ending), "lower_bound": bound, "complete": False}
        connection.execute(update(RunRow).where(RunRow.id == self.run_id).values(ended))
        self.status = ending if self.length is None else Status.SOLVED
        if ending in ANSWERS:
            forget(connection, [self.run_id])


def begin(connection: Connection, batch: int, request: Request, run: int, solo: Result, split: parts.Split) -> None:
    """Replace a run's lease by its first parts. `solo` is what the run did before it was split."""
    effort = {name: getattr(solo, name) or 0 for name in _EFFORT}
    connection.execute(SET_RUN, {"run": run, **effort, **RELEASED, "details": json.dumps(solo.details)})
    last, last_cpu = last_improved(connection, run)
    seconds, earlier_cpu = max(solo.solve_seconds, last), max(0.0, last_cpu - solo.cpu_seconds)
    blank = {"state": "null", "iteration_began": seconds, "nodes": 0, "earlier_cpu_seconds": earlier_cpu}
    connection.execute(insert(SplitRow).values(run_id=run, batch_id=batch, seconds=seconds, **blank))
    locked = SplitRun.lock(connection, run)
    locked.begin_iteration(connection, split)
    locked.save(connection, request)


def add_parts(connection: Connection, batch: int, run: int, kind: str, works: Sequence[Work]) -> None:
    rows = [(batch, run, str(kind), json.dumps(work, separators=(",", ":"))) for work in works]
    insert_rows(connection, PartRow, ("batch_id", "run_id", "kind", "work"), rows)


def copy(connection: Connection, old: int, new: int, batch: int, request: Request) -> bool:
    """Give a retry the parts that a run has left. False if it has none."""
    iteration = select(*(getattr(SplitRow, name) for name in _ITERATION)).where(SplitRow.run_id == old)
    if not (row := connection.execute(iteration.with_for_update()).first()):
        return False
    used = select(SplitRow.earlier_cpu_seconds + RunRow.cpu_seconds)
    used = used.where(SplitRow.run_id == old, RunRow.id == SplitRow.run_id)
    carried = row._asdict() | {"earlier_cpu_seconds": connection.scalar(used)}
    connection.execute(insert(SplitRow).values(run_id=new, batch_id=batch, **carried))
    left = select(PartRow.kind, PartRow.work).where(PartRow.run_id == old).order_by(PartRow.id)
    for kind, work in connection.execute(left).all():
        add_parts(connection, batch, new, kind, [json.loads(work)])
    details = json.loads(connection.scalar(select(RunRow.details).where(RunRow.id == old)) or "{}") | {"parts": 0}
    connection.execute(SET_RUN, {"run": new, **dict.fromkeys(_EFFORT, 0), "details": json.dumps(details)})
    SplitRun.lock(connection, new).save(connection, request)
    return True


def forget(connection: Connection, runs: Collection[int]) -> None:
    """The split goes first, so that `copy` never sees it with only some of its parts."""
    for table in (SplitRow, PartRow):
        connection.execute(delete(table).where(table.run_id.in_(runs)))


def last_improved(connection: Connection, run: int) -> tuple[float, float]:
    """On the run's clock, and in CPU time."""
    latest = select(func.max(ImprovementRow.seconds), func.max(ImprovementRow.cpu_seconds))
    seconds, cpu_seconds = connection.execute(latest.where(ImprovementRow.run_id == run)).one()
    return seconds or 0.0, cpu_seconds or 0.0
