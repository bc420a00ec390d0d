"""What another database's results must pass before they are stored here."""

import json
import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import JSON, ColumnElement, Connection, DateTime, Float, Text, type_coerce
from sqlalchemy.types import NullType

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import Puzzle, fault_of
from puzzlemill.core.solving.result import Status
from puzzlemill.models.queries.history import RunRecord, record_of, record_query
from puzzlemill.models.tables import Base, PuzzleRow, RunRow, SourceRow
from puzzlemill.scheduler.running.record import LONG_SOLUTION
from puzzlemill.scheduler.submitting.request import ALL_SLOTS

CHECKED = (
    *(RunRow.id, RunRow.status, RunRow.length, type_coerce(RunRow.optimal, NullType), RunRow.lower_bound, RunRow.moves),
    *(PuzzleRow.family, PuzzleRow.content, SourceRow.labels),
)
_JSON_SHAPES = dict.fromkeys(("details", "params"), dict) | dict.fromkeys(
    ("warnings", "queues", "plugins", "tables"), list
)
_MEASURED = {"length", "lower_bound", "expanded", "generated", "seconds", "solve_seconds", "cpu_seconds"}
_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{1,6})?")
_STATUSES = frozenset(map(str, Status))
_decode = lru_cache(maxsize=64)(registry.decode)


Repeat = Callable[[RunRecord, Puzzle], list[str] | None]
"""Finds a long restart's moves again."""


class UnfitBatchError(PuzzlemillError):
    """A batch is not copied, because of one of its rows."""


def check_values(model: type[Base], names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The rows begin with `portable` values of these columns. SQLite lets any column hold anything."""
    for name, values in zip(names, zip(*rows, strict=True), strict=False):
        column = model.__table__.columns[name]
        for value in set(values):
            if not _is_valid(column, value):
                raise UnfitBatchError(f"{model.__tablename__}.{name} can't be {value!r:.40}")


def check_run(run: int, status: str, length: int | None, optimal: object, bound: int | None, *solution: Any) -> None:
    """Takes the values of `CHECKED`. Raises `UnfitBatchError`."""
    if fault := _replay(status, length, *solution) or _contradiction(status, length, optimal, bound):
        raise UnfitBatchError(f"run {run}: {fault}")


def check_shortest(source: Connection, puzzle: int, repeat: Repeat) -> None:
    """A long restart has no moves to replay, so this makes sure that none is shorter than a real solution.

    The source's shortest run of the puzzle is replayed. If it has no moves either, its seed is run again.
    """
    runs = record_query().where(RunRow.puzzle_id == puzzle, RunRow.length.is_not(None))
    row = source.execute(runs.order_by(RunRow.length, RunRow.moves.is_(None)).limit(1)).one()
    moves = row.moves
    try:
        if moves is None:
            moves = " ".join(repeat(record_of(row), _decode(row.family, row.content, "")) or ())
    except (PuzzlemillError, ValueError, TypeError, LookupError) as error:
        raise UnfitBatchError(str(error)) from None
    if fault := _replay(row.status, row.length, moves, row.family, row.content, ""):
        raise UnfitBatchError(f"run {row.run}: {fault}")


def _contradiction(status: str, length: int | None, optimal: object, bound: int | None) -> str | None:
    if status not in _STATUSES:
        return f"{status!r} is not a status"
    if optimal not in (None, False, True):
        return f"its optimal is {optimal!r:.40}, not true or false"
    if optimal and status != Status.SOLVED:
        return f"it is marked optimal, but its status is {status}"
    if length is not None and status == Status.UNSOLVABLE:
        return "it is marked unsolvable, but has a solution"
    if length is not None and length < (bound or 0):
        return f"its lower bound, {bound}, is above its length, {length}"
    return None


def _replay(
    status: str, length: int | None, moves: str | None, family: str | None, content: str, labels: str
) -> str | None:
    if family is None:
        return "its puzzle is missing"
    if moves is None and (status == Status.SOLVED if length is None else length <= LONG_SOLUTION):
        return "its solution is missing"
    if not registry.knows(family):
        return (
            None
            if moves is None
            else f"its solution can't be verified; name the file of the family {family} with --plugin"
        )
    try:
        puzzle, as_shown = _decode(family, content, ""), _decode(family, content, labels)
        if status == Status.UNSOLVABLE and registry.is_solvable(puzzle):
            return "it is marked unsolvable, but its board passes the parity test"
        if moves is None:
            return None
        if fault := fault_of(puzzle, steps := moves.split()):
            return fault
        as_shown.from_canonical(steps)
    except (PuzzlemillError, ValueError, TypeError, LookupError, AttributeError):
        return "its puzzle is damaged"
    return None if len(steps) == length else f"it has {len(steps)} moves, not {length}"


def _is_valid(column: ColumnElement[Any], value: Any) -> bool:
    if value is None:
        return bool(column.nullable)
    kind = getattr(column.type, "impl", column.type)
    try:
        if column.name in _JSON_SHAPES or isinstance(kind, JSON):
            return _is_json_of(_JSON_SHAPES.get(column.name, object), json.loads(str(value)), column.name)
        if isinstance(kind, DateTime):
            return bool(_TIME.fullmatch(value) and datetime.fromisoformat(value))
        if isinstance(kind, Text):
            return isinstance(value, str) and "\0" not in value
        # A limit may be infinite. A measurement may not, nor below zero.
        is_number = isinstance(value, int | float if isinstance(kind, Float) else int)
        return is_number and (column.name not in _MEASURED or 0 <= value < math.inf)
    except (ValueError, TypeError, RecursionError):
        return False


def _is_json_of(shape: type, value: Any, column: str) -> bool:
    if shape is list:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if column == "slots":
        return value == ALL_SLOTS or isinstance(value, int)
    if column == "request":
        return isinstance(value, dict) and isinstance(value.get("options"), dict)
    return isinstance(value, shape)
