"""What `stats` can group runs by."""

from collections.abc import Collection
from typing import Any

import numpy as np
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.groups import Groups
from puzzlemill.models.queries.labels import Labelled, labelled, looked_up, places, settings
from puzzlemill.models.queries.run_columns import RunColumns
from puzzlemill.models.tables import Puzzle, Solver, Source, Worker
from sqlalchemy.orm import InstrumentedAttribute

from puzzlemill.core.errors import UsageError

GROUPINGS: dict[str, tuple[str, InstrumentedAttribute[Any] | None]] = {
    "solver": ("solver_id", Solver.spec),
    "family": ("solver_id", Solver.family),
    "size": ("puzzle_id", Puzzle.size),
    "batch": ("batch_id", None),
    "source": ("source_id", Source.path),
    "puzzle": ("source_id", None),
    "worker": ("worker_id", Worker.name),
    "host": ("worker_id", Worker.host),
    "version": ("worker_id", Worker.version),
    "length": ("length", None),
}
"""A column of `runs`, and what to look up in the row that it names. Any other name is a solver's parameter."""
_PARAMETER = "params."
"""Goes before a parameter whose name is taken."""


def check_groupings(database: Database, names: Collection[str], fields: Collection[str]) -> None:
    """`fields` are those of the record that the groupings are to join."""
    parameters = sorted({key for setting in settings(database).values() for key in setting.params})
    known = [*GROUPINGS, *(_PARAMETER + key if key in GROUPINGS or key in fields else key for key in parameters)]
    for name in names:
        if name not in known:
            raise UsageError(f"can't group by {name!r}; choose from {', '.join(known)}")


def column_of(name: str) -> str:
    return GROUPINGS[name][0] if name in GROUPINGS else "solver_id"


def grouped_by(database: Database, runs: RunColumns, name: str) -> Labelled:
    own = runs[column_of(name)]
    if name not in GROUPINGS:
        key = name.removeprefix(_PARAMETER)
        return labelled(own, {id: setting.params.get(key) for id, setting in settings(database).items()})
    if (other := GROUPINGS[name][1]) is not None:
        return looked_up(database, own, other)
    if name == "puzzle":
        puzzles = Groups(runs["puzzle_id"])
        firsts, codes = np.unique(puzzles.min(own), return_inverse=True)
        return Labelled(codes[puzzles.of_row], [place.label for place in places(database, firsts)])
    values, codes = np.unique(own, return_inverse=True)
    return Labelled(codes, [None if np.isnan(value) else int(value) for value in values])
