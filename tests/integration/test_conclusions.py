"""The spreads, scores and tests of `stats` and `compare`, against figures worked out here without SciPy."""

import math
import random
from collections import Counter
from itertools import accumulate, combinations, product
from statistics import fmean, median, stdev

import numpy
import pytest

from puzzlemill.analysis import inference
from puzzlemill.analysis.comparison_samples import samples_of
from puzzlemill.analysis.comparison_text import comparison_table
from puzzlemill.analysis.measures import LENGTH, TIME
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.client.connection import Client
from puzzlemill.core.errors import UsageError
from puzzlemill.scheduler.settings import Settings
from tests.support.known_history import TIMEOUT, give_results, grouped, made_up, set_result, solved
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store

T_975 = {4: 2.776445, 7: 2.364624}
"""Student's t, from a printed table."""


@pytest.fixture
def mill(database):
    return Client(database, Settings.find(None, None, None))


def ranks(values):
    return [sum(other < value for other in values) + (values.count(value) + 1) / 2 for value in values]


def two_sided(seen, possible):
    return min(1, 2 * min(fmean(each <= seen for each in possible), fmean(each >= seen for each in possible)))


def rank_sum_p(a, b):
    """Counts the ways to give each tie's runs to the second side, in whole numbers."""
    pooled, ways = ranks([*a, *b]), Counter({(0, 0): 1})
    for rank, size in Counter(pooled).most_common()[::-1]:
        before, ways = ways, Counter()
        for (drawn, total), count in before.items():
            for more in range(min(size, len(b) - drawn) + 1):
                ways[drawn + more, total + more * rank] += count * math.comb(size, more)
    sums, seen = {total: count for (drawn, total), count in ways.items() if drawn == len(b)}, sum(pooled[len(a) :])
    tails = (sum(count for total, count in sums.items() if sign * total <= sign * seen) for sign in (1, -1))
    return min(1, 2 * min(tails) / sum(sums.values()))


def signed_rank_p(gains):
    gains = [gain for gain in gains if gain]
    sizes, ways = ranks(list(map(abs, gains))), Counter({0: 1})
    for size in sizes:
        plus, minus = (Counter({at + step: count for at, count in ways.items()}) for step in (size, -size))
        ways = plus + minus
    seen = abs(sum(map(math.copysign, sizes, gains)))
    return sum(count for total, count in ways.items() if abs(total) >= seen) / 2 ** len(gains)


def restarts(database, spec, results, **options):
    """One batch on one puzzle. A result is a length, or a run's columns."""
    batch = store(database, ONE_MOVE, spec, restarts=len(results), **options)
    give_results(database, batch, lambda run: solved(at) if isinstance(at := results[run.seed], int) else at)
    return batch


def test_lengths_and_scores_equal_figures_worked_out_independently(mill):
    history = made_up(mill.database)
    best = {key: min(run.length or 99 for run in runs) for (key,), runs in grouped(history, "puzzle").items()}
    bounds = {
        key: max(run.length if run.optimal else run.lower_bound or 0 for run in runs)
        for (key,), runs in grouped(history, "puzzle").items()
    }
    for each in mill.stats(by=["batch", "solver"], measure="expanded"):
        runs = [run for run in history if (run.batch, run.solver) == (each.batch, each.solver)]
        runs = [run for run in {run.work: run for run in runs}.values() if run.status != "cancelled"]
        trials = grouped(runs, "puzzle", "seed").values()
        lengths = [fmean(found) for trial in trials if (found := [run.length for run in trial if run.length])]
        assert each.median_length == (median(lengths) if lengths else None)
        assert each.sd_length == (pytest.approx(stdev(lengths)) if len(lengths) > 1 else None)
        scores = [
            fmean(
                fmean(best[key] / (run.length or math.inf) for run in trial) for trial in grouped(on, "seed").values()
            )
            for (key,), on in grouped(runs, "puzzle").items()
        ]
        assert (each.score, each.puzzles) == (pytest.approx(sum(scores)), len(scores))
        assert each.unproved_gaps == sum(bounds[run.puzzle] < best[run.puzzle] for run in runs if run.length)
        nodes = median(median(run.expanded if run.length else math.inf for run in trial) for trial in trials)
        assert each.median == (None if nodes == math.inf else pytest.approx(nodes))


