"""Which settings to try next, and which to give up. Optuna decides both, from a study that is made from the scores."""

import random
import warnings
from collections.abc import Collection, Mapping
from functools import lru_cache

import optuna
import scipy.stats  # noqa: F401  The pruner would load it later, out of the budget.
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.trial import TrialState, create_trial

from puzzlemill.client.tuning.instances import Scores
from puzzlemill.client.tuning.space import Axis, Point, SettingSpace


class Race:
    """The leader is the best of the settings that have come furthest. The others go on until they are shown worse.

    It keeps nothing that the history can't give again: after an interruption, every setting is simply judged anew.
    """

    def __init__(self, space: SettingSpace, tried: Mapping[str, Point], seed: int) -> None:
        self._space, self._random = space, random.Random(f"{seed} {len(tried)}")
        self.points = dict(tried)
        """Every setting that has entered."""
        if point := space.point_of(space.defaults.spec, space.defaults.params):
            self.points[space.defaults.spec] = point
        self._taken, self._running = set(self.points.values()), dict.fromkeys(self.points)

    @property
    def is_exhausted(self) -> bool:
        return len(self._taken) == self._space.size

    def ranking(self, scores: Scores) -> list[str]:
        """Of the settings that have finished a stage."""
        return sorted(filter(scores.depth, self.points), key=scores.rank)

    def has_newcomers(self, scores: Scores) -> bool:
        return not all(scores.depth(spec) for spec in self._running if spec != self._space.defaults.spec)

    def next_depths(self, scores: Scores, busy: Collection[str]) -> dict[str, int]:
        """Drops what has lost, and says how far each setting that is not `busy` should go now.

        While there are settings to try, the leader waits until a rival has caught up, so the runs go to those that are
        still in doubt. The defaults go as far as the leader.
        """
        instances, defaults = scores.instances, self._space.defaults.spec
        leader = next(iter(self.ranking(scores)), "")
        self._running = {
            spec: None
            for spec in self._running
            if spec == leader
            or spec in busy
            or (scores.depth(spec) < instances.count and not _is_worse(scores, spec, leader))
        }
        depths = {spec: instances.stage_after(scores.depth(spec)) for spec in self._running}
        if leader and not self.is_exhausted and sum(depth > scores.depth(leader) for depth in depths.values()) == 1:
            depths[leader] = scores.depth(leader)
        beside_leader = scores.depth(leader) if leader in busy else depths.get(leader, 0)
        depths[defaults] = max(depths.get(defaults, 0), beside_leader, instances.stages[0])
        return {spec: depth for spec, depth in depths.items() if spec not in busy}

    def enter(self, scores: Scores, count: int) -> None:
        """Add up to so many new settings. The sampler learns from each earlier one's mean loss to the leader."""
        scales = {key: _distribution(axis) for key, axis in self._space.axes.items()}
        offsets = [axis.steps_from_zero or 0 for axis in self._space.axes.values()]
        study, ranking = _study(optuna.samplers.TPESampler(seed=self._random.getrandbits(32))), self.ranking(scores)
        for spec in ranking:
            params = {
                key: place + offset for key, place, offset in zip(scales, self.points[spec], offsets, strict=True)
            }
            loss = float(scores.losses(spec, ranking[0]).mean())
            study.add_trial(create_trial(params=params, distributions=scales, value=loss))
        for _ in range(min(count, self._space.size - len(self._taken))):
            asked = study.ask(scales).params
            point = self._untried_near(tuple(asked[key] - offset for key, offset in zip(scales, offsets, strict=True)))
            self._taken.add(point)
            if (spec := self._space.setting(point).spec) not in self.points:
                self.points[spec], self._running[spec] = point, None

    def _untried_near(self, point: Point) -> Point:
        """A sampler that has found a good setting proposes it again and again. Its neighbours tell more."""
        near, reach = point, 1.0
        while near in self._taken:
            near = tuple(
                self._random.randint(max(place - int(reach), 0), min(place + int(reach), axis.count - 1))
                for place, axis in zip(point, self._space.axes.values(), strict=True)
            )
            reach += 0.25
        return near


def _is_worse(scores: Scores, spec: str, leader: str) -> bool:
    return scores.depth(spec) > 0 and _is_pruned(tuple(loss for loss in scores.losses(spec, leader).tolist() if loss))


@lru_cache(maxsize=1024)
def _is_pruned(losses: tuple[float, ...]) -> bool:
    """Optuna's pruner compares with a study's best trial. Here that is the leader, whose loss to itself is 0.

    Given a zero or a tie, SciPy's test tries every choice of signs, which takes up to seconds. So draws have been left
    out, and equal losses are set a hair apart.
    """
    apart, study = {step: loss * (1 + 1e-12 * step) for step, loss in enumerate(losses)}, _study()
    study.add_trial(create_trial(value=0, intermediate_values=dict.fromkeys(apart, 0)))
    trial = create_trial(state=TrialState.RUNNING, intermediate_values=apart)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        return optuna.pruners.WilcoxonPruner().prune(study, trial)


def _distribution(axis: Axis) -> BaseDistribution:
    """A range of positive numbers gets a logarithmic scale, where 10 to 100 matters as much as 100 to 1,000."""
    if not axis.numeric:
        return CategoricalDistribution(range(axis.count))
    low = axis.steps_from_zero or 0
    return IntDistribution(low, low + axis.count - 1, log=low > 0)


def _study(sampler: optuna.samplers.BaseSampler | None = None) -> optuna.Study:
    """Without the line that Optuna logs for each."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)
