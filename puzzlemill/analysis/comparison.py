"""Two solvers or two batches, on the puzzles that both ran."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from puzzlemill.analysis import inference
from puzzlemill.analysis.comparison_sides import (
    Samples,
    Side,
    caveats,
    depends_on_load,
    latest_versions,
    log_ratios,
    on_shared_puzzles,
    samples_of,
    side_by_side,
)
from puzzlemill.analysis.effort import at_equal_effort, median_rounds, unequal_effort, unfilled_rounds
from puzzlemill.analysis.group_by import Array, Groups, finite
from puzzlemill.analysis.labels import categorical, places, puzzle_called, stored_solvers
from puzzlemill.analysis.measures import EXPANDED, LENGTH, MEASURES, TIME, Measure
from puzzlemill.analysis.run_columns import NO_VERDICT, RunColumns, read_runs
from puzzlemill.core.solving.result import Status
from puzzlemill.core.units import plural, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import RunRow


@dataclass(frozen=True, kw_only=True, eq=False)
class Difference(Record):
    """A puzzle that one side wins. A status is `solved`, `unsolvable` or `open`."""

    source: str
    index: int
    name: str | None
    winner: str
    a_status: str
    b_status: str
    a_length: int | None
    b_length: int | None
    a_seconds: float | None
    b_seconds: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Record):
    """From the first side's point of view.

    Up to `differences`, a side is judged on each puzzle by its shortest solution and its solved runs' mean time.
    From `measure` on it is judged by all its runs. Those without an answer rank last, and a figure that falls among
    them is None.
    """

    a: str
    b: str
    puzzles: int
    """Those that both sides ran."""
    only_a: int
    only_b: int
    wins: int
    """A shorter solution, or an answer where the other side has none."""
    losses: int
    ties: int
    both_solved: int
    timed: int
    """Of `both_solved`, those whose times are not of the very same runs, reused."""
    a_faster: int
    b_faster: int
    speedup: float | None
    """The geometric mean, over `timed`, of the second side's time divided by the first's."""
    caveats: list[str]
    differences: list[Difference]
    """In the order of submission."""
    measure: str
    test: str | None
    p_value: float | None
    effect: float | None
    """The rank-biserial correlation: 1 if the first side is always better, -1 if the second is."""
    speedup_low: float | None
    speedup_high: float | None
    """Like every `_low` and `_high`, a 95% interval."""
    verdict: str
    """The conclusion, in words."""
    unit: str
    """What the samples are: each side's median on a `puzzle`, or a `run` on the only puzzle."""
    a_samples: int
    a_unanswered: int
    a_median: float | None
    a_low: float | None
    a_high: float | None
    b_samples: int
    b_unanswered: int
    b_median: float | None
    b_low: float | None
    b_high: float | None
    ratio: float | None
    """The median, over the puzzles, of the second side's value divided by the first's."""
    ratio_low: float | None
    ratio_high: float | None
    spare_restarts: int
    """Left out of the samples, so that both sides have equally many on each puzzle."""
    side_by_side: bool
    """Whether the sides took turns in some batch. If not, times have no test, and their ratios no interval."""
    runs_apart: int
    """Left out of the timings, because the other side did not run their puzzle in their batch."""
    effort: float | None
    """If set, a run of the samples is a round of restarts in so much CPU time. Median rounds decide `wins`."""


COLUMNS = (
    "work",
    "batch_id",
    "timed_in",
    "source_id",
    "puzzle_id",
    "solver_id",
    "seed",
    "worker_id",
    "length",
    "solve_seconds",
    "cpu_seconds",
    "was_stopped",
    "cut_short",
    "read_best",
)
_UNSOLVABLE = 1 << 40
_NO_ANSWER = _UNSOLVABLE + 1
"""A run's score is its length or one of these, so the lower score wins."""


class _Pairs(NamedTuple):
    """A row for each side, and a column for each puzzle."""

    score: Array
    seconds: Array
    work: Array
    """The sum of the ids of the runs that were timed."""
    source: Array


