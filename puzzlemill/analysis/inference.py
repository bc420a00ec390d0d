"""Rank tests and 95% intervals. Less is better, and infinity is a run without an answer.

SciPy is imported late, because that takes as long as reading a million runs.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from importlib import import_module
from typing import NamedTuple

import numpy as np

from puzzlemill.analysis.group_by import Array

LEVEL = 0.05
"""A p-value below this is called a difference."""
WILCOXON, MANN_WHITNEY, SIGN = "Wilcoxon signed-rank", "Mann-Whitney U", "sign"
_MOST_PERMUTED_VALUES = 500_000


class RankTest(NamedTuple):
    name: str
    p_value: float
    """Two-sided."""
    effect: float
    """The rank-biserial correlation: 1 if the first side is always better, -1 if the second is."""
    least_p_value: float
    """No samples of this size could give less."""


def importing_meanwhile(module: str) -> AbstractContextManager[object]:
    """Imports a module while the body of the `with` waits for the database."""
    pool = ThreadPoolExecutor(1)
    pool.submit(import_module, module)
    return pool


def differences(a: Array, b: Array) -> Array:
    """Positive where `a` is better; 0 where neither has an answer."""
    found: Array = np.subtract(b, a, out=np.zeros(len(a)), where=a != b)
    return found


def paired_test(gains: Array) -> RankTest:
    """Of the `differences` of pairs. Ties are left out."""
    from scipy import stats

    gains = np.clip(gains[gains != 0], -1e300, 1e300)
    if not (count := len(gains)):
        return RankTest(WILCOXON, 1.0, 0.0, 1.0)
    if count == 1:
        return RankTest(WILCOXON, 1.0, float(np.sign(gains[0])), 1.0)
    _, of_gain, ties = np.unique(np.abs(gains), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[of_gain]
    effect = np.sum(ranks * np.sign(gains)) / ranks.sum()
    return RankTest(WILCOXON, float(stats.wilcoxon(gains).pvalue), float(effect), 2 * 0.5**count)


def unpaired_test(a: Array, b: Array) -> RankTest:
    """Small samples are permuted, since SciPy's approximation for ties would call 3 against 3 different."""
    from scipy import stats

    count = len(a) + len(b)
    splits = math.comb(count, min(len(a), len(b), 20))
    least = 2 / splits
    if np.all(np.concatenate([a, b]) == a[0]):
        return RankTest(MANN_WHITNEY, 1.0, 0.0, least)
    method = "auto" if count <= 1000 else "asymptotic"
    if splits * count <= _MOST_PERMUTED_VALUES and min(len(a), len(b)) > 1:
        method = stats.PermutationMethod(n_resamples=splits)
    found = stats.mannwhitneyu(np.minimum(a, 1e300), np.minimum(b, 1e300), method=method)
    effect = 1 - 2 * found.statistic / (len(a) * len(b))
    return RankTest(MANN_WHITNEY, min(1.0, max(float(found.pvalue), least / 2)), float(effect), least)


def sign_test(gains: Array) -> RankTest:
    """Of the `differences` between a sample and a value that chance has no part in."""
    from scipy import stats

    better, count = int(np.sum(gains > 0)), int(np.count_nonzero(gains))
    p_value = float(stats.binomtest(better, count).pvalue) if count else 1.0
    return RankTest(SIGN, p_value, float(np.sign(gains).mean()), 2 * 0.5**count)


def median_interval(values: Array) -> tuple[float, float, float]:
    """The median, and two of the values that hold the true one between them. Fewer than six values give NaN."""
    from scipy import stats

    if not (count := len(values)):
        return math.nan, math.nan, math.nan
    ordered, outside = np.sort(values), int(stats.binom.ppf(LEVEL / 2, count, 0.5))
    median = (float(ordered[(count - 1) // 2]) + float(ordered[count // 2])) / 2
    return (median, ordered[outside - 1], ordered[-outside]) if outside else (median, math.nan, math.nan)


def mean_margin(deviation: Array | float, count: Array | int) -> Array:
    """Half the width of Student's interval for a mean; NaN for fewer than two values."""
    from scipy.special import stdtrit

    sizes, of_count = np.unique(np.maximum(count, 1), return_inverse=True)
    margin: Array = (stdtrit(sizes - 1, 1 - LEVEL / 2) / np.sqrt(sizes))[of_count] * deviation
    return margin
