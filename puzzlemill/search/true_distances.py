"""States of a puzzle with their true distances from the goal: all of them if they are few, or else a sample."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from puzzlemill.core import registry
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.algorithms import DEFAULT_SOLVER
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.solver import settle
from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.core.system.resources import fair_share
from puzzlemill.search.best_first import best_first
from puzzlemill.search.runner import run
from puzzlemill.search.space import Array, prepare
from puzzlemill.search.state_graph import Edge, StateGraph

MOST_STATES = 200_000
"""Enough for the 8-puzzle's 181,440."""
_WAVE = 500
_WALKS, _LONGEST_WALK = 300, 40
_NODES_A_WALK = 50_000
_SAMPLE_EXPANSIONS = 1_000_000
_SOLUTION_SECONDS, _LONGEST_SOLUTION = 20, 10_000


@dataclass(frozen=True, kw_only=True)
class TrueDistances:
    graph: StateGraph
    edges: Array
    """A row for each known move, with the fields of `Edge`."""
    distances: Array
    """For each state. Infinite if it can't reach the goal, and NaN if that was not worked out."""
    exhaustive: bool


def true_distances(puzzle: Puzzle) -> TrueDistances:
    space = prepare(puzzle, Tracker())
    return _of_all(StateGraph(space)) or _of_sample(puzzle, StateGraph(space))


def _of_all(graph: StateGraph) -> TrueDistances | None:
    """None if too many states can be reached from the start."""
    waves, done = [], 0
    while wave := range(done, min(done + _WAVE, len(graph))):
        waves.append(_as_array(graph.expand(wave)))
        done = wave.stop
        if len(graph) > MOST_STATES:
            return None
    edges, distances, depth = np.concatenate(waves), np.where(graph.rate(range(done))[1], 0, math.inf), 0
    parents, children = edges[:, 0], edges[:, 1]
    while len(nearer := parents[(distances == depth)[children]]):
        depth += 1
        distances[nearer] = np.minimum(distances[nearer], depth)
    return TrueDistances(graph=graph, edges=edges, distances=distances, exhaustive=True)


def _of_sample(puzzle: Puzzle, graph: StateGraph) -> TrueDistances:
    """Random walks of growing length leave a solution near its end, and A* finds the shortest way from each.

    Every state on such a way has a proved distance.
    """
    edges: dict[int, list[Edge]] = {}
    distances: dict[int, float] = {}

    def edges_from(state: int) -> list[Edge]:
        if state not in edges:
            edges[state] = graph.expand([state])
        return edges[state]

    def follow(state: int, moves: Sequence[str]) -> list[int]:
        path = [state]
        for move in moves:
            path.append(next(edge.child for edge in edges_from(path[-1]) if graph.move_of(edge) == move))
        return path

    solution, chance, spent = follow(0, _any_solution(puzzle)), random.Random(0), 0
    for walk in range(_WALKS):
        steps = 1 + walk * _LONGEST_WALK // _WALKS
        state = chance.choice(solution[-steps:])
        for _ in range(steps):
            if ways := edges_from(state):
                state = chance.choice(ways).child
        search = _shortest_way(graph.space._replace(start=graph.packed([state])))
        if search.unsolvable:
            distances[state] = math.inf
        elif search.best is not None:
            distances |= {each: left for left, each in enumerate(reversed(follow(state, search.best)))}
        if (spent := spent + search.expanded) > _SAMPLE_EXPANSIONS:
            break
    known = np.full(len(graph), math.nan)
    known[list(distances)] = list(distances.values())
    all_edges = _as_array([edge for each in edges.values() for edge in each])
    return TrueDistances(graph=graph, edges=all_edges, distances=known, exhaustive=False)


def _shortest_way(space: Space) -> Tracker:
    tracker = Tracker()
    best_first(space, tracker, most_nodes=_NODES_A_WALK)
    return tracker


class _FirstSolution(Tracker):
    """Stops the run at the first solution that is short enough to follow."""

    def offer(self, moves: list[str]) -> None:
        if len(moves) <= _LONGEST_SOLUTION:
            super().offer(moves)
            self.cancel()


def _any_solution(puzzle: Puzzle) -> list[str]:
    """Empty if none is found in time."""
    algorithm = registry.family(puzzle.family).algorithms[DEFAULT_SOLVER]
    tracker = _FirstSolution(Limits(seconds=_SOLUTION_SECONDS, memory_bytes=fair_share(1)))
    return run(puzzle, settle(DEFAULT_SOLVER, algorithm, {}), 0, tracker).moves or []


def _as_array(edges: Sequence[Edge]) -> Array:
    return np.fromiter(chain.from_iterable(edges), np.int32).reshape(-1, len(Edge._fields))
