"""A Rush Hour solution as a CP-SAT model, with no time steps.

Each car has a few *moves*, each with a target position and a time, and a *rest* before and after each. A move may not
enter a cell while another car rests on it. The objective is the number of moves that are used.

A car that has used all its moves may become a *ghost*, at the cost of one more: it then blocks nothing. Every real
solution has such an image that costs no more, so the optimum is a lower bound; and an optimum without a ghost is a
real solution. What keeps ghosts from being too cheap is the *reach* of each car: whoever first enters a cell needs the
car that stood there at the start to have left, and that car needs room in its turn, ghost or not.

Only plans in which every car *stops early* count: it goes just far enough for another car to enter the last cell that
it left. That loses no optimum, because any other move can be one cell shorter with all the rest still legal. It keeps
a car from idling through its moves to become a ghost, so few moves for each car are enough for a proof.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, permutations, product
from typing import NamedTuple

from puzzlemill.puzzles.rushhour.formula import FALSE, TRUE, Formula, Literal, Time, Values, constant, holds
from puzzlemill.puzzles.rushhour.kernel import goal_position
from puzzlemill.puzzles.rushhour.rules import RushHour

Event = tuple[int, int]
"""A car, and the number of its move from 1. The one after its last is its turning into a ghost."""


class Lane(NamedTuple):
    """A car's line of travel. `low` and `high` are the positions that edges, walls and cars of its lane leave it."""

    horizontal: bool
    line: int
    length: int
    start: int
    low: int
    high: int

    def covers(self, place: int, cell: int) -> bool:
        return place <= cell < place + self.length

    def middle(self, across: bool) -> float:
        """Of the car at the start: its distance from the left edge if `across`, or else from the top."""
        return self.start + self.length / 2 if self.horizontal == across else self.line + 0.5

    def crosses(self, other: "Lane") -> bool:
        return self.horizontal != other.horizontal and all(
            one.low <= two.line < one.high + one.length for one, two in ((self, other), (other, self))
        )

    def follows(self, other: "Lane") -> bool:
        """Whether the other car is further along the same lane, and within reach."""
        return self[:2] == other[:2] and self.start < other.start and self.high + self.length > other.low


def lanes_of(puzzle: RushHour) -> list[Lane]:
    def place(row: int, col: int, horizontal: bool) -> tuple[int, int]:
        return (row, col) if horizontal else (col, row)

    cars = [(car.horizontal, *place(car.row, car.col, car.horizontal), car.length) for car in puzzle.cars]
    lanes = []
    for horizontal, line, start, length in cars:
        walls = [at for wall, at in (place(*cell, horizontal) for cell in puzzle.walls) if wall == line]
        first = max((at + 1 for at in walls if at < start), default=0)
        end = min((at for at in walls if at > start), default=puzzle.size[horizontal])
        mates = [car for car in cars if car[:2] == (horizontal, line) and first <= car[2] < end]
        low = first + sum(car[3] for car in mates if car[2] < start)
        lanes.append(Lane(horizontal, line, length, start, low, end - sum(car[3] for car in mates if car[2] >= start)))
    return lanes


