"""`shorten`: delete moves from a random solution for as long as it still wins.

A move is taken as "this car goes to this position". One car's moves within a window are deleted, and the rest is
replayed, skipping whatever has become illegal. If the red car still gets out, the shorter path is kept. The cars
take turns in random order, and the window halves from the whole path down to one move, until nothing changes.
"""

from typing import NamedTuple

import numpy as np

from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.rushhour.kernel import (
    Lot,
    footprint,
    load_view,
    move_codes,
    position,
    slide_range,
    survey,
    undoing,
)
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.search.chance import below
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at
from puzzlemill.search.space import EXHAUSTED, PAUSED, SPENT, Array, Step, allocate, finish, prepare
from puzzlemill.search.vectors import store
from puzzlemill.search.walk import Walker, new_walker, random_solution, states_along, stroll

_LENGTH, _WINDOW, _TURN, _FIRST, _LENGTH_BEFORE = range(5)
_QUOTA = 1_000_000
_DETOUR_MOVES = 400


class _Work(NamedTuple):
    start: Array
    path: Array
    trial: Array
    places: Array
    """Each car's position during a replay."""
    order: Array
    random_state: Array
    cursor: Array


def shorten(puzzle: RushHour, tracker: Tracker, *, seed: int) -> None:
    space = prepare(puzzle, tracker)
    walker = new_walker(space, seed)
    if (path := random_solution(space, tracker, walker)) is not None:
        tracker.details["start_length"] = len(path)
        shorten_path(space, tracker, walker, path)


def shorten_path(space: Space, tracker: Tracker, walker: Walker, path: Array) -> Array:
    """Offer the path, as short as it got before the end or a limit, and return that. It is changed in place."""
    lot = space.board
    assert isinstance(lot, Lot)
    cursor = np.array([len(path), len(path), 0, 0, len(path)])
    try:
        trial, places = allocate(tracker, len(path), np.int16), np.empty(lot.cars, np.int64)
        work = _Work(space.start, path, trial, places, np.arange(lot.cars), walker.random_state, cursor)
        finish(tracker, lambda most: _delete_moves(lot, work, most))
    finally:
        tracker.offer(space.name_moves(path[: cursor[_LENGTH]].tolist()))
    return path[: cursor[_LENGTH]]


@kernel
def _delete_moves(lot: Lot, work: _Work, most: int) -> Step:
    """Counts each replay as an expansion, and each move of one as a generated state."""
    cursor, replays, moves = work.cursor, 0, 0
    while moves < _QUOTA:
        turn, first = cursor[_TURN], cursor[_FIRST]
        if first >= cursor[_LENGTH]:
            if not _next_turn(lot, cursor):
                return EXHAUSTED, replays, moves
            continue
        if first == 0:
            other = turn + below(work.random_state, lot.cars - turn)
            work.order[turn], work.order[other] = work.order[other], work.order[turn]
        end = cursor[_FIRST] = first + cursor[_WINDOW]
        if _moves_within(work, work.order[turn], first, min(end, cursor[_LENGTH])):
            if replays == most:
                return SPENT, replays, moves
            replays, moves = replays + 1, moves + cursor[_LENGTH]
            length = _replay_without(lot, work, work.order[turn], first, end)
            if length < cursor[_LENGTH]:
                cursor[_LENGTH] = length
                for index in range(length):
                    work.path[index] = work.trial[index]
    return PAUSED, replays, moves


@inline
def _next_turn(lot: Lot, cursor: Array) -> bool:
    """On to the next car, window or round; false after a round that changed nothing."""
    cursor[_FIRST], cursor[_TURN] = 0, (cursor[_TURN] + 1) % lot.cars
    if not cursor[_TURN]:
        cursor[_WINDOW] = min(cursor[_WINDOW], cursor[_LENGTH]) // 2
    if not cursor[_WINDOW]:
        if cursor[_LENGTH] == cursor[_LENGTH_BEFORE]:
            return False
        cursor[_WINDOW] = cursor[_LENGTH_BEFORE] = cursor[_LENGTH]
    return True


@inline
def _moves_within(work: _Work, car: int, first: int, end: int) -> bool:
    while first < end and work.path[first] >> 8 != car:
        first += 1
    return first < end


@inline
def _replay_without(lot: Lot, work: _Work, deleted: int, first: int, end: int) -> int:
    """Write what is left of the path to `trial`. Returns its length, or the path's own if it does not win."""
    taken, places, trial, length = at(lot.taken, 0), at(work.places, 0), at(work.trial, 0), 0
    for word in range(lot.words):
        store(at(taken, 16 * word), survey(lot, at(work.start, 0), word))
    for car in range(lot.cars):
        places[car] = position(at(work.start, 0), car)
    for index in range(work.cursor[_LENGTH] + 1):
        low, high = slide_range(taken[0], places[0], lot.lengths[0])
        if low <= lot.goal <= high:
            return _append(lot, trial, length, 0, places[0], lot.goal)
        if index == work.cursor[_LENGTH]:
            break
        car, target = work.path[index] >> 8, work.path[index] & 15
        low, high = slide_range(taken[car], places[car], at(lot.lengths, 0)[car])
        if low <= target <= high and target != places[car] and not (car == deleted and first <= index < end):
            for word in range(lot.words):
                change = footprint(lot, word, car, places[car]) ^ footprint(lot, word, car, target)
                store(at(taken, 16 * word), load_view(at(taken, 16 * word)) ^ change)
            length, places[car] = _append(lot, trial, length, car, places[car], target), target
    return int(work.cursor[_LENGTH])


@inline
def _append(lot: Lot, path: Ints, length: int, car: int, place: int, target: int) -> int:
    """Add a slide, or its steps, and return the new length. A car that skips positions never has more steps to go."""
    while lot.stepwise and abs(target - place) > 1:
        beside = place + 1 if target > place else place - 1
        path[length] = car << 8 | place << 4 | beside
        length, place = length + 1, beside
    path[length] = car << 8 | place << 4 | target
    return length + 1


def take_detours(puzzle: RushHour, space: Space, tracker: Tracker, walker: Walker, count: int) -> None:
    """Add a random way out and back to the best solution, at `count` evenly spread places, and shorten it each time.

    Moves of a detour may then stay in place of the old ones. A result of the same length is kept too, so that the
    search drifts among equally short solutions.
    """
    if not tracker.best:
        return
    path = move_codes(puzzle, tracker.best)
    for turn in range(count):
        if tracker.proved:
            return
        place = turn * len(path) // count
        out = stroll(space, tracker, walker, states_along(space, tracker, walker, path)[place], _DETOUR_MOVES)
        trial = shorten_path(space, tracker, walker, np.concatenate([path[:place], out, undoing(out), path[place:]]))
        if len(trial) <= len(path):
            path = trial