def test_stats_by_a_parameter_are_in_numeric_order_and_count_no_repeat_or_running_run(mill):
    lengths = [30, 34, 31, 39, 32]
    restarts(mill.database, "cut:divider=100", lengths, repeat=3)
    restarts(mill.database, "cut:divider=9", [40, {"status": "running", "length": 20, "lower_bound": 4}])
    restarts(mill.database, "cut", [40, TIMEOUT])
    restarts(mill.database, "random", [50])
    nine, ten, hundred, none = found = list(mill.stats(by="divider"))
    assert [each.divider for each in found] == [9, 10, 100, None]
    margin = T_975[4] * stdev(lengths) / math.sqrt(5)
    assert (hundred.length_low, hundred.length_high) == pytest.approx((33.2 - margin, 33.2 + margin))
    assert (nine.running, nine.mean_length, nine.median, nine.score, nine.length_low) == (1, 40, 40, 0.5, None)
    assert (ten.median_length, ten.median, ten.score, none.measure) == (40, None, 0.25, "length")
    table = stats_table(found)
    assert {"no answer", "1/2", "100%+"} <= {cell.text for cell in table.rows[1]}
    names = [cell.text for cell in stats_table(list(mill.stats())).columns[0]]
    assert names == ["cut:divider=9", "cut", "cut:divider=100", "random"]
    assert "not proved" in " ".join(table.notes)
    assert [(each.length, each.runs) for each in mill.stats(by="length")][-3:] == [(40, 2), (50, 1), (None, 2)]
    with pytest.raises(UsageError, match=r"choose from .* divider"):
        mill.stats(by="divisor")


def test_one_puzzle_is_tested_over_its_restarts_and_a_lucky_one_wins_nothing(mill):
    a, b = [10, 31, 33, 33, 35, 36, 38, TIMEOUT], [25, 26, 26, 28, 31]
    restarts(mill.database, "cut:divider=2", a, repeat=2, name="two")
    restarts(mill.database, "cut:divider=5", b, name="five")
    found, pooled = mill.compare("cut:divider=2", "cut:divider=5"), ranks([*a[:-1], math.inf, *b])
    assert (found.wins, found.measure, found.test, found.unit) == (1, "length", "Mann-Whitney U", "run")
    assert found.p_value == pytest.approx(two_sided(sum(pooled[:8]), list(map(sum, combinations(pooled, 8)))))
    assert found.effect == pytest.approx(fmean(numpy.sign(y - x) for x, y in product(pooled[:8], pooled[8:])))
    assert (found.a_samples, found.a_unanswered, found.a_median, found.a_low, found.a_high) == (8, 1, 34, 10, None)
    assert (found.b_median, found.b_low) == (26, None)
    assert found.verdict.startswith("cut:divider=5 beats cut:divider=2 on length")
    by_name = mill.compare("two", "five")
    assert (by_name.a, by_name.p_value) == ("batch 1 (two)", found.p_value)


def test_many_restarts_with_ties_have_the_exact_p_value(mill):
    rng = random.Random(1)
    a, b = ([rng.randint(20, 40) for _ in range(count)] for count in (300, 10))
    restarts(mill.database, "cut:divider=2", a)
    restarts(mill.database, "cut:divider=5", b)
    found = mill.compare("cut:divider=2", "cut:divider=5")
    assert found.p_value == pytest.approx(rank_sum_p(a, b))
    assert "could be chance" in found.verdict
    assert (found.b_low, found.b_high) == (sorted(b)[1], sorted(b)[8])
    store(mill.database, ONE_MOVE, "bfs")
    give_results(mill.database, 3, lambda _: solved(19))
    found = mill.compare("bfs", "cut:divider=5")
    assert (found.test, found.p_value, found.effect) == ("sign", pytest.approx(2 / 2**10), 1)


