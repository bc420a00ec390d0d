"""Between the kernel's states of Rush Hour and the ones that users' heuristics see."""

from typing import NamedTuple, Self

import numpy as np

from puzzlemill.puzzles.rushhour.kernel import COLUMNS, Lot, position
from puzzlemill.puzzles.rushhour.rules import EMPTY, WALL, RushHour
from puzzlemill.search.callback_space import unpack
from puzzlemill.search.jit import Ints, implements
from puzzlemill.search.machine import at, copy
from puzzlemill.search.space import Array


class LotCodec(NamedTuple):
    board: Lot
    cols: int
    deserted: Array
    """The cells without any car."""

    @classmethod
    def of(cls, puzzle: RushHour, board: Lot) -> Self:
        return cls(board, puzzle.cols, np.array([WALL if mark == WALL else EMPTY for mark in puzzle.start], np.int64))

    def pack(self, puzzle: RushHour, state: bytes) -> Array:
        if sorted(state) != sorted(puzzle.start):
            raise ValueError("it does not have this board's cars")
        places = [car.col if car.horizontal else car.row for car in puzzle.cars_in(bytes(state)).values()]
        packed = sum(place << 4 * car for car, place in enumerate(places))
        return np.frombuffer(packed.to_bytes(8 * self.board.words, "little"), "<i8").astype(np.int64)


@implements(unpack, LotCodec)
def _unpack(codec: LotCodec, state: Ints, numbers: Ints) -> None:
    lot, cols = codec.board, codec.cols
    copy(at(codec.deserted, 0), numbers, len(codec.deserted))
    for car in range(lot.cars):
        lane, place = lot.lanes[car], position(state, car)
        first, stride = (lane * cols + place, 1) if lane < COLUMNS else (place * cols + lane - COLUMNS, cols)
        for part in range(lot.lengths[car]):
            numbers[first + part * stride] = car + 1
