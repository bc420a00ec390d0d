"""Two solvers or two batches, on the puzzles that both ran."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from puzzlemill.analysis import inference
from puzzlemill.analysis.comparison_pairs import Pairs, estimate_fields, outcome_of, pairs_of, speeds_of
from puzzlemill.analysis.comparison_samples import Samples, log_ratios, samples_of, verdict_of
from puzzlemill.analysis.comparison_sides import (
    Side,
    caveats,
    depends_on_load,
    latest_versions,
    on_shared_puzzles,
    side_by_side,
)
from puzzlemill.analysis.effort import at_equal_effort, median_rounds, unequal_effort, unfilled_rounds
from puzzlemill.analysis.group_by import Groups, finite
from puzzlemill.analysis.labels import categorical, places, puzzle_called, stored_solvers
from puzzlemill.analysis.measures import LENGTH, MEASURES, Measure
from puzzlemill.analysis.run_columns import NO_VERDICT, RunColumns, read_runs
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
    family: str
    goal: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Record):
    """From the first side's point of view.

    Up to `differences`, a side is judged on each puzzle by its shortest solution, out of as many restarts as the other
    side has, and by its solved runs' mean time. From `measure` on it is judged by all its runs. Those without an answer
    rank last, and a figure that falls among them is None.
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
    winner: str | None
    """The side that the verdict calls better."""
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
    with inference.importing_scipy():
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
    pairs, chosen = pairs_of(runs), LENGTH if effort else runs.measure_named(measure)
    shared = side_by_side(database, runs)
    together = bool(shared.any())
    timed = runs.take(shared) if together else runs
    speeds = speeds_of(timed, pairs if timed is runs else pairs_of(timed), with_interval=together)
    remarks = list(caveats(database, runs, sides, chosen, timed=speeds["timed"] > 0))
    if effort:
        rounds = at_equal_effort(database, runs, effort)
        remarks += unfilled_rounds(runs, rounds, sides, effort)
        rounds = on_shared_puzzles(rounds)
        pairs, samples = pairs_of(median_rounds(rounds)), samples_of(rounds, chosen)
        if not (together or _outweighs_load(database, runs, effort, samples.leader)):
            doubt = "They ran in different batches, and it does not lead with half the time. Submit both in one batch."
            samples = replace(samples, doubt=doubt)
    else:
        remarks += unequal_effort(runs, sides) if chosen is LENGTH else ()
        on_load = depends_on_load(runs, chosen)
        tested = timed if on_load else runs
        samples = samples_of(tested.take(tested["read_best"] == 0), chosen)
        if on_load and not together:
            samples = replace(samples, test=None, apart=True)
    verdict = verdict_of(a.name, b.name, samples, chosen)
    if older := int(np.sum(~latest)):
        remarks.append(f"Left out: {plural(older, 'run')} of a solver's earlier versions. --batch chooses those.")
    return Comparison(
        a=a.name,
        b=b.name,
        only_a=int(np.sum(~ran_b)),
        only_b=int(np.sum(~ran_a)),
        **pairs.tally(),
        **speeds,
        caveats=remarks,
        differences=list(_differences(database, pairs, sides, limit)),
        measure=chosen.name,
        verdict=f"Each side gets {seconds_text(effort)} of CPU time. {verdict}" if effort else verdict,
        winner=None if samples.winner is None else sides[samples.winner].name,
        **_distributions(samples, chosen),
        side_by_side=together,
        runs_apart=len(runs) - len(timed),
        effort=effort,
    )


def _outweighs_load(database: Database, runs: RunColumns, effort: float, leader: int | None) -> bool:
    """Whether that side still leads with half the effort. A second of CPU time does less work on a busy machine."""
    if leader is None:
        return False
    rounds = at_equal_effort(database, runs, np.where(runs["side"] == leader, effort / 2, effort))
    return samples_of(on_shared_puzzles(rounds), LENGTH).leader == leader


def _with_sides(database: Database, runs: RunColumns, a: Side, b: Side) -> RunColumns:
    runs = runs.take(np.isin(runs[a.column], a.ids + b.ids) & ~runs.has_status(*NO_VERDICT))
    stored = stored_solvers(database)
    return runs.adding(
        side=np.isin(runs[b.column], b.ids).astype(int),
        spec=categorical(runs["solver_id"], {id: each.spec for id, each in stored.items()}).codes,
        family=categorical(runs["solver_id"], {id: each.family for id, each in stored.items()}).codes,
        randomised=np.isin(runs["solver_id"], [id for id, each in stored.items() if each.randomised]),
    )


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
    return figures | estimate_fields("ratio", np.where(np.isinf(middle), np.nan, np.exp(middle)))


def _differences(database: Database, pairs: Pairs, sides: tuple[Side, Side], most: int | None) -> Iterator[Difference]:
    sources, differing = pairs.source.min(axis=0), np.flatnonzero(pairs.score[0] != pairs.score[1])
    listed = differing[np.argsort(sources[differing])][:most]
    scores, seconds = pairs.score.T[listed].astype(int).tolist(), pairs.seconds.T[listed].tolist()
    for place, (a, b), (a_seconds, b_seconds) in zip(places(database, sources[listed]), scores, seconds, strict=True):
        (a_status, a_length), (b_status, b_length) = outcome_of(a), outcome_of(b)
        yield Difference(
            source=place.source,
            index=place.number,
            name=place.name,
            winner=sides[a > b].name,
            a_status=a_status,
            b_status=b_status,
            a_length=a_length,
            b_length=b_length,
            a_seconds=finite(a_seconds),
            b_seconds=finite(b_seconds),
            family=place.family,
            goal=place.goal,
        )