def test_more_restarts_win_no_puzzle(mill):
    restarts(mill.database, "cut:divider=2", [30, 28, 12, 11], repeat=2)
    restarts(mill.database, "cut:divider=5", [29, 27])
    found = mill.compare("cut:divider=2", "cut:divider=5")
    assert (found.wins, found.losses, [(each.a_length, each.b_length) for each in found.differences]) == (
        0,
        1,
        [(28, 27)],
    )


def test_the_interval_of_a_median_is_between_the_values_that_a_binomial_sum_gives():
    for count in range(1, 120):
        below = accumulate(math.comb(count, heads) / 2**count for heads in range(count))
        outside = sum(chance < 0.025 for chance in below)
        expected = (outside - 1, count - outside) if outside else (math.nan, math.nan)
        assert inference.median_interval(numpy.arange(count))[1:] == pytest.approx(expected, nan_ok=True)


def test_twelve_wins_to_four_and_four_timeouts_to_none_could_be_chance(mill):
    batch = store(mill.database, easy_boards(16), "bfs", "ida")
    give_results(mill.database, batch, lambda run: solved(9 + ((run.spec == "ida") == (run.number <= 12))))
    assert mill.compare("bfs", "ida").p_value == pytest.approx(2 * sum(math.comb(16, k) for k in range(5)) / 2**16)
    restarts(mill.database, "cut:divider=2", [5] * 6 + [TIMEOUT] * 4)
    restarts(mill.database, "cut:divider=3", [5] * 10)
    found = mill.compare("cut:divider=2", "cut:divider=3", measure="length")
    assert found.p_value == pytest.approx(2 * math.comb(10, 4) / math.comb(20, 4))
    assert "could be chance" in found.verdict


def test_p_values_are_exact_on_small_tied_and_timed_out_samples():
    rng = random.Random(5)
    for _ in range(150):
        values = [*range(rng.choice([1, 2, 5, 100])), math.inf]
        a, b = (rng.choices(values, k=rng.randint(1, 14)) for _ in "ab")
        assert inference.unpaired_test(numpy.array(a), numpy.array(b)).p_value == pytest.approx(rank_sum_p(a, b))
        gains = [rng.choice([-1, 1, 1]) * size for size in rng.choices(values, k=rng.randint(1, 40))]
        assert inference.paired_test(numpy.array(gains)).p_value == pytest.approx(signed_rank_p(gains))
    a, b = [5] * 995 + [4, 7, 9, math.inf, math.inf], [5] * 400
    assert inference.unpaired_test(numpy.array(a), numpy.array(b)).p_value == pytest.approx(rank_sum_p(a, b))


def test_the_approximation_for_large_samples_is_close_to_the_exact_p_value(monkeypatch):
    rng = numpy.random.default_rng(2)
    a, b = rng.integers(0, 30, 80), rng.integers(3, 33, 80)
    exact = inference.unpaired_test(a, b).p_value, inference.paired_test(a - b).p_value
    monkeypatch.setattr(inference, "_MOST_ADDITIONS", 0)
    rough = inference.unpaired_test(a, b).p_value, inference.paired_test(a - b).p_value
    assert rough != exact
    assert rough == pytest.approx(exact, abs=0.002)


