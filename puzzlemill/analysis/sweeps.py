"""The sweeps among a batch's solvers: settings of one algorithm that differ in some parameters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.labels import Categorical, StoredSolver, categorical, stored_solvers, varied_parameters
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.solver import OWN_RANKING
from puzzlemill.models.db.database import Database


@dataclass(frozen=True, kw_only=True)
class Sweep:
    algorithm: str
    trials: RunColumns
    """With a `value` and a `limit`."""
    axes: dict[str, Categorical]
    """One parameter or two."""
    others: Categorical
    """The settings of the other parameters that vary, as text."""

    @property
    def time_limit(self) -> float | None:
        """If that one limit stopped every run that has no answer."""
        limits = np.unique(self.trials["limit"][np.isinf(self.trials["value"])])
        return float(limits[0]) if len(limits) == 1 and limits[0] > 0 else None

    def quantiles(self, rows: Array, shares: Sequence[float]) -> Array:
        """For each share, the rows' values by the values of the axes; NaN where there is no run."""
        codes = [axis.codes[rows] for axis in self.axes.values()]
        cells, found = (
            Groups(*codes),
            np.full([len(shares), *(len(axis.values) for axis in self.axes.values())], np.nan),
        )
        found[(slice(None), *(each[cells.first] for each in codes))] = cells.quantiles(
            self.trials["value"][rows], shares
        )
        return found


def sweeps_of(database: Database, trials: RunColumns, parameters: Sequence[str]) -> Iterator[Sweep]:
    """The axes are the `parameters`, or else the two that take the most values."""
    stored, algorithms = stored_solvers(database), defaultdict[str, dict[int, StoredSolver]](dict)
    for id in np.unique(trials["solver_id"]).tolist():
        algorithms[stored[id].name][id] = stored[id]
    varied = {name: varied_parameters(list(own.values())) for name, own in sorted(algorithms.items())}
    if parameters and (len(parameters) > 2 or not any(set(parameters) <= set(keys) for keys in varied.values())):
        swept = "; ".join(f"{name} has {', '.join(keys)}" for name, keys in varied.items() if keys)
        raise UsageError(f"--by takes one or two parameters that one solver sweeps: {swept or 'here there are none'}")
    for name, keys in varied.items():
        if not keys or not set(parameters) <= set(keys):
            continue
        own, axes = algorithms[name], list(parameters) or keys[:2]
        runs = trials.take(np.isin(trials["solver_id"], list(own)))
        rest = [key for key in keys if key not in axes]
        yield Sweep(
            algorithm=name,
            trials=runs,
            axes={key: _values(runs, own, key) for key in axes},
            others=_combinations(runs, own, rest),
        )


def _values(runs: RunColumns, own: dict[int, StoredSolver], key: str) -> Categorical:
    codes, values = categorical(runs["solver_id"], {id: each.params.get(key, OWN_RANKING) for id, each in own.items()})
    return Categorical(codes, values[:-1])


def _combinations(runs: RunColumns, own: dict[int, StoredSolver], keys: Sequence[str]) -> Categorical:
    columns = {key: _values(runs, own, key) for key in keys}
    groups = Groups(np.zeros(len(runs), int), *(column.codes for column in columns.values()))
    texts = [",".join(f"{key}={at.values[at.codes[row]]}" for key, at in columns.items()) for row in groups.first]
    return Categorical(groups.of_row, texts)
