"""What settings are tried on, what they have scored there, and which runs are still missing.

An instance is one puzzle with one seed or, with an effort, with one round of restarts. Every setting meets the
instances in the same order: each puzzle's first, then each puzzle's second, and so on.
"""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from puzzlemill.analysis.effort import at_equal_effort
from puzzlemill.analysis.group_by import Array, Groups, finite
from puzzlemill.analysis.measures import Measure
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.puzzle.rules import digest_of
from puzzlemill.models.db.database import Database
from puzzlemill.reading import Source

_INSTANCES = 64
"""Unless restarts are asked for, a randomised solver gets at least so many."""
_FIRST_STAGE = 4
"""The fewest instances on which a paired test can say, at Optuna's level of 0.1, that a setting is worse."""
_SEEDS = 10**9
"""The tuning has so many seeds, and the test the next so many."""
_MOST_RESTARTS = 10_000
"""Of one request for more."""
_PENALTY = 10
"""A run without an answer counts as so many times the worst that had one."""


@dataclass(frozen=True, kw_only=True)
class Instances:
    puzzles: dict[str, Source]
    """By their hashes."""
    first_seed: int
    restarts: int
    randomised: bool

    @property
    def count(self) -> int:
        return len(self.puzzles) * self.restarts

    @cached_property
    def stages(self) -> list[int]:
        """After how many instances a setting is judged. Each stage is about as long as all before it."""
        ends, width = [0], len(self.puzzles)
        while ends[-1] < self.count:
            end = max(2 * ends[-1], _FIRST_STAGE)
            whole_rounds = end if end <= width else width if 0 < ends[-1] < width else math.ceil(end / width) * width
            ends.append(min(whole_rounds, self.count))
        return ends[1:]

    def stage_after(self, done: int) -> int:
        return next((end for end in self.stages if end > done), done)

    def among(self, runs: RunColumns) -> RunColumns:
        """Those of the runs, which have a `digest`, that belong here. Each gets its `puzzle`'s number."""
        numbers = {digest: number for number, digest in enumerate(self.puzzles)}
        puzzle = np.fromiter((numbers.get(digest, -1) for digest in runs["digest"]), int, len(runs))
        restart = runs["seed"] - self.first_seed if self.randomised else np.zeros(len(runs), int)
        return runs.adding(puzzle=puzzle, restart=restart).take((puzzle >= 0) & (restart >= 0) & (restart < _SEEDS))


def split(
    sources: Sequence[Source], share: float, seed: int, restarts: int | None, *, randomised: bool
) -> tuple[Instances, Instances]:
    """Those to tune on, and those to test on. The split does not depend on the order or the names of the files.

    If no puzzle can be held out, the test has the same puzzles with other seeds, or nothing if there are no seeds.
    """
    by_digest = {digest_of(each.puzzle.family, each.puzzle.encode()): each for each in reversed(sources)}
    digests = random.Random(seed).sample(sorted(by_digest), len(by_digest))
    held = min(max(round(share * len(digests)), share > 0), len(digests) - 1)

    def instances(own: list[str], first_seed: int) -> Instances:
        each = (restarts or math.ceil(_INSTANCES / len(own))) if randomised else 1
        puzzles = {digest: by_digest[digest] for digest in own}
        return Instances(puzzles=puzzles, first_seed=first_seed, restarts=each, randomised=randomised)

    return instances(digests[held:], seed), instances(digests[:held] or digests * randomised, seed + _SEEDS)


class MissingRuns(NamedTuple):
    """One batch's worth: each of the solvers on each of the puzzles, with each of the seeds."""

    specs: list[str]
    sources: list[Source]
    seeds: range


