"""A run that is split: its rows, and the one place that decides what becomes of it.

Such a run has no lease; each of its parts has. It is `running` while a slot holds a part, and else `queued`. Whoever
changes a part first locks the run with `locked`, and ends with `review`.
"""

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from puzzlemill.core import parts
from puzzlemill.core.parts import PartKind, Work
from puzzlemill.core.result import ANSWERS, UNFINISHED, Result, Status
from puzzlemill.models.db.bulk import insert_rows
from puzzlemill.models.tables import Improvement, Part, Run, Split
from puzzlemill.scheduler.request import Request
from puzzlemill.scheduler.transitions import RELEASED, ended_as
from puzzlemill.search.runner import STOPPED_BY

EFFORT = ("expanded", "generated", "cpu_seconds", "solve_seconds", "peak_memory_bytes")
"""The columns of `runs` that grow as parts come back."""
_OF_RUN = ("moves", "length", "lower_bound", "status", "details", *EFFORT)
_OF_SPLIT = [column for column in Split.__table__.columns if column.name != "state"]

# These statements are built once: building one costs more than running it.
LOCKING = (
    select(*_OF_SPLIT, *(getattr(Run, name) for name in _OF_RUN))
    .join_from(Split, Run, Run.id == Split.run_id)
    .where(Run.status.in_(UNFINISHED))
    .with_for_update()
)
_LOCK = LOCKING.where(Split.run_id == bindparam("run"))
SET_RUN = update(Run).where(Run.id == bindparam("run"))
SET_SPLIT = update(Split).where(Split.run_id == bindparam("run"))
_COUNT = select(
    func.count(Part.lease), func.count() - func.count(Part.lease), func.coalesce(func.sum(Part.cpu_seconds), 0.0)
).where(Part.run_id == bindparam("run"))


class Review(NamedTuple):
    """Where a split run stands."""

    ending: Status | None
    """Why it is over, if it is."""
    length: int | None
    held: int
    wakes_slots: bool
    """Whether there was no part to claim, and now there are more than one slot can take."""

    @property
    def has_ended(self) -> bool:
        return bool(self.ending) and not self.held

    @property
    def status(self) -> Status | None:
        return self.ending if self.length is None else Status.SOLVED


def locked(connection: Connection, run: int) -> Any:
    """The columns of the split and its run, or None if the run has ended."""
    return connection.execute(_LOCK, {"run": run}).first()


def begin(connection: Connection, batch: int, request: Request, run: int, solo: Result, split: parts.Split) -> None:
    """Replace a run's lease by the parts that its solo attempt has left."""
    effort = {name: getattr(solo, name) for name in EFFORT}
    connection.execute(SET_RUN, {"run": run, **effort, **RELEASED, "details": json.dumps(solo.details)})
    earlier = connection.scalar(select(func.max(Improvement.seconds)).where(Improvement.run_id == run))
    seconds = max(solo.solve_seconds, earlier or 0.0)
    connection.execute(insert(Split).values(run_id=run, batch_id=batch, seconds=seconds, **iteration(split, seconds)))
    add_iteration(connection, batch, run, split)
    review(connection, run, request)


def iteration(split: parts.Split, began: float) -> dict[str, Any]:
    """The columns of `splits` for a new iteration."""
    own = {"required_table": split.table, "nodes": split.nodes, "expected_nodes": split.expected_nodes}
    return own | {"state": json.dumps(split.state), "iteration_began": began}


def add_iteration(connection: Connection, batch: int, run: int, split: parts.Split) -> None:
    """The extras go first: a solution may spare the rest."""
    add_parts(connection, batch, run, PartKind.EXTRA, split.extras)
    add_parts(connection, batch, run, PartKind.ITERATION, split.parts)


def add_parts(connection: Connection, batch: int, run: int, kind: str, works: Sequence[Work]) -> None:
    rows = [
        (
            batch,
            run,
            str(kind),
            json.dumps(work, separators=(",", ":")),
        )
        for work in works
    ]
    insert_rows(connection, Part, ("batch_id", "run_id", "kind", "work"), rows)


def review(connection: Connection, run: int, request: Request) -> Review:
    """Work out how many parts may be claimed. A run that is over ends here, once its last slot has handed in."""
    row = locked(connection, run)
    held, waiting, unrecorded_cpu = connection.execute(_COUNT, {"run": run}).one()
    ending = _ending(row, request, unrecorded_cpu)
    free = 0 if ending else min(waiting, request.most_slots - held)
    connection.execute(SET_SPLIT, {"run": run, "ending": ending, "held": held, "waiting": waiting, "free": free})
    if ending and not held:
        bound = None if ending == Status.UNSOLVABLE else row.lower_bound
        ended = ended_as(ending) | {"stopped_by": STOPPED_BY.get(ending), "lower_bound": bound, "complete": False}
        connection.execute(update(Run).where(Run.id == run).values(ended))
        if ending in ANSWERS:
            forget(connection, [run])
    elif (status := Status.RUNNING if held else Status.QUEUED) != row.status:
        connection.execute(SET_RUN, {"run": run, "status": status.value})
    return Review(ending, row.length, held, wakes_slots=free > 1 and not row.free)


def _ending(row: Any, request: Request, unrecorded_cpu: float) -> Status | None:
    if row.length is not None and row.length == row.lower_bound:
        return Status.SOLVED
    limits = request.limits
    out_of_cpu = limits.clock == "cpu" and row.cpu_seconds + unrecorded_cpu >= limits.seconds
    out_of_time = out_of_cpu or row.solve_seconds >= limits.wall_seconds
    return Status(row.ending) if row.ending else Status.TIMEOUT if out_of_time else None


def copy(connection: Connection, old: int, new: int, batch: int, request: Request) -> bool:
    """Give a retry the parts that a run has left. False if it has none."""
    kept = [Split.required_table, Split.state, Split.seconds, Split.iteration_began, Split.nodes, Split.expected_nodes]
    if not (row := connection.execute(select(*kept).where(Split.run_id == old).with_for_update()).first()):
        return False
    connection.execute(insert(Split).values(run_id=new, batch_id=batch, **row._asdict()))
    left = select(Part.kind, Part.work).where(Part.run_id == old).order_by(Part.id)
    for kind, work in connection.execute(left).all():
        add_parts(connection, batch, new, kind, [json.loads(work)])
    details = connection.scalar(select(Run.details).where(Run.id == old))
    connection.execute(SET_RUN, {"run": new, **dict.fromkeys(EFFORT, 0), "details": details})
    review(connection, new, request)
    return True


def forget(connection: Connection, runs: Collection[int]) -> None:
    """The split goes first, so that `copy` never sees it with only some of its parts."""
    for table in (Split, Part):
        connection.execute(delete(table).where(table.run_id.in_(runs)))
