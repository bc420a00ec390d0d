"""Beam search: breadth-first, keeping only the `width` best states of each level. Ties are broken at random.

Left alone, a beam fills up with near copies of one state. So each niche has a part of its best state's lag forgiven.

Old levels keep only their links, so memory grows by six bytes a node. States that were seen are remembered by a
64-bit signature, in a table where a newer one may replace an older.
"""

from typing import NamedTuple

import numpy as np

from puzzlemill.core import registry
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.space import Board, Heuristic
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.chance import below, random_state
from puzzlemill.search.jit import inline, kernel
from puzzlemill.search.machine import at, copy, prefetch, shift_down, signature
from puzzlemill.search.space import (
    DEAD_END,
    EXHAUSTED,
    FOUND,
    NO_MOVE,
    PAUSED,
    QUOTA,
    SPENT,
    Array,
    Step,
    allocate,
    enlarged,
    estimate,
    is_goal,
    niche,
    steps,
    successors,
)

_PARENTS, _EXPANDED, _CANDIDATES = range(3)
_WAVE = 32
_FORGIVEN_TENTHS = 6
_RANKS = 4096
"""Estimates this far above a level's least all count as equal."""


class _Level(NamedTuple):
    """The candidates for the next level."""

    states: Array
    parents: Array
    moves: Array
    estimates: Array
    niches: Array


def beam(puzzle: Puzzle, tracker: Tracker, *, width: int, seed: int, heuristic: Heuristic | None = None) -> None:
    """Look for a solution that is shorter than the tracker's best."""
    space = (heuristic or registry.family(puzzle.family).ranking).prepare(puzzle, tracker)
    board, chance, counts = space.board, random_state(seed), np.array([1, 0, 0])
    sizes = ((board.words, np.int64), (1, np.int32), (1, np.int16), (1, np.int32), (1, np.uint8))
    level = _Level(*(allocate(tracker, (3 * width + _WAVE + board.branching) * size, kind) for size, kind in sizes))
    states, seen = allocate(tracker, width * board.words), allocate(tracker, max(1 << 18, 12 * width), zeroed=True)
    states[: board.words] = space.start
    links: list[tuple[Array, Array]] = []
    for reason in steps(tracker, lambda most: _expand(board, states, level, seen, counts, most)):
        if reason == FOUND:
            node = counts[_CANDIDATES]
            codes = []
            for parents, moves in reversed([*links, (level.parents, level.moves)]):
                codes.append(moves.item(node))
                node = parents.item(node)
            tracker.offer(space.name_moves(reversed(codes)))
            return
        space.forget(states[: counts[_PARENTS]], level.states[: counts[_CANDIDATES]], recent=12 * width)
        if reason == EXHAUSTED:
            size = min(width, int(counts[_CANDIDATES]))
            if not size or (tracker.best and len(links) + 2 >= len(tracker.best)):
                return
            links.append((allocate(tracker, size, np.int32), allocate(tracker, size, np.int16)))
            _select(level, counts[_CANDIDATES], states, board.words, *links[-1], chance, np.zeros(_RANKS, np.int64))
            counts[:] = size, 0, 0
        elif len(level.moves) - counts[_CANDIDATES] < _WAVE + board.branching:
            level = _Level(*(enlarged(tracker, array, 2 * len(array)) for array in level))


@kernel
def _expand(board: Board, states: Array, level: _Level, seen: Array, counts: Array, most: int) -> Step:
    """Add the unseen children. A goal is left just after the candidates."""
    words, first, generated = board.words, counts[_EXPANDED], 0
    while counts[_EXPANDED] < counts[_PARENTS]:
        kept = end = counts[_CANDIDATES]
        if generated >= QUOTA or len(level.moves) - end < _WAVE + board.branching:
            return PAUSED, counts[_EXPANDED] - first, generated
        while end - kept < _WAVE and counts[_EXPANDED] < counts[_PARENTS]:
            if counts[_EXPANDED] - first == most:
                return SPENT, most, generated + end - kept
            state = at(states, counts[_EXPANDED] * words)
            for _ in range(successors(board, state, NO_MOVE, at(level.states, end * words), at(level.moves, end))):
                level.parents[end] = counts[_EXPANDED]
                prefetch(seen, _slot(seen, signature(at(level.states, end * words), words)))
                end += 1
            counts[_EXPANDED] += 1
        generated += end - kept
        for index in range(kept, end):
            child = at(level.states, index * words)
            mark = signature(child, words) | 1
            if seen[_slot(seen, mark)] == mark:
                continue
            seen[_slot(seen, mark)], left = mark, estimate(board, child)
            if left < DEAD_END:
                copy(child, at(level.states, kept * words), words)
                level.parents[kept], level.moves[kept] = level.parents[index], level.moves[index]
                level.estimates[kept], level.niches[kept] = left, niche(board, child)
                if left == 0 and is_goal(board, child):
                    counts[_CANDIDATES] = kept
                    return FOUND, counts[_EXPANDED] - first, generated
                kept += 1
        counts[_CANDIDATES] = kept
    return EXHAUSTED, counts[_EXPANDED] - first, generated


@inline
def _slot(seen: Array, mark: int) -> int:
    return shift_down(mark, 33) * len(seen) >> 31


@kernel
def _select(
    level: _Level, count: int, states: Array, words: int, parents: Array, moves: Array, chance: Array, ranks: Array
) -> None:
    """Fill the next level with the best candidates."""
    least = _forgive_lags(level, count, ranks)
    for index in range(count):
        ranks[min(level.estimates[index] - least, _RANKS - 1)] += 1
    last, wanted, kept = 0, len(parents), 0
    while ranks[last] < wanted:
        wanted, last = wanted - ranks[last], last + 1
    for index in range(count):
        rank = min(level.estimates[index] - least, _RANKS - 1)
        chosen = rank < last
        if rank == last:
            chosen = below(chance, ranks[last]) < wanted
            wanted, ranks[last] = wanted - chosen, ranks[last] - 1
        if chosen:
            copy(at(level.states, index * words), at(states, kept * words), words)
            parents[kept], moves[kept] = level.parents[index], level.moves[index]
            kept += 1


@inline
def _forgive_lags(level: _Level, count: int, scratch: Array) -> int:
    """Returns the least estimate, and leaves the scratch zeroed."""
    least = DEAD_END
    for number in range(256):
        scratch[number] = DEAD_END
    for index in range(count):
        least = min(least, level.estimates[index])
        scratch[level.niches[index]] = min(scratch[level.niches[index]], level.estimates[index])
    for index in range(count):
        level.estimates[index] -= (scratch[level.niches[index]] - least) * _FORGIVEN_TENTHS // 10
    for number in range(256):
        scratch[number] = 0
    return least