def compare(
    database: Database,
    filters: Filters,
    a: Side,
    b: Side,
    limit: int | None = None,
    *,
    measure: str | None = None,
    puzzle: str | None = None,
    effort: float | None = None,
) -> Comparison:
    """`limit` is the most differences to list, and `puzzle` names the only one to compare on."""
    where = [*conditions(database, filters), getattr(RunRow, a.column).in_(a.ids + b.ids)]
    with inference.importing_meanwhile("scipy.stats"):
        runs = read_runs(database, where, [*COLUMNS, MEASURES[measure or "time"].column])
    if puzzle is not None:
        runs = runs.take(runs["puzzle_id"] == puzzle_called(database, runs, puzzle))
    found = comparison_of(database, runs, (a, b), measure, limit, effort)
    if filters.statuses:
        found.caveats.append("--status hides the other runs, which flatters a side that often fails.")
    return found


def comparison_of(
    database: Database,
    runs: RunColumns,
    sides: tuple[Side, Side],
    measure: str | None,
    limit: int | None,
    effort: float | None = None,
) -> Comparison:
    """Of runs that have been read."""
    (a, b), runs = sides, _with_sides(database, runs, *sides)
    latest = latest_versions(runs)
    runs = runs.take(latest)
    puzzles = Groups(runs["puzzle_id"])
    ran_a, ran_b = (puzzles.count(runs["side"] == side) > 0 for side in (0, 1))
    runs = on_shared_puzzles(runs.counted_once(runs["side"]))
    pairs, chosen = _pairs(runs), LENGTH if effort else runs.measure_named(measure)
    shared = side_by_side(database, runs)
    together = bool(shared.any())
    timed = runs.take(shared) if together else runs
    speeds = _speeds(timed, pairs if timed is runs else _pairs(timed), with_interval=together)
    remarks = list(caveats(database, runs, sides, chosen, timed=speeds["timed"] > 0))
    if effort:
        rounds = at_equal_effort(database, runs, effort)
        remarks += unfilled_rounds(runs, rounds, sides, effort)
        if len(runs) and not together:
            remarks.append("The sides ran in different batches, so other loads may have affected their CPU times.")
        rounds = on_shared_puzzles(rounds)
        pairs, samples = _pairs(median_rounds(rounds)), samples_of(rounds, chosen)
    else:
        remarks += unequal_effort(runs, sides) if chosen is LENGTH else ()
        on_load = depends_on_load(runs, chosen)
        tested = timed if on_load else runs
        samples = samples_of(tested.take(tested["read_best"] == 0), chosen)
        if on_load and not together:
            samples = replace(samples, test=None, apart=True)
    verdict = _verdict(a.name, b.name, samples, chosen)
    if older := int(np.sum(~latest)):
        remarks.append(f"Left out: {plural(older, 'run')} of a solver's earlier versions. --batch chooses those.")
    return Comparison(
        a=a.name,
        b=b.name,
        puzzles=len(pairs.score[0]),
        only_a=int(np.sum(~ran_b)),
        only_b=int(np.sum(~ran_a)),
        wins=int(np.sum(pairs.score[0] < pairs.score[1])),
        losses=int(np.sum(pairs.score[0] > pairs.score[1])),
        ties=int(np.sum(pairs.score[0] == pairs.score[1])),
        both_solved=int(np.sum(pairs.score.max(axis=0) < _UNSOLVABLE)),
        **speeds,
        caveats=remarks,
        differences=list(_differences(database, pairs, sides, limit)),
        measure=chosen.name,
        verdict=f"Each side gets {seconds_text(effort)} of CPU time. {verdict}" if effort else verdict,
        **_distributions(samples, chosen),
        side_by_side=together,
        runs_apart=len(runs) - len(timed),
        effort=effort,
    )


def _with_sides(database: Database, runs: RunColumns, a: Side, b: Side) -> RunColumns:
    runs = runs.take(np.isin(runs[a.column], a.ids + b.ids) & ~runs.has_status(*NO_VERDICT))
    stored = stored_solvers(database)
    return runs.adding(
        side=np.isin(runs[b.column], b.ids).astype(int),
        spec=categorical(runs["solver_id"], {id: each.spec for id, each in stored.items()}).codes,
        family=categorical(runs["solver_id"], {id: each.family for id, each in stored.items()}).codes,
        randomised=np.isin(runs["solver_id"], [id for id, each in stored.items() if each.randomised]),
    )


def _pairs(runs: RunColumns) -> _Pairs:
    cells, solved = Groups(runs["puzzle_id"], runs["side"]), runs["length"] >= 0
    figures = (
        cells.min(np.fmin(runs["length"], np.where(runs.has_status(Status.UNSOLVABLE), _UNSOLVABLE, _NO_ANSWER))),
        cells.mean(np.where(solved, runs["solve_seconds"], np.nan)),
        cells.sum(runs["work"] * solved),
        cells.min(runs["source_id"]),
    )
    return _Pairs(*(figure.reshape(-1, 2).T for figure in figures))


