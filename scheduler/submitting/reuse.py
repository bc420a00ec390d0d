"""Answering new runs with the results of identical earlier ones."""

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, true, update
from sqlalchemy.orm import aliased

from puzzlemill.core import registry
from puzzlemill.core.solving.limits import Limits, node_limit_of
from puzzlemill.core.solving.result import Status
from puzzlemill.core.system.resources import fair_share, usable_cores
from puzzlemill.models.clock import now
from puzzlemill.models.tables import RESULT_COLUMNS, BatchRow, RunRow, SolverRow
from puzzlemill.scheduler.proofs import refutation_of
from puzzlemill.scheduler.submitting.request import Request

_earlier = aliased(RunRow)
_twins = select(_earlier.id).where(
    _earlier.puzzle_id == RunRow.puzzle_id,
    _earlier.solver_id == RunRow.solver_id,
    _earlier.seed == RunRow.seed,
    _earlier.complete == true(),
    refutation_of(_earlier).is_(None),
)
_NEWEST_FIRST = (_earlier.reused_from.is_not(None), _earlier.finished_at.desc(), _earlier.id.desc())
"""A copy is as old as its original, so it is taken only if no original is left."""
_BUILT_IN = RunRow.solver_id.in_(select(SolverRow.id).where(~SolverRow.plugin))
"""Nobody can know what users' code reads, so its runs are never reused."""
_copied = {column: getattr(_earlier, column) for column in (*RESULT_COLUMNS, "worker_id", "memory_share")}


class Reuse:
    """For one batch. Its statements are built once: that takes as long as they take on a page of new puzzles."""

    def __init__(self, batch: int, request: Request) -> None:
        is_new = RunRow.batch_id == batch, RunRow.status == Status.QUEUED, RunRow.position >= bindparam("first")
        new = update(RunRow).where(*is_new, _BUILT_IN)
        fitting = _twins.where(*_within(request.limits), *_same_tables())
        if nodes := node_limit_of(request.node_limit):
            fitting = fitting.where(_earlier.expanded <= nodes)
        twin = fitting.order_by(*_NEWEST_FIRST).limit(1).scalar_subquery()
        origin = func.coalesce(_earlier.reused_from, _earlier.id)
        self._match = new.where(twin.is_not(None)).values(reused_from=twin)
        self._copy = new.where(_earlier.id == RunRow.reused_from).values(
            **_copied, reused_from=origin, finished_at=now()
        )
        self._unmatch = new.values(reused_from=None)

    def answer(self, connection: Connection, first_position: int) -> None:
        """From this position on, give each queued run the result of its newest twin that ended within its limits."""
        page = {"first": first_position}
        matched = connection.execute(self._match, page).rowcount
        if matched and connection.execute(self._copy, page).rowcount < matched:  # A twin was pruned in between.
            connection.execute(self._unmatch, page)


def _same_tables() -> list[ColumnElement[bool]]:
    unused = (name for family in registry.families() for name in family.unused_tables())
    return [~func.coalesce(_earlier.details, "").contains(f'"{name}"', autoescape=True) for name in unused]


def _within(limits: Limits) -> list[ColumnElement[bool]]:
    in_time = [_earlier.solve_seconds <= limits.wall_seconds]
    if limits.clock == "cpu":
        in_time.append(_earlier.cpu_seconds <= limits.seconds)
    if limits.memory_bytes is not None:
        return [*in_time, _earlier.peak_memory_bytes <= limits.memory_bytes]
    # The share that a worker will give is not known yet: the twin must have fitted one, or fit this machine's.
    had_a_share = select(BatchRow.id).where(BatchRow.id == _earlier.batch_id, BatchRow.memory_limit.is_(None))
    fits = _earlier.peak_memory_bytes <= fair_share(usable_cores())
    return [*in_time, fits | had_a_share.correlate(_earlier).exists()]
