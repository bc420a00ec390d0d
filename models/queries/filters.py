"""Which runs a query is about. Every query of the history shares these filters."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Integer, exists, or_, select
from sqlalchemy.orm import InstrumentedAttribute

from puzzlemill.core import registry
from puzzlemill.core.errors import suggestion
from puzzlemill.core.solving.solver import matches, split_sweep
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import BatchRow, BatchSolverRow, PuzzleRow, RunRow, SolverRow, SourceRow

# Not NOT IN, which PostgreSQL takes to drop half of all runs; it would then hash the larger side of a join.
_PUBLISHED = RunRow.batch_id.in_(select(BatchRow.id).where(BatchRow.submitted_at.is_(None))).cast(Integer) != 1


@dataclass(frozen=True, kw_only=True)
class Filters:
    """A run must match every field that is set, and any one of a field's values."""

    batches: tuple[int, ...] = ()
    runs: tuple[int, ...] = ()
    families: tuple[str, ...] = ()
    solvers: tuple[str, ...] = ()
    """A name matches whatever the parameters; `name:key=value` also needs those values."""
    statuses: tuple[str, ...] = ()
    stopped_by: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """Shell patterns for the path, or for its end."""
    since: datetime | None = None
    """The earliest time of submission."""
    puzzles: tuple[str, ...] = ()
    """Their hashes."""
    search: str | None = None
    """Part of the name of the file, the puzzle or the batch, in any case."""

    @property
    def by_name(self) -> bool:
        """Whether they ask what a puzzle was called. The same puzzle may have other runs under other names."""
        return bool(self.sources or self.search)


class SubmittedRules(NamedTuple):
    """One version of a user's family, and a batch that ran under it."""

    family: str
    label: str
    batch: int


def conditions(database: Database, filters: Filters) -> list[ColumnElement[bool]]:
    """For every figure and answer: the matching runs that are under the `rules_in_force`."""
    return [*matching(database, filters), *under_rules_in_force(database, filters)]


def submitted_rules(database: Database, filters: Filters) -> list[SubmittedRules]:
    """Of the filters' batches and puzzles, in the order of submission."""
    query = select(SolverRow.family, SolverRow.family_plugin, BatchRow.id).join_from(SolverRow, BatchSolverRow)
    query = query.join(BatchRow).where(SolverRow.family_plugin.is_not(None), BatchRow.submitted_at.is_not(None))
    if filters.batches:
        query = query.where(BatchRow.id.in_(filters.batches))
    if filters.puzzles:
        puzzles = select(PuzzleRow.id).where(PuzzleRow.digest.in_(filters.puzzles))
        query = query.where(exists().where(SourceRow.batch_id == BatchRow.id, SourceRow.puzzle_id.in_(puzzles)))
    return list(map(SubmittedRules._make, database.rows(query.order_by(BatchRow.submitted_at, BatchRow.id))))


def rules_in_force(database: Database, filters: Filters) -> dict[str, SubmittedRules]:
    """By family, the rules that were submitted last. Under other rules, the same board is another problem."""
    return {each.family: each for each in submitted_rules(database, filters)}


def under_rules_in_force(database: Database, filters: Filters) -> list[ColumnElement[bool]]:
    if not (labels := [each.label for each in rules_in_force(database, filters).values()]):
        return []
    return [RunRow.solver_id.not_in(select(SolverRow.id).where(SolverRow.family_plugin.not_in(labels)))]


def matching(database: Database, filters: Filters) -> list[ColumnElement[bool]]:
    """The filters as conditions on `runs` alone, so that no join stands between the planner and its indexes."""
    found: list[ColumnElement[bool]] = []
    if filters.runs:
        found.append(RunRow.id.in_(filters.runs))
    if filters.families or filters.solvers:
        found.append(RunRow.solver_id.in_(solver_ids(database, filters.solvers, filters.families)))
    if filters.statuses:
        found.append(RunRow.status.in_(filters.statuses))
    if filters.stopped_by:
        found.append(RunRow.stopped_by.in_(filters.stopped_by))
    if filters.sources:
        patterns = [prefix + pattern for pattern in filters.sources for prefix in ("", "*/")]
        paths = or_(*(_path_matches(database, pattern) for pattern in patterns))
        found.append(select(SourceRow.id).where(SourceRow.id == RunRow.source_id, paths).correlate(RunRow).exists())
    if filters.puzzles:
        found.append(RunRow.puzzle_id.in_(select(PuzzleRow.id).where(PuzzleRow.digest.in_(filters.puzzles))))
    if filters.search:
        named = select(BatchRow.id).where(contains(database, BatchRow.name, filters.search))
        sources = select(SourceRow.id).where(SourceRow.batch_id.in_(named) | source_contains(database, filters.search))
        found.append(RunRow.source_id.in_(sources))
    # SQLite tests the conditions in their order, and this one seldom fails.
    return [*found, _in_published_batches(database, filters)]