class PlanModel:
    """The red car's last move is not among its `moves`: it comes after all others, and costs one.

    Only plans of under `shorter_than` moves count. The objective is never below `at_least`, so the solver takes the
    first plan that is so short.
    """

    def __init__(
        self,
        puzzle: RushHour,
        moves: Sequence[int],
        *,
        ghosts: bool,
        at_least: int = 1,
        shorter_than: int | None = None,
    ) -> None:
        self._puzzle, self._lanes, self._moves = puzzle, lanes_of(puzzle), list(moves)
        self._formula = formula = Formula(horizon=sum(moves) + 16 * len(moves))
        self._new, self._any, self._all = formula.new_literal, formula.require_any, formula.all_of
        self._used: dict[Event, Literal] = {
            (car, move): self._new() if lane.low < lane.high and (ghosts or move <= moves[car]) else FALSE
            for car, lane in enumerate(self._lanes)
            for move in range(1, moves[car] + 2)
        }
        self._times = {event: formula.new_time() for event in self._used}
        self._orders: dict[tuple[Event, Event], Literal] = {}
        for method in ("_at_least", "_on", "_enters", "_during", "_reaches", "_reached_at", "_leaves_for"):
            setattr(self, method, cache(getattr(self, method)))
        cars = list(range(len(moves)))
        for car in cars:
            self._order_moves(car)
            self._stop_early(car)
        for car, other in permutations(cars, 2):
            self._keep_apart(car, other)
        self._let_red_out()
        self._link_orders()
        if ghosts:
            self._limit_reach()
        most = shorter_than or len(self._used) + 1
        length = formula.unary_sum([TRUE], self._count_moves(cars, most), most=most)
        for reached in length[:at_least]:
            self._any(reached)
        if len(length) == shorter_than:
            self._any(~length[-1])
        self.model = formula.minimizing(length)

    def ghosts(self, values: Values) -> list[int]:
        return [car for car, count in enumerate(self._moves) if holds(self._used[car, count + 1], values)]

    def solution(self, values: Values) -> list[str]:
        """The moves of a plan that has no ghost."""
        places, moves = [lane.start for lane in self._lanes], []
        used = [event for event, used in self._used.items() if holds(used, values)]
        for car, move in sorted(used, key=lambda event: values[self._times[event]]):
            target = max(at for at in range(self._lanes[car].high + 1) if holds(self._at_least(car, move, at), values))
            moves.append((car, target - places[car]))
            places[car] = target
        moves.append((0, goal_position(self._puzzle) - places[0]))
        return [f"{self._puzzle.names[car]}{distance:+d}" for car, distance in moves if distance]

    def _at_least(self, car: int, rest: int, place: int) -> Literal:
        lane = self._lanes[car]
        if not rest or not lane.low < place <= lane.high:
            return constant(lane.start >= place)
        return self._new()

    def _on(self, car: int, rest: int, cell: int) -> Literal:
        """True, at least, if the car covers this cell of its lane during the rest."""
        lane = self._lanes[car]
        if not rest:
            return constant(lane.covers(lane.start, cell))
        on = self._new()
        self._any(~self._at_least(car, rest, cell - lane.length + 1), self._at_least(car, rest, cell + 1), on)
        return on

    def _enters(self, car: int, move: int, cell: int) -> Literal:
        """Whether the move brings the car onto or over this cell of its lane."""
        nearest = cell - self._lanes[car].length + 1
        forward = ~self._at_least(car, move - 1, nearest), self._at_least(car, move, nearest)
        backward = self._at_least(car, move - 1, cell + 1), ~self._at_least(car, move, cell + 1)
        ways = [way for way in (forward, backward) if FALSE not in way]
        if not ways:
            return FALSE
        enters = self._new()
        for was_short, gets_there in ways:
            self._any(~was_short, ~gets_there, enters)
        for either in product(*ways):
            self._any(~enters, *either)
        return enters

    def _before(self, first: Event, second: Event) -> Literal:
        """Implies that the first event happens, and before the second."""
        if not second[1] or self._used[first] == FALSE:
            return FALSE
        if (first, second) not in self._orders:
            before = self._orders[first, second] = self._new()
            self._any(~before, self._used[first])
            self._formula.require_order(self._times[first], self._times[second], only_if=before)
        return self._orders[first, second]

    def _link_orders(self) -> None:
        """What follows from one order of two cars' events. The times imply it too, but far more slowly."""
        for (first, second), before in self._orders.items():
            if first < second:
                self._any(~before, ~self._orders.get((second, first), FALSE))
            for wider in (((first[0], first[1] - 1), second), (first, (second[0], second[1] + 1))):
                self._any(~before, self._orders.get(wider, TRUE))

    def _order_moves(self, car: int) -> None:
        lane, count = self._lanes[car], self._moves[car]
        for move in range(1, count + 1):
            used = self._used[car, move]
            self._any(used, ~self._used[car, move + 1])
            self._formula.require_order(self._times[car, move], self._times[car, move + 1])
            for place in range(lane.low, lane.high + 1):
                was, now = self._at_least(car, move - 1, place), self._at_least(car, move, place)
                self._any(~now, self._at_least(car, move, place - 1))
                self._any(used, ~was, now)
                self._any(used, was, ~now)
                past = [self._at_least(car, rest, place + 1) for rest in (move - 1, move)]
                self._any(~used, ~was, ~now, *past)  # A used move doesn't end where it began.

    def _keep_apart(self, car: int, other: int) -> None:
        """No move of the car runs into the other at rest."""
        lane, theirs = self._lanes[car], self._lanes[other]
        if not (lane.crosses(theirs) or lane.follows(theirs) or theirs.follows(lane)):
            return
        for move in range(1, self._moves[car] + 1):
            for rest in range(self._moves[other] + 1):
                if clashes := [clash for clash in self._clashes(car, move, other, rest) if FALSE not in clash]:
                    excuses = [self._before((car, move), (other, rest)), self._before((other, rest + 1), (car, move))]
                    excuses += [~self._used[car, move], ~self._used.get((other, rest), TRUE)]
                    for one, two in clashes:
                        self._any(~one, ~two, *excuses)

    def _clashes(self, car: int, move: int, other: int, rest: int) -> Iterator[tuple[Literal, Literal]]:
        lane, theirs = self._lanes[car], self._lanes[other]
        if lane.crosses(theirs):
            yield self._enters(car, move, theirs.line), self._on(other, rest, lane.line)
            return
        behind, ahead = ((car, move), (other, rest)) if lane.follows(theirs) else ((other, rest), (car, move))
        back = self._lanes[behind[0]]
        for place in range(back.low + 1, back.high + 1):
            yield self._at_least(*behind, place), ~self._at_least(*ahead, place + back.length)

    def _let_red_out(self) -> None:
        red, goal, last = self._lanes[0], goal_position(self._puzzle), self._moves[0]
        for car, lane in enumerate(self._lanes):
            if red.crosses(lane):
                on, ghost = self._on(car, self._moves[car], red.line), self._used[car, self._moves[car] + 1]
                passed = (
                    self._at_least(0, last, lane.line + 1)
                    if goal
                    else ~self._at_least(0, last, lane.line - red.length + 1)
                )
                excuses = () if red.covers(goal, lane.line) else (passed, self._used[0, last + 1])
                self._any(~on, ghost, *excuses)

    def _stop_early(self, car: int) -> None:
        """After each move, and before the car's next, another enters the last cell that it left."""
        lane = self._lanes[car]
        moves, places = range(1, self._moves[car] + 1), range(lane.low, lane.high + 1)
        for move, place, forward in product(moves, places, (True, False)):
            came = ~self._at_least(car, move - 1, place) if forward else self._at_least(car, move - 1, place + 1)
            stops = came, self._at_least(car, move, place), ~self._at_least(car, move, place + 1)
            if FALSE not in stops:
                left = place - 1 if forward else place + lane.length
                self._any(*(~each for each in stops), *self._followers(car, move, left, forward))

    def _followers(self, car: int, rest: int, cell: int, forward: bool) -> Iterator[Literal]:
        """What can enter this cell of the car's lane during its rest: a move, a ghost, or the red car's last move."""
        lane, rest_end = self._lanes[car], (car, rest + 1)
        for other, theirs in enumerate(self._lanes):
            if theirs.line == cell and lane.crosses(theirs):
                their_cell = lane.line
            elif theirs.follows(lane) if forward else lane.follows(theirs):
                their_cell = cell
            else:
                continue
            for move in range(1, self._moves[other] + 1):
                if (enters := self._enters(other, move, their_cell)) != FALSE:
                    yield self._during(car, rest, other, move, enters)
            ghost = other, self._moves[other] + 1
            if self._used[ghost] != FALSE:
                nearest = min(max(theirs.start, their_cell - theirs.length + 1), their_cell)
                yield self._all(self._reaches(other, nearest), self._before(ghost, rest_end))
            if not other:
                yield ~self._used[rest_end]

    def _during(self, car: int, rest: int, other: int, move: int, enters: Literal) -> Literal:
        """Implies `enters`, and that the other's move falls within the car's rest."""
        return self._all(enters, self._before((car, rest), (other, move)), self._before((other, move), (car, rest + 1)))

    def _reaches(self, car: int, place: int) -> Literal:
        """Whether the car is ever at this position."""
        lane = self._lanes[car]
        if place == lane.start or not lane.low <= place <= lane.high:
            return constant(place == lane.start)
        return self._new()

    def _reached_at(self, car: int, place: int) -> Time:
        return self._formula.new_time()

    def _leaves_for(self, car: int, place: int, other: int, their_place: int) -> Literal:
        """Implies that the car has reached its place before the other first reaches theirs."""
        if self._reaches(car, place) == FALSE:
            return FALSE
        leaves = self._new()
        self._any(~leaves, self._reaches(car, place))
        self._formula.require_order(self._reached_at(car, place), self._reached_at(other, their_place), only_if=leaves)
        return leaves

    def _limit_reach(self) -> None:
        goal = goal_position(self._puzzle)
        self._any(self._reaches(0, goal))
        for car, lane in enumerate(self._lanes):
            for way in (range(lane.start, lane.high + 1), range(lane.start, lane.low - 1, -1)):
                for near, place in pairwise(way):
                    reaches, count = self._reaches(car, place), self._moves[car]
                    there = [
                        self._at_least(car, move, place) if way.step > 0 else ~self._at_least(car, move, near)
                        for move in range(1, count + 1)
                    ]
                    for literal in there:
                        self._any(~literal, reaches)
                    self._any(~reaches, self._reaches(car, near))
                    if car or (goal - lane.start) * way.step < 0:
                        self._any(~reaches, *there, self._used[car, count + 1])
                        self._any(~reaches, self._used[car, 1])
                    self._formula.require_order(self._reached_at(car, near), self._reached_at(car, place), gap=0)
                    self._need_room(car, place, place + lane.length - 1 if way.step > 0 else place)
            if car and self._moves[car]:
                self._any(~self._reaches(car, lane.start - 1), ~self._reaches(car, lane.start + 1), self._used[car, 2])

    def _need_room(self, car: int, place: int, cell: int) -> None:
        """Reaching this place means entering this cell: whoever stood in the way at the start has left before."""
        lane = self._lanes[car]
        for other, theirs in enumerate(self._lanes):
            if lane.crosses(theirs) and theirs.line == cell and theirs.covers(theirs.start, lane.line):
                ways_out = [lane.line - theirs.length, lane.line + 1]
            elif lane.follows(theirs) and theirs.start <= cell:
                ways_out = [cell + 1]
            elif theirs.follows(lane) and cell < theirs.start + theirs.length:
                ways_out = [cell - theirs.length]
            else:
                continue
            self._any(~self._reaches(car, place), *(self._leaves_for(other, out, car, place) for out in ways_out))

    def _count_moves(self, cars: list[int], most: int, *, across: bool = True) -> list[Literal]:
        """Their moves in unary, up to `most`. Each half of the area is counted apart, and each half of that.

        The solver can then learn what a corner of the board costs, whichever cars move there.
        """
        if len(cars) == 1:
            used = [self._used[cars[0], move] for move in range(1, self._moves[cars[0]] + 2)]
            return [literal for literal in used if literal != FALSE][:most]
        cars, half = sorted(cars, key=lambda car: self._lanes[car].middle(across)), len(cars) // 2
        halves = [self._count_moves(part, most, across=not across) for part in (cars[:half], cars[half:])]
        return self._formula.unary_sum(*halves, most=most)
