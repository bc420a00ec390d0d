"""`beam` on sliding tiles: which ranking serves a puzzle, and how any goal is put to the learned one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from puzzlemill.core.solving.space import Heuristic
from puzzlemill.core.solving.tracker import SubTracker, Tracker
from puzzlemill.puzzles.tiles.kernel import DIRECTIONS, by_goal_cell
from puzzlemill.puzzles.tiles.network import biased, shipped_network
from puzzlemill.puzzles.tiles.network_beam import Beam
from puzzlemill.puzzles.tiles.network_kernel import PATIENCE
from puzzlemill.puzzles.tiles.peeling import backwards, peel, without_reversals
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.beam import beam as general_beam

_MOST_HAND_MADE_CELLS = 16
_NO_LIMIT = 1 << 30
_ENDING_MOVES = 50
_ENDING_SHARE = 8
"""After a detour, the last moves are searched again by a beam that is this many times narrower."""


def beam(puzzle: Tiles, tracker: Tracker, *, width: int, seed: int, heuristic: Heuristic | None = None) -> None:
    """Look for a solution that is shorter than the tracker's best."""
    if heuristic is None and len(puzzle.tiles) > _MOST_HAND_MADE_CELLS:
        learned_beam(puzzle, tracker, width, seed)
    else:
        general_beam(puzzle, tracker, width=width, seed=seed, heuristic=heuristic)


def learned_beam(
    puzzle: Tiles, tracker: Tracker, width: int, seed: int, seconds: float = math.inf, *, bias: bool = False
) -> None:
    """A beam that stalls is finished by peeling. Given `seconds`, it narrows so as to end by then."""
    corner, network = _Corner(puzzle), shipped_network(*puzzle.size)
    network = biased(network, seed) if bias else network
    most_moves = _NO_LIMIT if tracker.best is None else len(tracker.best) - 1
    seconds *= 0.8 if corner.detour else 1
    solved, codes = Beam(network, tracker, width).search(network, corner.tiles, seed, most_moves, seconds)
    moves = corner.name_moves(codes)
    if solved:
        moves = without_reversals([*moves, *backwards(corner.detour)])
        tracker.offer(moves)
        if corner.detour:
            rest = Rest(puzzle, tracker, moves[:-_ENDING_MOVES], known=moves[-_ENDING_MOVES:])
            general_beam(rest.puzzle, rest, width=width // _ENDING_SHARE + 1, seed=seed)
    elif len(moves) + PATIENCE < most_moves:
        rest = Rest(puzzle, tracker, moves)
        peel(rest.puzzle, rest)


class Rest(SubTracker):
    """For a search of `puzzle`, the board after some first moves. The run gets each solution with those in front."""

    def __init__(self, whole: Tiles, run: Tracker, first: list[str], known: list[str] | None = None) -> None:
        super().__init__(run)
        self.puzzle = replace(whole, tiles=reduce(whole.apply, first, whole.tiles))
        self._first, self.best = first, known

    @property
    def seconds_left(self) -> float:
        return self._run.seconds_left

    def offer(self, moves: list[str]) -> None:
        super().offer(moves)
        self._run.offer(without_reversals([*self._first, *moves]))


class _Corner:
    """A puzzle as the network needs it: reflected, so that the blank's goal is the top left cell.

    If the goal has its blank in no corner, the search is for the board that a `detour` to the nearest one makes of it.
    """

    def __init__(self, puzzle: Tiles) -> None:
        row, col = divmod(puzzle.goal.index(0), puzzle.cols)
        below, right = puzzle.rows - 1 - row, puzzle.cols - 1 - col
        self.detour = ("D" * below if below < row else "U" * row) + ("R" * right if right < col else "L" * col)
        self._reflected = (below < row, right < col)
        homes = np.array(by_goal_cell(replace(puzzle, goal=reduce(puzzle.apply, self.detour, puzzle.goal))))
        mirror = np.flip(np.arange(len(homes)).reshape(puzzle.size), tuple(np.flatnonzero(self._reflected))).ravel()
        self.tiles = mirror[homes[mirror]]

    def name_moves(self, codes: Sequence[int]) -> list[str]:
        return [DIRECTIONS[code ^ self._reflected[code >> 1]] for code in codes]
