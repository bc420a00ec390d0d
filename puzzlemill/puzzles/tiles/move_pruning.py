"""An automaton that rejects duplicate move sequences (Taylor and Korf, 1993).

Sequences are ordered by length, then by their moves' codes. One is a *duplicate* if an earlier one from the same cell
of the blank has the same effect on the board. The first of a board's shortest solutions has no duplicate in it, or
swapping that for the earlier sequence would give an earlier solution. So a search may skip every path that has one.

A sequence is coded as the blank's cell, followed by two bits for each move.
"""

from collections.abc import Callable

import numpy as np

from puzzlemill.search.machine import GOLDEN
from puzzlemill.search.space import Array

REJECTED = -1


def pruning_automaton(neighbours: Array, depth: int, progress: Callable[[float], None]) -> Array:
    """For each state and move, the next state or REJECTED. A path begins in the state numbered as the blank's cell.

    `neighbours` has a line for each cell. Moves off the board are rejected too.
    """
    by_cell = []
    for cell in range(len(neighbours)):
        by_cell.append(_duplicates(neighbours, cell, depth))
        progress(1 / len(neighbours))
    found = [np.concatenate(codes) for codes in zip(*by_cell, strict=True)]
    minimal = [
        codes[~np.isin(_without_first_move(neighbours, codes, length), found[length - 1])] if len(codes) else codes
        for length, codes in enumerate(found)
    ]
    return _matcher(neighbours, minimal)


def _duplicates(neighbours: Array, start: int, depth: int) -> list[Array]:
    """For each length from 0, the duplicates from this cell that don't begin with a shorter one, in order."""
    boards = np.arange(-(-len(neighbours) // 8) * 8, dtype=np.uint8)[None]
    codes, blanks, older = np.array([start]), np.array([start]), boards[:0]
    found = [codes[:0]]
    for length in range(1, depth + 1):
        allowed = (neighbours >= 0)[blanks]
        if length > 2:  # Undoing a move is known as a duplicate by now.
            allowed[np.arange(len(codes)), codes & 3 ^ 1] = False
        parents, moves = np.nonzero(allowed)
        children, lines, left = boards.take(parents, axis=0), np.arange(len(parents)), blanks[parents]
        codes, blanks = codes[parents] << 2 | moves, neighbours[left, moves]
        children[lines, left] = children[lines, blanks]
        children[lines, blanks] = start
        repeated = _repeats(np.concatenate([older, children]).view(np.int64))[len(older) :]
        found.append(codes[repeated])
        older, boards, codes, blanks = boards, children.compress(~repeated, axis=0), codes[~repeated], blanks[~repeated]
    return found


def _repeats(lines: Array) -> Array:
    """Which lines equal an earlier one. A clash of hashes can hide a repeat, but can't make one up."""
    hashes = np.zeros(len(lines), np.int64)
    for column in lines.T:
        hashes = (hashes ^ hashes >> 29 ^ column) * GOLDEN
    bits = len(lines).bit_length()
    keys = np.sort((hashes ^ hashes >> 29) * GOLDEN >> bits << bits | np.arange(len(lines)))
    alike = np.flatnonzero(keys[1:] >> bits == keys[:-1] >> bits)
    earlier, later = keys[alike] & (1 << bits) - 1, keys[alike + 1] & (1 << bits) - 1
    repeated = np.zeros(len(lines), bool)
    repeated[later] = (lines[earlier] == lines[later]).all(axis=1)
    return repeated


def _without_first_move(neighbours: Array, codes: Array, length: int) -> Array:
    rest = 2 * (length - 1)
    return np.asarray(neighbours.ravel()[codes >> rest] << rest | codes & (1 << rest) - 1)


def _matcher(neighbours: Array, duplicates: list[Array]) -> Array:
    """Aho and Corasick's automaton: a state is the longest end of the path that some duplicate begins with."""
    prefixes = [duplicates[0]]
    for codes in reversed(duplicates[2:]):
        prefixes.insert(0, np.unique(np.concatenate([prefixes[0], codes]) >> 2))
    prefixes.insert(0, np.arange(len(neighbours)))
    firsts = np.cumsum([0, *map(len, prefixes)])
    table = np.empty((firsts[-1], 4), np.int32)
    table[: len(neighbours)] = neighbours
    for length, (longer, rejected) in enumerate(zip(prefixes[1:], duplicates[1:], strict=True)):
        level = table[firsts[length] : firsts[length + 1]]
        level[np.searchsorted(prefixes[length], rejected >> 2), rejected & 3] = REJECTED
        steps = np.searchsorted(prefixes[length], longer >> 2), longer & 3
        states, fallbacks = np.arange(firsts[length + 1], firsts[length + 2]), level[steps]
        level[steps] = np.where(fallbacks == REJECTED, REJECTED, states)
        table[states] = table[fallbacks]
    return table.ravel()
