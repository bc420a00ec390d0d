"""Boards with the exit on the right. The density is the share of the cells that hold a car.

A small board is measured by listing its cluster, and its cars then move to the hardest state. A large one has too many
states for that. It is measured by A*, and grows harder by cars that are put in the way of its shortest solution.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, product
from typing import Any

import numpy as np

from puzzlemill.core.puzzle.maker import Maker, Specimen
from puzzlemill.puzzles.rushhour.cluster import cluster_distances
from puzzlemill.puzzles.rushhour.kernel import name_moves, undoing
from puzzlemill.puzzles.rushhour.rules import CANONICAL_NAMES, MAX_SIDE, Car, RushHour, parse_move
from puzzlemill.puzzles.rushhour.writer import write_boards

Cell = tuple[int, int]

_LENGTHS = (2, 2, 2, 3)
_SMALL_CELLS, _LISTED_CELLS = 36, 49
"""Up to the first, most clusters can be listed; up to the second, enough of them."""
_LISTED_STATES, _SEARCHED_STATES = 16_000, 8000


class BoardMaker(Maker[RushHour]):
    default_size = (6, 6)
    default_density = 0.7
    sides = range(3, MAX_SIDE + 1)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._floor = frozenset(product(range(self.rows), range(self.cols)))
        self._spare = round((1 - self.density) * len(self._floor))
        """How many cells stay empty."""
        self._red_row, self._is_small = (self.rows - 1) // 2, len(self._floor) <= _SMALL_CELLS
        if self._is_small:
            self.temperature, self.patience = 1.4, 2000
        else:
            self.usual_moves = max(self.rows, self.cols)

    def draw(self) -> RushHour | None:
        """The red car's way is free, so the board is solvable."""
        red = Car(self._red_row, max(0, self.cols - 2 - max(1, self._spare // 2)), 2, True)
        return self._filled([red], kept_free=[(red.row, col) for col in range(red.col + 2, self.cols)])

    def change(self, specimen: Specimen[RushHour]) -> RushHour | None:
        """Take away up to two cars, and add others. A small board's density drifts, unless the user gave one."""
        red, *others = specimen.puzzle.cars
        self.rng.shuffle(others)
        if not self._is_small and self.rng.random() < 0.8:
            return self._obstructed(specimen, others)
        cars = [red, *others[self.rng.randint(self.keeps_density, 2) :]]
        if self.keeps_density or not self._is_small:
            return self._filled(cars)
        free = self._floor.difference(*map(_cells, cars))
        return self._board([*cars, *islice(self._new_cars(free), self.rng.randint(len(cars) > len(others), 2))])

    def measure(self, puzzle: RushHour) -> Specimen[RushHour] | None:
        listed = len(self._floor) <= _LISTED_CELLS
        store = cluster_distances(puzzle, self.tracker, _LISTED_STATES) if listed else None
        if store is None:
            return self.prove(puzzle, "astar:heuristic=chains", _SEARCHED_STATES)
        if not len(store):
            return Specimen(puzzle, solvable=False)
        depths = store.nodes.depths[: len(store)]
        length = min(int(depths[-1]), self.wanted.most or len(store))
        node = self.rng.randrange(*depths.searchsorted([length, length + 1]))
        words = store.nodes.states[node * (width := (len(puzzle.cars) + 15) // 16) :][:width].tolist()
        cars = {
            name: _moved(car, words[index >> 4] >> 4 * (index & 15) & 15)
            for index, (name, car) in enumerate(zip(puzzle.names, puzzle.cars, strict=True))
        }
        moves = name_moves(puzzle, undoing(np.array(store.path_to(node), np.int64)).tolist())
        return Specimen(RushHour.build(self.rows, self.cols, cars, red="X"), length, moves)

    def spoil(self, specimen: Specimen[RushHour]) -> Specimen[RushHour] | None:
        """On a large board, a column so full that it may never open. If those cars alone bar the exit, all do."""
        if self._is_small:
            return super().spoil(specimen)
        red = specimen.puzzle.cars[0]
        cars, row, col = [red], 0, self.rng.randrange(red.col + 2, self.cols)
        while row + (length := self.rng.choice(_LENGTHS)) <= self.rows:
            cars.append(Car(row, col, length, False))
            row += length
        barred, full = self.prove(self._board(cars), "bfs", _SEARCHED_STATES), self._filled(cars)
        return Specimen(full, solvable=False) if full and barred and not barred.solvable else None

    def write(self, puzzles: Sequence[RushHour], names: Sequence[str]) -> str:
        return write_boards(puzzles, names)

    def _obstructed(self, specimen: Specimen[RushHour], others: list[Car]) -> RushHour | None:
        """With a new car on a cell that the solution needs, in place of those that it would overlap."""
        red, entered = specimen.puzzle.cars[0], _entered(specimen.puzzle, specimen.moves or ())
        cell, horizontal = self.rng.choice(entered)
        length = self.rng.choice(_LENGTHS)
        back = self.rng.randrange(length)
        new = Car(cell[0] - back * horizontal, cell[1] - back * (not horizontal), length, not horizontal)
        if not self._fits(new, self._floor - _cells(red)):
            return None
        cars = [red, new, *(car for car in others if _cells(car).isdisjoint(_cells(new)))]
        while len(cars) > 2 and len(self._floor) - sum(car.length for car in cars) < self._spare:
            cars.pop()
        return self._filled(cars, kept_free=[cell for cell, _ in entered])

    def _filled(self, cars: list[Car], kept_free: Iterable[Cell] = ()) -> RushHour | None:
        """The board with more cars, to within two cells of the density."""
        free = self._floor.difference(*map(_cells, cars))
        cars, missing, new_cars = [*cars], len(free) - self._spare, self._new_cars(free.difference(kept_free))
        while missing > 1 and (car := next(new_cars, None)):
            cars.append(car)
            missing -= car.length
        return self._board(cars) if missing <= 1 else None

    def _new_cars(self, free: frozenset[Cell]) -> Iterator[Car]:
        """Cars at random places on these cells, until no more fit."""
        starts = list(product(sorted(free), (True, False)))
        while starts:
            (row, col), horizontal = starts.pop(self.rng.randrange(len(starts)))
            for length in (self.rng.choice(_LENGTHS), 2):
                if self._fits(car := Car(row, col, length, horizontal), free):
                    free -= _cells(car)
                    yield car
                    break

    def _fits(self, car: Car, free: frozenset[Cell]) -> bool:
        """No car goes into the red car's lane along it."""
        return _cells(car) <= free and not (car.horizontal and car.row == self._red_row)

    def _board(self, cars: list[Car]) -> RushHour:
        return RushHour.build(self.rows, self.cols, dict(zip(CANONICAL_NAMES, cars, strict=False)), red="X")


@cache
def _cells(car: Car) -> frozenset[Cell]:
    down, across = not car.horizontal, car.horizontal
    return frozenset((car.row + step * down, car.col + step * across) for step in range(car.length))


def _moved(car: Car, place: int) -> Car:
    return Car(car.row, place, car.length, True) if car.horizontal else Car(place, car.col, car.length, False)


def _entered(puzzle: RushHour, moves: Sequence[str]) -> list[tuple[Cell, bool]]:
    """Each cell that a car enters during the moves, and whether that car is horizontal."""
    cars, entered = dict(zip(puzzle.names, puzzle.cars, strict=True)), []
    for name, distance in map(parse_move, moves):
        car = cars[name]
        place = car.col if car.horizontal else car.row
        swept = _moved(car._replace(length=car.length + abs(distance)), min(place, place + distance))
        entered += [(cell, car.horizontal) for cell in sorted(_cells(swept) - _cells(car))]
        cars[name] = _moved(car, place + distance)
    return entered
