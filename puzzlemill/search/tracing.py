"""Follows a real search. It runs on a callback space that passes each expansion on to the real space, and notes it.

In that space a move's code is the order of the expansion that generated it. `bfs` and `ida` hand that code back when
they expand the state, which tells its parent.
"""

import math
from dataclasses import replace

import numpy as np

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.trace import Expansion, Trace, TreeNode
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.core.system import events
from puzzlemill.search.best_first import best_first
from puzzlemill.search.bfs import breadth_first
from puzzlemill.search.callback_space import ESTIMATE_SHIFT, GOAL_BIT, Callbacks
from puzzlemill.search.dfs import depth_first
from puzzlemill.search.ida import ida
from puzzlemill.search.space import DEAD_END, NO_MOVE
from puzzlemill.search.state_graph import StateGraph

_TRACEABLE = ("bfs", "dfs", "astar", "bnb", "ida")


def trace(puzzle: Puzzle, solver: Solver, seed: int, most: int) -> Trace:
    """The solver's first `most` expansions. Raises `PuzzlemillError` if a user's heuristic or rules fail."""
    if solver.name not in _TRACEABLE:
        raise UsageError(f"{solver.spec} can't be traced; choose from {', '.join(_TRACEABLE)}")
    family, tracker, solver = registry.family(puzzle.family), Tracker(), _with_general_heuristic(puzzle, solver)
    arguments = registry.search_arguments(family.name, solver)
    heuristic = arguments.get("heuristic", family.blind)
    recorder = _Recorder(StateGraph(heuristic.prepare(puzzle, tracker)), solver, tracker, most)
    space = recorder.space()
    if puzzle.is_goal(puzzle.start):
        tracker.offer([])
    elif puzzle.obstacle():
        pass
    elif solver.name == "bfs":
        breadth_first(space, tracker)
    elif solver.name == "dfs":
        depth_first(space, tracker, seed)
    elif solver.name == "ida":
        ida(puzzle, tracker, **arguments | {"heuristic": replace(heuristic, prepare=lambda *_: space)})
    else:
        best_first(space, tracker, weight=recorder.weight, bounding=solver.name == "bnb")
    for node in recorder.expanded[tracker.expanded :]:  # `bfs` expands a few states ahead, and doesn't count them.
        node.orders, node.children = [], []
    ended = tracker.expanded <= most
    return Trace(
        spec=solver.spec,
        expansions=recorder.expansions[: tracker.expanded],
        trees=recorder.trees,
        ended=ended,
        length=len(tracker.best) if ended and tracker.best is not None else None,
    )


def _with_general_heuristic(puzzle: Puzzle, solver: Solver) -> Solver:
    """A built-in heuristic that `astar` doesn't take has a search of its own, which calls no space."""
    general = registry.family(puzzle.family).algorithms["astar"].parameters["heuristic"]
    name = solver.params.get("heuristic")
    if name is None or name in general.choices or not registry.heuristic(puzzle.family, str(name)).admissible:
        return solver
    spec = f"{solver.name}:heuristic={general.default}"
    events.warning(f"The heuristic {name} has a search of its own, which can't be traced. This is {spec}.")
    return replace(solver, spec=spec, params={**solver.params, "heuristic": general.default})


class _Recorder(Callbacks):
    """After `most` expansions it gives no successors, so the search soon ends."""

    def __init__(self, graph: StateGraph, solver: Solver, tracker: Tracker, most: int) -> None:
        super().__init__(tracker, graph.space.board.branching)
        self._graph, self._solver, self._most = graph, solver, most
        self.weight = float(solver.params.get("weight", 1))
        self.expansions: list[Expansion] = []
        self.expanded: list[TreeNode] = []
        self.trees: list[tuple[int | None, TreeNode]] = []
        self._nearest: dict[int, TreeNode] = {}
        """For each state, the first of its nodes with the least g; in `dfs`, the one that was expanded."""
        self._codes: dict[TreeNode, int] = {}
        """The real code of each node's move."""
        (self._start,), self._start_words = self._nodes([0], None)

    def space(self) -> Space:
        return Space(self.board(1), np.array(self._start_words, np.int64), lambda codes: list(map(str, codes)))

    def expand(self, number: int) -> list[int]:
        if len(self.expansions) == self._most:
            return []
        after = self.after
        node, order = self._node_of(number, after), len(self.expansions) + 1
        h = None if node.h is None else int(node.h)
        self.expansions.append(Expansion(order, node.parent, node.move, node.g, h, node.f, self.trees[-1][0]))
        self.expanded.append(node)
        node.orders.append(order)
        edges = self._graph.expand([node.state], NO_MOVE if after == NO_MOVE else self._codes[node])
        children, words = self._nodes([edge.child for edge in edges], node)
        node.children = node.children or children
        for child, edge in zip(children, edges, strict=True):
            child.move, self._codes[child] = self._graph.move_of(edge), edge.code
            if self._solver.name != "dfs" and child.g < self._nearest.setdefault(child.state, child).g:
                self._nearest[child.state] = child
        return [order] * len(words) + words

    def _node_of(self, state: int, after: int) -> TreeNode:
        """The node that the search is expanding."""
        if after != NO_MOVE:
            return next(child for child in self.expanded[after - 1].children if child.state == state)
        if self._solver.name == "ida" or not self.trees:
            root = self._nearest[state] = replace(self._start, orders=[], children=[])
            self.trees.append((self._tracker.lower_bound if self._solver.name == "ida" else None, root))
        elif state not in self._nearest:
            self._nearest[state] = self._node_of(state, len(self.expanded))
        return self._nearest[state]

    def _nodes(self, states: list[int], parent: TreeNode | None) -> tuple[list[TreeNode], list[int]]:
        """A node and a callback space's word for each state."""
        nodes, words = [], []
        g, order = (parent.g + 1, parent.orders[0]) if parent else (0, None)
        for state, left, is_goal in zip(states, *(each.tolist() for each in self._graph.rate(states)), strict=True):
            h = None if "heuristic" not in self._solver.params else math.inf if left >= DEAD_END else left
            f = None if h is None else g + h if self.weight == 1 else round(g + self.weight * h, 3)
            nodes.append(TreeNode(state=state, parent=order, g=g, h=h, f=f, is_goal=is_goal))
            words.append(min(left, DEAD_END) << ESTIMATE_SHIFT | GOAL_BIT * is_goal | state)
        return nodes, words
