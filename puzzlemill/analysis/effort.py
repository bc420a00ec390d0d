"""Comparing lengths at equal CPU time, so that many cheap restarts meet a few dear ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sqlalchemy import select

from puzzlemill.analysis.comparison_sides import Side
from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.core.solving.result import Status
from puzzlemill.core.units import plural, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import ImprovementRow

_MUCH_MORE = 3
"""Times the other side's CPU time."""


def at_equal_effort(database: Database, runs: RunColumns, effort: float | Array) -> RunColumns:
    """Deals each side's restarts on a puzzle, by seed, into rounds of `effort` CPU seconds that share no run.

    Each round becomes one run, with the round's best length, and its number as `seed`. The run that overruns a round
    gives what it had found by then. A solver without a seed has one round. Restarts that don't fill one are left out.
    An array has the effort of each run's side.
    """
    runs = runs.adding(effort=np.broadcast_to(effort, len(runs)))
    runs = runs.take((runs["cpu_seconds"] >= 0) & (runs["cut_short"] == 0) & (runs["read_best"] == 0))
    runs = runs.take(Groups(runs["puzzle_id"], runs["side"], runs["spec"], runs["seed"]).first)
    cells = Groups(runs["puzzle_id"], runs["side"], runs["spec"])
    left = _seconds_left(runs["cpu_seconds"], cells.of_row, runs["effort"])
    overran = runs["cpu_seconds"] > left
    lengths = np.where(overran, _found_within(database, runs["work"], np.where(overran, left, np.nan)), runs["length"])
    ends_round = (runs["cpu_seconds"] >= left) | ~runs["randomised"]
    rounds = Groups(cells.of_row, np.cumsum(ends_round) - ends_round)
    best, unsolvable = rounds.min(lengths), rounds.count(runs.has_status(Status.UNSOLVABLE) & ~overran) > 0
    numbers = Groups(cells.of_row[rounds.first]).ranks(rounds.first)
    found = runs.take(rounds.first).adding(length=best, seed=numbers, solve_seconds=np.full(len(rounds), np.nan))
    found = found.with_status(np.isnan(best), Status.TIMEOUT).with_status(unsolvable, Status.UNSOLVABLE)
    return found.with_status(best >= 0, Status.SOLVED).take(rounds.count(ends_round) > 0)


def median_rounds(rounds: RunColumns) -> RunColumns:
    """One for each puzzle and side. Of two in the middle, it is the better."""
    cells = Groups(rounds["puzzle_id"], rounds["side"])
    return rounds.take(cells.ranks(rounds["length"]) == (cells.sizes[cells.of_row] - 1) // 2)


def _seconds_left(costs: Array, cells: Array, efforts: Array) -> Array:
    """Of its round, when each run begins."""
    found, left, last_cell = [], 0.0, None
    for cost, cell, effort in zip(costs.tolist(), cells.tolist(), efforts.tolist(), strict=True):
        left = left if left > 0 and cell == last_cell else effort
        found.append(left)
        left, last_cell = round(left - cost, 9), cell
    return np.array(found, float)


def _found_within(database: Database, ids: Array, seconds: Array) -> Array:
    """The shortest solution that each run had stored after so much CPU time, or NaN."""
    query = select(ImprovementRow.run_id, ImprovementRow.cpu_seconds, ImprovementRow.length).where(
        ImprovementRow.run_id.between(int(ids.min(initial=2**62)), int(ids.max(initial=0))),
        ImprovementRow.cpu_seconds.is_not(None),
        ImprovementRow.length.is_not(None),
    )
    curves: dict[int, list[tuple[Any, Any]]] = {}
    for run, spent, length in database.rows(query):
        curves.setdefault(run, []).append((spent, length))
    found = (
        min((length for spent, length in curves.get(run, ()) if spent <= most), default=np.nan)
        for run, most in zip(ids.tolist(), seconds.tolist(), strict=True)
    )
    return np.fromiter(found, float)


def unfilled_rounds(runs: RunColumns, rounds: RunColumns, sides: tuple[Side, Side], effort: float) -> Iterator[str]:
    """A caveat for each side that has no round on some puzzles."""
    for number, side in enumerate(sides):
        if count := len(np.setdiff1d(runs["puzzle_id"], rounds["puzzle_id"][rounds["side"] == number])):
            yield (
                f"Left out: {plural(count, 'puzzle')} where the restarts of {side.name} took less than "
                f"{seconds_text(effort)} in all. Add restarts, or lower --effort."
            )


def unequal_effort(runs: RunColumns, sides: tuple[Side, Side]) -> Iterator[str]:
    """A caveat if one side's runs cost much more, as the geometric mean over the puzzles, which both sides ran."""
    costs = Groups(runs["puzzle_id"], runs["side"]).mean(runs["cpu_seconds"]).reshape(-1, 2)
    if len(costs := costs[costs.min(axis=1) > 0]):
        a, b = np.exp(np.log(costs).mean(axis=0))
        if (ratio := max(a / b, b / a)) >= _MUCH_MORE:
            dear, cheap = sides if a > b else sides[::-1]
            yield (
                f"A run of {dear.name} took {ratio:,.0f} times the CPU time of a run of {cheap.name} "
                f"({seconds_text(max(a, b))} against {seconds_text(min(a, b))}). --effort compares them at equal cost."
            )