def _in_published_batches(database: Database, filters: Filters) -> ColumnElement[bool]:
    if not (filters.batches or filters.since):
        return _PUBLISHED
    batches = select(BatchRow.id).where(BatchRow.submitted_at.is_not(None))
    if filters.batches:
        batches = batches.where(BatchRow.id.in_(filters.batches))
    if filters.since:
        batches = batches.where(BatchRow.submitted_at >= filters.since)
    return RunRow.batch_id.in_(database.scalars(batches) if filters.batches else batches)


def source_contains(database: Database, text: str) -> ColumnElement[bool]:
    return contains(database, SourceRow.path, text) | contains(database, SourceRow.name, text)


def contains(database: Database, column: InstrumentedAttribute[Any], text: str) -> ColumnElement[bool]:
    """In any case. The databases themselves may know only the cases of ASCII letters."""
    cases = [sorted({each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}) for letter in text]
    if database.is_sqlite:
        pattern = "".join(f"[{''.join(own)}]" if len(own) > 1 or own[0] in "*?[" else own[0] for own in cases)
        return column.bool_op("GLOB")(f"*{pattern}*")
    return column.regexp_match("".join(f"(?:{'|'.join(map(re.escape, own))})" for own in cases))


def solver_ids(database: Database, specs: tuple[str, ...], families: tuple[str, ...] = ()) -> list[int]:
    solvers = database.rows(select(SolverRow.id, SolverRow.family, SolverRow.name, SolverRow.params))
    return [
        id
        for id, family, name, params in solvers
        if (not families or family in families)
        and (not specs or any(matches(spec, name, json.loads(params)) for spec in specs))
    ]


def stored_families(database: Database) -> list[str]:
    return database.scalars(select(SolverRow.family).distinct())


def batch_names(database: Database) -> list[str]:
    named = select(BatchRow.name).where(BatchRow.submitted_at.is_not(None)).distinct()
    return [name for name in database.scalars(named) if name]


def misspelling(database: Database, spec: str) -> str | None:
    """A sentence on the name or the parameter in a solver filter that neither a stored nor a built-in solver has."""
    known = defaultdict[str, set[str]](set)
    for name, params in database.rows(select(SolverRow.name, SolverRow.params)):
        known[name].update(json.loads(params))
    for family in registry.families():
        for name, algorithm in family.algorithms.items():
            known[name].update(algorithm.parameters)
    name, grid = split_sweep(spec)
    if name not in known:
        return f"No solver is named {name}{suggestion(name, known) or '.'}"
    unknown = (key for key in grid if key not in known[name])
    return next((f"{name} has no parameter {key}{suggestion(key, known[name]) or '.'}" for key in unknown), None)


def _path_matches(database: Database, pattern: str) -> ColumnElement[bool]:
    """Only `*`, `?` and `[abc]` are special."""
    parts = re.findall(r"\[!?[\w.-]+\]|.", pattern, re.DOTALL)
    if database.is_sqlite:
        return SourceRow.path.bool_op("GLOB")(
            "".join("[[]" if part == "[" else part.replace("[!", "[^") for part in parts)
        )
    if all(len(part) == 1 for part in parts):
        like = {"*": "%", "?": "_", "%": r"\%", "_": r"\_", "\\": "\\\\"}
        return SourceRow.path.like("".join(like.get(part, part) for part in parts))
    wild = {"*": ".*", "?": "."}
    pieces = (part.replace("[!", "[^") if len(part) > 1 else wild.get(part, re.escape(part)) for part in parts)
    return SourceRow.path.regexp_match(f"^{''.join(pieces)}$")


@contextmanager
def analysing(database: Database) -> Iterator[Connection]:
    """A connection that is set up for sorting and grouping the whole history."""
    with database.read() as connection:
        if not database.is_sqlite:
            connection.exec_driver_sql("SET LOCAL work_mem = '128MB'; SET LOCAL jit = off")
            yield connection
            return
        # SQLite sorts in pieces as large as its cache. Small ones fit the processor's, and threads can share them.
        usual = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
        connection.exec_driver_sql("PRAGMA threads = 2").close()
        connection.exec_driver_sql("PRAGMA cache_size = -2000")
        try:
            yield connection
        finally:
            if not connection.invalidated:
                connection.exec_driver_sql(f"PRAGMA cache_size = {usual}")
