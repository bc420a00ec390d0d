"""Each run's puzzle's shortest solution in the whole history, and whether it is proved."""

import numpy as np

from puzzlemill.analysis.group_by import Groups
from puzzlemill.analysis.run_columns import RunColumns, read_runs
from puzzlemill.core.solving.result import UNFINISHED
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.tables import RunRow

COLUMNS = ("puzzle_id", "length", "lower_bound", "optimal")
_FEW_PUZZLES = 1000


def with_best_known(database: Database, runs: RunColumns, filters: Filters) -> RunColumns:
    """Adds `best` and `proved` to the runs that match the filters, which must have `COLUMNS`.

    What an unfinished run has found so far is verified, so it is known too.
    """
    history, own = runs, runs["puzzle_id"]
    if filters != Filters() or runs.has_status(*UNFINISHED).any():
        with database.read() as connection:
            where = conditions(connection, Filters())
        if len(ids := own[Groups(own).first]) <= _FEW_PUZZLES:
            where.append((RunRow.puzzle_id + 0).in_(ids.tolist()))  # No index has all of a puzzle's runs.
        history = read_runs(database, where, COLUMNS, so_far=True)
    puzzles = Groups(history["puzzle_id"])
    bounds = puzzles.max(np.where(history["optimal"], history["length"], history["lower_bound"]))
    by_id = np.full((2, max(own.max(initial=0), history["puzzle_id"].max(initial=0)) + 1), np.nan)
    by_id[:, history["puzzle_id"][puzzles.first]] = puzzles.min(history["length"]), np.nan_to_num(bounds)
    best, bound = by_id[0][own], by_id[1][own]
    return runs.adding(best=best, proved=bound >= best)