def test_puzzles_are_paired_and_quick_timeouts_do_not_flatter(mill):
    times = {"bfs": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], "ida": [1.3, 1.9, 7, 6, 9, 6.6, 22, 7, None, None]}
    batch = store(mill.database, easy_boards(10), *times)
    give_results(
        mill.database, batch, lambda run: solved(9, at) if (at := times[run.spec][run.number - 1]) else TIMEOUT
    )
    logs = [math.log((b or math.inf) / a) for a, b in zip(*times.values(), strict=True)]
    sizes, found = ranks(list(map(abs, logs))), mill.compare("bfs", "ida")
    seen = sum(map(math.copysign, sizes, logs))
    assert (found.measure, found.test, found.b_unanswered, found.b_median) == ("time", "Wilcoxon signed-rank", 2, 7)
    assert found.p_value == pytest.approx(two_sided(seen, list(map(sum, product(*((at, -at) for at in sizes))))))
    assert (found.effect, found.ratio) == pytest.approx((seen / 55, math.exp(median(logs))))
    mean, margin = fmean(logs[:8]), T_975[7] * stdev(logs[:8]) / math.sqrt(8)
    assert (found.speedup_low, found.speedup_high) == pytest.approx((math.exp(mean - margin), math.exp(mean + margin)))
    assert f"Counting only solved runs, bfs is {math.exp(mean):.2f} times as fast" in " ".join(
        comparison_table(found).notes
    )
    assert mill.compare("ida", "bfs").effect == -found.effect
    assert "do not differ in nodes expanded" in mill.compare("bfs", "ida", measure="expanded", status="solved").verdict
    set_result(mill.database, 1, stopped_by="time")
    assert "understates its nodes expanded" in mill.compare("bfs", "ida", measure="expanded").caveats[0]
    assert "can't be tested" in mill.compare("bfs", "ida", puzzle="boards.txt #3").verdict
    with pytest.raises(UsageError, match="no puzzle of these runs is called"):
        mill.compare("bfs", "ida", puzzle="#11")


def test_too_little_evidence_is_never_called_a_difference(mill):
    restarts(mill.database, "cut:divider=2", [5, 5, 5], repeat=20)
    restarts(mill.database, "cut:divider=3", [9, 9, 9], repeat=20)
    restarts(mill.database, "cut:divider=4", [5, 5])
    few, alike = (mill.compare("cut:divider=2", f"cut:divider={other}", measure="length") for other in (3, 4))
    assert (few.p_value, alike.p_value, alike.effect) == (pytest.approx(0.1), 1, 0)
    assert ("add restarts" in few.verdict, "do not differ" in alike.verdict) == (True, True)
    copy = restarts(mill.database, "cut:divider=4", [5, 5])
    give_results(mill.database, copy, lambda run: {"reused_from": run.id - 2})
    assert (mill.compare(3, copy).p_value, mill.compare(3, copy).a_samples) == (None, 0)
    assert mill.compare(3, copy, status="error").puzzles == 0
    assert not list(mill.stats(status="error", by=["puzzle", "host", "length"]))


@pytest.mark.parametrize(("puzzles", "counts", "measure"), [(1, (300, 10), LENGTH), (60, (15, 1), TIME)])
def test_two_samples_of_one_solver_are_called_different_one_time_in_twenty(puzzles, counts, measure):
    """Skewed values with ties and timeouts, unequal numbers of restarts, and every run there twice."""
    rng, alarms = numpy.random.default_rng(3), 0
    trials = numpy.array([(at, side, seed) for at in range(puzzles) for side in (0, 1) for seed in range(counts[side])])
    puzzle, side, seed = numpy.repeat(trials, 2, axis=0).T
    for _ in range(600):
        values = numpy.repeat(numpy.ceil(5 * rng.exponential(size=len(trials)) ** 2), 2) * (puzzle + 1)
        columns = {"puzzle_id": puzzle, "side": side, "spec": side, "seed": seed, "randomised": seed >= 0}
        runs = RunColumns({**columns, "work": numpy.arange(len(seed)), measure.column: values})
        runs = runs.adding(status=numpy.where(values > 40 * (puzzle + 1), 4, 0))  # Timeout, or solved.
        alarms += samples_of(runs, measure).test.p_value < 0.05
    assert 0.03 <= alarms / 600 <= 0.07
