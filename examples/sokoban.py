"""Sokoban as a family in plain Python. Push every box onto a goal, in the fewest moves of the player.

Try: puzzlemill solve examples/sokoban.txt --plugin examples/sokoban.py --solver bfs --solver astar:heuristic=pushes
"""

from sokoban_files import SokobanFiles

import puzzlemill

DIRECTIONS = {move: place % 4 for place, move in enumerate("lurdLURD")}


@puzzlemill.family("sokoban")
class Sokoban(SokobanFiles):
    """A state is the player's cell and the set of the boxes' cells. A move is l, u, r or d; a push is a capital."""

    def __init__(self, rows):
        super().__init__(rows)
        self.start, self.solved = (0, frozenset(self.boxes)), frozenset(self.goals)

    def legal_moves(self, state):
        player, boxes = state
        moves = []
        for direction, cell in enumerate(self.beside[player]):
            if cell in boxes:
                beyond = self.beside[cell][direction]
                if beyond >= 0 and beyond not in boxes:
                    moves.append("LURD"[direction])
            elif cell >= 0:
                moves.append("lurd"[direction])
        return moves

    def apply(self, state, move):
        player, boxes = state
        cell = self.beside[player][DIRECTIONS[move]]
        if cell in boxes:
            boxes = boxes - {cell} | {self.beside[cell][DIRECTIONS[move]]}
        return cell, boxes

    def is_goal(self, state):
        return state[1] == self.solved

    def sketch(self, state):
        return self.draw(*state)


@puzzlemill.heuristic("pushes", families="sokoban")
def pushes(puzzle, state):
    """The pushes that would take each box to its nearest goal if it were alone."""
    return sum(puzzle.pushes[box] for box in state[1])
