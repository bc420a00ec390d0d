"""Solving row after row, and column after column. It is far from shortest, but quick on a board of any size.

Each step is a small search that follows only the blank and up to three tiles, and leaves finished cells alone. Its
state has a byte for the blank's cell, then one for each of those tiles'.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import SubTracker, Tracker
from puzzlemill.puzzles.tiles.kernel import DIRECTIONS, name_moves, neighbours_of
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search import space
from puzzlemill.search.best_first import best_first
from puzzlemill.search.jit import Ints, implements, inline
from puzzlemill.search.space import Array

_OPPOSITE = dict(zip("UDLR", "DURL", strict=True))


class Errand(NamedTuple):
    words: int
    branching: int
    cols: int
    tiles: int
    targets: int
    """The goal state, without the blank's byte."""
    neighbours: Array
    locked: Array


def peel(puzzle: Tiles, tracker: Tracker) -> None:
    """Offer a solution of a solvable board."""
    blank_row, blank_col = divmod(puzzle.goal.index(0), puzzle.cols)
    to_corner = "D" * (puzzle.rows - 1 - blank_row) + "R" * (puzzle.cols - 1 - blank_col)
    goal = puzzle.goal
    for move in to_corner:
        goal = puzzle.apply(goal, move)
    peeler = _Peeler(puzzle, goal, tracker)
    rest = np.arange(len(goal)).reshape(puzzle.size)
    while rest.size > 4:
        rest = rest if len(rest) >= len(rest[0]) else rest.T
        peeler.finish_line(rest[0].tolist(), rest[1].tolist())
        rest = rest[1:]
    peeler.send_home(sorted(rest.ravel().tolist())[:3])
    tracker.offer(without_reversals([*peeler.moves, *backwards(to_corner)]))


class _Peeler:
    def __init__(self, puzzle: Tiles, goal: Sequence[int], tracker: Tracker) -> None:
        self._cols, self._goal, self._tracker, self._board = puzzle.cols, goal, tracker, list(puzzle.tiles)
        self._neighbours, self._locked = neighbours_of(*puzzle.size), np.zeros(len(goal), np.int8)
        self.moves: list[str] = []

    def finish_line(self, line: list[int], beside: list[int]) -> None:
        """The last two tiles can only go in together, so they are first brought close, one at a time."""
        *first_cells, nook, corner = line
        for cell in first_cells:
            self.send_home([cell])
        if any(self._board[cell] != self._goal[cell] for cell in (nook, corner)):
            self._bring([self._goal[nook]], [corner])
            if self._board.index(self._goal[corner]) not in (nook, *beside[-2:]):
                self._locked[corner] = 1
                self._bring([self._goal[corner]], [beside[-1]])
                self._locked[corner] = 0
        self.send_home([nook, corner])

    def send_home(self, cells: list[int]) -> None:
        self._bring([self._goal[cell] for cell in cells], cells)
        self._locked[cells] = 1

    def _bring(self, tiles: list[int], cells: list[int]) -> None:
        errand = Errand(1, 4, self._cols, len(tiles), int.from_bytes(cells, "little"), self._neighbours, self._locked)
        start, aside = int.from_bytes(map(self._board.index, [0, *tiles]), "little"), SubTracker(self._tracker)
        best_first(Space(errand, np.array([start]), name_moves), aside)
        assert aside.best is not None
        blank = start & 255
        for move in aside.best:
            cell = self._neighbours.item(4 * blank + DIRECTIONS.index(move))
            self._board[blank], self._board[cell], blank = self._board[cell], 0, cell
        self.moves += aside.best


def backwards(moves: Sequence[str]) -> list[str]:
    """The moves that undo these."""
    return [_OPPOSITE[move] for move in reversed(moves)]


def without_reversals(moves: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for move in moves:
        if kept and kept[-1] == _OPPOSITE[move]:
            kept.pop()
        else:
            kept.append(move)
    return kept


@implements(space.successors, Errand)
def successors(errand: Errand, state: Ints, after: int, children: Ints, moves: Ints) -> int:
    blank, count = state[0] & 255, 0
    for move in range(4):
        cell = errand.neighbours[4 * blank + move]
        if cell >= 0 and not errand.locked[cell]:
            children[count], moves[count] = state[0], move
            for byte in range(errand.tiles + 1):
                if not byte or state[0] >> 8 * byte & 255 == cell:
                    children[count] ^= (blank ^ cell) << 8 * byte
            count += 1
    return count


@implements(space.is_goal, Errand)
def is_goal(errand: Errand, state: Ints) -> bool:
    return state[0] >> 8 == errand.targets


@implements(space.estimate, Errand)
def estimate(errand: Errand, state: Ints) -> int:
    """Not a lower bound: it takes each step of a tile for three moves, which is what most cost."""
    total = 0
    for tile in range(errand.tiles):
        total += 3 * _distance(errand, state[0] >> 8 * tile + 8 & 255, errand.targets >> 8 * tile & 255)
    return total + _distance(errand, state[0] & 255, state[0] >> 8 & 255) if total else 0


@inline
def _distance(errand: Errand, one: int, other: int) -> int:
    return abs(one // errand.cols - other // errand.cols) + abs(one % errand.cols - other % errand.cols)
