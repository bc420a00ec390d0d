"""Local search on the best solution: add a random way out and back somewhere, and shorten the whole again.

Moves of the detour may then stay in place of the old ones. A result of the same length is kept too, so that the search
drifts among equals.
"""

import numpy as np

from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.rushhour.kernel import move_codes, undoing
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.puzzles.rushhour.shorten import shorten_path
from puzzlemill.search.walk import Walker, states_along, stroll

_DETOUR_MOVES = 400


def take_detours(puzzle: RushHour, space: Space, tracker: Tracker, walker: Walker, count: int) -> None:
    """They leave from places that are spread evenly over the solution."""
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
