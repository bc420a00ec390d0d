"""What more restarts would bring: which stored runs a forecast rests on, and its record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile

import numpy as np
from sqlalchemy import select

from puzzlemill.analysis.group_by import Array, Groups, whole
from puzzlemill.analysis.labels import SourceLabel, categorical, looked_up, places, specs_of
from puzzlemill.analysis.overhead import start_seconds, with_overheads
from puzzlemill.analysis.restarts import ENOUGH_HITS, Restarts, restarts_needed
from puzzlemill.analysis.run_columns import KNOWN_COLUMNS, RunColumns, read_runs, with_best_known
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import BatchRow, PuzzleRow, RunRow, SolverRow

_COLUMNS = (
    *KNOWN_COLUMNS,
    *("batch_id", "source_id", "solver_id", "seed", "solve_seconds", "cpu_seconds", "expanded"),
    *("was_stopped", "cut_short", "read_best", "timed_in"),
)
_LIMITS = (BatchRow.time_limit, BatchRow.clock, BatchRow.memory_limit, BatchRow.node_limit)


@dataclass(frozen=True, kw_only=True, eq=False)
class Forecast(Record):
    """For one solver on one puzzle. Each `_low` and `_high` is a 95% interval. What needs a hit is None without one."""

    source: str
    index: int
    name: str | None
    goal: str
    """With the metric, unless that is the family's usual one."""
    solver: str
    target: int | None
    """None if none was asked for, and no solution is known."""
    restarts: int
    hits: int
    enough_data: bool
    chance: float
    chance_low: float
    chance_high: float
    confidence: float
    restarts_needed: int | None
    """To reach the target with that confidence."""
    restarts_needed_low: int | None
    restarts_needed_high: int | None
    expected_cpu_seconds: float | None
    expected_cpu_low: float | None
    expected_cpu_high: float | None
    overhead_seconds: float | None
    """What a restart costs its slot beyond solving, on average. None if the history does not show that."""
    start_seconds: float | None
    """From a batch's submission until a slot of a running worker begins. None likewise."""
    seconds_by_slots: dict[int, float | None]
    """The expected wall time from the submission until a restart that reached the target has been stored."""
    budget_by_slots: dict[int, float | None]
    """The wall time in which that happens with the `confidence`."""
    best_of: dict[int, float]
    """The expected best length of so many restarts, if one of them finds a solution."""
    best_node_limit: int | None
    """None if no cutoff is shown to pay."""
    node_limit_gain: float | None
    """The nodes that the target costs, divided by those with that limit. None without counts or enough data."""
    cut_short: int
    """Runs that a target, a budget or a cancel stopped."""
    left_out: int
    """Restarts that read `run.best`, or ran as another version or under other limits than the latest did."""


def forecasts(
    database: Database, filters: Filters, target: int | None, confidence: float, slots: Sequence[int]
) -> Iterator[Forecast]:
    """By puzzle in the order of submission, with the solver that needs the least CPU time first."""
    runs = read_runs(database, conditions(database, filters), _COLUMNS)
    targets = with_best_known(database, runs, filters)["best"] if target is None else np.full(len(runs), target)
    runs = with_overheads(database, _restarts_among(database, runs.adding(target=targets)))
    puzzles = _split(runs, runs["puzzle_id"])
    puzzles.sort(key=lambda own: own["source_id"].min())
    for own, place in zip(puzzles, places(database, [own["source_id"].min() for own in puzzles]), strict=True):
        yield from _of_puzzle(own, place, confidence, slots)


def hardest_forecast(database: Database, batch: int, target: int | None) -> tuple[Forecast, int] | None:
    """For the best solver on the puzzle whose target costs the most, and how many puzzles had restarts.

    Without a `target`, a puzzle's is the shortest solution of these restarts.
    """
    runs = _restarts_among(database, read_runs(database, conditions(database, Filters(batches=(batch,))), _COLUMNS))
    if not len(runs := runs.take(runs["counts"])):
        return None
    puzzles = Groups(runs["puzzle_id"])
    shortest = puzzles.min(runs["length"])[puzzles.of_row]
    runs = runs.adding(target=shortest if target is None else np.full(len(runs), target))
    cells = Groups(runs["puzzle_id"], runs["solver_id"])
    rates = cells.count(runs["length"] <= runs["target"]) / np.maximum(cells.sum(runs["solve_seconds"]), 1e-9)
    own = runs.take(puzzles.of_row == np.argmin(puzzles.max(rates[cells.of_row])))
    unknown = np.full(len(own), np.nan)  # The sentence gives no times.
    (place,) = places(database, [own["source_id"].min()])
    return _of_puzzle(own.adding(overhead=unknown, start=unknown), place, confidence=0.95, slots=())[0], len(puzzles)


def restarts_by_solver(database: Database, filters: Filters, puzzle: int) -> dict[int, Restarts]:
    """Of one puzzle, by the solver's id."""
    where = [*conditions(database, filters), RunRow.puzzle_id == puzzle]
    runs = _restarts_among(database, read_runs(database, where, _COLUMNS))
    runs = runs.take(runs["counts"])
    return {int(own["solver_id"][0]): Restarts.of(own) for own in _split(runs, runs["solver_id"])}


