"""The values that `compare` tests, and what the test says of them."""

from dataclasses import dataclass, replace

import numpy as np

from puzzlemill.analysis import inference
from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.measures import EXPANDED, LENGTH, Measure
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.solving.result import Status
from puzzlemill.core.units import plural

_HANDICAP = 1.03
"""Two processes with the same code can differ in speed by 2% for as long as they live. Many puzzles would show that."""


@dataclass(frozen=True, kw_only=True)
class Samples:
    a: Array
    b: Array
    unit: str
    """What each value is of: a `puzzle`, in which case the two are paired, or a `run` on the only puzzle."""
    test: inference.RankTest | None
    spare_restarts: int = 0
    """Left out, so that both sides have equally many on each puzzle."""
    apart: bool = False
    """Whether the values depend on the load, and were not taken side by side. There is then no test."""
    doubt: str = ""
    """Why the machine may explain a difference that chance does not."""

    @property
    def leader(self) -> int | None:
        """The side that the test puts ahead, if it finds a difference."""
        return int(self.test.effect <= 0) if self.test and self.test.p_value < inference.LEVEL else None

    @property
    def winner(self) -> int | None:
        return None if self.doubt else self.leader

    @property
    def ranked(self) -> tuple[Array, Array]:
        """The leader's values, and the other side's."""
        return (self.b, self.a) if self.leader else (self.a, self.b)

    @property
    def leader_answers_more(self) -> bool:
        ours, theirs = self.ranked
        return bool(np.isinf(ours).mean() < np.isinf(theirs).mean())


def samples_of(runs: RunColumns, measure: Measure) -> Samples:
    """The runs have a `side`, 0 or 1, a `spec`, and whether they are `randomised`. Both sides ran each puzzle."""
    runs = runs.adding(value=runs.measured(measure))
    if measure is LENGTH:
        runs = runs.take(~np.isin(runs["puzzle_id"], runs["puzzle_id"][runs.has_status(Status.UNSOLVABLE)]))
    runs = runs.take(~np.isnan(runs["value"]))
    one_puzzle = len(runs) and np.ptp(runs["puzzle_id"]) == 0
    samples = _of_one_puzzle(runs, measure) if one_puzzle else _of_puzzles(_trials(runs, runs["seed"]), measure)
    if measure.is_clock and samples.leader is not None and not _outweighs_process(samples, measure):
        doubt = f"Two copies of one solver can differ by {_HANDICAP - 1:.0%}, and the lead is not shown to be larger."
        return replace(samples, doubt=doubt)
    return samples


def _outweighs_process(samples: Samples, measure: Measure) -> bool:
    """Whether the leader answers more often, or still leads with its times under the handicap."""
    if samples.leader_answers_more:
        return True
    ours, theirs = samples.ranked
    if samples.unit == "run":
        test = inference.unpaired_test(ours * _HANDICAP, theirs)
    else:
        test = inference.paired_test(log_ratios(ours * _HANDICAP, theirs, measure))
    return test.p_value < inference.LEVEL and test.effect > 0


def _trials(runs: RunColumns, seeds: Array) -> RunColumns:
    """The repeats of one solver with one seed on one puzzle become one run, with their median value."""
    trials = Groups(runs["puzzle_id"], runs["side"], runs["spec"], seeds)
    if len(trials) == len(runs):
        return runs
    return runs.take(trials.first).adding(value=trials.median(runs["value"]))


def _of_one_puzzle(runs: RunColumns, measure: Measure) -> Samples:
    """A run that both sides hold, because one reused it, counts only for the side with fewer runs.

    The repeats of a solver without a seed differ in their time alone, and are a fair sample of that.
    """
    larger = int(2 * runs["side"].sum() >= len(runs))
    runs = runs.take(np.argsort(runs["side"] == larger, kind="stable")).counted_once()
    fixed = ~runs["randomised"]
    runs = _trials(runs, np.where(fixed & measure.is_clock, runs["work"], runs["seed"]))
    a, b = (runs["value"][runs["side"] == side] for side in (0, 1))
    if not len(a) or not len(b):
        return Samples(a=a[:0], b=b[:0], unit="run", test=None)
    certain = [
        len(values) == 1 and not measure.is_clock and not runs["randomised"][runs["side"] == side].any()
        for side, values in enumerate((a, b))
    ]
    test = None
    if len(a) + len(b) > 2 and any(certain):
        test = inference.sign_test(inference.differences(*np.broadcast_arrays(a, b)))
    elif len(a) + len(b) > 2:
        test = inference.unpaired_test(a, b)
    return Samples(a=a, b=b, unit="run", test=test)


