"""Runs as NumPy arrays, one for each column: what `stats`, `compare` and the plots work on."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from sqlalchemy import BigInteger, ColumnElement, Integer, Text, and_, case, func, literal_column, select, true
from sqlalchemy.orm import aliased

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.measures import EXPANDED, LENGTH, MEASURES, TIME, Measure
from puzzlemill.core.solving.result import ANSWERS, UNFINISHED, Status, StoppedBy
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.best import BOUND, is_proved
from puzzlemill.models.queries.filters import Filters, matching, under_rules_in_force
from puzzlemill.models.tables import RunRow

NO_VERDICT = (*UNFINISHED, Status.CANCELLED)
"""These say nothing about their solver."""
KNOWN_COLUMNS = ("puzzle_id", "length", "bound")
_CODES = {status: code for code, status in enumerate(sorted(Status, key=lambda each: each != Status.SOLVED))}
_FEW_PUZZLES = 1000
_PICOSECONDS = 10**12
_IDS_A_QUERY = 125_000
UNKNOWN_BATCH = 0
"""Where a reused run was timed, if that batch is not in this database."""
_original = aliased(RunRow)
_ORIGINAL_BATCH = select(_original.batch_id).where(_original.id == RunRow.reused_from).scalar_subquery()
_WHOLE: dict[str, Any] = {
    **{name: getattr(RunRow, name) for name in ("id", "batch_id", "source_id", "puzzle_id", "solver_id", "seed")},
    "worker_id": func.coalesce(RunRow.worker_id, 0),
    "work": func.coalesce(RunRow.reused_from, RunRow.id),
    "timed_in": case(
        (RunRow.reused_from.is_(None), RunRow.batch_id), else_=func.coalesce(_ORIGINAL_BATCH, UNKNOWN_BATCH)
    ),
    "bound": func.coalesce(BOUND, 0),
}
"""`work` is the run that did the work, and `timed_in` its batch."""
_STATUS = case({status.value: code for status, code in _CODES.items()}, value=RunRow.status)
_STATUS_BITS = len(_CODES).bit_length()
_BY_ITS_BATCH = (StoppedBy.TARGET, StoppedBy.BUDGET, StoppedBy.CANCEL)
_FLAGS: dict[str, ColumnElement[bool]] = {
    "was_stopped": RunRow.stopped_by.is_not(None),
    "cut_short": RunRow.stopped_by.is_not(None) & RunRow.stopped_by.in_(_BY_ITS_BATCH),
    "read_best": RunRow.details.is_not(None) & RunRow.details.contains('"read_best":', autoescape=True),
    "optimal": RunRow.optimal == true(),
}
"""Columns of 0 or 1. Any column that is not named here or above is a result: a float, and NaN if there is none."""


class RunColumns:
    """`runs["length"]` is an array with a value for each run."""

    def __init__(self, columns: Mapping[str, Array]) -> None:
        self._columns = dict(columns)

    def __getitem__(self, name: str) -> Array:
        return self._columns[name]

    def __len__(self) -> int:
        return len(self["status"])

    def take(self, rows: Array) -> Self:
        """By a condition, or by their places."""
        if rows.dtype == bool and rows.all():
            return self
        return type(self)({name: column[rows] for name, column in self._columns.items()})

    def adding(self, **columns: Array) -> Self:
        return type(self)(self._columns | columns)

    def has_status(self, *statuses: Status) -> Array:
        wanted: Array = np.array([status in statuses for status in _CODES])[self["status"]]
        return wanted

    def with_status(self, rows: Array, status: Status) -> Self:
        return self.adding(status=np.where(rows, _CODES[status], self["status"]))

    def counted_once(self, *within: Array) -> Self:
        """If batch 2 reused a run of batch 1, that work counts once; but once in each, `within` the batches."""
        kept = np.zeros(len(self), bool)
        kept[Groups(self["work"], *within).first] = True
        return self.take(kept)

    def measured(self, measure: Measure) -> Array:
        """A run that ended without an answer is infinite: worse than any other, however soon it gave up.

        A solver that counts no nodes has no value for them in any run, so it is not judged by its failures alone.
        """
        failed = ~self.has_status(*ANSWERS, *NO_VERDICT)
        if measure is EXPANDED:
            failed &= np.isin(self["solver_id"], self["solver_id"][self["expanded"] >= 0])
        return np.where(failed, np.inf, np.where(self.has_status(*ANSWERS), self[measure.column], np.nan))

    def measure_named(self, name: str | None) -> Measure:
        """Without a name: length if the solutions of at least a tenth of the puzzles differ in it, or else time."""
        if name:
            return MEASURES[name]
        puzzles, lengths = Groups(self["puzzle_id"]), self["length"]
        differing = np.sum(puzzles.min(lengths) < puzzles.max(lengths))
        return LENGTH if differing and 10 * differing >= np.sum(puzzles.count(lengths >= 0) > 1) else TIME


def read_runs(
    database: Database, where: Sequence[ColumnElement[bool]], names: Iterable[str], *, so_far: bool = False
) -> RunColumns:
    """These columns and `status`. An unfinished run has no results, unless those `so_far` are asked for.

    A column travels as one text of whole numbers, which is several times as fast as fetching rows. The flags
    travel as bits above the status. Two ranges of ids are read at a time.
    """
    asked = [name for name in dict.fromkeys(names) if name != "status"]
    bits = {name: bit for bit, name in enumerate(_FLAGS, _STATUS_BITS) if name in asked}
    plain = [name for name in asked if name not in bits]
    packed = sum((case((_FLAGS[name], 1 << bit), else_=0) for name, bit in bits.items()), _STATUS)
    last = database.scalar(select(func.max(RunRow.id))) or 0
    query = select(*(_joined(database, value) for value in (packed, *map(_as_whole, plain))))
    wanted = and_(true(), *where)
    # The cast hides the conditions from SQLite's planner, which would walk a batch's whole index for each range.
    query = query.where(wanted.cast(Integer) == 1 if database.is_sqlite else wanted)

    def read_range(first: int) -> dict[str, Array]:
        with database.read() as connection:
            if not database.is_sqlite:
                connection.exec_driver_sql("SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0")
            texts = connection.execute(query.where(RunRow.id.between(first, first + _IDS_A_QUERY - 1))).one()
        codes, *columns = (np.fromstring(text or "", np.int64, sep=",") for text in texts)
        found: dict[str, Array] = {name: ((codes >> bit) & 1).astype(np.int8) for name, bit in bits.items()}
        found["status"] = (codes & ((1 << _STATUS_BITS) - 1)).astype(np.int8)
        hidden = RunColumns(found).has_status(*(() if so_far else UNFINISHED))
        for name, column in zip(plain, columns, strict=True):
            found[name] = column if name in _WHOLE else np.where(hidden | (column < 0), np.nan, column / _scale(name))
        return found

    with ThreadPoolExecutor(2) as pool:
        ranges = list(pool.map(read_range, range(0, last + 1, _IDS_A_QUERY)))
    return RunColumns({name: np.concatenate([each.pop(name) for each in ranges]) for name in list(ranges[0])})


def with_best_known(database: Database, runs: RunColumns, filters: Filters) -> RunColumns:
    """Adds each run's puzzle's `best` length in the whole history, and whether that is `proved`.

    The runs are those that match the filters, with `KNOWN_COLUMNS`. The whole history is not read twice.
    """
    history, own = runs, runs["puzzle_id"]
    if filters != Filters() or runs.has_status(*UNFINISHED).any():
        where = [*matching(database, Filters()), *under_rules_in_force(database, filters)]
        if len(ids := own[Groups(own).first]) <= _FEW_PUZZLES:
            where.append((RunRow.puzzle_id + 0).in_(ids.tolist()))  # No index has all of a puzzle's runs.
        history = read_runs(database, where, KNOWN_COLUMNS, so_far=True)
    puzzles = Groups(history["puzzle_id"])
    by_id = np.full((2, max(own.max(initial=0), history["puzzle_id"].max(initial=0)) + 1), np.nan)
    by_id[:, history["puzzle_id"][puzzles.first]] = puzzles.min(history["length"]), puzzles.max(history["bound"])
    best, bound = by_id[0][own], by_id[1][own]
    return runs.adding(best=best, proved=is_proved(best, bound))


def _scale(name: str) -> int:
    return _PICOSECONDS if name.endswith("_seconds") else 1


def _as_whole(name: str) -> Any:
    if name in _WHOLE:
        return _WHOLE[name]
    column = getattr(RunRow, name)
    return func.coalesce(column if _scale(name) == 1 else (column * _scale(name)).cast(BigInteger), -1)


def _joined(database: Database, value: Any) -> ColumnElement[str]:
    if database.is_sqlite:
        return func.group_concat(value)
    return func.string_agg(value.cast(Text), literal_column("','"))
