"""What `stats` can group runs by."""

from collections.abc import Collection
from typing import Any

import numpy as np
from sqlalchemy.orm import InstrumentedAttribute

from puzzlemill.analysis.group_by import Groups
from puzzlemill.analysis.labels import Categorical, categorical, looked_up, places, stored_solvers
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.errors import UsageError
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import PuzzleRow, SolverRow, SourceRow, WorkerRow

KEYS: dict[str, tuple[str, InstrumentedAttribute[Any] | None]] = {
    "solver": ("solver_id", SolverRow.spec),
    "family": ("solver_id", SolverRow.family),
    "size": ("puzzle_id", PuzzleRow.size),
    "batch": ("batch_id", None),
    "source": ("source_id", SourceRow.path),
    "puzzle": ("source_id", None),
    "worker": ("worker_id", WorkerRow.name),
    "host": ("worker_id", WorkerRow.host),
    "version": ("worker_id", WorkerRow.version),
    "length": ("length", None),
}
"""A column of `runs`, and what to look up in the row that it names. Any other name is a solver's parameter."""
_PARAMETER = "params."
"""Goes before a parameter whose name is taken."""


def known_keys(database: Database, fields: Collection[str]) -> list[str]:
    """`fields` are those of the record that the keys are to join."""
    parameters = sorted({key for setting in stored_solvers(database).values() for key in setting.params})
    return [*KEYS, *(_PARAMETER + key if key in KEYS or key in fields else key for key in parameters)]


def check_keys(database: Database, names: Collection[str], fields: Collection[str]) -> None:
    known = known_keys(database, fields)
    for name in names:
        if name not in known:
            raise UsageError(f"can't group by {name!r}; choose from {', '.join(known)}")


def column_of(name: str) -> str:
    return KEYS[name][0] if name in KEYS else "solver_id"


def grouped_by(database: Database, runs: RunColumns, name: str) -> Categorical:
    own = runs[column_of(name)]
    if name not in KEYS:
        key = name.removeprefix(_PARAMETER)
        return categorical(own, {id: setting.params.get(key) for id, setting in stored_solvers(database).items()})
    if (other := KEYS[name][1]) is not None:
        return looked_up(database, own, other)
    if name == "puzzle":
        puzzles = Groups(runs["puzzle_id"])
        firsts, codes = np.unique(puzzles.min(own), return_inverse=True)
        return Categorical(codes[puzzles.of_row], [place.label for place in places(database, firsts)])
    values, codes = np.unique(own, return_inverse=True)
    return Categorical(codes, [None if np.isnan(value) else int(value) for value in values])
