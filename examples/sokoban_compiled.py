"""Sokoban as a compiled family. It has the rules of sokoban.py, and the searches run it without Python.

Try: puzzlemill solve examples/sokoban.txt --plugin examples/sokoban_compiled.py --solver astar:heuristic=fast-pushes
"""

from sokoban_files import SokobanFiles

import puzzlemill


@puzzlemill.family("fast-sokoban", compiled=True)
class FastSokoban(SokobanFiles):
    """A state is the player's cell, then the boxes' cells in rising order."""

    moves = "lurdLURD"

    def __init__(self, rows):
        super().__init__(rows)
        if len(self.places) > 256:
            raise ValueError(f"it has {len(self.places)} cells of floor, and a byte can tell 256 apart; use sokoban.py")
        self.start = [0, *self.boxes]

    def play(self, state, move):
        direction, pushing = move % 4, move >= 4
        cell = self.beside[state[0], direction]
        if cell < 0:
            return False
        box = box_on(state, cell)
        if pushing != (box > 0):
            return False
        if pushing:
            beyond = self.beside[cell, direction]
            if beyond < 0 or box_on(state, beyond):
                return False
            move_box(state, box, beyond)
        state[0] = cell
        return True

    def is_goal(self, state):
        for box in range(1, len(state)):  # noqa: SIM110 - Numba has no generator expressions
            if state[box] != self.goals[box - 1]:
                return False
        return True

    def sketch(self, state):
        return self.draw(state[0], state[1:])


def box_on(state, cell):
    """Where in the state the box on this cell is; 0 if there is none."""
    for box in range(1, len(state)):
        if state[box] == cell:
            return box
    return 0


def move_box(state, box, cell):
    """The boxes stay in order, so that a position has only one state."""
    while box > 1 and state[box - 1] > cell:
        state[box], box = state[box - 1], box - 1
    while box < len(state) - 1 and state[box + 1] < cell:
        state[box], box = state[box + 1], box + 1
    state[box] = cell


@puzzlemill.heuristic("fast-pushes", families="fast-sokoban", compiled=True)
def fast_pushes(board, state):
    """The pushes that would take each box to its nearest goal if it were alone."""
    total = 0.0
    for box in range(1, len(state)):
        total += board.pushes[state[box]]
    return total
