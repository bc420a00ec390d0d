"""A Rush Hour solution as a CP-SAT model, with no time steps.

Each car has a few *moves*, each with a target position and a time, and a *rest* before and after each. A move may not
enter a cell while another car rests on it. The objective is the number of moves that are used.

A car that has used all its moves may become a *ghost*, at the cost of one more: it then blocks nothing. Every real
solution has such an image that costs no more, so the optimum is a lower bound; and an optimum without a ghost is a
real solution. What keeps ghosts from being too cheap is the *reach* of each car: whoever first enters a cell needs the
car that stood there at the start to have left, and that car needs room in its turn, ghost or not.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise, permutations
from typing import NamedTuple

from ortools.sat.python import cp_model

from puzzlemill.puzzles.rushhour.kernel import goal_position
from puzzlemill.puzzles.rushhour.rules import RushHour

Literal = cp_model.LiteralT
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


def no(literal: Literal) -> Literal:
    return not literal if isinstance(literal, int) else ~literal


class PlanModel:
    """The red car's last move is not among its `moves`: it comes after all others, and costs one."""

    def __init__(self, puzzle: RushHour, moves: Sequence[int], *, ghosts: bool) -> None:
        self.model = cp_model.CpModel()
        self._puzzle, self._lanes, self._moves = puzzle, lanes_of(puzzle), moves
        self._horizon = sum(moves) + 16 * len(moves)
        events = [(car, move) for car, count in enumerate(moves) for move in range(1, count + 2)]
        self._used: dict[Event, Literal] = {
            (car, move): (ghosts or move <= moves[car]) and self._lanes[car].low < self._lanes[car].high and self._new()
            for car, move in events
        }
        self._times = {event: self._new_time() for event in events}
        for method in ("_at_least", "_on", "_enters", "_before", "_reaches", "_reached_at", "_leaves_for"):
            setattr(self, method, cache(getattr(self, method)))
        for car in range(len(moves)):
            self._order_moves(car)
        for car, other in permutations(range(len(moves)), 2):
            self._keep_apart(car, other)
        self._let_red_out()
        if ghosts:
            self._limit_reach()
        self.length = 1 + cp_model.LinearExpr.sum([used for used in self._used.values() if used is not False])
        self.model.minimize(self.length)

    def ghosts(self, solution: cp_model.CpSolver | cp_model.CpSolverSolutionCallback) -> list[int]:
        return [car for car, count in enumerate(self._moves) if solution.boolean_value(self._used[car, count + 1])]

    def forbid_ghosts(self, cars: Iterable[int]) -> None:
        for car in cars:
            self._any(no(self._used[car, self._moves[car] + 1]))

    def solution(self, solution: cp_model.CpSolver | cp_model.CpSolverSolutionCallback) -> list[str]:
        """The moves of a solution that has no ghost."""
        places, moves = [lane.start for lane in self._lanes], []
        used = [event for event, used in self._used.items() if solution.boolean_value(used)]
        for car, move in sorted(used, key=lambda event: solution.value(self._times[event])):
            lane = self._lanes[car]
            target = max(at for at in range(lane.high + 1) if solution.boolean_value(self._at_least(car, move, at)))
            moves.append((car, target - places[car]))
            places[car] = target
        moves.append((0, goal_position(self._puzzle) - places[0]))
        return [f"{self._puzzle.names[car]}{distance:+d}" for car, distance in moves if distance]

    def _new(self) -> cp_model.IntVar:
        return self.model.new_bool_var("")

    def _new_time(self) -> cp_model.IntVar:
        return self.model.new_int_var(0, self._horizon, "")

    def _any(self, *literals: Literal) -> None:
        if not any(literal is True for literal in literals):
            self.model.add_bool_or([literal for literal in literals if literal is not False])

    def _at_least(self, car: int, rest: int, place: int) -> Literal:
        lane = self._lanes[car]
        if not rest or not lane.low < place <= lane.high:
            return lane.start >= place
        return self._new()

    def _on(self, car: int, rest: int, cell: int) -> Literal:
        """True, at least, if the car covers this cell of its lane during the rest."""
        lane = self._lanes[car]
        if not rest:
            return lane.covers(lane.start, cell)
        on = self._new()
        self._any(no(self._at_least(car, rest, cell - lane.length + 1)), self._at_least(car, rest, cell + 1), on)
        return on

    def _enters(self, car: int, move: int, cell: int) -> Literal:
        """True, at least, if the move brings the car onto or over this cell of its lane."""
        lane, nearest = self._lanes[car], cell - self._lanes[car].length + 1
        if move == 1 and lane.covers(lane.start, cell):
            return False
        enters = self._new()
        self._any(self._at_least(car, move - 1, nearest), no(self._at_least(car, move, nearest)), enters)
        self._any(no(self._at_least(car, move - 1, cell + 1)), self._at_least(car, move, cell + 1), enters)
        return enters

    def _before(self, first: Event, second: Event) -> Literal:
        """Implies that the first event happens, and before the second."""
        if not second[1] or self._used[first] is False:
            return False
        before = self._new()
        self._any(no(before), self._used[first])
        self.model.add(self._times[first] < self._times[second]).only_enforce_if(before)
        return before

    def _order_moves(self, car: int) -> None:
        lane, count = self._lanes[car], self._moves[car]
        for move in range(1, count + 1):
            self._any(self._used[car, move], no(self._used[car, move + 1]))
            self.model.add(self._times[car, move] < self._times[car, move + 1])
            for place in range(lane.low + 1, lane.high + 1):
                was, now = self._at_least(car, move - 1, place), self._at_least(car, move, place)
                self._any(no(now), self._at_least(car, move, place - 1))
                self._any(self._used[car, move], no(was), now)
                self._any(self._used[car, move], was, no(now))

    def _keep_apart(self, car: int, other: int) -> None:
        """No move of the car runs into the other at rest."""
        lane, theirs = self._lanes[car], self._lanes[other]
        if not (lane.crosses(theirs) or lane.follows(theirs) or theirs.follows(lane)):
            return
        for move in range(1, self._moves[car] + 1):
            for rest in range(self._moves[other] + 1):
                if clashes := [
                    each for each in self._clashes(car, move, other, rest) if not any(no(part) is True for part in each)
                ]:
                    excuses = [self._before((car, move), (other, rest)), self._before((other, rest + 1), (car, move))]
                    excuses += [no(self._used[car, move]), bool(rest) and no(self._used[other, rest])]
                    for clash in clashes:
                        self._any(*map(no, clash), *excuses)

    def _clashes(self, car: int, move: int, other: int, rest: int) -> Iterator[tuple[Literal, Literal]]:
        lane, theirs = self._lanes[car], self._lanes[other]
        if lane.crosses(theirs):
            yield self._enters(car, move, theirs.line), self._on(other, rest, lane.line)
            return
        behind, ahead = ((car, move), (other, rest)) if lane.follows(theirs) else ((other, rest), (car, move))
        back = self._lanes[behind[0]]
        for place in range(back.low + 1, back.high + 1):
            yield self._at_least(*behind, place), no(self._at_least(*ahead, place + back.length))

    def _let_red_out(self) -> None:
        red, goal, last = self._lanes[0], goal_position(self._puzzle), self._moves[0]
        for car, lane in enumerate(self._lanes):
            if red.crosses(lane):
                on, ghost = self._on(car, self._moves[car], red.line), self._used[car, self._moves[car] + 1]
                passed = (
                    self._at_least(0, last, lane.line + 1)
                    if goal
                    else no(self._at_least(0, last, lane.line - red.length + 1))
                )
                excuses = () if red.covers(goal, lane.line) else (passed, self._used[0, last + 1])
                self._any(no(on), ghost, *excuses)

    def _reaches(self, car: int, place: int) -> Literal:
        """Whether the car is ever at this position."""
        lane = self._lanes[car]
        return place == lane.start or (lane.low <= place <= lane.high and self._new())

    def _reached_at(self, car: int, place: int) -> cp_model.IntVar:
        return self._new_time()

    def _leaves_for(self, car: int, place: int, other: int, their_place: int) -> Literal:
        """Implies that the car has reached its place before the other first reaches theirs."""
        if self._reaches(car, place) is False:
            return False
        leaves = self._new()
        self._any(no(leaves), self._reaches(car, place))
        self.model.add(self._reached_at(car, place) < self._reached_at(other, their_place)).only_enforce_if(leaves)
        return leaves

    def _limit_reach(self) -> None:
        goal = goal_position(self._puzzle)
        self._any(self._reaches(0, goal))
        for car, lane in enumerate(self._lanes):
            for way in (range(lane.start, lane.high + 1), range(lane.start, lane.low - 1, -1)):
                for near, place in pairwise(way):
                    reaches, count = self._reaches(car, place), self._moves[car]
                    there = [
                        self._at_least(car, move, place) if way.step > 0 else no(self._at_least(car, move, near))
                        for move in range(1, count + 1)
                    ]
                    for literal in there:
                        self._any(no(literal), reaches)
                    self._any(no(reaches), self._reaches(car, near))
                    if car or (goal - lane.start) * way.step < 0:
                        self._any(no(reaches), *there, self._used[car, count + 1])
                        self._any(no(reaches), self._used[car, 1])
                    self.model.add(self._reached_at(car, near) <= self._reached_at(car, place))
                    self._need_room(car, place, place + lane.length - 1 if way.step > 0 else place)
            if car and self._moves[car]:
                self._any(
                    no(self._reaches(car, lane.start - 1)), no(self._reaches(car, lane.start + 1)), self._used[car, 2]
                )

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
            self._any(no(self._reaches(car, place)), *(self._leaves_for(other, out, car, place) for out in ways_out))
