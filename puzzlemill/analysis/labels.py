"""What the ids in `RunColumns` stand for."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Text, func, select
from sqlalchemy.orm import InstrumentedAttribute

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.solver import Value, split_spec
from puzzlemill.core.units import puzzle_label
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.solver_totals import solver_order
from puzzlemill.models.tables import PuzzleRow, SolverRow, SourceRow

_IDS_A_QUERY = 10_000


class SourceLabel(NamedTuple):
    """Where a puzzle was read from."""

    source: str
    number: int
    name: str | None
    family: str = ""
    goal: str = ""
    read_two_ways: bool = False
    """Whether its list has the same place with another goal, as when a file was submitted in both metrics."""

    @property
    def label(self) -> str:
        return puzzle_label(self.source, self.number, self.name) + (f" ({self.goal})" if self.read_two_ways else "")

    def is_called(self, text: str) -> bool:
        """By its name, or by the end of its path with or without `#NUMBER`."""
        plain = puzzle_label(self.source, self.number, self.name)
        names = (plain, self.source, f"{self.source} #{self.number}", f"{self.source}#{self.number}")
        return text in (self.name, f"#{self.number}") or any(f"/{name}".endswith(f"/{text}") for name in names)


class StoredSolver(NamedTuple):
    name: str
    spec: str
    params: dict[str, Value]
    randomised: bool
    family: str
    version: str
    algorithm_plugin: str | None


class Categorical(NamedTuple):
    """A column whose values are numbered in their order: `values[codes[row]]`."""

    codes: Array
    values: list[Any]


def categorical(ids: Array, value_of: Mapping[int, Any]) -> Categorical:
    """Numbers come in numeric order, then text, then None, which is the value of an id that is not in the mapping."""
    values = sorted({*value_of.values(), None}, key=lambda value: (value is None, isinstance(value, str), value))
    code_of = {value: code for code, value in enumerate(values)}
    table = np.full(max(int(ids.max(initial=0)), max(value_of, default=0)) + 1, code_of[None])
    table[list(value_of)] = [code_of[value] for value in value_of.values()]
    return Categorical(table[ids], values)


def looked_up(database: Database, ids: Array, column: InstrumentedAttribute[Any]) -> Categorical:
    """A column of the table that the ids belong to."""
    key = column.class_.id
    wanted = key.between(int(ids.min(initial=2**62)), int(ids.max(initial=0)))
    # A row for each value: fetching one for each of many puzzles would take seconds.
    query = select(column, func.aggregate_strings(key.cast(Text), ",")).where(wanted).group_by(column)
    return categorical(ids, {int(id): value for value, own in database.rows(query) for id in own.split(",")})


def stored_solvers(database: Database) -> dict[int, StoredSolver]:
    rows = database.rows(select(SolverRow.id, *(getattr(SolverRow, name) for name in StoredSolver._fields)))
    return {id: StoredSolver(name, spec, json.loads(params), *rest) for id, name, spec, params, *rest in rows}


def specs_of(database: Database, solvers: Array) -> Categorical:
    """The solvers' names, in the order of listings."""
    stored, order = stored_solvers(database), solver_order(database)
    codes, ranks = categorical(solvers, {id: order[each.spec] for id, each in stored.items()})
    specs = list(order)
    return Categorical(codes, [specs[rank] for rank in ranks[:-1]])


def varied_parameters(own: Sequence[StoredSolver]) -> list[str]:
    """Most values first. A default that differs between families was not swept."""
    written = dict.fromkeys(key for each in own for key in split_spec(each.spec)[1])
    counts = {key: len({each.params.get(key) for each in own}) for key in written}
    return sorted((key for key in counts if counts[key] > 1), key=lambda key: -counts[key])


def places(database: Database, sources: Iterable[Any]) -> list[SourceLabel]:
    ids, found = list(map(int, sources)), {}
    query = select(SourceRow.id, SourceRow.path, SourceRow.number, SourceRow.name, PuzzleRow.family, PuzzleRow.goal)
    query = query.join(PuzzleRow, PuzzleRow.id == SourceRow.puzzle_id)
    for start in range(0, len(ids), _IDS_A_QUERY):
        rows = database.rows(query.where(SourceRow.id.in_(ids[start : start + _IDS_A_QUERY])))
        found.update({row[0]: row[1:] for row in rows})
    goals = Counter(place[:3] for place in set(found.values()))
    return [SourceLabel(*found[id], goals[found[id][:3]] > 1) for id in ids]


def puzzle_called(database: Database, runs: RunColumns, text: str) -> int:
    """The id of the one puzzle among the runs that a user means."""
    rows = Groups(runs["source_id"]).first
    known = list(zip(runs["puzzle_id"][rows].tolist(), places(database, runs["source_id"][rows]), strict=True))
    fitting = [(puzzle, place) for puzzle, place in known if f"/{place.label}".endswith(f"/{text}")]
    fitting = fitting or [(puzzle, place) for puzzle, place in known if place.is_called(text)]
    if len({puzzle for puzzle, _ in fitting}) == 1:
        return int(fitting[0][0])
    some = [place for _, place in (fitting or known)[:2]]
    examples = " or ".join(repr(at.label if at.read_two_ways else f"{at.source} #{at.number}") for at in some)
    problem = "several puzzles are" if fitting else "no puzzle of these runs is"
    raise UsageError(f"{problem} called {text!r}" + (f"; name one as in {examples}" if examples else ""))