def _speeds(runs: RunColumns, pairs: _Pairs, *, with_interval: bool) -> dict[str, Any]:
    a, b = pairs.seconds
    timed = (a + b >= 0) & ((pairs.work[0] != pairs.work[1]) | (np.abs(a - b) > TIME.least))
    logs = log_ratios(a[timed], b[timed], TIME)
    mean, margin = logs.mean() if len(logs) else math.nan, math.nan
    if with_interval and len(logs) > 1:
        margin = float(inference.mean_margin(logs.std(ddof=1), len(logs)))
    elif with_interval and len(logs) == len(timed) == 1:
        margin = _margin_on_one_puzzle(runs.take(runs["length"] >= 0))
    return {
        "timed": len(logs),
        "a_faster": int(np.sum(a[timed] < b[timed])),
        "b_faster": int(np.sum(a[timed] > b[timed])),
        **_estimate("speedup", np.exp([mean, mean - margin, mean + margin])),
    }


def _margin_on_one_puzzle(solved: RunColumns) -> float:
    """For the logarithm of a ratio of two means: their relative margins, added as independent errors are."""
    trials = Groups(solved["side"], solved["spec"], np.where(solved["randomised"], solved["seed"], solved["work"]))
    sides, seconds = Groups(solved["side"][trials.first]), trials.mean(solved["solve_seconds"])
    margins = inference.mean_margin(sides.deviation(seconds), sides.sizes)
    return math.hypot(*margins / np.maximum(sides.mean(seconds), TIME.least))


def _distributions(samples: Samples, measure: Measure) -> dict[str, Any]:
    test = samples.test
    figures: dict[str, Any] = {
        "test": test and test.name,
        "p_value": test and test.p_value,
        "effect": test and test.effect,
        "unit": samples.unit,
        "spare_restarts": samples.spare_restarts,
    }
    for side, values in (("a", samples.a), ("b", samples.b)):
        figures[f"{side}_samples"], figures[f"{side}_unanswered"] = len(values), int(np.isinf(values).sum())
        for name, value in zip(("median", "low", "high"), inference.median_interval(values), strict=True):
            figures[f"{side}_{name}"] = finite(value)
    logs = np.empty(0)
    if samples.unit == "puzzle":
        logs = log_ratios(samples.a, samples.b, measure)[np.minimum(samples.a, samples.b) < np.inf]
    middle = np.array(inference.median_interval(logs))
    if samples.apart:
        middle[1:] = np.nan
    return figures | _estimate("ratio", np.where(np.isinf(middle), np.nan, np.exp(middle)))


def _estimate(name: str, values: Array) -> dict[str, float | None]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), map(finite, values), strict=True))


def _differences(database: Database, pairs: _Pairs, sides: tuple[Side, Side], most: int | None) -> Iterator[Difference]:
    words, sources = {_UNSOLVABLE: "unsolvable", _NO_ANSWER: "open"}, pairs.source.min(axis=0)
    differing = np.flatnonzero(pairs.score[0] != pairs.score[1])
    listed = differing[np.argsort(sources[differing])][:most]
    scores, seconds = pairs.score.T[listed].astype(int).tolist(), pairs.seconds.T[listed].tolist()
    for place, (a, b), (a_seconds, b_seconds) in zip(places(database, sources[listed]), scores, seconds, strict=True):
        yield Difference(
            source=place.source,
            index=place.number,
            name=place.name,
            winner=sides[a > b].name,
            a_status=words.get(a, "solved"),
            b_status=words.get(b, "solved"),
            a_length=None if a in words else a,
            b_length=None if b in words else b,
            a_seconds=finite(a_seconds),
            b_seconds=finite(b_seconds),
        )


def _verdict(a: str, b: str, samples: Samples, measure: Measure) -> str:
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
    if test.p_value < inference.LEVEL:
        (better, ours), (worse, theirs) = ((a, samples.a), (b, samples.b))[:: 1 if test.effect > 0 else -1]
        claim = f"{better} {measure.better} than {worse}"
        if np.isinf(theirs).mean() > np.isinf(ours).mean():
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
