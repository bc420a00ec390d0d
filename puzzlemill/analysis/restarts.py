"""One solver's restarts on one puzzle as a sample, and what follows from drawing more of them at random.

No curve is fitted: every figure is that of resampling the stored runs, worked out exactly. Infinity is no solution.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from puzzlemill.analysis.group_by import Array
from puzzlemill.analysis.inference import LEVEL
from puzzlemill.analysis.run_columns import RunColumns

ENOUGH_HITS = 10
"""With so many, a chance is known to within a factor of two."""
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)
_CUTOFF_Z = 3
"""Standard errors by which a cutoff must pay. It is more than `_Z`, because the best of many cutoffs is chosen."""
_STEPS, _ZOOM = 1024, 4
"""A waiting time is worked out on grids of so many steps, each so many times as long as the last."""
_NEGLIGIBLE = 1e-7
_SHORTEST_SECONDS = 1e-6


class Estimate(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class Waiting(NamedTuple):
    """The chance that one slot is still `short` of a target, in the step of time that ends at each of the `seconds`."""

    seconds: Array
    short: Array

    def mean(self, slots: int) -> float:
        """Until the first of so many slots is there."""
        return float(np.diff(self.seconds, prepend=0) @ self.short**slots)

    def quantile(self, slots: int, chance: float) -> float:
        return float(self.seconds[self.short**slots > 1 - chance].max(initial=self.seconds[0]))


@dataclass(frozen=True, kw_only=True)
class Restarts:
    """Each array has a value for each restart."""

    lengths: Array
    seconds: Array
    """For how long it took up a slot."""
    cpu_seconds: Array
    nodes: Array
    weights: Array
    """The chance of drawing each."""

    @classmethod
    def of(cls, runs: RunColumns, overhead: Array | float = 0) -> Self:
        """A run that its batch `cut_short` hands its weight to those that ran longer, as in Kaplan and Meier's method.

        Dropping it would favour quick runs, and keeping it would count half a run as a whole one. Only if no whole run
        took as long does it count as it stood. The `overhead` is what each run costs its slot beyond solving.
        """
        runs = runs.adding(slot_seconds=runs["solve_seconds"] + overhead)
        runs = runs.take(np.lexsort((runs["cut_short"], runs["solve_seconds"])))
        whole_later = np.logical_or.accumulate(runs["cut_short"][::-1] == 0)[::-1]
        handed_on, later = (runs["cut_short"] == 1) & whole_later, np.arange(len(runs))[::-1]
        weights = np.cumprod(1 + handed_on / np.maximum(later, 1))[~handed_on]
        runs = runs.take(~handed_on)
        return cls(
            lengths=np.nan_to_num(runs["length"], nan=np.inf),
            seconds=runs["slot_seconds"],
            cpu_seconds=np.where(np.isnan(runs["cpu_seconds"]), runs["solve_seconds"], runs["cpu_seconds"]),
            nodes=runs["expanded"],
            weights=weights / weights.sum(),
        )

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def solves(self) -> bool:
        return bool(np.isfinite(self.lengths).any())

    @property
    def mean_cpu_seconds(self) -> float:
        return float(self.weights @ self.cpu_seconds)

    def hits(self, target: float) -> int:
        return int(np.sum(self.lengths <= target))

    def chance(self, target: float) -> Estimate:
        """That one restart reaches the target, with Wilson's interval. Uneven weights count as fewer restarts."""
        hit, missed = (float(self.weights[rows].sum()) for rows in (self.lengths <= target, self.lengths > target))
        chance, pull = round(hit / (hit + missed), 15), _Z**2 * float(self.weights @ self.weights)
        margin = math.sqrt(pull * chance * (1 - chance) + pull**2 / 4)
        low, high = ((chance + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
        return Estimate(chance, low if hit else 0.0, high if missed else 1.0)

    def cpu_to_target(self, target: float) -> Estimate:
        """A restart's mean cost ÷ its chance, with the delta method's interval. Some restart must have hit."""
        cost, chance = self.mean_cpu_seconds, self.chance(target).value
        errors = self.weights * (self.cpu_seconds / (cost or 1) - (self.lengths <= target) / chance)
        factor = math.exp(_Z * math.sqrt(errors @ errors))
        return Estimate(cost / chance, cost / chance / factor, cost / chance * factor)

    def waiting(self, target: float, costs: Array) -> Waiting:
        """A slot pays the `costs` of some misses and then of a hit. Some restart must have hit."""
        hit = self.lengths <= target
        end = max(float(costs[hit].min()), _SHORTEST_SECONDS)
        seconds, short, first = [np.array([end])], [np.ones(1)], _STEPS // _ZOOM
        while short[-1][-1] > _NEGLIGIBLE:
            end *= _ZOOM
            reached = _chance_by_step(costs * (_STEPS / end), self.weights, hit)
            seconds.append(np.arange(first + 1, _STEPS + 1) * (end / _STEPS))
            short.append(np.clip(1 - np.cumsum(reached)[first:], 0, 1))
        return Waiting(np.concatenate(seconds), np.concatenate(short))

    def best_of(self, count: int, shares: Sequence[float] = ()) -> list[float]:
        """The mean of the best length of so many restarts if one of them solves, and then its quantiles."""
        lengths, at_least = self._lengths_at_least
        chances = -np.diff(at_least**count, append=0)[lengths < np.inf]
        lengths, chances = lengths[lengths < np.inf], chances / chances.sum()
        return [float(lengths @ chances), *lengths[np.searchsorted(np.cumsum(chances), shares)].tolist()]

    @cached_property
    def _lengths_at_least(self) -> tuple[Array, Array]:
        """The distinct lengths, and the chance that a restart is no shorter than each."""
        lengths, of_restart = np.unique(self.lengths, return_inverse=True)
        at_least = np.cumsum(np.bincount(of_restart, self.weights)[::-1])[::-1]
        return lengths, at_least / at_least[0]

    def best_cutoff(self, target: float) -> tuple[int | None, float]:
        """Luby, Sinclair and Zuckerman's node limit, and by what factor it lowers the nodes that the target costs.

        Among many cutoffs some gain by luck, so only those count that keep enough hits and gain beyond doubt.
        """
        order = np.argsort(self.nodes)
        nodes, weights, hit = self.nodes[order], self.weights[order], self.lengths[order] <= target
        cutoffs = np.unique(nodes[hit & (nodes > 0)])
        last = np.searchsorted(nodes, cutoffs, side="right") - 1
        hits, chances = np.cumsum(hit)[last], np.cumsum(weights * hit)[last]
        costs = np.cumsum(weights * nodes)[last] + cutoffs * (1 - np.cumsum(weights)[last])
        mean = float(weights @ nodes)
        gains = (mean / self.chance(target).value) / (costs / chances)
        errors = np.sqrt(1 / hits - 1 / hit.sum() + np.sum((weights * (nodes / mean - 1)) ** 2))
        pays = (hits >= ENOUGH_HITS) & (cutoffs < nodes[-1]) & (np.log(gains) > _CUTOFF_Z * errors)
        if not pays.any():
            return None, 1.0
        best = np.argmax(gains * pays)
        return int(cutoffs[best]), float(gains[best])


def restarts_needed(chance: float, confidence: float) -> int | None:
    """For at least one hit. None if there is no chance."""
    if chance in (0, 1):
        return int(chance) or None
    return max(1, math.ceil(round(math.log1p(-confidence) / math.log1p(-chance), 9)))


def common_target(samples: Iterable[Restarts]) -> int:
    """The shortest length that some solver reached often enough for a forecast, or else the median of the best."""
    solved = [np.sort(each.lengths[each.lengths < np.inf]) for each in samples]
    return int(min(lengths[min(ENOUGH_HITS - 1, len(lengths) // 2)] for lengths in solved))


def _chance_by_step(steps: Array, weights: Array, hit: Array) -> Array:
    """The chance that the first hit ends at each step of the grid, given each restart's cost in `steps`.

    As power series, that is hits ÷ (1 - misses). A cost is shared between its two nearest steps, which keeps its mean.
    The series are damped, so that what lies past the grid does not wrap around in the Fourier transform.
    """
    size = 4 * _STEPS
    damping = 1e-12 ** (np.arange(_STEPS) / size)
    below, rest = np.minimum(steps, _STEPS).astype(int), steps % 1

    def series(own: Array) -> Array:
        shared = np.bincount(below, own * (1 - rest), size) + np.bincount(below + 1, own * rest, size)
        return np.fft.rfft(shared[:_STEPS] * damping, size)

    chances: Array = np.fft.irfft(series(weights * hit) / (1 - series(weights * ~hit)))[:_STEPS] / damping
    return chances
