"""Rank tests and 95% intervals. Less is better, and infinity is a run without an answer.

Only `scipy.special` is used, and it is imported late: importing `scipy.stats` takes as long as reading a million runs.
"""

import math
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np

from puzzlemill.analysis.group_by import Array

LEVEL = 0.05
"""A p-value below this is called a difference."""
WILCOXON, MANN_WHITNEY, SIGN = "Wilcoxon signed-rank", "Mann-Whitney U", "sign"
_MOST_ADDITIONS = 300_000_000
"""A p-value that takes more to count exactly, which is about 0.3 s, comes from the normal approximation."""


class RankTest(NamedTuple):
    name: str
    p_value: float
    """Two-sided."""
    effect: float
    """The rank-biserial correlation: 1 if the first side is always better, -1 if the second is."""
    least_p_value: float
    """No samples of this size could give less."""


def importing_scipy() -> AbstractContextManager[object]:
    """Imports it while the body of the `with` waits for the database."""
    pool = ThreadPoolExecutor(1)
    pool.submit(import_module, "scipy.special")
    return pool


def differences(a: Array, b: Array) -> Array:
    """Positive where `a` is better; 0 where neither has an answer."""
    found: Array = np.subtract(b, a, out=np.zeros(len(a)), where=a != b)
    return found


def paired_test(gains: Array) -> RankTest:
    """Of the `differences` of pairs. Pairs that are equal are left out."""
    gains = gains[gains != 0]
    if not len(gains):
        return RankTest(WILCOXON, 1.0, 0.0, 1.0)
    ranks = _doubled_ranks(np.abs(gains))
    ranks //= np.gcd.reduce(ranks)
    won, lost = int(ranks[gains > 0].sum()), int(ranks[gains < 0].sum())
    p_value = min(1.0, 2 * _signed_rank_tail(ranks, min(won, lost)))
    return RankTest(WILCOXON, p_value, (won - lost) / (won + lost), 2 * 0.5 ** len(gains))


def _signed_rank_tail(ranks: Array, seen: int) -> float:
    """The chance that the ranks add up to at most `seen`, if a coin decides whether each one counts."""
    if len(ranks) * seen > _MOST_ADDITIONS:
        return _normal_tail(seen + 0.5 - ranks.sum() / 2, np.sum(np.square(ranks, dtype=float)) / 4)
    chances = np.zeros(seen + 1)
    chances[0] = 1
    for rank in ranks[ranks <= seen].tolist():
        chances[rank:] += chances[:-rank]
        chances /= 2
    return float(chances.sum() * 0.5 ** np.sum(ranks > seen))


def unpaired_test(a: Array, b: Array) -> RankTest:
    count, fewer = len(a) + len(b), min(len(a), len(b))
    least, ranks = 2 / math.comb(count, min(fewer, 20)), _doubled_ranks(np.concatenate([a, b]))
    if not np.ptp(ranks):
        return RankTest(MANN_WHITNEY, 1.0, 0.0, least)
    effect = (len(a) * (count + 1) - int(ranks[: len(a)].sum())) / (len(a) * len(b))
    scores = ranks - np.bincount(ranks).argmax()  # The largest tie scores 0, so it takes no counting.
    scores //= np.gcd.reduce(scores)
    seen = int((scores[:fewer] if len(a) == fewer else scores[-fewer:]).sum())
    return RankTest(MANN_WHITNEY, min(1.0, 2 * _rank_sum_tail(scores, fewer, seen)), effect, least)


def _rank_sum_tail(scores: Array, drawn: int, seen: int) -> float:
    """The chance that so many scores, drawn at random, add up to at most `seen`, or to at least that if it is less."""
    counted = np.sort(scores[scores != 0])
    most = min(drawn, len(counted))
    lowest, highest = int(counted[:most].clip(max=0).sum()), int(counted[-most:].clip(min=0).sum())
    width = highest - lowest + 1
    if len(counted) * most * width > _MOST_ADDITIONS:
        variance = drawn * (1 - drawn / len(scores)) * scores.var(ddof=1)
        return _normal_tail(0.5 - abs(seen - drawn * scores.mean()), variance)
    ways = np.zeros((most + 1, width))  # By how many of `counted` are drawn, and by their sum less `lowest`.
    ways[0, -lowest] = 1
    for score in counted.tolist():
        up, down = max(score, 0), max(-score, 0)
        ways[1:, up : width - down] += ways[:-1, down : width - up]
    chances = _chances_of_draws(len(scores), len(counted), drawn) @ ways
    return float(min(chances[: seen - lowest + 1].sum(), chances[seen - lowest :].sum()))


def _chances_of_draws(items: int, marked: int, drawn: int) -> Array:
    """For 0, 1, 2... marked items, the chance that a draw has one given set of so many, and no other marked item."""
    from scipy.special import betaln

    def log_choices(among: int, chosen: Array | int) -> Array:
        logs: Array = -math.log(among + 1) - betaln(among - chosen + 1, chosen + 1)
        return logs

    others = drawn - np.arange(min(drawn, marked) + 1)
    possible, chances = others <= items - marked, np.zeros(len(others))
    chances[possible] = np.exp(log_choices(items - marked, others[possible]) - log_choices(items, drawn))
    return chances


def _doubled_ranks(values: Array) -> Array:
    """Equal values share their mean rank, and twice that is a whole number."""
    _, of_value, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (2 * np.cumsum(ties) - ties + 1)[of_value]
    return ranks


def _normal_tail(from_mean: float, variance: float) -> float:
    return math.erfc(-from_mean / math.sqrt(2 * variance)) / 2


def sign_test(gains: Array) -> RankTest:
    """Of the `differences` between a sample and a value that chance has no part in."""
    better, count = int(np.sum(gains > 0)), int(np.count_nonzero(gains))
    p_value = min(1.0, 2 * _heads_tail(min(better, count - better), count)) if count else 1.0
    return RankTest(SIGN, p_value, float(np.sign(gains).mean()), 2 * 0.5**count)


def _heads_tail(heads: int, tosses: int) -> float:
    """The chance of at most so many heads, which are fewer than the tosses."""
    from scipy.special import betainc

    return float(betainc(tosses - heads, heads + 1, 0.5))


def median_interval(values: Array) -> tuple[float, float, float]:
    """The median, and two of the values that hold the true one between them. Fewer than six values give NaN."""
    if not (count := len(values)):
        return math.nan, math.nan, math.nan
    ordered, outside = np.sort(values), bisect_left(range(count), LEVEL / 2, key=partial(_heads_tail, tosses=count))
    median = (float(ordered[(count - 1) // 2]) + float(ordered[count // 2])) / 2
    return (median, ordered[outside - 1], ordered[-outside]) if outside else (median, math.nan, math.nan)


def mean_margin(deviation: Array | float, count: Array | int) -> Array:
    """Half the width of Student's interval for a mean; NaN for fewer than two values."""
    from scipy.special import stdtrit

    sizes, of_count = np.unique(np.maximum(count, 1), return_inverse=True)
    margin: Array = (stdtrit(sizes - 1, 1 - LEVEL / 2) / np.sqrt(sizes))[of_count] * deviation
    return margin
