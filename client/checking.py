"""`check`. The true distances are worked out here, and users' heuristics are only asked for their estimates."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from puzzlemill.analysis.heuristic_check import HeuristicCheck, judged
from puzzlemill.client import options
from puzzlemill.client.intake import Intake, Puzzles, with_puzzles
from puzzlemill.core import registry
from puzzlemill.core.catalogue import Origin
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.plugins.heuristics import EstimateTask
from puzzlemill.plugins.origins import named_origins
from puzzlemill.scheduler.settings import Settings
from puzzlemill.search.space import DEAD_END, Array
from puzzlemill.search.state_graph import StateGraph
from puzzlemill.search.true_distances import true_distances
from puzzlemill.worker.process.plugin_probe import LOAD_SECONDS, Report, catalogue_with, entrants_of, load_each

Estimates = tuple[str, Array | str]
"""A heuristic's name, with its estimate of each state or else its error."""
_OPTIONS = ("paths", "boards", "plugins", "plugins_from", "trust_entrants", "time_limit")


def check_heuristics(
    puzzles: Puzzles, given: Mapping[str, Any], settings: Settings
) -> tuple[list[HeuristicCheck], bool]:
    """A row for each puzzle and heuristic, and whether every puzzle could be read."""
    options.refuse_unknown(given, [*_OPTIONS, *options.reading_names()])
    request, more = with_puzzles(options.make_request(**given), options.one_or_many(lambda item: item)(puzzles))
    catalogue = catalogue_with(replace(request.addons, plugins_from=()), settings)
    families = tuple(dict.fromkeys(each.origin for each in catalogue.families if each.origin))
    origins = [*named_origins(request.addons), *entrants_of(request.addons, settings)]
    intake, rows = Intake(request, more), []
    for source in intake:
        puzzle, truth = source.puzzle, true_distances(source.puzzle)
        found = _asked(origins, families, puzzle, truth.graph, request.limits.seconds)
        for name, estimates in found if origins else _built_in(puzzle, truth.graph):
            row = HeuristicCheck(heuristic=name, source=source.path, index=source.index, name=source.name)
            rows.append(
                replace(row, error=estimates) if isinstance(estimates, str) else judged(row, puzzle, truth, estimates)
            )
    if not intake.families:
        raise intake.why_nothing()
    if not rows:
        raise UsageError(f"no function with @puzzlemill.heuristic() here is for {' or '.join(intake.families)}")
    return rows, intake.close()


def _built_in(puzzle: Puzzle, graph: StateGraph) -> Iterator[Estimates]:
    for name in registry.family(puzzle.family).algorithms["astar"].parameters["heuristic"].choices:
        if not registry.family(puzzle.family).plugin:
            board = registry.heuristic(puzzle.family, name).prepare(puzzle, Tracker()).board
            estimates, _ = graph.rate(range(len(graph)), board)
            yield name, np.where(estimates >= DEAD_END, math.inf, estimates)


def _asked(
    origins: Sequence[Origin], families: tuple[Origin, ...], puzzle: Puzzle, graph: StateGraph, seconds: float
) -> Iterator[Estimates]:
    """Each plug-in and entrant answers in a process of its own."""
    arrivals = graph.arrivals[1:]
    parents, moves = [edge.parent for edge in arrivals], graph.space.name_moves(edge.code for edge in arrivals)
    task = EstimateTask((puzzle.family, puzzle.encode(), puzzle.labels), parents, moves, seconds)
    for origin, report in zip(origins, load_each(origins, families, task, seconds + LOAD_SECONDS), strict=True):
        try:
            yield from list(_answers(origin, report, len(graph)))
        except (AttributeError, TypeError, ValueError, OverflowError):
            yield origin.name or Path(origin.location).name, "its process sent nonsense"


def _answers(origin: Origin, report: Report, states: int) -> Iterator[Estimates]:
    """An entrant's heuristics have its name before theirs."""
    if report.error:
        yield origin.name or Path(origin.location).name, report.error
    elif report.answer is None and origin.submission:
        yield origin.name, "it has no function with @puzzlemill.heuristic()"
    for name, answer in (report.answer or {}).items():
        estimates = storable(answer) if isinstance(answer, str) else np.array(answer, float).reshape(states)
        if not (isinstance(estimates, str) or (estimates >= 0).all()):
            raise ValueError
        yield storable(f"{origin.name}/{name}" if origin.name else name), estimates