def _of_puzzles(trials: RunColumns, measure: Measure) -> Samples:
    """Each side's median on each puzzle. A puzzle on which both have the very same runs says nothing."""
    even = trials.take(among_equal_restarts(trials))
    cells = Groups(even["puzzle_id"], even["side"])
    puzzles = Groups(even["puzzle_id"][cells.first])
    values, work = np.full((2, 2, len(puzzles)), np.nan)
    place = even["side"][cells.first], puzzles.of_row
    values[place], work[place] = cells.median(even["value"]), cells.sum(even["work"])
    a, b = values[:, (puzzles.sizes == 2) & ((work[0] != work[1]) | (values[0] != values[1]))]
    gains = inference.differences(a, b) if measure is LENGTH else log_ratios(a, b, measure)
    test = inference.paired_test(gains) if len(a) else None
    return Samples(a=a, b=b, unit="puzzle", test=test, spare_restarts=len(trials) - len(even))


def among_equal_restarts(runs: RunColumns) -> Array:
    """Which runs count if, on each puzzle, every randomised solver keeps as many seeds as the one with the fewest has.

    The best of many values beats the best of few. And a median of many skewed values is not distributed like a median
    of few, so the test would find that difference.
    """
    if len(Groups(runs["puzzle_id"], runs["side"], runs["spec"])) == len(runs):
        return np.ones(len(runs), bool)
    seeds = Groups(runs["puzzle_id"], runs["side"], runs["spec"], runs["seed"])
    puzzle, side, spec, randomised = (runs[name][seeds.first] for name in ("puzzle_id", "side", "spec", "randomised"))
    solvers, puzzles = Groups(puzzle, side, spec), Groups(puzzle)
    fewest = puzzles.min(np.where(randomised, solvers.sizes[solvers.of_row], np.inf))
    place = np.arange(len(seeds)) - solvers.first[solvers.of_row]  # The groups come in the order of their seeds.
    counts: Array = (place < fewest[puzzles.of_row])[seeds.of_row]
    return counts


def log_ratios(a: Array, b: Array, measure: Measure) -> Array:
    """Of `b` to `a`. Halving an easy puzzle's time then counts as much as halving a hard one's."""
    a, b = np.maximum(a, measure.least), np.maximum(b, measure.least)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(a == b, 0, np.sign(b - a) * np.log(np.maximum(a, b) / np.minimum(a, b)))


def verdict_of(a: str, b: str, samples: Samples, measure: Measure) -> str:
    test, values = samples.test, np.concatenate([samples.a, samples.b])
    if not len(values) and measure is EXPANDED:
        return f"There is nothing to test: {a} and {b} have not both counted their nodes on the same puzzle."
    if not len(values):
        return f"There is nothing to test: {a} and {b} have no {measure.noun} of their own on the same puzzle."
    if np.isinf(values).all():
        return f"Neither {a} nor {b} usually has an answer, so they can't be ranked."
    if np.array_equal(samples.a, samples.b) if samples.unit == "puzzle" else np.all(values == values[0]):
        return f"{a} and {b} do not differ in {measure.noun} here."
    if samples.apart:
        return (
            f"{a} and {b} were not run side by side, so the machine's load may explain any difference in "
            f"{measure.noun}. To test it, submit both solvers in one batch, with --rerun."
        )
    if test is None:
        return "One run of each on one puzzle can't be tested; add puzzles, or restarts."
    evidence = f"{test.name} test, {_p_text(test.p_value)}"
    if samples.leader is not None:
        better, worse = (b, a) if samples.leader else (a, b)
        if samples.doubt:
            return f"The machine may explain the lead of {better} over {worse} ({evidence}). {samples.doubt}"
        claim = f"{better} {measure.better} than {worse}"
        if samples.leader_answers_more:
            claim = f"{better} beats {worse} on {measure.noun}, with runs that have no answer ranked last"
        return f"{claim}. That is unlikely to be chance ({evidence})."
    doubt = f"The difference in {measure.noun} between {a} and {b} could be chance ({evidence})."
    if test.least_p_value < inference.LEVEL:
        return doubt
    if samples.unit == "run":
        return f"{doubt} So few runs can't show a difference; add restarts."
    differing = plural(int(np.sum(samples.a != samples.b)), "puzzle")
    return f"{doubt} They differ on {differing}, and it takes 6; add puzzles, or test one's restarts with --puzzle."


def _p_text(p_value: float) -> str:
    """Never rounded up to the level that it is below."""
    if p_value < 0.001:
        return "p < 0.001"
    return f"p = {min(p_value, 0.049) if p_value < inference.LEVEL else p_value:.2g}"