def _restarts_among(database: Database, runs: RunColumns) -> RunColumns:
    """The runs of randomised solvers that began and ended, each with its `spec`, `goal` and whether it `counts`."""
    randomised = database.scalars(select(SolverRow.id).where(SolverRow.randomised))
    runs = runs.take(np.isin(runs["solver_id"], randomised) & (runs["solve_seconds"] >= 0))
    specs = specs_of(database, runs["solver_id"])
    alike = _like_the_latest(database, runs, Groups(runs["puzzle_id"], specs.codes))
    counts = alike & (runs["read_best"] == 0)
    runs = runs.adding(spec=np.array(specs.values, object)[specs.codes], spec_code=specs.codes, counts=counts)
    goals = looked_up(database, runs["puzzle_id"], PuzzleRow.goal)
    runs = runs.adding(goal=np.array(goals.values, object)[goals.codes])
    # A seed that ran again is no new sample. Its latest whole run stands for it.
    runs = runs.take(np.lexsort((-runs["batch_id"], runs["cut_short"], ~counts)))
    return runs.take(Groups(runs["puzzle_id"], runs["solver_id"], runs["seed"]).first)


def _like_the_latest(database: Database, runs: RunColumns, cells: Groups) -> Array:
    """Which runs have the version of their cell's latest batch and, if a limit stopped any of them, its limits."""
    batches = np.unique(runs["batch_id"]).tolist()
    rows = database.rows(select(BatchRow.id, *_LIMITS).where(BatchRow.id.in_(batches)))
    limits = categorical(runs["batch_id"], {id: str(own) for id, *own in rows}).codes
    is_latest = runs["batch_id"] == cells.max(runs["batch_id"])[cells.of_row]

    def as_latest(values: Array) -> Array:
        same: Array = values == cells.max(np.where(is_latest, values, np.nan))[cells.of_row]
        return same

    same_version = as_latest(runs["solver_id"])
    limited = cells.count(same_version & (runs["was_stopped"] == 1) & (runs["cut_short"] == 0)) > 0
    alike: Array = same_version & (as_latest(limits) | ~limited[cells.of_row])
    return alike


def _split(runs: RunColumns, key: Array) -> list[RunColumns]:
    order = np.argsort(key, kind="stable")
    return [runs.take(rows) for rows in np.split(order, np.flatnonzero(np.diff(key[order])) + 1) if len(rows)]


def _of_puzzle(runs: RunColumns, place: SourceLabel, confidence: float, slots: Sequence[int]) -> list[Forecast]:
    found = [_forecast(own, place, confidence, slots) for own in _split(runs, runs["spec_code"]) if own["counts"].any()]
    return sorted(found, key=lambda each: (not each.hits, not each.enough_data, each.expected_cpu_seconds or 0))


def _forecast(runs: RunColumns, place: SourceLabel, confidence: float, slots: Sequence[int]) -> Forecast:
    counted, target = runs.take(runs["counts"]), whole(runs["target"][0])
    known = counted["overhead"][~np.isnan(counted["overhead"])]
    overhead, start = float(known.mean()) if len(known) else None, start_seconds(counted)
    restarts = Restarts.of(counted, np.nan_to_num(counted["overhead"], nan=overhead or 0))
    goal = -1 if target is None else target
    hits, chance = restarts.hits(goal), restarts.chance(goal)
    cpu = restarts.cpu_to_target(goal) if hits else None
    waiting = restarts.waiting(goal, restarts.seconds) if hits and slots else None
    has_counts = hits >= ENOUGH_HITS and restarts.nodes.sum() > 0
    node_limit, gain = restarts.best_cutoff(goal) if has_counts else (None, None)
    sizes = (digit * 10**power for power in count() for digit in (1, 2, 5))
    sizes_run = takewhile(lambda size: size <= len(restarts), sizes) if restarts.solves else ()
    return Forecast(
        source=place.source,
        index=place.number,
        name=place.name,
        goal=runs["goal"][0],
        solver=runs["spec"][0],
        target=target,
        restarts=len(restarts),
        hits=hits,
        enough_data=hits >= ENOUGH_HITS,
        chance=chance.value,
        chance_low=chance.low,
        chance_high=chance.high,
        confidence=confidence,
        restarts_needed=restarts_needed(chance.value, confidence),
        restarts_needed_low=restarts_needed(chance.high, confidence),
        restarts_needed_high=restarts_needed(chance.low, confidence),
        expected_cpu_seconds=cpu and cpu.value,
        expected_cpu_low=cpu and cpu.low,
        expected_cpu_high=cpu and cpu.high,
        overhead_seconds=overhead,
        start_seconds=start,
        seconds_by_slots={each: waiting and (start or 0) + waiting.mean(each) for each in slots},
        budget_by_slots={each: waiting and (start or 0) + waiting.quantile(each, confidence) for each in slots},
        best_of={size: restarts.best_of(size)[0] for size in sizes_run},
        best_node_limit=node_limit,
        node_limit_gain=gain,
        cut_short=int(counted["cut_short"].sum()),
        left_out=len(runs) - len(counted),
    )
