"""A binary min-heap of (key, item) pairs in one array. Word 0 is the size; pair i, from 1, is at words 2i and 2i+1."""

from puzzlemill.search.jit import Ints, inline
from puzzlemill.search.machine import at


@inline
def heap_room(heap: Ints) -> int:
    return len(heap) // 2 - 1 - heap[0]


@inline
def push(heap: Ints, key: int, item: int) -> None:
    heap[0] += 1
    _lift(at(heap, 0), heap[0], key, item)


@inline
def pop(heap: Ints) -> tuple[int, int]:
    pairs = at(heap, 0)
    least, size = (pairs[2], pairs[3]), pairs[0] - 1
    pairs[0], hole = size, 1
    while 2 * hole <= size:
        child = 2 * hole + (2 * hole < size and pairs[4 * hole + 2] < pairs[4 * hole])
        pairs[2 * hole], pairs[2 * hole + 1] = pairs[2 * child], pairs[2 * child + 1]
        hole = child
    _lift(pairs, hole, pairs[2 * size + 2], pairs[2 * size + 3])
    return least


@inline
def _lift(pairs: Ints, hole: int, key: int, item: int) -> None:
    while hole > 1 and key < pairs[hole & ~1]:
        pairs[2 * hole], pairs[2 * hole + 1] = pairs[hole & ~1], pairs[hole | 1]
        hole >>= 1
    pairs[2 * hole], pairs[2 * hole + 1] = key, item
