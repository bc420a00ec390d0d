"""Seeded random numbers for kernels: SplitMix64, whose whole state is one word."""

import numpy as np

from puzzlemill.search.jit import Ints, inline
from puzzlemill.search.machine import GOLDEN, shift_down, wrapping_add, wrapping_multiply
from puzzlemill.search.space import Array

_FIRST, _SECOND = 0xBF58476D1CE4E5B9 - (1 << 64), 0x94D049BB133111EB - (1 << 64)


def random_state(seed: int) -> Array:
    return np.array([seed % (1 << 64)], np.uint64).view(np.int64)


@inline
def below(random_state: Ints, count: int) -> int:
    """A number from 0 to `count` - 1, where `count` is under 2**31."""
    random_state[0] = word = wrapping_add(random_state[0], GOLDEN)
    word = wrapping_multiply(word ^ shift_down(word, 30), _FIRST)
    word = wrapping_multiply(word ^ shift_down(word, 27), _SECOND)
    return shift_down(word ^ shift_down(word, 31), 32) * count >> 32
