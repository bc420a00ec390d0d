"""A heuristic's estimates against the true distances: is it admissible, is it consistent, and how informed is it?"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from puzzlemill.analysis.group_by import Array
from puzzlemill.analysis.text_table import Filename, Number, Phrase, TextTable, Word
from puzzlemill.core.puzzle.rules import Puzzle, verify
from puzzlemill.core.units import count_text, puzzle_label
from puzzlemill.models.queries.record import Record

if TYPE_CHECKING:
    from puzzlemill.search.true_distances import TrueDistances

_ROUNDING = 1e-9
"""A sum of fractions may be off by this much."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Counterexample(Record):
    """The state nearest to the goal on which a heuristic overestimates."""

    moves: list[str]
    """From the puzzle's start."""
    estimate: float | None
    """None if it took the state for a dead end."""
    distance: int
    board: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Inconsistency(Record):
    """A move that lowers the estimate by more than 1."""

    moves: list[str]
    """From the puzzle's start to the state before that move."""
    move: str
    estimate: float | None
    next_estimate: float | None
    board: str


@dataclass(frozen=True, kw_only=True, eq=False)
class HeuristicCheck(Record):
    """One heuristic on one puzzle. What could not be tested is None."""

    heuristic: str
    source: str
    index: int
    name: str | None
    states: int = 0
    """Those whose true distance it was tested against."""
    exhaustive: bool = False
    """Whether these are all the states that can be reached from the start."""
    admissible: bool | None = None
    consistent: bool | None = None
    mean_ratio: float | None = None
    """Of estimate to distance, where both are finite and the distance is not 0."""
    counterexample: Counterexample | None = None
    inconsistency: Inconsistency | None = None
    error: str | None = None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def judged(row: HeuristicCheck, puzzle: Puzzle, truth: "TrueDistances", estimates: Array) -> HeuristicCheck:
    """The row with the verdicts on these estimates, of which there is one for each state of the truth's graph."""
    distances, graph = truth.distances, truth.graph
    counterexample = inconsistency = None
    if len(over := np.flatnonzero(estimates > distances + _ROUNDING)):
        state = int(over[distances[over].argmin()])
        counterexample = Counterexample(
            moves=(moves := graph.moves_to(state)),
            estimate=_plain(estimates[state]),
            distance=int(distances[state]),
            board=puzzle.sketch(verify(puzzle, moves).state),
        )
    if len(drops := truth.edges[estimates[truth.edges[:, 0]] > estimates[truth.edges[:, 1]] + 1 + _ROUNDING]):
        state, child, code = drops[np.nan_to_num(distances[drops[:, 0]], nan=math.inf).argmin()].tolist()
        inconsistency = Inconsistency(
            moves=(moves := graph.moves_to(state)),
            move=graph.space.name_moves([code])[0],
            estimate=_plain(estimates[state]),
            next_estimate=_plain(estimates[child]),
            board=puzzle.sketch(verify(puzzle, moves).state),
        )
    states, rated = int(np.sum(distances >= 0)), (distances > 0) & np.isfinite(distances) & np.isfinite(estimates)
    return replace(
        row,
        states=states,
        exhaustive=truth.exhaustive,
        admissible=counterexample is None if states else None,
        consistent=inconsistency is None,
        mean_ratio=float(np.mean(estimates[rated] / distances[rated])) if rated.any() else None,
        counterexample=counterexample,
        inconsistency=inconsistency,
    )


def checks_table(found: Sequence[HeuristicCheck]) -> TextTable:
    def verdict(row: HeuristicCheck, holds: bool | None) -> str:
        if holds is None:
            return "error" if row.error else "unknown"
        return "no" if not holds else "yes" if row.exhaustive else "so far"

    rows = [
        [
            Phrase("Heuristic", row.heuristic),
            Filename("Puzzle", puzzle_label(row.source, row.index, row.name)),
            Number("States", "all " * row.exhaustive + count_text(row.states or None)),
            Word("Admissible", verdict(row, row.admissible)),
            Word("Consistent", verdict(row, row.consistent)),
            Number("Informed", None if row.mean_ratio is None else f"{row.mean_ratio:.2f}"),
        ]
        for row in found
    ]
    notes = ["Informed: the mean of estimate ÷ true distance."]
    if any(row.consistent is not None and not row.exhaustive for row in found):
        notes.append("So far: the puzzle has too many states to try them all, and a sample showed no fault.")
    return TextTable(rows, notes)


def fault_text(row: HeuristicCheck) -> str | None:
    """The worst that is wrong with the heuristic, with the board that shows it."""
    lead = f"{row.heuristic} on {puzzle_label(row.source, row.index, row.name)}"
    if over := row.counterexample:
        return f"{lead}: you said {_text(over.estimate)}, the distance is {over.distance}.\n{over.board}"
    if drop := row.inconsistency:
        fall = f"you said {_text(drop.estimate)}, but only {_text(drop.next_estimate)} after the one move {drop.move}"
        return f"{lead}: {fall}.\n{drop.board}"
    return row.error and f"{lead}: {row.error}"


def _plain(estimate: float) -> float | None:
    return None if math.isinf(estimate) else int(estimate) if estimate == int(estimate) else float(estimate)


def _text(estimate: float | None) -> str:
    return "that it is a dead end" if estimate is None else f"{estimate:g}"