class Scores:
    """Each setting's value on each instance that it has finished."""

    def __init__(
        self, database: Database, instances: Instances, runs: RunColumns, measure: Measure, effort: float | None
    ) -> None:
        """The runs have ended by themselves or at their own limits. Each has the `setting` that it ran."""
        self.instances, self.measure, self.effort = instances, measure, effort
        self.runs = runs = instances.among(runs)
        if effort and len(runs):
            runs = at_equal_effort(database, runs.adding(cpu_seconds=_costs(runs, effort)), effort)
            runs = runs.adding(restart=runs["seed"])
        runs = runs.take(runs["restart"] < instances.restarts)
        values, places = runs.measured(measure), runs["restart"] * len(instances.puzzles) + runs["puzzle"]
        self._penalty = _PENALTY * np.max(values, where=np.isfinite(values), initial=measure.least)
        settings = Groups(runs["spec"])
        self._rows = {spec: row for row, spec in enumerate(runs["setting"][settings.first])}
        shape = len(settings) + 1, instances.count  # The last row stays empty, for a setting without runs.
        self._values, self._done = np.full(shape, np.nan), np.zeros(shape, bool)
        self._values[settings.of_row, places], self._done[settings.of_row, places] = values, True
        in_a_row = np.cumprod(self._done, axis=1).sum(axis=1)
        ends = np.array([0, *instances.stages])
        self._depths = ends[np.searchsorted(ends, in_a_row, side="right") - 1]

    def depth(self, spec: str) -> int:
        """The end of the last stage that it has finished."""
        return int(self._depths[self._rows.get(spec, -1)])

    def trials(self, spec: str) -> int:
        return int(self._done[self._rows.get(spec, -1)].sum())

    def median(self, spec: str) -> float | None:
        values = self._values[self._rows.get(spec, -1)]
        return finite(np.median(known)) if len(known := values[~np.isnan(values)]) else None

    def has_answer(self, spec: str) -> bool:
        return bool(np.isfinite(self._values[self._rows.get(spec, -1)]).any())

    def losses(self, spec: str, against: str) -> Array:
        """On each instance that both have finished, the logarithm of its value divided by the other's."""
        ours, theirs = rows = [self._rows.get(each, -1) for each in (spec, against)]
        losses: Array = (self._logs(ours) - self._logs(theirs))[self._done[rows].all(axis=0)]
        return losses

    def rank(self, spec: str) -> tuple[int, float]:
        """Those that have come furthest go first, by the geometric mean of their values."""
        return -self.depth(spec), float(self._logs(self._rows.get(spec, -1))[: self.depth(spec)].sum())

    def missing(self, depths: Mapping[str, int]) -> list[MissingRuns]:
        """What takes each setting to its depth, in few batches."""
        sources, batches = list(self.instances.puzzles.values()), dict[tuple[range, tuple[int, ...]], list[str]]()
        for spec, depth in depths.items():
            by_seeds: dict[range, list[int]] = {}
            for puzzle, restarts in self._missing_restarts(spec, depth).items():
                by_seeds.setdefault(restarts, []).append(puzzle)
            for restarts, puzzles in by_seeds.items():
                batches.setdefault((restarts, tuple(puzzles)), []).append(spec)
        first = self.instances.first_seed
        return [
            MissingRuns(specs, [sources[each] for each in puzzles], range(first + seeds.start, first + seeds.stop))
            for (seeds, puzzles), specs in batches.items()
        ]

    def _missing_restarts(self, spec: str, depth: int) -> dict[int, range]:
        found: dict[int, range] = {}
        for place in np.flatnonzero(~self._done[self._rows.get(spec, -1), :depth]).tolist():
            restart, puzzle = divmod(place, len(self.instances.puzzles))
            found[puzzle] = range(found[puzzle].start if puzzle in found else restart, restart + 1)
        if not (self.effort and self.instances.randomised and found):
            return found
        own = self.runs.take(self.runs["setting"] == spec)
        return {puzzle: _to_fill(own.take(own["puzzle"] == puzzle), found[puzzle], self.effort) for puzzle in found}

    def _logs(self, row: int) -> Array:
        """A puzzle that was proved unsolvable has no length, and counts as the least."""
        logs: Array = np.log(np.clip(np.nan_to_num(self._values[row]), self.measure.least, self._penalty))
        return logs


def _to_fill(runs: RunColumns, rounds: range, effort: float) -> range:
    """About as many more restarts as one setting needs for these rounds of a puzzle. The first show their cost."""
    if not len(runs):
        return range(len(rounds))
    costs, first = _costs(runs, effort), int(runs["restart"].max()) + 1
    seconds = max(rounds.stop * effort - costs.sum(), 0) + len(rounds) * effort / 10
    return range(first, first + min(int(seconds / max(costs.mean(), 1e-6)) + len(rounds), _MOST_RESTARTS))


def _costs(runs: RunColumns, effort: float) -> Array:
    """A run that crashed before it was timed takes its whole round."""
    return np.nan_to_num(runs["cpu_seconds"], nan=effort)
