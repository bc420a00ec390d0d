"""Boards with the exit on the right. The density is the share of the cells that hold a car."""

from collections.abc import Sequence
from itertools import product

from puzzlemill.core.puzzle.maker import Maker
from puzzlemill.puzzles.rushhour.rules import CANONICAL_NAMES, MAX_SIDE, Car, RushHour
from puzzlemill.puzzles.rushhour.writer import write_boards

_LENGTHS = (2, 2, 2, 3)
_SHUFFLES_A_CAR = 6
_SEARCHED_CELLS = 49


class BoardMaker(Maker[RushHour]):
    default_size = (6, 6)
    default_density = 0.7
    sides = range(3, MAX_SIDE + 1)

    _drawn: RushHour | None = None

    def draw(self) -> RushHour | None:
        """A solved board, shuffled. Every move can be undone, so it stays solvable."""
        solved = self._filled([Car((self.rows - 1) // 2, self.cols - 2, 2, True)])
        if not solved:
            return None
        state = solved.start
        for _ in range(_SHUFFLES_A_CAR * len(solved.cars)):
            if moves := solved.legal_moves(state):
                retreats = [move for move in moves if move.startswith("X-")]
                state = solved.apply(state, self.rng.choice(retreats or [m for m in moves if m[0] != "X"] or moves))
        self._drawn = self._board(list(solved.cars_in(state).values()))
        return self._drawn

    def change(self, puzzle: RushHour) -> RushHour | None:
        """Slide a few cars, or put one or two somewhere else."""
        if self.rng.random() < 0.5:
            state = puzzle.start
            for _ in range(self.rng.randint(1, 4)):
                state = puzzle.apply(state, self.rng.choice(puzzle.legal_moves(state)))
            return self._board(list(puzzle.cars_in(state).values()))
        red, *others = puzzle.cars
        return self._filled([red, *self.rng.sample(others, max(0, len(others) - self.rng.randint(1, 2)))])

    def write(self, puzzles: Sequence[RushHour], names: Sequence[str]) -> str:
        return write_boards(puzzles, names)

    @property
    def is_small(self) -> bool:
        return self.rows * self.cols <= _SEARCHED_CELLS

    def known_moves(self, puzzle: RushHour) -> int | None:
        """The red car must move, and so must every car in its way."""
        red = puzzle.cars[0]
        ahead = puzzle.start[red.row * self.cols + red.col + red.length : (red.row + 1) * self.cols]
        least = len(set(ahead) - {0}) + 1 if ahead else 0
        return least if puzzle is self._drawn and (least >= self.wanted.least or not least) else None

    def _filled(self, cars: list[Car]) -> RushHour | None:
        """The board with more cars, to within a cell of the density. None goes into the red car's lane along it."""
        free = set(product(range(self.rows), range(self.cols))).difference(*map(_cells, cars))
        spare = round((1 - self.density) * self.rows * self.cols)
        starts = list(product(sorted(free), (True, False)))
        self.rng.shuffle(starts)
        for (row, col), horizontal in starts:
            if len(free) - spare < 2:
                break
            for length in (min(self.rng.choice(_LENGTHS), len(free) - spare), 2):
                car = Car(row, col, length, horizontal)
                if free.issuperset(_cells(car)) and not (horizontal and row == cars[0].row):
                    cars.append(car)
                    free.difference_update(_cells(car))
                    break
        return self._board(cars) if len(free) - spare < 2 else None

    def _board(self, cars: list[Car]) -> RushHour:
        return RushHour.build(self.rows, self.cols, dict(zip(CANONICAL_NAMES, cars, strict=False)), red="X")


def _cells(car: Car) -> list[tuple[int, int]]:
    return [(car.row, car.col + step) if car.horizontal else (car.row + step, car.col) for step in range(car.length)]
